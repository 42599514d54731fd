#include <doctest/doctest.h>

#include "schema/base/text.hpp"
#include "stages/findings/printing.hpp"
#include "stages/pipeline/pipeline.hpp"

namespace hopstage::testing {
namespace findings_test {

std::vector<PlacedFinding> found_in(std::string_view source, const Finding& finding) {
  StageTable stages;
  stages.add({.name = "first", .run = [&](Program& program, Context& context) {
                context.finding(program.root().children(Field::nodes).front(), finding);
              }});
  Buffer body(source);
  return compile(body, {.pipeline = "first", .caller_shows_findings = true}, stages).findings;
}

TEST_CASE("a C++ stage's finding has its node's span, and prints with or without colour") {
  const auto found = found_in("\n  debugger; 1;\r\n", {.severity = Severity::error,
                                                       .message = "stop \x1b[2J\xC2\x9B",
                                                       .fix = {.edits = {{.text = ""}}}});
  CHECK(has_error(found));
  CHECK(findings_summary(found) == "1 error");
  CHECK(findings_text(found) ==
        "input.js:2:3: error[first]: stop \\x1b[2J\\x9b\n"
        "    2 |   debugger; 1;\n"
        "      |   ^~~~~~~~~\n"
        "      = fix: remove it\n");
  CHECK(findings_text(found, true)
            .starts_with(
                "\x1b[1minput.js:2:3\x1b[0m: \x1b[1;31merror[first]\x1b[0m: stop \\x1b[2J\\x9b\n"));
}

TEST_CASE("an excerpt is aligned under wide characters, and cut on a long line") {
  CHECK(findings_text(found_in("'世界'; x;", {.message = "m", .span = Span{10, 11}})) ==
        "input.js:1:7: warning[first]: m\n    1 | '世界'; x;\n      |         ^\n");
  std::string line = "'";
  for (int count = 0; count < 1000; ++count) line += "é世";
  const auto found = found_in(line + "'; x;", {.message = "m", .span = Span{1001, 3001}});
  CHECK(found[0].excerpt.before.starts_with("..."));
  CHECK(found[0].excerpt.after == "...");
  CHECK(findings_text(found).size() < 500);
  CHECK(findings_text(found).find("\uFFFD") == std::string::npos);
}

}  // namespace findings_test
}  // namespace hopstage::testing
