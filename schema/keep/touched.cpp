#include "schema/keep/touched.hpp"

#include <algorithm>

#include "schema/graph/reachable.hpp"

namespace hopstage::print {
namespace {

// Whatever leads to a change, leads there through an edited node by children as they were read. So
// it is enough to mark those nodes' first ancestors. False if one of them was not in the tree.
bool mark_by_spans(Program& program, const Changes& changes, const SourceRecord& record,
                   const std::vector<NodeId>& changed, std::vector<bool>& marks) {
  std::vector<std::uint32_t> places;
  for (const NodeId id : changed) {
    if (id != program.root().id()) places.push_back(record.spans[id].begin);
  }
  std::ranges::sort(places);
  // Each with the index of its parent's entry.
  std::vector<std::pair<NodeId, std::size_t>> seen{{program.root().id(), 0}};
  std::size_t found = 0;
  for (std::size_t index = 0; index < seen.size(); ++index) {
    const Node node(program, seen[index].first);
    if (std::ranges::binary_search(changed, node.id())) {
      ++found;
      for (std::size_t up = index; !marks[seen[up].first]; up = seen[up].second) {
        marks[seen[up].first] = true;
      }
    }
    for (const std::uint8_t slot : node.info().walked_slots) {
      for_each_node(program, changes.as_read(node, slot), [&](NodeId child) {
        const auto place = std::ranges::lower_bound(places, record.spans[child].begin);
        if (place != places.end() && *place < record.spans[child].end)
          seen.emplace_back(child, index);
      });
    }
  }
  for (NodeId id = program.original_count(); id < marks.size(); ++id) marks[id] = true;
  return found == changed.size();
}

}  // namespace

std::vector<bool> find_touched(Program& program, const Changes& changes, const SourceRecord& record,
                               const std::vector<NodeId>& affected) {
  constexpr std::size_t kNodesPerEdit = 16;
  // A request's tree may share nodes, and its spans need not nest.
  if (program.dialect() == Dialect::source &&
      (changes.all().size() + affected.size()) * kNodesPerEdit <= program.original_count()) {
    std::vector<bool> marks(program.node_count());
    std::vector<NodeId> changed = affected;
    for (const Program::Edit& edit : changes.all()) changed.push_back(edit.node);
    std::ranges::sort(changed);
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    if (mark_by_spans(program, changes, record, changed, marks)) return marks;
  }
  return changes.touched(affected);
}

}  // namespace hopstage::print
