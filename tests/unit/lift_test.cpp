// Lift and lower against what hopc sent.

#include "schema/hopc/lift.hpp"

#include <functional>
#include <random>

#include "schema/graph/builder.hpp"
#include "schema/graph/changes.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"
#include "schema/print/printer.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/graph_difference.hpp"

namespace hopstage::testing::lift_test {
namespace {

using enum Class;

// Calls `check(request)` for each capture in folders whose name is given, such as "3.7/url-syntax".
template <class Check>
void for_each_capture(std::initializer_list<std::string> folders, Check check) {
  std::size_t count = 0;
  for (const std::string& folder : folders) {
    auto paths = list_fixtures("fixtures/hopc/captures/" + folder, ".request");
    if (folder.find("graph") != std::string::npos) {
      for (std::string& path : list_fixtures("fixtures/hopc/forms/" + folder, ".request"))
        paths.push_back(std::move(path));
    }
    for (const std::string& path : paths) {
      INFO(path);
      check(read_fixture(path));
      ++count;
    }
    if (!folder.starts_with("3.7/graph") || lacks_large_captures()) continue;
    for (const std::string name : {"acorn", "lodash", "underscore"}) {
      INFO(name, " ", folder);
      check(read_large_capture(name + "." + folder.substr(4)));
    }
  }
  CHECK(count > 20 * folders.size());
}

std::unique_ptr<Program> graph_of(std::string_view request) {
  auto graph = intern_text(request);
  graph->set_phase(find_phase(*graph));
  return graph;
}

std::string first_edit(Program& graph) {
  const auto edits = net_edits(graph);
  if (edits.empty()) return {};
  const Node node(graph, edits[0].node);
  return std::string(node.info().name) + "." + std::string(node.info().fields[edits[0].slot].name) +
         " at " + (graph.place(node) ? graph.place(node)->label() : "");
}

// Empty where the program has syntax that the printer lacks.
std::string printed(Program& tree) {
  Buffer text;
  return error_code([&] { print_formatted(tree, text); }) == "no error" ? std::string(text.view())
                                                                        : "";
}

// Parentheses and layout do not count.
std::string first_difference(std::string one, std::string other) {
  for (std::string* text : {&one, &other}) {
    std::erase_if(
        *text, [](char each) { return each == '(' || each == ')' || each == ' ' || each == '\n'; });
  }
  if (one == other) return {};
  const std::size_t at = std::ranges::mismatch(one, other).in1 - one.begin();
  const std::size_t from = at - std::min<std::size_t>(at, 30);
  return one.substr(from, 70) + "   against   " + other.substr(from, 70);
}

Node copy_of(Node node) {
  const Node copy = node.program().make(node.info());
  for (std::size_t slot = 0; slot < node.info().fields.size(); ++slot)
    copy.set_slot(slot, node.program().slots(node.id())[slot]);
  return copy;
}

// Each gives what is to replace a node, or null.
using Edit = std::function<Node(const Cursor&)>;
const std::pair<const char*, Edit> kEdits[] = {
    {"wrap a value",
     [](const Cursor& at) {
       const Node node = at.node();
       const bool is_key = at.field() == Field::name;
       const Builder build(node);
       return (node.is(J2SNumber) || node.is(J2SBinary)) && !is_key
                  ? build.sequence({build.number(0), node})
                  : Node();
     }},
    {"insert a statement and a variable",
     [](const Cursor& at) {
       const Node node = at.node();
       if (!node.is(J2SBlock)) return Node();
       const Builder build(node);
       auto statements = node.children(Field::nodes).to_vector();
       const Node constant = build.node(
           J2SDeclInit, {{Field::id, node.program().symbol("added" + std::to_string(node.id()))},
                         {Field::binder, node.program().symbol("let")},
                         {Field::val, build.number(1)}});
       statements.insert(
           statements.begin(),
           build.node(J2SVarDecls, {{Field::decls, node.program().list({constant})}}));
       statements.push_back(
           build.statement(build.node(J2SPostfix, {{Field::op, node.program().symbol("++")},
                                                   {Field::lhs, build.use(constant)}})));
       node.set(Field::nodes, node.program().list(statements));
       return Node();
     }},
    {"copy a node",
     [](const Cursor& at) {
       const Node node = at.node();
       // The refusals have a test of their own.
       const bool may_be_refused =
           node.is(J2SPattern) || node.is(J2SImport) || node.is(J2SExportDefault) ||
           node.is(J2SWith) || node.optional(Field::export_) || node.is(J2SPatternItem) ||
           at.parent().is(J2SPatternItem) ||
           std::ranges::any_of(node.has(Field::params) ? node.children(Field::params).to_vector()
                                                       : std::vector<Node>(),
                               [](Node each) { return each.is(J2SDeclPattern); });
       return may_be_refused || !at.parent() || node.is(J2SImportName) ? Node() : copy_of(node);
     }},
    {"parenthesise",
     [](const Cursor& at) {
       const Node node = at.node();
       const bool is_fixed =
           at.field() == Field::name || at.field() == Field::field || at.parent().is(J2STemplate) ||
           (at.parent().has(Field::shorthand) && at.parent().flag(Field::shorthand)) ||
           node.is(J2SUndefined) || node.is(J2SBool) || node.is(J2SArrayAbsent);
       return node.is(J2SExpr) && !is_fixed ? Builder(node).node(J2SParen, {{Field::expr, node}})
                                            : Node();
     }},
};

}  // namespace

TEST_CASE("lift: then lower makes no edit") {
  for_each_capture({"3.3/graph-syntax", "3.3/graph-symbol", "3.3/url-syntax", "3.3/url-symbol",
                    "3.7/graph-syntax", "3.7/graph-symbol", "3.7/url-syntax", "3.7/url-symbol"},
                   [](const std::string& request) {
                     const auto graph = graph_of(request);
                     const Lifted lifted = lift(*graph);
                     verify_fields(*lifted.tree);
                     lower(lifted, *graph);
                     CHECK(first_edit(*graph) == "");
                   });
}

TEST_CASE("lift: with every form rebuilt, lower gives the capture") {
  for_each_capture({"3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol"},
                   [](const std::string& request) {
                     const auto graph = graph_of(request);
                     const Lifted lifted = lift(*graph);
                     const auto rebuilt = lower_whole(*lifted.tree, graph->shared_classes());
                     CHECK(graph_difference(graph->root(), rebuilt->root()) == "");
                   });
}

TEST_CASE("lower: the parsed source gives 3.7's capture") {
  for_each_capture({"3.7/graph-syntax"}, [](const std::string& request) {
    const auto graph = graph_of(request);
    const auto tree = intern_text(graph->source().value_or("?"), graph->file());
    const auto lowered = lower_whole(*tree, graph->shared_classes());
    // hopc ends a module's name with a hash.
    CHECK(graph_difference(graph->root(), lowered->root(), [](Node node, const FieldInfo& field) {
            return node.is(J2SProgram) && field.known == Field::name;
          }) == "");
  });
}

TEST_CASE("lower: after random edits, the graph lifts to the edited program") {
  std::mt19937 random(12);
  for_each_capture(
      {"3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol",
       "3.7/url-syntax", "3.7/url-symbol"},
      [&](const std::string& request) {
        for (const auto& edit : kEdits) {
          for (const unsigned rarity : {1, 4}) {
            if (request.size() > 200'000 && rarity == 1) continue;
            INFO(std::string(edit.first), ", one in ", rarity);
            const auto graph = graph_of(request);
            const Lifted lifted = lift(*graph);
            for (Cursor cursor(lifted.tree->root()); cursor.next();) {
              if (cursor.entering() || !cursor.parent() || random() % rarity != 0) continue;
              if (const Node replacement = edit.second(cursor)) cursor.replace(replacement);
            }
            const Verifier verifier(*graph);
            lower(lifted, *graph);
            verifier.check_edits();
            CHECK(first_difference(printed(*lift(*graph).tree), printed(*lifted.tree)) == "");
          }
        }
      });
}

TEST_CASE("lift: a class table that lacks a class is an error") {
  std::string request = read_capture("3.3/graph-symbol/service");
  request.replace(request.find("J2SVarDecls"), 4, "J2SX");
  const auto graph = graph_of(request);
  CHECK(error_code([&] { lift(*graph); }) == "bad-graph");
}

TEST_CASE("lift: a request gives the program that its source does") {
  for_each_capture({"3.7/graph-syntax", "3.7/graph-symbol"}, [](const std::string& request) {
    const auto graph = graph_of(request);
    const auto tree = intern_text(graph->source().value_or("?"), graph->file());
    // hopc reads `export default function f` as an expression and `var [a]` as `let [a]`, and
    // `symbol` drops a second `var a;`.
    const bool loses = graph->file() == "geometry.mjs" || graph->file() == "pattern-defaults.js" ||
                       (graph->file() == "hoisting.js" && graph->phase() == Phase::symbol);
    const std::string difference = first_difference(printed(*lift(*graph).tree), printed(*tree));
    INFO(difference);
    CHECK(difference.empty() != loses);
  });
}

}  // namespace hopstage::testing::lift_test
