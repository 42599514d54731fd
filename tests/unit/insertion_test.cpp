#include "stages/instrument/insertion.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "schema/graph/verifier.hpp"
#include "schema/print/printer.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing::insertion_test {
namespace {

Node probe(Node at) { return Builder(at).call(Builder(at).name("probe"), {}); }

template <class Handler>
std::string edited(std::string_view source, Handler handler) {
  const auto program = intern_text(source);
  const Verifier verifier(*program);
  walk(*program, after(handler));
  verifier.check_edits();
  Buffer out;
  print_javascript(*program, out);
  return std::string(out.view());
}

std::string with_probe_before(Class kind, std::string_view source) {
  return edited(source, [&](Node node, Cursor& cursor) {
    if (node.is(kind)) insert_before_expression(cursor, probe(node));
  });
}

std::string with_probed_statements(std::string_view source) {
  return edited(source, [](Node, Cursor& cursor) {
    insert_before_each(cursor, [](Node statement) {
      return std::vector{Builder(statement).statement(probe(statement))};
    });
  });
}

std::string output_in_node(const std::string& script) {
  const auto path = std::filesystem::temp_directory_path() /
                    ("hopstage-insertion-" + std::to_string(getpid()) + ".cjs");
  std::ofstream(path) << "globalThis.probe = () => {};\n" << script;
  setenv("SCRIPT", path.c_str(), 1);
  std::FILE* node = popen("node \"$SCRIPT\" 2>&1", "r");
  REQUIRE(node != nullptr);
  std::string output;
  for (int byte = 0; (byte = std::fgetc(node)) != EOF;) output += static_cast<char>(byte);
  const int status = pclose(node);
  std::filesystem::remove(path);
  REQUIRE_MESSAGE(status == 0, output);
  return output;
}

TEST_CASE("a probe before an access keeps receivers, targets and short circuits") {
  const auto probed = [](std::string_view text) {
    return with_probe_before(Class::J2SAccess, text);
  };
  CHECK(probed("f(a.b)") == "f((probe(), a.b));\n");
  CHECK(probed("a.b()") == "(probe(), a).b();\n");
  CHECK(probed("(a.b)()") == "((probe(), a).b)();\n");
  CHECK(probed("a.b = 1") == "(probe(), a).b = 1;\n");
  CHECK(probed("delete a.b") == "delete (probe(), a).b;\n");
  CHECK(probed("a?.b.c") == "(probe(), (probe(), a)?.b.c);\n");
}

TEST_CASE("a probe is refused where a name must stay a name") {
  CHECK(with_probe_before(Class::J2SUnresolvedRef, "a = typeof b; eval(c)") ==
        "a = typeof b;\neval((probe(), c));\n");
}

TEST_CASE("a probe before an anonymous function keeps its name") {
  CHECK(with_probe_before(Class::J2SClass, "let A = class {}") ==
        "let A = (probe(), {\n  A: class {}\n}.A);\n");
  CHECK(with_probe_before(Class::J2SArrow, "f(() => 1)") == "f((probe(), () => 1));\n");
}

TEST_CASE("statements go after directives and parameters, and before labels") {
  CHECK(with_probed_statements("'use strict'; a: b: for (;;) continue a;") ==
        "\"use strict\";\nprobe();\na: b: for (;;) {\n  probe();\n  continue a;\n}\n");
  const auto at_start = [](J2SArrow function) {
    insert_at_start(function, std::vector{Builder(function).statement(probe(function))});
  };
  CHECK(edited("async ({ a }, b = 1) => {\n}", at_start) ==
        "async ({ a }, b = 1) => {\n  probe();\n};\n");
}

TEST_CASE("Node gives the same results with a probe wherever one is accepted") {
  for (const std::string& path : list_fixtures("fixtures/printing", ".js")) {
    CAPTURE(path);
    const std::string source = read_fixture(path);
    const std::string probed = with_probed_statements(with_probe_before(Class::J2SExpr, source));
    CHECK(probed.size() > 2 * source.size());
    CHECK(output_in_node(probed) == output_in_node(source));
  }
}

}  // namespace
}  // namespace hopstage::testing::insertion_test
