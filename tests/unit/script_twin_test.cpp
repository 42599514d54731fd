// One stage, in C++ here and in JavaScript in tests/fixtures/stages/twin.js.

#include "stages/user/user_stages.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace {

// Sets a field, replaces nodes, copies text and grows lists.
void scripted_stage_twin(Program& program, Context& context) {
  walk(program, after([&](J2SBinary binary) {
         if (binary.text(Field::op) != "*") return;
         binary.set(Field::op, program.symbol("+"));
         context.note(binary, "was a product");
       }),
       after([&](J2SString text, Cursor& cursor) {
         if (cursor.parent().is(Class::J2SCall)) {
           const Builder build(text);
           const Node copy = build.string(std::string(text.text(Field::val)) + "\u00e9");
           cursor.replace(build.sequence({copy, build.number(0.5), text}));
         }
       }),
       after([&](J2SFun function) {
         const Builder build(function);
         const Node body = function.child(Field::body);
         std::vector<Node> statements = body.children(Field::nodes).to_vector();
         statements.push_back(build.statement(build.call(
             build.access(build.name("log"), "exit"), {build.string(function.text(Field::name))})));
         body.set(Field::nodes, program.list(statements));
       }));
}

}  // namespace

TEST_CASE("a JavaScript stage and its C++ twin give the same program on every capture") {
  StageTable native = StageTable::built_in();
  native.add({.name = "twin", .run = scripted_stage_twin});
  UserStages users(StageTable::built_in(), tests_path("fixtures/stages"), [](const auto&) {});
  const auto scripted = users.table();
  std::size_t changed = 0;
  for (const char* folder : {"3.3/url-syntax", "3.3/url-symbol", "3.3/graph-syntax",
                             "3.3/graph-symbol", "3.7/url-syntax", "3.7/url-symbol",
                             "3.7/graph-syntax", "3.7/graph-symbol", "3.7/graph-optimised"}) {
    for (const std::string& file :
         list_fixtures(std::string("fixtures/hopc/captures/") + folder, ".request")) {
      CAPTURE(file);
      const std::string body = read_fixture(file);
      const std::string outline = run_pipeline("twin", body, "outline", native);
      CHECK(run_pipeline("twin", body, "outline", *scripted) == outline);
      CHECK(run_pipeline("twin", body, "messages", *scripted) ==
            run_pipeline("twin", body, "messages", native));
      changed += outline != run_pipeline("identity", body, "outline") ? 1 : 0;
    }
  }
  CHECK(changed > 250);
}

}  // namespace hopstage::testing
