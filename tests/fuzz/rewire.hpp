// A careless edit, for the fuzz targets that edit a program.
#pragma once

#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// Copies one field's value to the field of that name in another node, or points it at any node.
template <class Random>
void rewire(Program& program, Random& random) {
  const Node from(program, random() % program.node_count());
  const Node to(program, random() % program.node_count());
  if (to.info().fields.empty()) return;
  const std::size_t slot = random() % to.info().fields.size();
  const Field field = to.info().fields[slot].known;
  if (field != Field::Unknown && from.has(field)) {
    to.set(field, from.get(field));
  } else if (to.get_slot(slot).is(Kind::node)) {
    to.set_slot(slot, from);
  } else if (to.get_slot(slot).is(Kind::list)) {
    std::vector<Value> items = program.items(to.get_slot(slot)).to_vector();
    items.insert(items.begin() + random() % (items.size() + 1), from);
    if (random() % 2 == 0) items.erase(items.begin() + random() % items.size());
    to.set_slot(slot, program.list(items));
  }
}

}  // namespace hopstage
