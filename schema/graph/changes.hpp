// What stages have changed in a program since it was sealed.
#pragma once

#include <span>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// Each field once, and only if it ends up different. Sorted by node and slot.
std::vector<Program::Edit> net_edits(Program& program);

// Edits lie far apart in a large program, so this asks for each one's memory a few turns early.
template <class Visit>
void for_each_edit(Program& program, std::span<const Program::Edit> edits, const Visit& visit) {
  constexpr std::size_t kAhead = 6;
  const auto prefetch = [&](Value held) {
    if (held.is(Kind::list)) __builtin_prefetch(program.item_span(held).data());
    if (held.is(Kind::node)) program.prefetch(held.payload());
  };
  for (std::size_t index = 0; index < edits.size(); ++index) {
    if (index + 2 * kAhead < edits.size()) {
      const Program::Edit& soon = edits[index + kAhead];
      __builtin_prefetch(program.slots(edits[index + 2 * kAhead].node));
      prefetch(soon.before);
      prefetch(program.slots(soon.node)[soon.slot]);
    }
    visit(edits[index]);
  }
}

// A snapshot: later edits do not show.
class Changes {
 public:
  explicit Changes(Program& program);

  const std::vector<Program::Edit>& all() const { return edits_; }
  std::span<const Program::Edit> of(Node node) const;
  bool edited(Node node) const {
    return node.id() / kGroupSize < groups_.size() &&
           (groups_[node.id() / kGroupSize].edited & bit_of(node.id())) != 0;
  }
  bool edited(Node node, Field field) const;
  // What the slot held when the program was sealed.
  Value as_read(Node node, std::size_t slot) const;

  // By node: true where it, or anything among its children and theirs, is new, edited or
  // `also_touched`. Nodes outside the tree may be marked too.
  std::vector<bool> touched(std::span<const NodeId> also_touched = {}) const;

 private:
  // Finds a node's edits without a search, in two bits for each node.
  struct Group {
    std::uint64_t edited = 0;
    std::uint32_t edited_before = 0;
  };
  static constexpr NodeId kGroupSize = 64;
  static std::uint64_t bit_of(NodeId id) { return std::uint64_t{1} << (id % kGroupSize); }

  Program* program_;
  std::vector<Program::Edit> edits_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> starts_;  // in edits_: of each edited node, and then the end
};

}  // namespace hopstage
