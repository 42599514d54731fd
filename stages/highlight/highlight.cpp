// Reports the source with each name's kind, flags and definition, as Agda's HTML backend does.
//
//   return n * 2   becomes   <span class="keyword">return</span>
//                            <a class="parameter" href="#twice.n">n</a> * ...
//
// It leaves the program unchanged. Nodes that hopc or an earlier stage made up claim no token.

#include "schema/base/line_index.hpp"
#include "stages/highlight/reports/document.hpp"
#include "stages/highlight/reports/reports.hpp"
#include "stages/stage.hpp"

namespace hopstage {
namespace {

using highlight::Excerpt;
using links::Annotated;

Excerpt excerpt_for(const Annotated& text, const Context& context) {
  const std::string_view name = context.option("definition");
  if (name.empty() && context.flag("dependencies")) {
    throw Error(400, "bad-option", "`dependencies` adds to one definition, and none was named")
        .hint("Write highlight;definition=NAME;dependencies=true.");
  }
  if (name.empty()) return Excerpt(text);
  return {text, highlight::find_definition(text, name), context.flag("dependencies")};
}

// All that the reports are written from, in a form that outlives the program.
struct Kept {
  Kept(Program& program, const Context& context)
      : text(links::annotate(program)),
        excerpt(excerpt_for(text, context)),
        css(context.option("css")),
        fragment(context.flag("fragment")),
        document(excerpt.subject() == links::kNone ? context.input().document : nullptr) {
    text.facts.reset();
    if (document) text = highlight::over_document(std::move(text), *document);
  }

  std::size_t bytes() const {
    std::size_t sum = text.source.size() + text.ranges.capacity() * sizeof(highlight::Range) +
                      text.definitions.capacity() * sizeof(highlight::Definition);
    for (const highlight::Definition& definition : text.definitions)
      sum += definition.anchor.size();
    return sum + (document ? 2 * document->text().size() : 0);
  }

  Annotated text;
  Excerpt excerpt;
  std::string css;
  bool fragment;
  std::shared_ptr<const literate::Document> document;  // if all of one is shown
};

void run_highlight(Program& program, Context& context) {
  const auto kept = std::make_shared<const Kept>(program, context);
  std::size_t held_bytes = kept->bytes();  // the reports share it
  const auto report = [&](const char* name, const char* content_type,
                          void (*write)(const Kept&, Buffer&)) {
    if (!context.wants(name)) return;
    context.publish_later(name, content_type, std::exchange(held_bytes, 0),
                          [kept, write, limit = program.limits().max_reply](Buffer& body) {
                            body.set_limit(limit);
                            write(*kept, body);
                            body.check_limit();
                          });
  };

  report("html", "text/html; charset=utf-8", [](const Kept& from, Buffer& body) {
    if (from.document) {
      const highlight::PageOptions page{.css = from.css};
      return highlight::write_document({*from.document, from.text}, from.fragment ? nullptr : &page,
                                       body);
    }
    if (from.fragment) return write_code(from.text, from.excerpt, nullptr, body);
    write_page(from.text, from.excerpt, {.css = from.css}, body);
  });
  if (kept->document) {
    report("markdown", "text/markdown; charset=utf-8", [](const Kept& from, Buffer& body) {
      highlight::write_markdown({*from.document, from.text}, nullptr, body);
    });
  }
  report("tokens", "application/json", [](const Kept& from, Buffer& body) {
    write_tokens(from.text, from.excerpt, LineIndex(from.text.source), body);
  });
  report("ansi", "text/plain; charset=utf-8",
         [](const Kept& from, Buffer& body) { write_ansi(from.text, from.excerpt, body); });
  report("text", "text/plain; charset=utf-8",
         [](const Kept& from, Buffer& body) { body.append(text_of(from.text, from.excerpt)); });
  report("definitions", "application/json", [](const Kept& from, Buffer& body) {
    write_definitions(from.text, from.excerpt, LineIndex(from.text.source), body);
  });
}

}  // namespace

Stage highlight_stage() {
  const std::vector<std::string> flag = {"false", "true"};
  return {.name = "highlight",
          .summary = "Shows the source with each name linked to its definition",
          .run = run_highlight,
          .options = {{"definition", "", "Show only this definition, such as Account.deposit"},
                      {"dependencies", "false", "Add the definitions that it needs", flag},
                      {"fragment", "false", "Give the HTML code block without its page", flag},
                      {"css", "", "The URL of a style sheet, in place of the page's own"}},
          .reports = {"html", "tokens", "ansi", "text", "definitions", "markdown"}};
}

}  // namespace hopstage
