// New code on its way to hopc: what is refused, and the shapes that the rest gets.

#include "schema/graph/builder.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/graph/walker.hpp"
#include "schema/hopc/lift.hpp"
#include "schema/print/printer.hpp"
#include "schema/template/template.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing::lower_test {
namespace {

using enum Class;

struct Request {
  explicit Request(const std::string& request) : graph(intern_text(request)) {
    graph->set_phase(find_phase(*graph));
    lifted = lift(*graph);
  }

  Node first(Class kind) const {
    for (Cursor cursor(lifted.tree->root()); cursor.next();) {
      if (cursor.node().kind() == kind) return cursor.node();
    }
    return {};
  }

  void prepend(Node block, std::string_view code) const {
    const Template source(code);
    auto statements = Snippet(source, *lifted.tree).statements(block.loc());
    for (const Node statement : block.children(Field::nodes)) statements.push_back(statement);
    block.set(Field::nodes, lifted.tree->list(statements));
  }

  void reply() const {
    const Verifier verifier(*graph);
    lower(lifted, *graph);
    verifier.check_edits();
  }

  std::size_t count_in_graph(Class kind) const {
    std::size_t count = 0;
    for (Cursor cursor(graph->root()); cursor.next();)
      count += cursor.entering() && cursor.node().kind() == kind;
    return count;
  }

  std::unique_ptr<Program> graph;
  Lifted lifted;
};

std::string printed(Program& tree) {
  Buffer text;
  print_formatted(tree, text);
  return std::string(text.view());
}

// The message of the refusal, or nothing.
std::string refusal(const std::string& folder, std::string_view code) {
  const Request request(read_capture(folder + "/factorial"));
  request.prepend(request.first(J2SFun).child(Field::body), code);
  try {
    request.reply();
  } catch (const Error& error) {
    CHECK(error.code == "not-for-hopc");
    CHECK(error.place.has_value());
    return error.message;
  }
  CHECK(printed(*lift(*request.graph).tree) == printed(*request.lifted.tree));
  return {};
}

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

}  // namespace

TEST_CASE("lower: what 3.7 cannot compile, or would misread, is refused") {
  for (const std::string folder : {"3.7/graph-syntax", "3.7/graph-symbol"}) {
    for (const auto& example :
         Cases{{"async function* g() {}", "async generator"},
               {"async function f() { for await (const a of b); }", "for await"},
               {"for (a.b of c);", "head of a loop"},
               {"for ([a] of c);", "head of a loop"},
               {"for (let [a] = c; ; );", "first part"},
               {"function f(...[a]) {}", "rest parameter"},
               {"const {a, ...b} = c;", "`...`"},
               {"var {a} = c;", "`var`"},
               {"const [[a]] = c;", "array pattern"},
               {"function f([a]) {}", "array pattern"},
               {"function f({a}, b = a) {}", "default after"},
               {"f().a ||= 1;", "twice"},
               {"debugger;", "debugger"}}) {
      INFO(folder, ": ", std::string(example.first));
      CHECK(refusal(folder, example.first).find(example.second) != std::string::npos);
    }
  }
}

TEST_CASE("lower: 3.3 is refused the syntax that only 3.7 has") {
  for (const char* code :
       {"const [a] = b;", "a?.b;", "a ?? b;", "a ||= b;", "f(1n);", "class A { a = 1; }"}) {
    INFO(std::string(code));
    CHECK(refusal("3.3/graph-syntax", code).starts_with("hopc 3.3 cannot be given"));
    CHECK(refusal("3.7/graph-syntax", code) == "");
  }
}

TEST_CASE("lower: after symbol, what only symbol can bind is refused") {
  for (const char* code :
       {"f(arguments);", "with (a) b;", "class A { #a; }", "({ m() { super.m(); } });"}) {
    INFO(std::string(code));
    CHECK(refusal("3.7/graph-symbol", code).find("after `symbol`") != std::string::npos);
    CHECK(refusal("3.7/graph-syntax", code) == "");
  }
}

TEST_CASE("lower: new forms come back as they were written") {
  for (const std::string folder :
       {"3.7/graph-syntax", "3.7/graph-symbol", "3.3/graph-syntax", "3.3/graph-symbol"}) {
    for (const char* code : {"a: for (let i = 0; i < 2; i++) { f(() => i); if (i) continue a; }",
                             "b: for (var j = 0; ; ) break b;", "for (const k of f()) g(k);",
                             "class A { m() { return A; } }",
                             "async function f(a, b = a) { var c = await this; return t`${c}`; }",
                             "try { --f().x; } catch (e) { switch (e) { case 1: break; } }",
                             "f({ get a() {}, set a(v) {}, m(...r) { return new.target; } });"}) {
      INFO(folder, ": ", std::string(code));
      CHECK(refusal(folder, code) == "");
    }
    if (folder.starts_with("3.3")) continue;
    for (const char* code :
         {"const [a = 1, {b}, ...c] = f();", "[x, y.z] = f();", "for (const {a} of f()) g(a);",
          "try {} catch ({a}) { g(a); }", "function f(a = 1, {b = a}) { return b?.c.d(); }"}) {
      INFO(folder, ": ", std::string(code));
      CHECK(refusal(folder, code) == "");
    }
  }
}

TEST_CASE("lower: a default that was edited is the same node in both of hopc's places") {
  for (const std::string folder : {"3.7/graph-syntax", "3.7/url-syntax", "3.3/url-syntax"}) {
    INFO(folder);
    const Request request(read_capture(folder + "/default-rest-spread"));
    const Node parameter = request.first(J2SDeclInit);
    REQUIRE(parameter.text(Field::binder) == "param");
    parameter.set(Field::val, Builder(parameter).number(77));
    request.reply();
    const Node fallback = Node(*request.graph, parameter.id()).child(Field::val);
    CHECK(fallback.integer(Field::val) == 77);
    std::size_t stores = 0;
    walk(*request.graph, [&](hopstage::J2SAssig store) { stores += store.rhs() == fallback; });
    CHECK(stores == 1);
  }
}

TEST_CASE("lower: functions moved into a try become its first variables") {
  for (const std::string folder : {"3.7/graph-syntax", "3.7/graph-symbol", "3.3/graph-syntax"}) {
    INFO(folder);
    const Request request(read_capture(folder + "/hoisting"));
    const Node body = request.first(J2SFun).child(Field::body);
    const Node attempt = Builder(body).try_finally(body.children(Field::nodes).to_vector(), {});
    body.set(Field::nodes, body.program().list({attempt}));
    request.reply();
    CHECK(request.count_in_graph(J2SDeclFun) == 1);
    const std::string text = printed(*lift(*request.graph).tree);
    CHECK(text.find("var inner = function") < text.find("return inner()"));
  }
}

TEST_CASE("lower: a new function that uses a loop's variable gets each turn's own") {
  const Request request(
      read_fixture("fixtures/hopc/forms/3.7/graph-symbol/pattern-parameters.request"));
  const std::size_t blocks = request.count_in_graph(J2SLetBlock);
  const Node loop = request.first(J2SFor);
  const Node variable = loop.child(Field::init).children(Field::decls).front();
  const Template source("later(() => $0);");
  const Node statement = Snippet(source, *request.lifted.tree).statement(loop.loc(), {variable});
  loop.set(Field::body, Builder(loop).block({statement, loop.child(Field::body)}));
  request.reply();
  CHECK(request.count_in_graph(J2SLetBlock) == blocks + 1);
  const Node body = Node(*request.graph, loop.id()).child(Field::body);
  std::size_t uses = 0;
  walk(body.children(Field::nodes)[1],
       [&](hopstage::J2SRef use) { uses += use.decl() == body.children(Field::decls).front(); });
  CHECK(uses == 2);
}

TEST_CASE("lower: a hopscript block that a stage adds to becomes an ordinary one") {
  for (const std::string phase : {"syntax", "symbol"}) {
    INFO(phase);
    const Request request(
        read_fixture("fixtures/hopc/forms/3.7/graph-" + phase + "/hop-tags.request"));
    const Node body = request.first(J2SFun).child(Field::body);
    request.prepend(body, "console.log(1);");
    request.reply();
    const Node variable(*request.graph,
                        body.children(Field::nodes)[1].children(Field::decls).front().id());
    CHECK(variable.text(Field::binder) == "let");
    CHECK(variable.text(Field::scope) == (phase == "syntax" ? "local" : "fun"));
  }
}

TEST_CASE("lower: a declaration added to hopc's own leaves the program's in place") {
  const Request request(read_capture("3.7/graph-symbol/factorial"));
  const std::size_t count = request.graph->root().list(Field::decls).size();
  const Node root = request.lifted.tree->root();
  auto declarations = root.children(Field::decls).to_vector();
  declarations.push_back(
      Builder(root).node(J2SDecl, {{Field::id, root.program().symbol("added")}}));
  root.set(Field::decls, root.program().list(declarations));
  request.reply();
  CHECK(request.graph->root().list(Field::decls).size() == count + 1);
}

TEST_CASE("phase: the driver line and the graph agree") {
  for (const auto& [name, phase] : std::initializer_list<std::pair<const char*, Phase>>{
           {"3.3/url-syntax/factorial", Phase::syntax},
           {"3.7/graph-syntax/destructuring", Phase::syntax},
           {"3.3/graph-symbol/empty", Phase::symbol},
           {"3.7/graph-symbol/empty", Phase::symbol},
           {"3.7/graph-symbol/arguments", Phase::symbol},
           {"3.7/graph-optimised/labels.cps", Phase::later}}) {
    const std::string capture = name;
    INFO(capture);
    std::string request = read_capture(capture);
    CHECK(find_phase(*intern_text(request)) == phase);
    request.replace(request.find(":driver-name"), 7, ":absent");
    CHECK(find_phase(*intern_text(request)) == phase);
  }
}

}  // namespace hopstage::testing::lower_test
