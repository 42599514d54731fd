// Which tree each stage gets, and what passes between the two.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace trees_test {

void add_one(Program& program, Context&) {
  const Builder build(program.root());
  std::vector<Node> statements = program.root().children(Field::nodes).to_vector();
  statements.push_back(build.statement(build.name("added")));
  program.annotate(statements.back(), "mark", Value::boolean(true));
  program.root().set(Field::nodes, program.list(statements));
}

void mark_functions(Program& program, Context&) {
  walk(program, [&](J2SFun function) { program.annotate(function, "mark", Value::boolean(true)); });
}

void tell(Program& program, Context& context) {
  std::string seen(name_of(program.tree()));
  walk(program, [&](Node node) {
    if (program.annotation(node, "mark").is_true()) (seen += " ") += node.info().name;
  });
  context.message(seen);
}

void add_debugger(Program& program, Context&) {
  program.root().set(Field::nodes,
                     program.list({Builder(program.root()).node(Class::J2SDebugger)}));
}

void make_unused(Program& program, Context&) {
  for (int count = 0; count < 100; ++count) Builder(program.root()).number(count);
}

// Each stage is there twice: `tell` takes the written tree, and `tell-hopc` hopc's graph.
StageTable twin_stages() {
  StageTable stages = StageTable::built_in();
  const std::pair<std::string, void (*)(Program&, Context&)> runs[] = {{"add", add_one},
                                                                       {"mark", mark_functions},
                                                                       {"tell", tell},
                                                                       {"debug", add_debugger},
                                                                       {"waste", make_unused}};
  for (const auto& [name, run] : runs) {
    stages.add({.name = name, .run = run});
    stages.add({.name = name + "-hopc", .run = run, .needs = [](const Deadline&) {
                  return Needs::hopc_graph;
                }});
  }
  stages.add(
      {.name = "liar", .run = add_one, .needs = [](const Deadline&) { return Needs::nothing; }});
  return stages;
}

const std::string kAfterSyntax = "3.7/graph-syntax/factorial";

Outcome outcome_of(const Job& job, const std::string& body = read_capture(kAfterSyntax)) {
  Buffer bytes(body);
  return compile(bytes, job, twin_stages());
}

std::string text_of(const Job& job, const std::string& body = read_capture(kAfterSyntax)) {
  try {
    return std::string(outcome_of(job, body).body.view());
  } catch (const Error& error) {
    return std::to_string(error.status) + " " + error.code + " in " + error.stage;
  }
}

std::string steps_of(const Job& job, const std::string& body = read_capture(kAfterSyntax)) {
  std::string names;
  for (const Timing& timing : outcome_of(job, body).timings) names += timing.name + " ";
  return names.substr(7, names.size() - 15);  // less "intern " and " extern "
}

std::string read_later_capture() {
  return read_fixture(
      list_fixtures("fixtures/hopc/captures/3.7/graph-optimised", ".request").front());
}

TEST_CASE("a tree is lifted and lowered only when something needs it") {
  CHECK(steps_of({.pipeline = "identity"}) == "identity");
  CHECK(steps_of({.pipeline = "add-hopc"}) == "add-hopc");
  CHECK(steps_of({.pipeline = "tell+tell-hopc+tell"}) == "lift tell tell-hopc tell");
  CHECK(steps_of({.pipeline = "add+identity+add"}) == "lift add identity add lower");
  CHECK(steps_of({.pipeline = "add+tell-hopc+tell"}) == "lift add lower tell-hopc lift tell");
  CHECK(steps_of({.pipeline = "tell+add-hopc+add"}) == "lift tell add-hopc lift add lower");
  for (const char* emit :
       {"js", "formatted", "diff", "diffs", "map", "json", "outline", "dot", "messages"}) {
    CHECK(steps_of({.pipeline = "add", .emit = emit}) == "lift add");
  }
  CHECK(steps_of({.pipeline = "identity", .emit = "js"}) == "identity lift");
  CHECK(steps_of({.pipeline = "identity", .emit = "dot", .tree = "hopc"}) == "identity");
  CHECK(steps_of({.pipeline = "add", .emit = "dot", .tree = "hopc"}) == "lift add lower");
  CHECK(steps_of({.pipeline = "add"}, "f();") == "add");
  CHECK(steps_of({.pipeline = "add"}, read_later_capture()) == "add");
}

TEST_CASE("edits and annotations pass between the trees") {
  for (const char* name :
       {"3.3/url-syntax/factorial", "3.7/graph-syntax/factorial", "3.7/graph-symbol/factorial"}) {
    INFO(name);
    const auto told = [&](std::string_view pipeline) {
      return text_of({.pipeline = pipeline, .emit = "messages"}, read_capture(name));
    };
    CHECK(told("mark+tell-hopc") == "hopc J2SFun\n");
    CHECK(told("mark-hopc+tell") == "written J2SFun\n");
    CHECK(told("tell+mark-hopc+tell") == "written\nwritten J2SFun\n");
    CHECK(told("mark+add+tell-hopc+tell") ==
          "hopc J2SFun J2SStmtExpr\nwritten J2SFun J2SStmtExpr\n");
    CHECK(told("mark+add-hopc+add+tell") == "written J2SFun J2SStmtExpr J2SStmtExpr\n");
    CHECK(told("mark+waste-hopc+add+tell-hopc") == "hopc J2SFun J2SStmtExpr\n");
  }
  CHECK(text_of({.pipeline = "add+add-hopc+add", .emit = "js"})
            .ends_with("added;\nadded;\nadded;\n"));
  CHECK(text_of({.pipeline = "add-hopc", .emit = "diff"}).ends_with("\n+added;\n"));
}

TEST_CASE("past `symbol` there is only hopc's graph") {
  const std::string request = read_later_capture();
  CHECK(text_of({.pipeline = "tell", .emit = "messages"}, request) == "hopc\n");
  CHECK(nlohmann::json::parse(text_of({.pipeline = "tell", .emit = "json"}, request))["tree"] ==
        "hopc");
  CHECK(text_of({.pipeline = "tell", .emit = "json", .tree = "written"}, request) ==
        "422 no-written-tree in ");
}

TEST_CASE("a stage that asks for hopc's graph takes no written tree") {
  const Job job{.pipeline = "tell+tell-hopc", .emit = "messages"};
  CHECK(text_of(job, "f();") == "422 needs-hopc in tell-hopc");
  CHECK(text_of(job, text_of({.pipeline = "identity", .emit = "json"})) ==
        "422 needs-hopc in tell-hopc");
  CHECK(text_of(job, text_of({.pipeline = "identity", .emit = "json", .tree = "hopc"})) ==
        "written\nhopc\n");
}

TEST_CASE("what hopc cannot take names its stage, if only one has edited") {
  CHECK(text_of({.pipeline = "tell+debug+tell-hopc"}) == "422 not-for-hopc in debug");
  CHECK(text_of({.pipeline = "add+tell-hopc+debug"}) == "422 not-for-hopc in debug");
  CHECK(text_of({.pipeline = "debug+add"}) == "422 not-for-hopc in ");
  CHECK(text_of({.pipeline = "debug", .emit = "formatted"}) == "debugger;\n");
  CHECK(text_of({.pipeline = "liar"}) == "500 stage-failed in liar");
}

TEST_CASE("a written tree's JSON form reads back as that tree") {
  for (const char* name : {"3.3/graph-syntax/classes", "3.7/url-syntax/async",
                           "3.7/graph-syntax/destructuring", "3.7/graph-symbol/destructuring"}) {
    INFO(name);
    const std::string request = read_capture(name);
    const std::string form = text_of({.pipeline = "identity", .emit = "json"}, request);
    nlohmann::json parsed = nlohmann::json::parse(form);
    CHECK(parsed["tree"] == "written");
    CHECK(std::string(name).find(parsed["phase"].get<std::string>()) != std::string::npos);
    CHECK(!parsed.contains("classes"));
    for (const char* emit : {"js", "outline"}) {
      // With its members sorted, `tree` comes after `nodes`.
      CHECK(text_of({.pipeline = "identity", .emit = emit}, parsed.dump()) ==
            text_of({.pipeline = "identity", .emit = emit}, request));
    }
    parsed["tree"] = "ast";
    CHECK(text_of({.pipeline = "identity"}, parsed.dump()) == "400 bad-request in ");
  }
}

TEST_CASE("the JSON form gives the source of each node that was written") {
  const std::string source = "f( /* a */ x + 1 );";
  const auto form = nlohmann::json::parse(text_of({.pipeline = "add", .emit = "json"}, source));
  std::vector<std::string> texts;
  for (const auto& node : form["nodes"]) {
    if (!node.contains("span") || node["class"] == "J2SProgram") continue;
    const std::size_t begin = node["span"][0];
    texts.push_back(source.substr(begin, node["span"][1].get<std::size_t>() - begin));
  }
  std::ranges::sort(texts);
  CHECK(texts == std::vector<std::string>{"1", "f", "f( /* a */ x + 1 )", source, "x", "x + 1"});
}

TEST_CASE("a JSON form that names no tree holds hopc's graph") {
  const std::string request = read_capture("3.7/graph-syntax/destructuring");
  auto form = nlohmann::json::parse(
      text_of({.pipeline = "identity", .emit = "json", .tree = "hopc"}, request));
  CHECK(form.erase("tree") == 1);
  const Job print{.pipeline = "identity", .emit = "js"};
  CHECK(text_of(print, form.dump()) == text_of(print, request));
}

TEST_CASE("an outline of the written tree leaves out hopc's headers, unless they are used") {
  const std::string request = read_capture("3.7/graph-symbol/factorial");
  const std::string written = text_of({.pipeline = "identity", .emit = "outline"}, request);
  CHECK(written.find("id=console") != std::string::npos);
  CHECK(written.find("id=require") == std::string::npos);
  CHECK(text_of({.pipeline = "identity", .emit = "outline", .tree = "hopc"}, request)
            .find("id=require") != std::string::npos);
}

}  // namespace trees_test
}  // namespace hopstage::testing
