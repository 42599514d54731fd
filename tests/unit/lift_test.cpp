// Lift and lower against what hopc sent.

#include "schema/hopc/lift.hpp"

#include "schema/graph/changes.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/parse/parser.hpp"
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
    for (const std::string name : {"acorn", "lodash", "underscore"}) {
      INFO(name, " ", folder);
      const std::string request =
          folder.starts_with("3.7/graph") ? read_large_capture(name + "." + folder.substr(4)) : "";
      if (!request.empty()) check(request);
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

}  // namespace

TEST_CASE("lift: then lower makes no edit") {
  for_each_capture({"3.3/graph-syntax", "3.3/graph-symbol", "3.3/url-syntax", "3.3/url-symbol",
                    "3.7/graph-syntax", "3.7/graph-symbol", "3.7/url-syntax", "3.7/url-symbol"},
                   [](const std::string& request) {
                     const auto graph = graph_of(request);
                     const Lifted lifted = lift(*graph);
                     verify(*lifted.tree);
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
    if (graph->file().starts_with("hop-")) return;
    const auto tree = intern_text(graph->source().value_or("?"), graph->file());
    const auto lowered = lower_whole(*tree, graph->shared_classes());
    // hopc ends a module's name with a hash.
    CHECK(graph_difference(graph->root(), lowered->root(), [](Node node, const FieldInfo& field) {
            return node.is(J2SProgram) && field.known == Field::name;
          }) == "");
  });
}

}  // namespace hopstage::testing::lift_test
