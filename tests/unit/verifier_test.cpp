#include "schema/graph/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "schema/hopc/lift.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace verifier_test {

using Edit = std::function<void(Program&, const Builder&)>;

// The error of a stage that makes this edit, as "code: message".
std::string fault_on(const std::string& body, Needs needs, const Edit& edit) {
  StageTable stages = StageTable::built_in();
  stages.add({.name = "careless",
              .run = [&](Program& program, Context&) { edit(program, Builder(program.root())); },
              .needs = [=](const Deadline&) { return needs; }});
  const bool is_source = !body.starts_with('{');
  try {
    run_pipeline("stats+careless+identity", body, is_source ? "messages" : "", stages);
  } catch (const Error& error) {
    CHECK(error.stage == "careless");
    CHECK(error.status == 422);
    return error.code + ": " + error.message;
  }
  return "accepted";
}

std::string fault_of(const Edit& edit, std::string_view capture = "3.7/graph-symbol/factorial") {
  return fault_on(read_capture(capture), Needs::written_tree, edit);
}

std::string fault_for_hopc(const Edit& edit,
                           std::string_view capture = "3.7/graph-symbol/factorial") {
  return fault_on(read_capture(capture), Needs::hopc_graph, edit);
}

// The same, for a stage that makes the program one statement.
std::string fault_in(const std::function<Node(Program&, const Builder&)>& make,
                     std::string_view capture = "3.7/graph-symbol/factorial") {
  return fault_of(
      [&](Program& program, const Builder& build) {
        const Node node = make(program, build);
        const Node statement = node.is(Class::J2SExpr) ? build.statement(node) : node;
        program.root().set(Field::nodes, program.list({statement}));
      },
      capture);
}

Node first_of(Program& program, Class kind) {
  for (Cursor cursor(program.root()); cursor.next();) {
    if (cursor.node().kind() == kind) return cursor.node();
  }
  return {};
}

// Those that use none of Hop's own syntax.
std::vector<std::string> plain_programs() {
  std::vector<std::string> paths = list_fixtures("fixtures/hopc/programs", ".js");
  for (const std::string& path : list_fixtures("fixtures/hopc/forms/programs", ".js")) {
    if (path.find("/hop-") == std::string::npos) paths.push_back(path);
  }
  return paths;
}

TEST_CASE("every capture verifies") {
  for (const std::string folder : {"3.3/graph-syntax", "3.3/graph-symbol", "3.3/url-syntax",
                                   "3.3/url-symbol", "3.7/graph-syntax", "3.7/graph-symbol",
                                   "3.7/url-syntax", "3.7/url-symbol", "3.7/graph-optimised"}) {
    for (const std::string& path : list_fixtures("fixtures/hopc/captures/" + folder, ".request")) {
      INFO(path);
      CHECK_NOTHROW(verify(*intern_text(read_fixture(path))));
    }
  }
}

TEST_CASE("every capture of a form verifies, and so does every program that the parser reads") {
  for (const std::string folder :
       {"3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol"}) {
    for (const std::string& path : list_fixtures("fixtures/hopc/forms/" + folder, ".request")) {
      INFO(path);
      CHECK_NOTHROW(verify(*intern_text(read_fixture(path))));
    }
  }
  for (const std::string& path : plain_programs()) {
    INFO(path);
    CHECK_NOTHROW(verify(*intern_text(read_fixture(path))));
  }
}

TEST_CASE("the tree lifted from each capture verifies") {
  for (const std::string kind : {"captures", "forms"}) {
    for (const char* folder :
         {"/3.3/graph-syntax", "/3.3/graph-symbol", "/3.7/graph-syntax", "/3.7/graph-symbol"}) {
      for (const std::string& path : list_fixtures("fixtures/hopc/" + kind + folder, ".request")) {
        INFO(path);
        const auto graph = intern_text(read_fixture(path));
        graph->set_phase(find_phase(*graph));
        CHECK_NOTHROW(verify(*lift(*graph).tree));
      }
    }
  }
}

TEST_CASE("every large capture verifies" * doctest::skip(lacks_large_captures())) {
  for (const std::string library : {"acorn", "lodash", "underscore"}) {
    for (const std::string form : {".graph-syntax", ".graph-symbol", ".url-syntax"}) {
      INFO(library << form);
      CHECK_NOTHROW(verify(*intern_text(read_large_capture(library + form))));
    }
  }
}

TEST_CASE("the builders' nodes verify on both releases, in both dialects") {
  for (const char* capture : {"3.3/graph-syntax/empty", "3.3/url-syntax/empty",
                              "3.7/graph-syntax/empty", "3.7/url-syntax/empty"}) {
    const auto make = [](Program&, const Builder& build) {
      const Node sum = build.binary("+", build.number(0.5), build.name("a"));
      const Node call = build.call(build.access(build.global("console"), "log"),
                                   {build.sequence({build.boolean(true), sum})});
      const Node guarded =
          build.try_finally({build.variable("b", build.undefined())}, {build.statement(call)});
      return build.function("f", {build.parameter("a")}, {guarded});
    };
    CHECK(fault_in(make, capture) == "accepted");
  }
}

TEST_CASE("a field with no default must be set") {
  CHECK(fault_in([](Program&, const Builder& build) { return build.node(Class::J2SNumber); }) ==
        "missing-field: J2SNumber.val is not set");
  CHECK(fault_in([](Program& program, const Builder&) { return program.make(Class::J2SNop); }) ==
        "missing-field: J2SNop.loc is not set");
}

TEST_CASE("a field must hold its type") {
  const auto setting = [](Class kind, Field field, const std::function<Value(Program&)>& value) {
    const std::string fault = fault_for_hopc([&](Program& program, const Builder&) {
      first_of(program, kind).set(field, value(program));
    });
    return fault.starts_with("wrong-type: ") ? fault.substr(fault.find("holds")) : fault;
  };
  const auto text = [](Program& program) { return program.string("+"); };
  const auto statement = [](Program& program) -> Value {
    return Builder(program.root()).node(Class::J2SNop);
  };
  CHECK(setting(Class::J2SBinary, Field::op, text) == "holds a string, where a symbol belongs");
  CHECK(setting(Class::J2SBinary, Field::loc, text) == "holds a string, where a position belongs");
  CHECK(setting(Class::J2SReturn, Field::tail, text) == "holds a string, where a boolean belongs");
  CHECK(setting(Class::J2SCall, Field::args, text) == "holds a string, where a list belongs");
  CHECK(setting(Class::J2SDecl, Field::usage, text) == "holds a string, where a uint32 belongs");
  CHECK(setting(Class::J2SFun, Field::thisp, text) == "holds a string, where a J2SDecl belongs");
  CHECK(setting(Class::J2SCall, Field::profid, text) ==
        "holds a string, where a whole number belongs");
  CHECK(setting(Class::J2SString, Field::val, [](Program& p) { return p.symbol("a"); }) ==
        "holds a symbol, where a string belongs");
  CHECK(setting(Class::J2SNumber, Field::val, [](Program& p) { return p.tagged(Kind::u32, 1); }) ==
        "holds a uint32, where a number belongs");
  CHECK(setting(Class::J2SBinary, Field::lhs, statement) ==
        "holds a J2SNop, where a J2SExpr belongs");
  CHECK(setting(Class::J2SCall, Field::args, [&](Program& p) { return p.list({statement(p)}); }) ==
        "holds a J2SNop, where a J2SExpr belongs");
  CHECK(setting(Class::J2SInit, Field::lhs, [](Program& program) -> Value {
          const Builder build(program.root());
          return build.sequence({build.name("a")});
        }) == "holds a J2SSequence, where a name or property to assign to belongs");
  CHECK(fault_in([](Program&, const Builder& build) { return build.sequence({}); }) ==
        "wrong-type: J2SSequence.exprs holds an empty list, where a list with items belongs");
}

TEST_CASE("a use's declaration must stay in the tree") {
  const std::string fault =
      "dangling-reference: J2SRef.decl refers to a J2SDecl of `n` that is not in the tree";
  CHECK(fault_in([](Program&, const Builder& build) { return build.use(build.parameter("n")); }) ==
        fault);
  CHECK(fault_of([](Program& program, const Builder&) {
          first_of(program, Class::J2SFun).set(Field::params, Value::empty_list());
        }) == fault);
}

TEST_CASE("children must not form a cycle, but may be shared") {
  CHECK(fault_of([](Program& program, const Builder&) {
          const Node binary = first_of(program, Class::J2SBinary);
          binary.set(Field::lhs, binary);
        }) == "cycle: J2SBinary.lhs holds a J2SBinary that contains it");
  CHECK(fault_of([](Program& program, const Builder&) {
          const Node binary = first_of(program, Class::J2SBinary);
          binary.set(Field::lhs, binary.get(Field::rhs));
        }) == "accepted");
}

// Puts `(0, child)` in that field of the first node of a class.
Edit wrapping(Class kind, Field field) {
  return [=](Program& program, const Builder& build) {
    const Node holder = first_of(program, kind);
    holder.set(field, build.sequence({build.number(0), holder.child(field)}));
  };
}

Edit setting(Class kind, Field field, Value value) {
  return [=](Program& program, const Builder&) { first_of(program, kind).set(field, value); };
}

// Gives a field of the first `kind` the first `other`, alone in a list if the field holds one.
Edit moving(Class other, Class kind, Field field) {
  return [=](Program& program, const Builder&) {
    const Node holder = first_of(program, kind);
    const Node moved = first_of(program, other);
    holder.set(field, holder.get(field).is(Kind::list) ? program.list({moved}) : Value(moved));
  };
}

Edit reversing(Class kind, Field field) {
  return [=](Program& program, const Builder&) {
    const Node holder = first_of(program, kind);
    std::vector<Node> items = holder.children(field).to_vector();
    std::ranges::reverse(items);
    holder.set(field, program.list(items));
  };
}

TEST_CASE("each form of the written tree must stay whole") {
  using enum Class;
  const Value none = Value::boolean(false);
  const std::string target = ", where a name or property to assign to belongs";
  const struct {
    std::string source;
    Edit edit;
    std::string fault;
  } cases[] = {
      {"a++", wrapping(J2SPostfix, Field::lhs),
       "wrong-type: J2SPostfix.lhs holds a J2SSequence" + target},
      {"((a)) = 1", wrapping(J2SParen, Field::expr),
       "wrong-type: J2SAssig.lhs holds a J2SSequence" + target},
      {"f(); a += 1", moving(J2SCall, J2SAssigOp, Field::lhs),
       "wrong-type: J2SAssigOp.lhs holds a J2SCall" + target},
      {"this; a = 1", moving(J2SUnresolvedRef, J2SAssig, Field::lhs),
       "wrong-type: J2SAssig.lhs holds a J2SUnresolvedRef" + target},
      {"a?.b; c = 1", moving(J2SOptionalChain, J2SAssig, Field::lhs),
       "wrong-type: J2SAssig.lhs holds a J2SOptionalChain" + target},
      {"for (a of b);", wrapping(J2SForIn, Field::lhs),
       "wrong-type: J2SForIn.lhs holds a J2SSequence" + target},
      {"[a] = b", wrapping(J2SPatternItem, Field::target),
       "wrong-type: J2SPatternItem.target holds a J2SSequence" + target},
      {"[a] = b; c += 1", moving(J2SArrayPattern, J2SAssigOp, Field::lhs),
       "wrong-type: J2SAssigOp.lhs holds a J2SArrayPattern" + target},
      {"let [a] = b; c = 1", moving(J2SArrayPattern, J2SAssig, Field::lhs),
       "wrong-type: J2SPatternItem.target holds a J2SDecl" + target},
      {"[a] = b; let {} = c", moving(J2SArrayPattern, J2SDeclPattern, Field::pattern),
       "wrong-type: J2SPatternItem.target holds a J2SUnresolvedRef, where a J2SDecl belongs"},
      {"[a] = b", moving(J2SArrayPattern, J2SAssig, Field::rhs),
       "wrong-type: J2SAssig.rhs holds a J2SArrayPattern, where a J2SExpr belongs"},
      {"[a] = b; new C", moving(J2SArrayPattern, J2SNew, Field::clazz),
       "wrong-type: J2SNew.clazz holds a J2SArrayPattern, where a statement or expression belongs"},
      {"[,]; ({} = b)", moving(J2SArrayAbsent, J2SObjectPattern, Field::items),
       "wrong-type: J2SObjectPattern.items holds a J2SArrayAbsent, where a J2SPatternItem belongs"},
      {"'use strict'; {}", moving(J2SDirective, J2SBlock, Field::nodes),
       "wrong-type: J2SBlock.nodes holds a J2SDirective, where a statement or expression belongs"},
      {"a", moving(J2SStmtExpr, J2SProgram, Field::directives),
       "wrong-type: J2SProgram.directives holds a J2SStmtExpr, where a J2SDirective belongs"},
      {"function f() {}", wrapping(J2SDeclFun, Field::val),
       "wrong-type: J2SDeclFun.val holds a J2SSequence, where a J2SFun belongs"},
      {"({get a() {}})", wrapping(J2SAccessorPropertyInit, Field::get),
       "wrong-type: J2SAccessorPropertyInit.get holds a J2SSequence, where a J2SFun belongs"},
      {"[a, ...b] = c", reversing(J2SArrayPattern, Field::items),
       "bad-form: J2SArrayPattern.items has a rest item that is not last"},
      {"[a = 1] = c", setting(J2SPatternItem, Field::rest, Value::boolean(true)),
       "bad-form: J2SPatternItem.default is set, but a rest item has no default"},
      {"({a} = c)", setting(J2SPatternItem, Field::name, none),
       "bad-form: J2SPatternItem.name is not set, but an object pattern's item needs one"},
      {"(a, ...[b]) => 1", reversing(J2SArrow, Field::params),
       "bad-form: J2SArrow.params has a rest parameter that is not last, or has a default"},
      {"let [a] = b", setting(J2SDeclPattern, Field::val, none),
       "bad-form: J2SVarDecls.decls declares a pattern with no value"},
      {"var a, b; for (c in d);", moving(J2SVarDecls, J2SForIn, Field::lhs),
       "bad-form: J2SForIn.lhs must declare one name or pattern"},
      {"'use strict'; (a = 1) => {}", moving(J2SDirective, J2SArrow, Field::directives),
       "bad-form: J2SArrow.directives has \"use strict\", which needs parameters with no pattern, "
       "default or `...`"},
      {"t`${a}`", setting(J2STaggedTemplate, Field::exprs, Value::empty_list()),
       "bad-form: J2STaggedTemplate.raw must have one item more than `exprs`"},
      {"({...a}); b", moving(J2SSpread, J2SStmtExpr, Field::expr),
       "bad-form: J2SStmtExpr.expr holds a J2SSpread, which belongs only in an array, object or "
       "call"},
      {"f([,])", moving(J2SArrayAbsent, J2SCall, Field::args),
       "bad-form: J2SCall.args holds a J2SArrayAbsent, which belongs only in an array"},
      {"({m() { super.m() }})", wrapping(J2SAccess, Field::obj),
       "bad-form: J2SSequence.exprs holds `super`, which belongs only as the object of an access "
       "or the function of a call"},
      {"let [a] = b; (() => {})", moving(J2SDeclPattern, J2SArrow, Field::params), "accepted"},
      {"let [a] = b; try {} catch {}", moving(J2SDeclPattern, J2SCatch, Field::param), "accepted"},
      {"[a] = b; for (c of d);", moving(J2SArrayPattern, J2SForIn, Field::lhs), "accepted"},
      {"for (let [a] of b);", wrapping(J2SForIn, Field::obj), "accepted"},
      {"[a = 1] = b", wrapping(J2SPatternItem, Field::default_), "accepted"},
  };
  for (const auto& each : cases) {
    INFO(each.source);
    CHECK(fault_on(each.source, Needs::written_tree, each.edit) == each.fault);
  }
}

TEST_CASE("an optional chain keeps its short circuit") {
  using enum Class;
  const auto fault = [](const std::string& source, const Edit& edit) {
    return fault_on(source, Needs::written_tree, edit);
  };
  const Edit closing_early = [](Program& program, const Builder& build) {
    const Node last = first_of(program, J2SAccess);
    last.set(Field::obj, build.node(J2SOptionalChain, {{Field::expr, last.get(Field::obj)}}));
  };
  const std::string loose = "holds a link of an optional chain, outside its J2SOptionalChain";
  const std::string cut = "broken-chain: J2SAccess.obj is cut off from the `?.` that skipped it";
  CHECK(fault("a?.b.c", wrapping(J2SAccess, Field::obj)) == cut);
  CHECK(fault("a?.b.c", closing_early) == cut);
  CHECK(fault("a?.().b.c", closing_early) == cut);
  CHECK(fault("a?.b", wrapping(J2SOptionalChain, Field::expr)) ==
        "broken-chain: J2SSequence.exprs " + loose);
  CHECK(fault("a.b.c", setting(J2SAccess, Field::optional, Value::boolean(true))) ==
        "broken-chain: J2SStmtExpr.expr " + loose);
  CHECK(fault("a?.b?.c", closing_early) == "accepted");
  CHECK(fault("a.b?.c", wrapping(J2SAccess, Field::obj)) == "accepted");
  CHECK(fault("a?.b.c", wrapping(J2SStmtExpr, Field::expr)) == "accepted");
  CHECK(fault("(a?.b).c", wrapping(J2SAccess, Field::obj)) == "accepted");
  CHECK(fault("a?.b().c", setting(J2SCall, Field::args, Value::empty_list())) == "accepted");
  CHECK(
      fault("a?.b.c", [](Program& program, const Builder&) {
        first_of(program, J2SAccess).child(Field::obj).set(Field::optional, Value::boolean(false));
      }) == "accepted");
}

TEST_CASE("a chain that one stage made is guarded from the next") {
  const auto program = intern_text("a.b.c");
  const Builder build(program->root());
  Verifier verifier(*program);
  const Node last = first_of(*program, Class::J2SAccess);
  const auto chain = [&](Value link) {
    return build.node(Class::J2SOptionalChain, {{Field::expr, link}});
  };
  last.child(Field::obj).set(Field::optional, Value::boolean(true));
  first_of(*program, Class::J2SStmtExpr).set(Field::expr, chain(last));
  verifier.accept_edits();
  last.set(Field::obj, chain(last.get(Field::obj)));
  CHECK(error_code([&] { verifier.check_edits(); }) == "broken-chain");
}

TEST_CASE("edits that are judged where they are get the verdict of the whole tree") {
  const std::string source =
      "class A extends B { static { c; } m({ a = 1 }, ...r) { super.m(...r, [, a]); } }"
      "function f(p) { 'use strict'; for (const [k] of p) (p.x) = k++; return this; }"
      "var [d] = (e), g = h?.i.j(); [d, { g }] = t`${d}`; try { f() = 1; } catch { d += 2; }";
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat
  int accepted = 0;
  constexpr int kRounds = 5000;
  for (int round = 0; round < kRounds; ++round) {
    const auto program = intern_text(source);
    const Verifier verifier(*program);
    std::vector<Node> nodes;
    walk(*program, [&](Node node) { nodes.push_back(node); });
    const auto pick = [&] { return nodes[random() % nodes.size()]; };
    for (int edit = 0; edit <= round % 3; ++edit) {
      Node holder = pick();
      while (holder.info().walked_slots.empty()) holder = pick();
      const auto& slots = holder.info().walked_slots;
      const std::size_t slot = slots[random() % slots.size()];
      // A field's own child takes a shorter way through the verifier than a stranger.
      const Node own = program->node(holder.get_slot(slot));
      Node moved = own && random() % 2 == 0 ? own : pick();
      if (random() % 3 == 0) {
        moved = random() % 2 == 0 ? Builder(holder).node(Class::J2SParen, {{Field::expr, moved}})
                                  : Builder(holder).sequence({moved, pick()});
        nodes.push_back(moved);
      }
      holder.set_slot(slot, holder.get_slot(slot).is(Kind::list) ? program->list({moved}) : moved);
    }
    if (error_code([&] { verifier.check_edits(); }) != "no error") continue;
    ++accepted;
    INFO(round);
    CHECK(error_code([&] { verify(*program); }) == "no error");
  }
  CHECK(accepted > kRounds / 20);
}

TEST_CASE("parentheses may go around any expression") {
  const Edit everywhere = [](Program& program, const Builder& build) {
    walk(program, after([&](J2SExpr expression, Cursor& cursor) {
           cursor.replace(build.node(Class::J2SParen, {{Field::expr, expression}}));
         }));
  };
  for (const std::string& path : plain_programs()) {
    INFO(path);
    CHECK(fault_on(read_fixture(path), Needs::written_tree, everywhere) == "accepted");
  }
}

TEST_CASE("the shapes that crash hopc are refused in its own graph") {
  using enum Class;
  for (const std::string release : {"3.3", "3.7"}) {
    const auto fault = [&](const std::string& name, const Edit& edit) {
      return fault_for_hopc(edit, fmt::format("{}/graph-syntax/{}", release, name));
    };
    CHECK(fault("break-continue", wrapping(J2SPostfix, Field::rhs)) ==
          "wrong-type: J2SPostfix.rhs holds a J2SParen, where a J2SBinary belongs");
    CHECK(fault("exceptions", setting(J2STry, Field::catch_, Value::boolean(false))) ==
          "wrong-type: J2STry.catch holds false, where a J2SStmt belongs");
    CHECK(fault("exceptions", moving(J2SThrow, J2STry, Field::catch_)) ==
          "wrong-type: J2STry.catch holds a J2SThrow, where a J2SCatch or J2SNop belongs");
    CHECK(fault("classes", [](Program& program, const Builder&) {
            first_of(program, J2SFun).set(Field::name, program.string("f"));
          }).ends_with(".name holds a string, where a symbol belongs"));
    CHECK(fault("break-continue", [](Program& program, const Builder&) {
            first_of(program, J2SContinue).set(Field::id, program.string("outer"));
          }) == "wrong-type: J2SContinue.id holds a string, where a symbol belongs");
  }
  CHECK(fault_for_hopc([](Program& program, const Builder& build) {
          const Node question = build.node(
              J2SUnary, {{Field::op, program.symbol("?.")}, {Field::expr, build.name("a")}});
          first_of(program, J2SAccess).set(Field::obj, build.sequence({question}));
        }).starts_with("bad-form: J2SSequence.exprs holds `?.`, which belongs only as the object"));
}

TEST_CASE("a form that came broken is not held against a stage") {
  const auto program = intern_capture("3.7/graph-syntax/break-continue");
  const Builder build(program->root());
  wrapping(Class::J2SPostfix, Field::rhs)(*program, build);
  const Verifier verifier(*program);
  wrapping(Class::J2SFor, Field::test)(*program, build);
  CHECK_NOTHROW(verifier.check_edits());
  CHECK(error_code([&] { verify(*program); }) == "wrong-type");
}

TEST_CASE("a stage is not blamed for what the request brought") {
  std::string request = read_capture("3.7/graph-syntax/factorial");
  request.replace(request.find(R"({"sym":"direct"})"), 16, R"("direct"        )");
  CHECK(error_code([&] { verify(*intern_text(request)); }) == "wrong-type");
  CHECK(error_code([&] { run_pipeline("js2http", request); }) == "no error");
}

}  // namespace verifier_test
}  // namespace hopstage::testing
