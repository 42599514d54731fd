#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "stages/pipeline/pipeline_text.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace pipeline_test {

StageTable sample_stages() {
  StageTable stages = StageTable::built_in();
  stages.add({.name = "mark",
              .run =
                  [](Program& program, Context& context) {
                    program.annotate(program.root(), "label",
                                     program.string(context.option("label")));
                    program.root()
                        .children(Field::nodes)
                        .back()
                        .child(Field::expr)
                        .set(Field::type, program.symbol("undefined"));
                  },
              .options = {{"label", "none", ""}, {"loud", "false", "", {"false", "true"}}}});
  stages.add({.name = "recall", .run = [](Program& program, Context& context) {
                context.note(
                    program.root().children(Field::nodes)[1],
                    std::string(program.text(program.annotation(program.root(), "label"))) + " " +
                        std::string(program.text(program.config(":filename"))));
              }});
  stages.add({.name = "crash", .run = [](Program&, Context&) { throw std::logic_error("oops"); }});
  return stages;
}

std::string error_of(std::string_view pipeline, std::string_view emit = {}) {
  try {
    run_pipeline(pipeline, read_capture("3.7/graph-syntax/factorial"), emit, sample_stages());
  } catch (const Error& error) {
    return std::to_string(error.status) + " " + error.text();
  }
  return "no error";
}

TEST_CASE("a stage gets its options, the config, and what earlier stages noted") {
  CHECK(run_pipeline("mark;label=a%2Bb%3B;loud+recall", read_capture("3.7/graph-syntax/factorial"),
                     {}, sample_stages()) ==
        R"({"new":[],"set":[[6,"type",{"sym":"undefined"}]],)"
        R"("messages":["factorial.js:4:1: a+b; factorial.js"]})");
  const StageTable stages = sample_stages();
  CHECK(parse_pipeline("mark", stages)[0].options == Options{{"label", "none"}, {"loud", "false"}});
}

TEST_CASE("a mistake in a pipeline is named, with the nearest right names") {
  CHECK(error_of("identity+stat")
            .starts_with(
                "404 error[unknown-stage]: there is no stage `stat`\nDid you mean `stats`?"));
  CHECK(error_of("mark;lable=x") ==
        "400 error[unknown-option]: stage mark has no option `lable`\nDid you mean `label`?\n");
  CHECK(error_of("mark;loud=yes").ends_with("cannot be `yes`\nChoose from: false, true.\n"));
  CHECK(error_of("mark;loud;loud").starts_with("400 error[bad-option]"));
  CHECK(error_of("mark+").starts_with("400 error[bad-pipeline]: stage 2"));
  CHECK(error_of("mark;label=100%").starts_with("400 error[bad-pipeline]"));
  CHECK(error_of("stats", "stat").ends_with("Did you mean `stats`?\n"));
  CHECK(error_of("identity", "stats").starts_with("400 error[unknown-emit]"));
  CHECK(error_of("crash") == "500 error[stage-failed]: oops\n  in stage crash\n");
}

TEST_CASE("half surrogate pairs are spelled as hopc spells them") {
  std::string text;
  append_code_point(text, 0xDE42);
  append_code_point(text, 0xD83D);
  CHECK(text == "\xFC\x80\x89\x82\xF8\x9F\x90\x80");
  append_code_point(text, 0xDE42);
  CHECK(text == "\xFC\x80\x89\x82🙂");
  for (char32_t half = 0xD800; half <= 0xDFFF; ++half) {
    std::string alone;
    std::size_t index = 0;
    append_code_point(alone, half);
    REQUIRE(next_code_point(alone, index) == half);
  }
}

TEST_CASE("lines end as in JavaScript, and columns count UTF-16 units") {
  const std::string text = "\xEF\xBB\xBFx\r\ny\rz\u2028" + std::string(100, ' ') + "é🙂!";
  const LineIndex lines(text);
  const auto at = [&](char letter) {
    const LineIndex::Point point = lines.point(text.find(letter));
    return std::to_string(point.line) + ":" + std::to_string(point.column);
  };
  CHECK(at('x') + " " + at('y') + " " + at('z') + " " + at('!') == "0:0 1:0 2:0 3:103");
}

}  // namespace pipeline_test
}  // namespace hopstage::testing
