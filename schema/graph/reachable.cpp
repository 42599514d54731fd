#include "schema/graph/reachable.hpp"

namespace hopstage {

// Most children lie before their parents, so one sweep backwards through memory finds most nodes.
std::vector<bool> nodes_in_tree(Program& program) {
  std::vector<bool> found(program.node_count());
  found[program.root().id()] = true;
  std::vector<NodeId> passed;  // by the sweep, before they were found
  for (NodeId reached = program.root().id() + 1; reached-- > 0;) {
    if (!found[reached]) continue;
    constexpr NodeId kAhead = 64;
    __builtin_prefetch(program.slots(reached - std::min(reached, kAhead)));
    for (NodeId id = reached;; passed.pop_back()) {
      for_each_child(Node(program, id), [&](std::size_t /*slot*/, NodeId child) {
        if (child > reached && !found[child]) program.prefetch(passed.emplace_back(child));
        found[child] = true;
      });
      if (passed.empty()) break;
      id = passed.back();
    }
  }
  return found;
}

std::vector<NodeId> reachable_from(Program& program, std::span<const Value> starts, NodeId first_id,
                                   bool (*follows)(Node, const FieldInfo&)) {
  std::vector<NodeId> found;
  std::vector<bool> seen(program.node_count() - first_id);
  const auto add = [&](NodeId id) {
    if (id < first_id || seen[id - first_id]) return;
    seen[id - first_id] = true;
    found.push_back(id);
  };
  for (const Value start : starts) for_each_node(program, start, add);
  // The list grows while it is read.
  for (std::size_t done = 0; done != found.size();) {
    const Node node(program, found[done++]);
    const Value* value = program.slots(node.id());
    for (const FieldInfo& field : node.info().fields) {
      if (follows == nullptr || follows(node, field)) for_each_node(program, *value, add);
      ++value;
    }
  }
  return found;
}

}  // namespace hopstage
