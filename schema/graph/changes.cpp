#include "schema/graph/changes.hpp"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "schema/graph/reachable.hpp"

namespace hopstage {

namespace {

// Calls `visit(parent, child)` for a run of nodes, in no particular order. How many children the
// next node has is hard to predict, so a batch is first sorted by that.
template <class Visit>
void for_each_link(Program& program, NodeId first, NodeId end, const Visit& visit) {
  constexpr NodeId kBatch = 512;
  constexpr std::size_t kMany = 3;
  std::array<std::array<NodeId, kBatch>, kMany + 1> by_slots;
  for (; first < end; first += kBatch) {
    std::array<std::size_t, kMany + 1> counts{};
    for (NodeId id = first; id < std::min(first + kBatch, end); ++id) {
      const std::size_t slots = std::min(Node(program, id).info().walked_slots.size(), kMany);
      by_slots[slots][counts[slots]++] = id;
    }
    for (std::size_t slots = 1; slots <= kMany; ++slots) {
      for (const NodeId id : std::span(by_slots[slots]).first(counts[slots])) {
        for_each_child(Node(program, id), [&](std::size_t, NodeId child) { visit(id, child); });
      }
    }
  }
}

}  // namespace

std::vector<Program::Edit> net_edits(Program& program) {
  const std::vector<Program::Edit>& journal = program.edits();
  // Each is a field and then a place in the journal, as numbers sort fastest.
  std::vector<std::uint64_t> keys(journal.size());
  for (std::uint32_t index = 0; index < keys.size(); ++index) {
    keys[index] =
        (journal[index].node * ClassInfo::kMostFields + journal[index].slot) << 32U | index;
  }
  boost::sort::pdqsort_branchless(keys.begin(), keys.end());
  std::vector<Program::Edit> edits;
  edits.reserve(keys.size());
  for (std::size_t index = 0; index < keys.size(); ++index) {
    if (index > 0 && keys[index] >> 32U == keys[index - 1] >> 32U) continue;
    edits.push_back(journal[static_cast<std::uint32_t>(keys[index])]);
  }
  std::size_t kept = 0;
  for_each_edit(program, edits, [&](Program::Edit edit) {
    const Node node(program, edit.node);
    if (edit.before == Value()) edit.before = node.info().fields[edit.slot].default_value;
    if (!program.equal(edit.before, node.get_slot(edit.slot))) edits[kept++] = edit;
  });
  edits.resize(kept);
  return edits;
}

Changes::Changes(Program& program)
    : program_(&program),
      edits_(net_edits(program)),
      groups_(program.original_count() / kGroupSize + 1) {
  for (std::uint32_t index = 0; index < edits_.size(); ++index) {
    const NodeId id = edits_[index].node;
    if (index > 0 && edits_[index - 1].node == id) continue;
    Group& group = groups_[id / kGroupSize];
    if (group.edited == 0) group.edited_before = starts_.size();
    group.edited |= bit_of(id);
    starts_.push_back(index);
  }
  starts_.push_back(edits_.size());
}

std::span<const Program::Edit> Changes::of(Node node) const {
  if (!edited(node)) return {};
  const Group& group = groups_[node.id() / kGroupSize];
  const std::size_t rank =
      group.edited_before + std::popcount(group.edited & (bit_of(node.id()) - 1));
  return {edits_.data() + starts_[rank], edits_.data() + starts_[rank + 1]};
}

bool Changes::edited(Node node, Field field) const {
  return std::ranges::count(of(node), node.info().slot_of(field), &Program::Edit::slot) != 0;
}

Value Changes::as_read(Node node, std::size_t slot) const {
  for (const Program::Edit& edit : of(node)) {
    if (edit.slot == slot) return edit.before;
  }
  return node.get_slot(slot);
}

// New nodes are marked anyway, so only the original ones are read, in the order of memory.
std::vector<bool> Changes::touched(std::span<const NodeId> also_touched) const {
  Program& program = *program_;
  const NodeId count = program.original_count();
  // Each node's first parent. The few other parents of shared nodes are listed apart.
  constexpr NodeId kNoParent = UINT32_MAX;
  std::vector<NodeId> parents(program.node_count(), kNoParent);
  std::vector<std::pair<NodeId, NodeId>> other_parents;
  for_each_link(program, 0, count, [&](NodeId parent, NodeId child) {
    parents[child] == kNoParent ? void(parents[child] = parent)
                                : void(other_parents.emplace_back(child, parent));
  });
  std::vector<bool> marks(count);
  marks.resize(program.node_count(), true);
  std::vector<NodeId> changed(also_touched.begin(), also_touched.end());
  for (const Program::Edit& edit : edits_) changed.push_back(edit.node);
  std::ranges::sort(other_parents);
  while (!changed.empty()) {
    const NodeId id = changed.back();
    changed.pop_back();
    if (marks[id]) continue;
    marks[id] = true;
    if (parents[id] != kNoParent) changed.push_back(parents[id]);
    for (auto other = std::ranges::lower_bound(other_parents, std::pair(id, NodeId{0}));
         other != other_parents.end() && other->first == id; ++other) {
      changed.push_back(other->second);
    }
  }
  return marks;
}

}  // namespace hopstage
