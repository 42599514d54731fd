#include "schema/graph/verifier.hpp"

#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace verifier_test {

using Edit = std::function<void(Program&, const Builder&)>;

// The error of a stage that makes this edit, as "code: message".
std::string fault_of(const Edit& edit, std::string_view capture = "3.7/graph-symbol/factorial") {
  StageTable stages = StageTable::built_in();
  stages.add({.name = "careless",
              .run = [&](Program& program, Context&) { edit(program, Builder(program.root())); }});
  try {
    run_pipeline("stats+careless+identity", read_capture(capture), {}, stages);
  } catch (const Error& error) {
    CHECK(error.stage == "careless");
    CHECK(error.status == 422);
    return error.code + ": " + error.message;
  }
  return "accepted";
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

TEST_CASE("every large capture verifies") {
  for (const std::string library : {"acorn", "lodash", "underscore"}) {
    for (const std::string form : {".graph-syntax", ".graph-symbol", ".url-syntax"}) {
      INFO(library << form);
      const std::string request = read_large_capture(library + form);
      if (!request.empty()) CHECK_NOTHROW(verify(*intern_text(request)));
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
    const std::string fault = fault_of([&](Program& program, const Builder&) {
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
        }) == "holds a J2SParen, where a name or property to assign to belongs");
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

TEST_CASE("a stage is not blamed for what the request brought") {
  std::string request = read_capture("3.7/graph-syntax/factorial");
  request.replace(request.find(R"({"sym":"direct"})"), 16, R"("direct"        )");
  CHECK(error_code([&] { verify(*intern_text(request)); }) == "wrong-type");
  CHECK(error_code([&] { run_pipeline("js2http", request); }) == "no error");
}

}  // namespace verifier_test
}  // namespace hopstage::testing
