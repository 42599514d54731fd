#include "schema/template/template.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "schema/graph/builder.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/print/printer.hpp"
#include "tests/support/graph_difference.hpp"
#include "tests/support/lifted_capture.hpp"

namespace hopstage::testing::template_test {
namespace {

using Fillings = std::initializer_list<Filling>;

// On one line, with single spaces.
std::string printed(Program& program) {
  verify(program);
  Buffer out;
  print_formatted(program, out);
  std::string text;
  for (const char letter : out.view()) {
    const bool blank = letter == ' ' || letter == '\n';
    if (!blank || !text.ends_with(' ')) text += blank ? ' ' : letter;
  }
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

void append(Program& program, const std::vector<Node>& statements) {
  std::vector<Node> all = program.root().children(Field::nodes).to_vector();
  all.insert(all.end(), statements.begin(), statements.end());
  program.root().set(Field::nodes, program.list(all));
}

std::string appended(Program& program, std::string_view text, Fillings fillings = {},
                     Placement placement = Placement::anywhere) {
  const Template source(text);
  append(program, Snippet(source, program, placement).statements(program.position(0), fillings));
  return printed(program);
}

Node expression(Program& program, std::string_view text) {
  const Template source(text);
  return Snippet(source, program).expression(program.position(0));
}

// Builds a capture's own source as a template in the empty program of its release and stage.
std::string difference_from_hopc(const std::string& capture, TreeKind tree) {
  const auto captured = intern_capture(capture);
  const LiftedCapture empty(capture.substr(0, capture.rfind('/')) + "/empty");
  Program& target = tree == TreeKind::hopc ? *empty.graph : empty.tree();
  const Template source(captured->source().value_or("?"));
  const Verifier verifier(*empty.graph);
  std::vector<Node> all =
      Snippet(source, target, Placement::top_level).statements(target.position(0));
  // After `symbol`, hopc has added a last statement for the module's export.
  for (const Node last : target.root().children(Field::nodes)) all.push_back(last);
  target.root().set(Field::nodes, target.list(all));
  Program& built = tree == TreeKind::hopc ? target : empty.lowered();
  verifier.check_edits();

  const auto statements_of = [](Program& program) {
    std::vector<Node> statements = program.root().children(Field::nodes).to_vector();
    // hopc reads the `;` after `do ... while ()` as a statement.
    std::erase_if(statements, [](Node statement) { return statement.is(Class::J2SNop); });
    return Builder(program.root()).block(statements);
  };
  const auto ignored = [&](Node node, const FieldInfo& field) {
    const Field known = field.known;
    const bool names = (known == Field::id && !node.is(Class::J2SHopRef)) ||
                       (known == Field::name && !node.is(Class::J2SPropertyInit));
    // hopc works these out again, or has safe defaults for them.
    const bool derived = known == Field::usage || known == Field::_usage || known == Field::type ||
                         known == Field::need_bind_exit_break ||
                         known == Field::need_bind_exit_continue;
    const bool receiver = known == Field::binder && node.text(Field::id) == "this";
    return known == Field::loc || known == Field::endloc || names || derived || receiver ||
           node.is(Class::J2SDeclExtern) || node.is(Class::J2SProgram);
  };
  return graph_difference(statements_of(*captured), statements_of(built), ignored);
}

}  // namespace

TEST_CASE("template: a whole program comes out as hopc makes it, in either tree") {
  // Modules; `service`, whose functions are hopscript; and parentheses that lowering drops.
  const std::string nowhere = " service geometry imports callee-this ";
  // What the docs say is refused there.
  const std::string patterns = " destructuring ";
  const std::string resolved = " arguments class-fields class-name inheritance with-eval ";
  // 3.3 makes J2SGlobalRefs where a J2SUnresolvedRef means the same.
  const std::string global_refs = " async exceptions new-target operators strict-this ";
  const std::pair<std::string, std::string> folders[] = {
      {"3.7/graph-syntax", nowhere},
      {"3.3/graph-syntax", nowhere + patterns},
      {"3.7/graph-symbol", nowhere + resolved},
      {"3.3/graph-symbol", nowhere + resolved + patterns + global_refs}};
  for (const auto& [folder, left_out] : folders) {
    for (const std::string& name : capture_names(folder)) {
      if (left_out.find(" " + name + " ") != std::string::npos) continue;
      const std::string path = fmt::format("{}/{}", folder, name);
      INFO(path);
      CHECK(difference_from_hopc(path, TreeKind::written) == "");
      CHECK(difference_from_hopc(path, TreeKind::hopc) == "");
    }
  }
}

TEST_CASE("template: holes take literals, names, nodes and lists") {
  const auto program = intern_text("");
  const std::vector<Node> pair{expression(*program, "a + b"), expression(*program, "c")};
  const std::vector<Node> none;
  CHECK(
      appended(*program, "var $0 = f($1, $2, $3, $4, $5, [$6]).$7; $8 * {$7: '$7'}[`$7`];",
               {Name{"kept"}, "it's \"text\"", -1.5, true, 7, pair, none, Name{"key"},
                expression(*program, "x + y")}) ==
      R"(var kept = f("it's \"text\"", -1.5, true, 7, a + b, c, []).key; (x + y) * { key: "$7" }.$7;)");
}

TEST_CASE("template: statement holes take statements, expressions and lists of either") {
  const auto program = intern_text("a(); if (b) c();");
  const std::vector<Node> body = program->root().children(Field::nodes).to_vector();
  program->root().set(Field::nodes, Value::empty_list());
  const std::vector<Node> calls{expression(*program, "d()"), expression(*program, "e()")};
  CHECK(appended(*program, "try { $0; } finally { if (z) $1; $2; }",
                 {body, calls, expression(*program, "g()")}) ==
        "try { a(); if (b) c(); } finally { if (z) { d(); e(); } g(); }");
}

TEST_CASE("template: holes stand in patterns, keys and optional chains") {
  const auto program = intern_text("");
  const auto filled = [&](std::string_view text, Fillings fillings) {
    program->root().set(Field::nodes, Value::empty_list());
    return appended(*program, text, fillings);
  };
  const auto made = [&](std::string_view text) { return expression(*program, text); };
  CHECK(filled("const [$0 = $1, { $2: $3, ...$4 }] = $0;",
               {Name{"a"}, 1, made("k"), Name{"b"}, Name{"c"}}) ==
        "const [a = 1, { [k]: b, ...c }] = a;");
  CHECK(filled("[$0, ...$1] = f({ $2, $3 });", {made("o.p"), Name{"r"}, Name{"s"}, made("t")}) ==
        "[o.p, ...r] = f({ s, t });");
  CHECK(filled("for ($0 of list);", {made("[p, q] = 0").child(Field::lhs)}) ==
        "for ([p, q] of list);");
  CHECK(filled("$0?.$1.$2?.($3);", {made("a || b"), Name{"c"}, made("d"), 1}) ==
        "(a || b)?.c[d]?.(1);");
  CHECK(filled("$0.c;", {made("a?.b")}) == "(a?.b).c;");
  CHECK(filled("$0`$1${$1}$1`;", {Name{"tag"}, 1}) == "tag`$1${1}$1`;");
  CHECK(filled("f({ $0: 1, $1: 2 });", {"__proto__", Name{"__proto__"}}) ==
        R"(f({ ["__proto__"]: 1, __proto__: 2 });)");
}

TEST_CASE("template: a parameter's hole takes a name, or a function's own parameters") {
  const auto program = intern_text("(a, b = 1) => 0");
  const Node arrow = program->root().children(Field::nodes)[0].child(Field::expr);
  program->root().set(Field::nodes, Value::empty_list());
  CHECK(appended(*program, "($0, ...$1) => f($0, $1); ($2) => $2;",
                 {arrow.children(Field::params).to_vector(), Name{"more"}, Name{"c"}}) ==
        printed(*intern_text("(a, b = 1, ...more) => f(a, b, more); (c) => c;")));
}

TEST_CASE("template: named holes leave other dollar names alone") {
  const auto program = intern_text("");
  const Template source("$left + $0 + $other", {"left"});
  append(*program, {Snippet(source, *program).statement(program->position(0), {1})});
  CHECK(printed(*program) == "1 + $0 + $other;");
  const Template quoted("f('$left')", {"left"});
  CHECK(error_code([&] { Snippet(quoted, *program).expression(program->position(0), {1}); }) ==
        "bad-template");
}

TEST_CASE("template: every node takes the given position, and spliced lists their length") {
  const auto program = intern_text("[...a]");
  const Node spread =
      program->root().children(Field::nodes)[0].child(Field::expr).children(Field::exprs)[0];
  const Template source("f($0, [$1, 1])");
  const std::vector<Node> two{expression(*program, "x"), expression(*program, "y")};
  const Node call = Snippet(source, *program).expression(program->position(5), {spread, two});
  CHECK(call.children(Field::args)[1].integer(Field::len) == 3);
  CHECK(call.child(Field::fun).loc() == program->position(5));
  CHECK(call.children(Field::args)[0] == spread);
}

TEST_CASE("template: its declarations and labels never capture the program's names") {
  const auto program = intern_text("var t = 1, out;");
  CHECK(appended(*program, "out: { let t = 2; log({t}, $0); break out; }", {Name{"t"}}) ==
        "var t = 1, out; out2: { let t2 = 2; log({ t: t2 }, t); break out2; }");
}

TEST_CASE("template: each use declares variables of its own") {
  const auto program = intern_text("");
  const Template source("var saved = $0;");
  Snippet snippet(source, *program);
  for (const int number : {1, 2})
    append(*program, snippet.statements(program->position(0), {number}));
  CHECK(printed(*program) == "var saved = 1; var saved2 = 2;");
}

TEST_CASE("template: the program's declarations never capture its globals") {
  constexpr std::string_view kInner = "function f(console, undefined) {}";
  CHECK(appended(*intern_text(kInner), "console.log(undefined)")
            .ends_with("} globalThis.console.log(void 0);"));
  CHECK(appended(*intern_text(kInner), "console.log(undefined)", {}, Placement::top_level)
            .ends_with("} console.log(undefined);"));
  CHECK(appended(*intern_text("if (a) { var Math; }"), "Math.PI", {}, Placement::top_level)
            .ends_with("globalThis.Math.PI;"));
  CHECK(appended(*intern_text("(class Map {})"), "new Map()").ends_with("new globalThis.Map();"));
  CHECK(appended(*intern_text("let require = 1, globalThis, JSON;"), "require(JSON)") ==
        "let require2 = 1, globalThis2, JSON; require(globalThis.JSON);");
  CHECK(appended(*intern_text("var globalThis, JSON;"), "JSON") ==
        "var globalThis2, JSON; globalThis.JSON;");
  CHECK(appended(*intern_text("var module = module || {};"), "module.id") ==
        "var module = module || {}; module.id;");
}

TEST_CASE("template: `undefined` stays a variable where it is assigned to") {
  CHECK(appended(*intern_text("let undefined;"), "[undefined] = undefined") ==
        "let undefined; [globalThis.undefined] = void 0;");
  for (const std::string release : {"3.3", "3.7"}) {
    const LiftedCapture capture(release + "/graph-symbol/empty");
    CHECK(appended(capture.tree(), "[undefined] = a; $0++; undefined = undefined",
                   {Name{"undefined"}})
              .ends_with("[undefined] = a; undefined++; undefined = undefined;"));
  }
}

TEST_CASE("template: after symbol, names are resolved to declarations") {
  for (const std::string release : {"3.3", "3.7"}) {
    const LiftedCapture capture(release + "/graph-symbol/factorial");
    Program* const program = &capture.tree();
    const auto functions = program->root().children(Field::nodes).to_vector();
    const Node function =
        *std::ranges::find_if(functions, [](Node node) { return node.is(Class::J2SDeclFun); });
    const Node parameter = function.child(Field::val).children(Field::params).front();

    const Template source("console.log($0, $1)");
    Snippet snippet(source, *program);
    const Value loc = program->position(0);
    const Node call = snippet.expression(loc, {Name{function.text(Field::id)}, parameter});
    CHECK(call.child(Field::fun).child(Field::obj).child(Field::decl).is(Class::J2SDeclExtern));
    CHECK(call.children(Field::args)[0].child(Field::decl) == function);
    CHECK(call.children(Field::args)[1].child(Field::decl) == parameter);
    CHECK(error_code([&] {
            snippet.expression(loc, {Name{parameter.text(Field::id)}, 1});
          }) == "bad-template");

    const Template declaring("var $0 = 1, own = $0;");
    const Node declared = Snippet(declaring, *program).statement(loc, {Name{"count"}});
    const NodeList pair = declared.children(Field::decls);
    CHECK(pair[1].child(Field::val).child(Field::decl) == pair[0]);
    const Node later = snippet.expression(loc, {Name{"count"}, 1});
    CHECK(later.children(Field::args)[0].child(Field::decl) == pair[0]);
    append(*program, {declared, Builder(later).statement(later)});
    CHECK(printed(*lift(capture.lowered()).tree)
              .ends_with("var count = 1, own = count; console.log(count, 1);"));
  }
}

TEST_CASE("template: what cannot be built is refused") {
  const auto code = [](const char* name, std::string_view text) {
    const LiftedCapture capture(name);
    return error_code([&] {
      appended(capture.tree(), text);
      capture.lowered();
    });
  };
  for (const char* text :
       {"f().a ||= 1", "debugger", "async function* f() {}", "for (a.b in c);", "let {...a} = b"}) {
    INFO(std::string(text));
    CHECK(code("3.7/graph-syntax/empty", text) == "not-for-hopc");
    CHECK(error_code([&] { appended(*intern_text(""), text); }) == "no error");
  }
  for (const char* text : {"a?.b", "1n", "[a] = b"}) {
    INFO(std::string(text));
    CHECK(code("3.3/graph-syntax/empty", text) == "not-for-hopc");
    CHECK(code("3.7/graph-syntax/empty", text) == "no error");
  }
  CHECK(code("3.7/graph-symbol/empty", "(class A { m() { A } })") == "bad-template");
  for (const char* text : {"this", "() => arguments", "var a"}) {
    INFO(std::string(text));
    const LiftedCapture capture("3.7/graph-symbol/empty");
    const Template source(text);
    CHECK(error_code([&] {
            Snippet(source, *capture.graph).statements(capture.graph->position(0));
          }) == "bad-template");
  }

  const auto program = intern_text("if (a) b;");
  const Node statement = program->root().children(Field::nodes)[0];
  const std::vector<Node> list{expression(*program, "a")};
  const auto filled = [&](std::string_view text, Fillings fillings) {
    return error_code([&] { appended(*program, text, fillings); });
  };
  CHECK(filled("f($0", {}) == "syntax-error");
  CHECK(filled("f($0, $1)", {1}) == "bad-template");
  CHECK(filled("f($0)", {statement}) == "bad-template");
  CHECK(filled("-$0", {list}) == "bad-template");
  CHECK(filled("($0)++", {"text"}) == "bad-template");
  CHECK(filled("[$0] = a", {expression(*program, "f()")}) == "bad-template");
  CHECK(filled("$0 = 1", {expression(*program, "a?.b")}) == "bad-template");
  CHECK(filled("({ $0 })", {expression(*program, "f()")}) == "bad-template");
  CHECK(filled("($0) => 1", {expression(*program, "a")}) == "bad-template");
  CHECK(filled("var $0", {1}) == "bad-template");
  CHECK(filled("f($0)", {Name{"a; b"}}) == "bad-template");
  CHECK(filled("$0 + $0", {expression(*program, "f()")}) == "bad-template");
  CHECK(filled("$0 + $0", {expression(*program, "f")}) == "no error");
  CHECK(filled("$0.a++", {expression(*program, "f()")}) == "no error");
}

TEST_CASE("template: threads share one") {
  const Template source("function f(n) { return n + $0; }");
  std::vector<std::string> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::string& result : results) {
      threads.emplace_back([&source, &result] {
        const auto program = intern_text("");
        append(*program, Snippet(source, *program).statements(program->position(0), {1}));
        result = printed(*program);
      });
    }
  }
  for (const std::string& result : results) CHECK(result == "function f(n) { return n + 1; }");
}

}  // namespace hopstage::testing::template_test
