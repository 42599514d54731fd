// The page around the code block, with its outline.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "schema/base/embedded.hpp"
#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"
#include "schema/maps/map_urls.hpp"
#include "stages/highlight/reports/html.hpp"

namespace hopstage::highlight {
namespace {

constexpr int kOutlineDepth = 5;

class OutlineWriter {
 public:
  OutlineWriter(const Annotated& text, const Excerpt& excerpt, Buffer& out)
      : text_(text), out_(out), top_(text.definitions.size()), links_(top_ + 1) {
    const auto is_listed = [&](DefinitionId id) {
      const Definition& definition = text.definitions[id];
      return is_outlined(text, definition) && excerpt.shows(text.ranges[definition.token].begin);
    };
    // Backwards, so that pushing each in front leaves them in order.
    for (auto next = text.in_order.rbegin(); next != text.in_order.rend(); ++next) {
      if (!is_listed(*next)) continue;
      DefinitionId parent = text.definitions[*next].parent;
      for (int steps = 0; parent != kNone && !is_listed(parent); ++steps) {
        parent = steps < kOutlineDepth ? text.definitions[parent].parent : kNone;
      }
      links_[*next].sibling = std::exchange(links_[parent != kNone ? parent : top_].child, *next);
    }
  }

  void write(std::string_view heading) {
    if (links_[top_].child == kNone) return;
    out_.append(fmt::format("<h2>{}</h2>", heading));
    write_children(top_, 1);
  }

 private:
  struct Links {
    DefinitionId child = kNone;
    DefinitionId sibling = kNone;
  };

  void write_children(DefinitionId parent, int depth) {
    if (links_[parent].child == kNone || depth > kOutlineDepth) return;
    out_.append("<ul>");
    for (DefinitionId id = links_[parent].child; id != kNone; id = links_[id].sibling) {
      const Definition& definition = text_.definitions[id];
      out_.append("<li><a class=\"");
      out_.append(name_of(definition.kind));
      out_.append("\" href=\"");
      append_fragment(out_, definition);
      out_.append("\">");
      out_.append(definition.name);
      out_.append("</a>");
      write_children(id, depth + 1);
      out_.append("</li>\n");
    }
    out_.append("</ul>");
  }

  const Annotated& text_;
  Buffer& out_;
  DefinitionId top_;
  std::vector<Links> links_;
};

void write_style(const PageOptions& options, Buffer& out) {
  if (options.css.empty() && options.url.empty()) {
    return out.append("<style>\n" + built_in_style() + "</style>");
  }
  const std::string_view url = options.css.empty() ? "hopstage.css" : options.css;
  out.append(R"(<link rel="stylesheet" href=")");
  if (is_relative_url(url)) out.append(root_url(options.url));
  append_escaped(out, valid_utf8(url));
  out.append("\">");
}

std::string script_for(const PageOptions& options) {
  if (options.url.empty()) return fmt::format("<script>\n{}</script>", built_in_script());
  return fmt::format(R"(<script src="{}hopstage.js"></script>)", root_url(options.url));
}

}  // namespace

std::string root_url(std::string_view page) {
  std::string url;
  for (auto depth = std::ranges::count(page, '/'); depth > 0; --depth) url += "../";
  return url;
}

bool is_relative_url(std::string_view url) {
  return !url.starts_with('/') && path_of_url(url) && !url.starts_with("file:");
}

std::string built_in_style() {
  return fmt::format("{}\n{}", embedded_file("stages/highlight/code.css"),
                     embedded_file("stages/highlight/reports/page.css"));
}

std::string_view built_in_script() { return embedded_file("stages/highlight/reports/page.js"); }

bool is_outlined(const Annotated& text, const Definition& definition) {
  switch (definition.kind) {
    case Aspect::function:
    case Aspect::service:
    case Aspect::class_:
    case Aspect::constructor:
    case Aspect::method:
      // `var f = function f() {}` is listed once.
      return definition.parent == kNone ||
             text.definitions[definition.parent].name != definition.name;
    case Aspect::variable:
    case Aspect::constant:
      return definition.is_top_level;
    default:
      return definition.shape == Shape::class_member ||
             (definition.shape == Shape::assignment && (definition.flags & kExported) != 0);
  }
}

std::string outline_of(const Annotated& text, const Excerpt& excerpt, std::string_view heading) {
  Buffer outline;
  OutlineWriter(text, excerpt, outline).write(heading);
  return std::string(outline.view());
}

void write_frame(const PageParts& parts, const PageOptions& options, Buffer& out) {
  const bool in_site = !options.url.empty();
  const std::string root = root_url(options.url);
  std::string_view rest = embedded_file("stages/highlight/reports/page.html");
  for (std::size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const std::size_t close = rest.find("}}", open);
    const std::string_view hole = rest.substr(open + 2, close - open - 2);
    out.append(rest.substr(0, open));
    rest.remove_prefix(close + 2);
    if (hole == "title") append_escaped(out, valid_utf8(parts.title));
    if (hole == "summary") append_escaped(out, parts.summary);
    if (hole == "style") write_style(options, out);
    if (hole == "body") parts.write_body(out);
    if (hole == "script") out.append(script_for(options));
    if (hole == "generator") out.append(in_site ? "hopstage site" : "hopstage");
    if (hole == "place" && in_site) {
      out.append(fmt::format(R"( data-root="{}" data-page="{}")", root, options.url));
    }
    if (hole == "home" && in_site) {
      out.append(fmt::format(R"(<a href="{}index.html">Index</a>)", root));
    }
    // No name or heading has a colon in its id.
    if (hole == "button" && !parts.outline.empty()) {
      out.append(R"(<button popovertarget="page:outline">Outline</button>)");
    }
    if (hole == "outline" && !parts.outline.empty()) {
      out.append(R"(<nav id="page:outline" popover aria-label="Outline">)");
      out.append(parts.outline);
      out.append("</nav>\n");
    }
  }
  out.append(rest);
}

void write_page(const Annotated& text, const Excerpt& excerpt, const PageOptions& options,
                Buffer& out) {
  const auto write_body = [&](Buffer& body) {
    body.append("<main>");
    write_code(text, excerpt, &options, body);
    body.append("</main>");
  };
  const std::string summary = excerpt.subject() != kNone
                                  ? text.definitions[excerpt.subject()].anchor
                                  : counted(text.in_order.size(), "definition");
  write_frame({text.file, options.notes != nullptr ? options.notes->summary : summary, write_body,
               outline_of(text, excerpt, "Outline")},
              options, out);
}

}  // namespace hopstage::highlight
