#include <random>

#include "schema/bindings/bindings.hpp"
#include "schema/print/printer.hpp"
#include "tests/support/lifted_capture.hpp"

namespace hopstage::testing::rename_test {

std::string printed(Program& program) {
  Buffer text;
  print_formatted(program, text);
  return std::string(text.view());
}

// Renames the first binding named `x` to `name`.
std::string renamed(std::string_view source, std::string_view name = "y") {
  const auto program = intern_text(source);
  Bindings bindings(*program);
  const auto table = bindings.table();
  for (const Binding& binding : table->bindings()) {
    if (binding.name != "x") continue;
    const Node node = binding.declaration() ? binding.declaration() : binding.uses.front().node;
    const std::uint64_t revision = program->revision();
    if (error_code([&] { bindings.rename(node, name); }) == "bad-rename") {
      CHECK(program->revision() == revision);
      return "refused";
    }
    CHECK(bindings.table() == table);
    CHECK(bindings.lookup(name, binding.uses.empty() ? node : binding.uses.front().node) !=
          nullptr);
    break;
  }
  return printed(*program);
}

std::string as_printed(std::string_view source) { return printed(*intern_text(source)); }

TEST_CASE("rename changes every use, and no other name") {
  CHECK(renamed("var x = 1; x++; ++x; o.x; (x => x); var x") ==
        as_printed("var y = 1; y++; ++y; o.x; (x => x); var y"));
  CHECK(renamed("function x(a = x) {}") == as_printed("function y(a = y) {}"));
  CHECK(renamed("class x { m() { x } }") == as_printed("class y { m() { y } }"));
  CHECK(renamed("(class x { m() { x } })") == as_printed("(class y { m() { y } })"));
  CHECK(renamed("(function x() { x })") == as_printed("(function y() { y })"));
  CHECK(renamed("let x; { let y; y }") == as_printed("let y; { let y; y }"));
}

TEST_CASE("rename keeps keys, and imported and exported names") {
  CHECK(renamed("let x; f({ x }); ({ x } = o)") ==
        as_printed("let y; f({ x: y }); ({ x: y } = o)"));
  CHECK(renamed("function f({ x = 1 }) { x }") == as_printed("function f({ x: y = 1 }) { y }"));
  CHECK(renamed("const { a: [x], ...r } = o; x") == as_printed("const { a: [y], ...r } = o; y"));
  CHECK(renamed("export const { x, z } = o") ==
        as_printed("const { x: y, z } = o; export { y as x, z };"));
  CHECK(renamed("export default class x {}") == as_printed("export default class y {}"));
  CHECK(renamed("import { x } from 'm'; x") == as_printed("import { x as y } from 'm'; y"));
  CHECK(renamed("let x; export { x }") == as_printed("let y; export { y as x }"));
  CHECK(renamed("export let x = 1") == as_printed("let y = 1; export { y as x };"));
  CHECK(renamed("export function x() {}") == "function y() {}\nexport { y as x };\n");
}

TEST_CASE("rename refuses to change what a name means") {
  for (const char* source : {
           "x",
           "var x, y",
           "var x; y",
           "var x; (y => x)",
           "var y; (x => y)",
           "function f(x) { let y }",
           "function f(y) { var x }",
           "function f(y = 1) { let x }",
           "function f(x, a = 1) { var x }",
           "function f(x, a = 1) { var y }",
           "async function f(x) { let y }",
           "try {} catch (x) { let y }",
           "try {} catch ({ x }) { let y }",
           "function f({ x }, a = 1) { let y }",
           "{ let y; { var x } }",
           "{ let x; { var y } }",
           "try {} catch (x) { var x = 1 }",
           "try {} catch (x) { for (var x in o); }",
           "var x; with (o) x",
           "var x; eval(s)",
           "service x() {}",
       }) {
    INFO(std::string(source));
    CHECK(renamed(source) == "refused");
  }
  for (const char* name : {"", "1y", "y y", "é", "class", "let", "arguments", "undefined"}) {
    INFO(std::string(name));
    CHECK(renamed("var x", name) == "refused");
  }
}

// How often each binding is read and written, whatever its name.
std::string shape_of(std::string_view source, std::string_view file) {
  const auto program = intern_text(source, file);
  const BindingTable table(*program);
  std::string shape;
  for (const Binding& binding : table.bindings()) {
    if (binding.kind == BindingKind::global) shape += binding.name;
    shape += std::to_string(binding.reads) + "/" + std::to_string(binding.writes) + " ";
  }
  return shape;
}

TEST_CASE("random renames among a few names keep each program's bindings") {
  std::mt19937 random(4);
  std::size_t done = 0;
  std::size_t refused = 0;
  for (const char* folder :
       {"3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol"}) {
    for (const std::string& file : capture_names(folder)) {
      INFO(std::string(folder), " ", file);
      const LiftedCapture capture(std::string(folder) + "/" + file);
      Program* const program = &capture.tree();
      const std::string before = shape_of(printed(*program), program->file());
      Bindings bindings(*program);
      const auto table = bindings.table();
      for (const Binding& binding : table->bindings()) {
        if (!binding.declaration()) continue;
        const std::string name = std::array{"a", "b", "console"}[random() % 3];
        const auto rename = [&] { bindings.rename(binding.declaration(), name); };
        ++(error_code(rename) == "no error" ? done : refused);
      }
      CHECK(shape_of(printed(*program), program->file()) == before);
      CHECK(printed(*lift(capture.lowered()).tree) == printed(*program));
    }
  }
  CHECK(done > 200);
  CHECK(refused > 50);
}

}  // namespace hopstage::testing::rename_test
