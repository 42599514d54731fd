// Reports the source with each name's kind, flags and definition, as Agda's HTML backend does.
//
//   return n * 2   becomes   <span class="keyword">return</span>
//                            <a class="parameter" href="#twice.n">n</a> * ...
//
// It leaves the program unchanged. Nodes that hopc or an earlier stage made up claim no token.

#include "stages/highlight/highlight.hpp"

#include "stages/highlight/html.hpp"
#include "stages/highlight/reports.hpp"
#include "stages/stage.hpp"

namespace hopstage {
namespace {

using highlight::Excerpt;
using highlight::Highlighting;

Excerpt excerpt_for(const Highlighting& text, const Context& context) {
  const std::string_view name = context.option("definition");
  if (name.empty() && context.flag("dependencies")) {
    throw Error(400, "bad-option", "`dependencies` adds to one definition, and none was named")
        .hint("Write highlight;definition=NAME;dependencies=true.");
  }
  if (name.empty()) return Excerpt(text);
  return {text, find_definition(text, name), context.flag("dependencies")};
}

void run_highlight(Program& program, Context& context) {
  const Highlighting text = highlight::annotate(program);
  const Excerpt excerpt = excerpt_for(text, context);
  const auto report = [&](const char* name, const char* content_type, auto write) {
    if (!context.wants(name)) return;
    program.deadline().check();
    Buffer body;
    body.set_limit(program.limits().max_reply);
    write(body);
    context.publish(name, content_type, std::move(body));
  };

  report("html", "text/html; charset=utf-8", [&](Buffer& body) {
    if (context.flag("fragment")) return write_code(text, excerpt, nullptr, body);
    write_page(text, excerpt, {.css = context.option("css")}, body);
  });
  report("tokens", "application/json",
         [&](Buffer& body) { write_tokens(text, excerpt, program.lines(), body); });
  report("ansi", "text/plain; charset=utf-8",
         [&](Buffer& body) { write_ansi(text, excerpt, body); });
  report("definitions", "application/json",
         [&](Buffer& body) { write_definitions(text, excerpt, program.lines(), body); });
}

}  // namespace

std::string highlight_fragment(Program& program) {
  const Highlighting text = highlight::annotate(program);
  Buffer body;
  write_code(text, Excerpt(text), nullptr, body);
  return std::string(body.view());
}

Stage highlight_stage() {
  const std::vector<std::string> flag = {"false", "true"};
  return {.name = "highlight",
          .summary = "Shows the source with each name linked to its definition",
          .run = run_highlight,
          .options = {{"definition", "", "Show only this definition, such as Account.deposit"},
                      {"dependencies", "false", "Add the definitions that it needs", flag},
                      {"fragment", "false", "Give the HTML code block without its page", flag},
                      {"css", "", "The URL of a style sheet, in place of the page's own"}},
          .reports = {"html", "tokens", "ansi", "definitions"}};
}

}  // namespace hopstage
