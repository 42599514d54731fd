#include "stages/highlight/reports/document.hpp"

#include <fmt/core.h>

#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"
#include "schema/wire/intern.hpp"

namespace hopstage::highlight {
namespace {

using literate::Block;

bool is_linked(const ShownDocument& shown, const Block& block) {
  return block.is_in_program() && shown.is_program;
}

// JavaScript that is no part of the program still gets colours, if it parses by itself.
void write_sample(const ShownDocument& shown, const Block& block, Buffer& out) {
  Buffer code(valid_utf8(shown.document.code_of(block)));
  Annotated text{shown.text.file, code.padded_view()};
  try {
    if (block.is_javascript()) {
      Program program;
      intern(program, code, BodyType::javascript);
      text = links::annotate(program);
    }
  } catch (const Error& error) {
    if (error.status >= 500) throw;
  }
  const Span whole{0, static_cast<std::uint32_t>(code.size())};
  write_block(text, {&whole, 1}, std::nullopt, nullptr, out);
}

std::string html_of(const ShownDocument& shown, const Block& block, const OuterLinks* links) {
  Buffer html;
  if (is_linked(shown, block)) {
    write_block(shown.text, block.lines, block.first_line, links, html);
  } else {
    write_sample(shown, block, html);
  }
  return std::string(html.view());
}

std::string contents_of(const std::vector<literate::Heading>& headings) {
  constexpr int kLowestListed = 3;
  Buffer items;
  for (const literate::Heading& heading : headings) {
    if (heading.level > kLowestListed) continue;
    items.append(fmt::format(R"(<li{}><a href="#{}">)",
                             heading.level == kLowestListed ? R"( class="lower")" : "",
                             heading.id));
    append_escaped(items, heading.text);
    items.append("</a></li>\n");
  }
  return items.empty() ? "" : fmt::format("<h2>Contents</h2><ul>{}</ul>", items.view());
}

}  // namespace

Annotated over_document(Annotated text, const literate::Document& document) {
  const auto both = std::make_shared<std::pair<std::shared_ptr<const void>, Buffer>>(
      text.storage, document.text());
  text.source = both->second.padded_view();
  text.storage = both;
  return text;
}

void write_markdown(const ShownDocument& shown, const OuterLinks* links, Buffer& out) {
  const std::string_view text = shown.document.text();
  std::uint32_t at = 0;
  for (const Block& block : shown.document.blocks()) {
    if (!is_linked(shown, block)) continue;
    out.append(text.substr(at, block.opening.begin - at));
    // In a list or a quotation it takes one line, so that no margin can end up in the code.
    for (const char byte : html_of(shown, block, links)) {
      byte == '\n' && !block.margin.empty() ? out.append("&#10;") : out.append(byte);
    }
    if (!block.closing) out.append('\n');
    at = block.closing ? block.closing->end : block.body.end;
  }
  out.append(text.substr(at));
}

void write_document(const ShownDocument& shown, const PageOptions* page, Buffer& out) {
  const Annotated& text = shown.text;
  literate::ProseOptions options{[&](const Block& block) {
                                   return html_of(shown, block,
                                                  page != nullptr ? page->links : nullptr);
                                 },
                                 shown.url_for};
  for (const Definition& definition : text.definitions) options.taken_ids.insert(definition.anchor);
  const literate::Prose prose = render_prose(shown.document, std::move(options));
  if (page == nullptr) return out.append(prose.html);
  const auto write_body = [&](Buffer& body) {
    body.append(fmt::format("<main><article>\n{}</article></main>", prose.html));
  };
  const std::string summary = !shown.is_program     ? "Its blocks do not form one program"
                              : text.ranges.empty() ? ""
                                                    : counted(text.in_order.size(), "definition");
  write_frame({text.file, summary, write_body,
               contents_of(prose.headings) + outline_of(text, Excerpt(text), "Definitions")},
              *page, out);
}

}  // namespace hopstage::highlight
