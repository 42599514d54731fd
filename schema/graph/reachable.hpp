// Follows references as well as children, as the writers must.
#pragma once

#include <span>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// The items of a list, or else the value alone.
inline std::span<const Value> held_values(const Program& program, const Value& held) {
  return held.is(Kind::list) ? program.item_span(held) : std::span(&held, 1);
}

// Calls `visit(id)` for each node in a value. Recurses as far as lists nest, which is limited.
template <class Visit>
void for_each_node(const Program& program, Value value, const Visit& visit) {
  if (value.is(Kind::node)) visit(value.payload());
  if (!value.is(Kind::list)) return;
  for (const Value item : program.item_span(value)) for_each_node(program, item, visit);
}

// Calls `visit(slot, id)` for each child of a node, in the order of the walk.
template <class Visit>
[[gnu::always_inline]] inline void for_each_child(Node holder, const Visit& visit) {
  Program& program = holder.program();
  for (const std::uint8_t slot : holder.info().walked_slots) {
    const Value held = program.slots(holder.id())[slot];
    if (held.is(Kind::node)) {
      visit(slot, held.payload());
    } else if (held.is(Kind::list)) {
      for (const Value item : program.item_span(held)) {
        if (item.is(Kind::node)) visit(slot, item.payload());
      }
    }
  }
}

// By node: true for the root, its children, and theirs.
std::vector<bool> nodes_in_tree(Program& program);

// The nodes that the values lead to through any fields, or those that `follows` admits, nearest
// first. Ids below `first_id` are neither listed nor followed.
std::vector<NodeId> reachable_from(Program& program, std::span<const Value> starts,
                                   NodeId first_id = 0,
                                   bool (*follows)(Node, const FieldInfo&) = nullptr);

}  // namespace hopstage
