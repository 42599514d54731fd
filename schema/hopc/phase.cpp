// Finds how far hopc's driver had come when it sent a graph.

#include <algorithm>
#include <optional>

#include "schema/hopc/lift.hpp"
#include "schema/hopc/shapes.hpp"

namespace hopstage {
namespace {

Phase phase_after(std::string_view stage) {
  constexpr std::string_view kBeforeSymbol[] = {"syntax",   "sourcemap",    "hopscript-header",
                                                "loopexit", "bestpractice", "module"};
  if (stage == "symbol") return Phase::symbol;
  return std::ranges::count(kBeforeSymbol, stage) != 0 ? Phase::syntax : Phase::later;
}

// Nothing if the line has outside stages at several phases, since any of them may be asking.
std::optional<Phase> phase_in_driver(std::string_view line) {
  std::optional<Phase> found;
  std::string_view anchor;
  while (!line.empty()) {
    const std::string_view stage = line.substr(0, line.find(','));
    line.remove_prefix(std::min(stage.size() + 1, line.size()));
    if (!stage.ends_with(".hop") && !stage.starts_with("http")) {
      anchor = stage;
    } else if (anchor.empty() || found.value_or(phase_after(anchor)) != phase_after(anchor)) {
      return std::nullopt;
    } else {
      found = phase_after(anchor);
    }
  }
  return found;
}

Phase phase_in_graph(Program& graph) {
  using enum Class;
  const Node root = graph.root();
  const bool resolved = hopc::count_of(root, Field::decls) != 0 ||
                        hopc::last_of(root, Field::nodes).is(J2SExportDefault);
  Phase phase = resolved ? Phase::symbol : Phase::syntax;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node node(graph, id);
    if (node.is(J2SThis) || node.is(J2SInit) || node.is(J2SGlobalRef)) phase = Phase::symbol;
    // `use`, which follows `symbol`, counts the uses of each variable.
    const bool counted = node.is(J2SDecl) && !node.is(J2SDeclArguments) &&
                         node.has(Field::usecnt) && node.get(Field::usecnt).is(Kind::integer) &&
                         node.integer(Field::usecnt) > 0;
    if (counted || node.is(J2SCast) || node.is(J2SKont) || node.is(J2SLiteralCnst))
      return Phase::later;
  }
  return phase;
}

}  // namespace

Phase find_phase(Program& graph) {
  const Value driver = graph.config(":driver-name");
  const auto named = driver.is(Kind::string) ? phase_in_driver(graph.text(driver)) : std::nullopt;
  return named ? *named : phase_in_graph(graph);
}

}  // namespace hopstage
