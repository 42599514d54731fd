// Source or a request goes through every report of highlight. The tokens must tile the source,
// and an excerpt of source that parses must parse too.
//
// Seeds: tests/fixtures/highlight tests/fixtures/hopc/captures/3.3/graph-symbol tests/fixtures/hopc/forms/3.7 tests/fixtures/hopc/programs

#include <cstdio>
#include <cstdlib>

#include "schema/links/project.hpp"
#include "schema/wire/intern.hpp"
#include "stages/highlight/reports/html.hpp"
#include "stages/highlight/reports/reports.hpp"
#include "stages/pipeline/trees.hpp"

namespace hopstage::highlight {
namespace {

void write_all(Program& program, const Annotated& text, const Excerpt& excerpt) {
  Buffer out;
  write_page(text, excerpt, {}, out);
  write_ansi(text, excerpt, out);
  write_tokens(text, excerpt, program.lines(), out);
  write_definitions(text, excerpt, program.lines(), out);
}

void check_parses(const std::string& excerpt) {
  Buffer body(excerpt);
  Program program;
  try {
    intern(program, body, BodyType::javascript);
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n%s", excerpt.c_str(), error.text().c_str());
    std::abort();
  }
}

void check(std::string_view input) {
  Buffer body(input);
  Program arrived;
  intern(arrived, body);
  std::vector<Timing> timings;
  Trees trees(arrived, timings);
  Program& program = trees.written();
  const Annotated text = links::annotate(program);
  if (text_of(text, Excerpt(text)) != text.source) std::abort();
  write_all(program, text, Excerpt(text));
  links::Project project;
  project.add("a.js", text);
  project.link("/nonexistent");
  if (text.in_order.empty()) return;
  for (const bool with_dependencies : {false, true}) {
    const Excerpt excerpt(text, text.in_order[input.size() % text.in_order.size()],
                          with_dependencies);
    write_all(program, text, excerpt);
    if (program.dialect() == Dialect::source) check_parses(text_of(text, excerpt));
  }
}

}  // namespace
}  // namespace hopstage::highlight

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    hopstage::highlight::check({data, size});
  } catch (const hopstage::Error&) {
    return 0;
  }
  return 0;
}
