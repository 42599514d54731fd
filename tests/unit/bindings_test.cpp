#include "schema/bindings/bindings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "schema/graph/builder.hpp"
#include "schema/graph/walker.hpp"
#include "tests/support/lifted_capture.hpp"

namespace hopstage::testing::bindings_test {

std::int64_t offset_of(Node node) { return node.program().position_of(node.loc()).offset; }

std::string summary(const Binding& binding) {
  constexpr std::array kKinds = {"var",       "let",    "const",  "function",  "service", "class",
                                 "parameter", "caught", "import", "arguments", "global"};
  return fmt::format("{} {} r{} w{}{}{}{}{}", kKinds.at(static_cast<std::size_t>(binding.kind)),
                     binding.name, binding.reads, binding.writes,
                     binding.captured ? " captured" : "", binding.reassigned ? " reassigned" : "",
                     binding.exported ? " exported" : "", binding.dynamic ? " dynamic" : "");
}

// The bindings named `x`, outermost first.
std::string xs(std::string_view source, std::string_view name = "x") {
  const auto program = intern_text(source);
  const BindingTable table(*program);
  std::multimap<std::uint32_t, std::string> found;
  for (const Binding& binding : table.bindings()) {
    if (binding.name != name) continue;
    found.emplace(binding.scope != nullptr ? binding.scope->entered + 1 : 0, summary(binding));
  }
  std::string text;
  for (const auto& [order, line] : found) text += (text.empty() ? "" : "; ") + line;
  return text;
}

TEST_CASE("bindings: reads and writes") {
  CHECK(xs("var x = 1; x; x = 2; x += 3; x++; --x; (x) = 4") == "var x r4 w5 reassigned");
  CHECK(xs("let x; [x] = a; ({ k: x = 1 } = a); for (x of a);") == "let x r0 w3 reassigned");
  CHECK(xs("let x; [...x] = a; ({ ...x } = a); for ([x] of a); ({ [x]: y = x } = a); x ||= 1") ==
        "let x r3 w4 reassigned");
  CHECK(xs("var x = 1; for (var x in o);") == "var x r0 w0 reassigned");
  CHECK(xs("var [x] = a; var { x } = b") == "var x r0 w0 reassigned");
  CHECK(xs("const x = {}; x.y = 1; x.y++") == "const x r2 w0");
  CHECK(xs("var x = 1; var x = 2") == "var x r0 w0 reassigned");
  CHECK(xs("function f(x = 1) {}") == "parameter x r0 w0");
  CHECK(xs("x = typeof x") == "global x r1 w1 reassigned");
  CHECK(xs("({ x: 1 }).x; x: for (;;) break x").empty());
}

TEST_CASE("bindings: hoisting and block scope") {
  CHECK(xs("x; { { var x } }") == "var x r1 w0");
  CHECK(xs("x; { x; let x }") == "global x r1 w0; let x r1 w0");
  CHECK(xs("for (let x = 0; x < 1; x++) { let x } x") ==
        "global x r1 w0; let x r2 w1 reassigned; let x r0 w0");
  CHECK(xs("switch (x) { case 1: let x; case 2: x }") == "global x r1 w0; let x r1 w0");
  CHECK(xs("const { a: [x] } = o; x") == "const x r1 w0");
  CHECK(xs("{ var [x] = o } x") == "var x r1 w0");
}

TEST_CASE("bindings: a function in a block") {
  CHECK(xs("{ function x() {} } x") == "function x r1 w0");
  CHECK(xs("() => { { function x() {} } x }") == "function x r1 w0");
  CHECK(xs("'use strict'; { function x() {} } x") == "global x r1 w0; function x r0 w0");
  CHECK(xs("function f() { 'use strict'; { function x() {} } x }") ==
        "global x r1 w0; function x r0 w0");
  CHECK(xs("{ async function x() {} } x") == "global x r1 w0; function x r0 w0");
  CHECK(xs("let x; if (a) function x() {} x") == "let x r1 w0; function x r0 w0");
  CHECK(xs("let x; { function x() {} } x") == "let x r1 w0; function x r0 w0");
}

TEST_CASE("bindings: parameters") {
  CHECK(xs("function f(x) { var x; x }") == "parameter x r1 w0");
  CHECK(xs("function f(a = x) { var x }") == "global x r1 w0; var x r0 w0");
  CHECK(xs("function f({ a = x }) { var x }") == "global x r1 w0; var x r0 w0");
  CHECK(xs("function f({ x }, b = x) { var x }") == "parameter x r1 w0; var x r0 w0");
  CHECK(xs("function f(x, peek = () => x) { var x = 2; x; x }") ==
        "parameter x r1 w0 captured; var x r2 w0");
  CHECK(xs("function f(x, { [k]: y }) { function x() {} x }") ==
        "parameter x r0 w0; function x r1 w0");
  CHECK(xs("function f([x], ...y) { var x; x }") == "parameter x r1 w0");
  CHECK(xs("function f(x, g = (y) => 1) { return function (x) { var x; x } }") ==
        "parameter x r0 w0; parameter x r1 w0");
  CHECK(xs("async function f(x) { var x; x }") == "parameter x r1 w0");
  CHECK(xs("try {} catch (x) { x } x") == "global x r1 w0; caught x r1 w0");
  CHECK(xs("try {} catch ({ x }) { x }") == "caught x r1 w0");
}

TEST_CASE("bindings: own names, captures and arguments") {
  CHECK(xs("(function x() { x }); x") == "global x r1 w0; function x r1 w0 captured");
  CHECK(xs("(function x() { var x; x })") == "function x r0 w0; var x r1 w0");
  CHECK(xs("(class x { m() { x } }); x") == "global x r1 w0; class x r1 w0 captured");
  CHECK(xs("let x; class C { field = x }") == "let x r1 w0 captured");
  CHECK(xs("function f(x) { { x } }") == "parameter x r1 w0");
  CHECK(xs("function f() { () => arguments }", "arguments") ==
        "arguments arguments r1 w0 captured");
  CHECK(xs("var arguments; async function f() { arguments }", "arguments") ==
        "var arguments r0 w0; arguments arguments r1 w0");
}

TEST_CASE("bindings: modules") {
  CHECK(xs("x; import { y as x } from 'm'") == "import x r1 w0");
  CHECK(xs("let x; export { x as y }") == "let x r0 w0 exported");
  CHECK(xs("let x; export { x } from 'm'") == "let x r0 w0");
  CHECK(xs("export default function x() {} x") == "function x r1 w0 exported");
  CHECK(xs("export const { a: [x] } = o") == "const x r0 w0 exported");
  CHECK(xs("export default (function x() {}); x") == "global x r1 w0; function x r0 w0");
  CHECK(xs("export default function x() {}") == "function x r0 w0 exported");
}

TEST_CASE("bindings: with and eval") {
  CHECK(xs("var x; with (o) x") == "var x r1 w0 dynamic");
  CHECK(xs("var x; with (x) { let x; x }") == "var x r1 w0; let x r1 w0");
  CHECK(xs("let x; function f() { eval(s) } function g(x) {}") ==
        "let x r0 w0 dynamic; parameter x r0 w0");
  CHECK(xs("let x; (0, eval)(s); o.eval(s); eval?.(s); eval`s`") == "let x r0 w0");
  CHECK(xs("function f() { eval(s); x }") == "global x r1 w0 dynamic");
  CHECK(xs("function f() { 'use strict'; eval(s); x }") == "global x r1 w0");
}

using Spot = std::pair<std::int64_t, std::string>;  // a position and a name
constexpr std::int64_t kGlobal = -1;

// Where hopc itself says that each use is declared.
std::map<Spot, std::int64_t> choices_of_hopc(Program& program) {
  std::map<Spot, std::int64_t> choices;
  walk(program, [&](Node node, Cursor& cursor) {
    if (cursor.field() == Field::headers) return cursor.skip_children();
    if (node.kind() != Class::J2SRef && node.kind() != Class::J2SGlobalRef) return;
    const Node declaration = node.child(Field::decl);
    const bool global = node.is(Class::J2SGlobalRef) || declaration.is(Class::J2SDeclExtern);
    choices[{offset_of(node), std::string(declaration.text(Field::id))}] =
        global ? kGlobal : offset_of(declaration);
  });
  return choices;
}

bool is_declared_at(const Binding& binding, std::int64_t offset) {
  if (binding.kind == BindingKind::global) return offset == kGlobal;
  if (binding.kind == BindingKind::arguments) return offset == offset_of(binding.scope->node);
  // hopc's declaration of an import stands at the statement.
  if (binding.kind == BindingKind::import) return offset != kGlobal;
  return std::ranges::any_of(binding.declarations, [&](Node declaration) {
    // 3.3 declares a class twice: just after the word `class`, and at the name.
    const Node value = declaration.has(Field::val) ? declaration.child(Field::val) : declaration;
    return offset_of(declaration) == offset ||
           (value.is(Class::J2SClass) &&
            (offset == offset_of(value) + 5 || offset == offset_of(value) + 6));
  });
}

std::multiset<std::string> summaries(Program& program) {
  const BindingTable table(program);
  std::multiset<std::string> lines;
  for (const Binding& binding : table.bindings()) {
    // `symbol` makes it a literal.
    if (binding.name != "undefined") lines.insert(summary(binding));
  }
  return lines;
}

TEST_CASE("bindings agree with hopc's own") {
  std::set<std::string> disagreements;
  std::size_t compared = 0;
  for (const std::string release : {"3.3", "3.7"}) {
    for (const std::string& name : capture_names(release + "/graph-symbol")) {
      const LiftedCapture before(fmt::format("{}/graph-syntax/{}", release, name));
      const LiftedCapture after(fmt::format("{}/graph-symbol/{}", release, name));
      const std::map<Spot, std::int64_t> choices = choices_of_hopc(*after.graph);
      const BindingTable table(before.tree());
      walk(before.tree(), [&](J2SUnresolvedRef use) {
        const std::string id(use.text(Field::id));
        if (id == "this" || id == "super" || id == "undefined") return;
        const auto choice = choices.find({offset_of(use), id});
        const Binding* binding = table.binding_of(use);
        ++compared;
        if (choice == choices.end() || !binding || !is_declared_at(*binding, choice->second)) {
          disagreements.insert(fmt::format("{} {} {}", release, name, id));
        }
      });
      INFO(release, " ", name);
      CHECK(summaries(before.tree()) == summaries(after.tree()));
    }
  }
  CHECK(compared > 800);
  // There hopc is wrong: the program prints "undefined" where Node prints "function".
  std::string all;
  for (const std::string& line : disagreements) all += line + "\n";
  CHECK(all == "3.7 class-name Inner\n");
}

TEST_CASE("bindings are the same in both dialects") {
  for (const std::string name : {"let-const", "default-rest-spread", "destructuring", "loops"}) {
    for (const std::string stage : {"syntax", "symbol"}) {
      INFO(name, " ", stage);
      CHECK(summaries(LiftedCapture(fmt::format("3.7/url-{}/{}", stage, name)).tree()) ==
            summaries(LiftedCapture(fmt::format("3.7/graph-{}/{}", stage, name)).tree()));
    }
  }
}

TEST_CASE("in hopc's own graph, a use has the binding of the declaration that it points at") {
  std::size_t compared = 0;
  for (const std::string folder : {"3.3/graph-symbol", "3.7/graph-symbol"}) {
    for (const std::string& name : capture_names(folder)) {
      INFO(folder, " ", name);
      const LiftedCapture capture(fmt::format("{}/{}", folder, name));
      const BindingTable table(*capture.graph);
      walk(*capture.graph, [&](J2SRef use) {
        const Binding* declared = table.binding_of(use.child(Field::decl));
        if (declared == nullptr || table.scope_of(use) == nullptr) return;
        ++compared;
        CHECK(table.binding_of(use) == declared);
      });
    }
  }
  CHECK(compared > 800);
}

TEST_CASE("bindings stay right after edits") {
  const auto program = intern_text("var x; function f() { x; }");
  Bindings bindings(*program);
  const Node body = program->root().children(Field::nodes)[1].child(Field::val).child(Field::body);
  const Node statement = body.children(Field::nodes)[0];
  const Node use = statement.child(Field::expr);
  const auto outer = bindings.binding_of(use);
  CHECK(summary(*outer) == "var x r1 w0 captured");
  CHECK(bindings.table() == bindings.table());

  const Builder make(use);
  const Node added = make.name("x");
  CHECK(bindings.binding_of(added) == nullptr);
  body.set(Field::nodes, program->list({statement, make.variable("x", added)}));
  CHECK(summary(*bindings.binding_of(use)) == "var x r2 w0");
  CHECK(bindings.binding_of(added) == bindings.lookup("x", use));
  CHECK(summary(*bindings.lookup("x", program->root())) == "var x r0 w0");
  CHECK(bindings.scope_of(use)->kind == ScopeKind::body);
  CHECK(summary(*outer) == "var x r1 w0 captured");
}

TEST_CASE("after symbol, a name that a stage adds is a global") {
  const LiftedCapture capture("3.7/graph-symbol/hoisting");
  Program* const program = &capture.tree();
  const Builder make(program->root());
  const Node added = make.name("later");
  program->root().set(Field::nodes, program->list({make.statement(added)}));
  CHECK(Bindings(*program).binding_of(added)->kind == BindingKind::global);
}

TEST_CASE("bindings of very deep scopes need no stack") {
  constexpr std::uint32_t kDepth = 50'000;
  const auto program = intern_text("var x");
  const Builder make(program->root());
  Node inner = make.block({});
  for (std::uint32_t level = 0; level < kDepth; ++level) {
    inner = make.block({make.statement(make.name("x")), inner});
  }
  const Node declaration = program->root().children(Field::nodes)[0];
  program->root().set(Field::nodes, program->list({declaration, inner}));
  CHECK(Bindings(*program).lookup("x", program->root())->reads == kDepth);
}

TEST_CASE("fresh names") {
  const auto program = intern_text("var tmp, tmp3; used");
  std::set<std::string_view> names{"tmp", "tmp3"};
  for (int count = 0; count < 100; ++count) {
    CHECK(names.insert(program->text(fresh_name(*program, "tmp"))).second);
  }
  const auto fresh = [&](std::string_view hint) {
    return program->text(fresh_name(*program, hint));
  };
  CHECK(fresh("free") == "free");
  CHECK(fresh("used") == "used2");
  CHECK(fresh("while") == "while2");
  CHECK(fresh("require") == "require2");
  CHECK(fresh("1 é-x") == "_1x");
}

}  // namespace hopstage::testing::bindings_test
