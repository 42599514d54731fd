// The replies in captures/3.7/edits, which hopc applied and ran.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace edits_test {

void multiply_to_add(Program& program, Context&) {
  walk(program, [&](J2SBinary binary) {
    if (binary.text(Field::op) == "*") binary.set(Field::op, program.symbol("+"));
  });
}

void log_on_entry(Program& program, Context& context) {
  int count = 0;
  walk(program, [&](J2SFun function) {
    const Node body = function.child(Field::body);
    const Builder build(body);
    const Node log = build.access(build.global("console"), "log");
    const Node text = build.string("enter " + std::string(function.text(Field::name)));
    std::vector<Node> statements = body.children(Field::nodes).to_vector();
    statements.insert(statements.begin(), build.statement(build.call(log, {text})));
    body.set(Field::nodes, program.list(statements));
    ++count;
  });
  context.message(std::string(program.file()) + ": " + std::to_string(count) +
                  " function instrumented");
}

std::string reply_of(void (*stage)(Program&, Context&), std::string_view capture,
                     Needs needs = Needs::written_tree) {
  StageTable stages;
  stages.add({.name = "test", .run = stage, .needs = [=](const Deadline&) { return needs; }});
  return run_pipeline("test", read_capture(capture), {}, stages);
}

// With each new node written out where it is held, so that its row does not matter.
nlohmann::json with_rows_inlined(const std::string& text, std::size_t first_new) {
  const nlohmann::json reply = nlohmann::json::parse(text);
  const std::function<nlohmann::json(nlohmann::json)> inlined = [&](nlohmann::json value) {
    if (value.is_array()) std::ranges::transform(value, value.begin(), inlined);
    if (!value.contains("node") || value["node"] < first_new) return value;
    nlohmann::json node{{"class", reply["new"][value["node"].get<std::size_t>() - first_new]}};
    for (const auto& edit : reply["set"]) {
      // hopc's own parser types a call's receiver, and the replies did without.
      const bool types_receiver = node["class"] == "J2SUndefined" && edit[1] == "type";
      if (edit[0] == value["node"] && !types_receiver)
        node[edit[1].get<std::string>()] = inlined(edit[2]);
    }
    return node;
  };
  nlohmann::json edits = reply["messages"];
  for (const auto& edit : reply["set"]) {
    if (edit[0] < first_new) edits.push_back(inlined(edit));
  }
  return edits;
}

TEST_CASE("test stages reproduce the replies that hopc applied, on either tree") {
  for (const std::string position : {"syntax", "symbol"}) {
    const std::string capture = "3.7/graph-" + position + "/factorial";
    const std::size_t rows = intern_capture(capture)->node_count();
    for (const auto& [name, stage] :
         {std::pair("multiply-to-add", &multiply_to_add), {"log-on-entry", log_on_entry}}) {
      const std::string applied = read_fixture("fixtures/hopc/captures/3.7/edits/factorial." +
                                               position + "." + name + ".reply");
      for (const Needs needs : {Needs::hopc_graph, Needs::written_tree}) {
        CHECK(with_rows_inlined(reply_of(stage, capture, needs), rows) ==
              with_rows_inlined(applied, rows));
      }
    }
  }
}

TEST_CASE("an edit that is undone, and a node that is dropped, are not sent") {
  const auto stage = [](Program& program, Context&) {
    const Node root = program.root();
    const std::vector<Node> statements = root.children(Field::nodes).to_vector();
    root.set(Field::nodes, program.list({Builder(root).node(Class::J2SNop)}));
    root.set(Field::nodes, program.list(statements));
  };
  CHECK(reply_of(stage, "3.7/graph-syntax/factorial") == R"({"new":[],"set":[],"messages":[]})");
}

TEST_CASE("values and messages are spelled as the bridge reads them") {
  const auto stage = [](Program& program, Context& context) {
    const Node function = program.root().children(Field::nodes)[1];
    function.set(Field::_scmid, Value::unspecified());
    function.set(Field::usage, program.integer(5));
    function.set(Field::loc, program.position("other.js", 7));
    context.message("C:\\users\v\x01");
  };
  CHECK(
      reply_of(stage, "3.3/graph-syntax/factorial") ==
      R"({"new":[],"set":[[2,"loc",{"at":7,"file":"other.js"}],[2,"_scmid",{"unspecified":true}],)"
      R"([2,"_usage",{"u32":5}]],"messages":["C:\\\u0075sers\u000b\u0001"]})");
}

TEST_CASE("a copy of a declaration does not take the original's key to hopc") {
  const auto stage = [](Program& program, Context&) {
    const Node function = program.root().children(Field::nodes)[1].child(Field::val);
    const Node original = function.children(Field::params).front();
    const Node copy = Builder(original).parameter("m");
    copy.set(Field::key, original.get(Field::key));
    function.set(Field::params, program.list({original, copy}));
  };
  CHECK(reply_of(stage, "3.7/graph-syntax/factorial").find(R"("key")") == std::string::npos);
  const auto reply = nlohmann::json::parse(reply_of(stage, "3.7/url-syntax/factorial"));
  const auto& parameters = reply["__ast__"]["nodes"][1]["val"]["params"];
  CHECK(parameters[0]["key"] == 2);
  CHECK(!parameters[1].contains("key"));
}

TEST_CASE("in the URL dialect, a new declaration that is used gets a key that hopc will not") {
  const auto stage = [](Program& program, Context&) {
    const Builder build(program.root());
    const Node variable = build.variable("added", build.number(1));
    const Node use = build.use(variable.children(Field::decls).front());
    program.root().set(Field::nodes, program.list({variable, build.statement(use)}));
  };
  for (const Needs needs : {Needs::hopc_graph, Needs::written_tree}) {
    auto root =
        nlohmann::json::parse(reply_of(stage, "3.7/url-symbol/factorial", needs))["__ast__"];
    // From the written tree, the declaration is hoisted, as `symbol` would have done.
    const auto& declarations =
        needs == Needs::hopc_graph ? root["nodes"][0]["decls"] : root["decls"];
    const auto added = std::find_if(
        declarations.begin(), declarations.end(),
        [](const auto& declaration) { return declaration.at("id").at("__symbol__") == "added"; });
    REQUIRE(added != declarations.end());
    CHECK(added->at("key") > 100'000);
    CHECK(root["nodes"][1]["expr"]["decl"]["__ref__"] == added->at("key"));
  }
}

}  // namespace edits_test
}  // namespace hopstage::testing
