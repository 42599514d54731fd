#include "schema/print/continued_loops.hpp"

#include <cstdint>
#include <unordered_set>
#include <utility>

#include "schema/graph/reachable.hpp"

namespace hopstage::print {

bool ContinuedLoops::moves(Node label) {
  if (label.child(Field::body).is(Class::J2SLoop)) return false;
  if (!searched_.contains(label.id())) search(label);
  return moved_.contains(label.id());
}

// One search settles the labels within too. No `continue` leaves an expression, so it skips them.
void ContinuedLoops::search(Node outermost_label) {
  struct Enclosing {
    Node label_or_loop;
    std::size_t outer;
  };
  Program& program = outermost_label.program();
  std::vector<Enclosing> enclosing(1);
  std::unordered_set<NodeId> seen;
  for (std::vector<std::pair<Node, std::size_t>> pending{{outermost_label, 0}}; !pending.empty();) {
    const Node node = pending.back().first;
    std::size_t inner = pending.back().second;
    pending.pop_back();
    if (node.kind() == Class::J2SContinue && node.flag(Field::id)) {
      for (Node loop; inner != 0; inner = enclosing[inner].outer) {
        const Node around = enclosing[inner].label_or_loop;
        if (around.is(Class::J2SLoop)) {
          loop = around;
        } else if (around.get(Field::id) == node.get(Field::id)) {
          note(around, loop);
          break;
        }
      }
    }
    if (node.is(Class::J2SLabel)) searched_.insert(node.id());
    if (node.is(Class::J2SLabel) || node.is(Class::J2SLoop)) {
      enclosing.push_back({node, std::exchange(inner, enclosing.size())});
    }
    for (const std::uint8_t slot : node.info().walked_slots) {
      for_each_node(program, node.get_slot(slot), [&](NodeId id) {
        const Node child(program, id);
        if (child.is(Class::J2SStmt) && seen.insert(id).second) pending.emplace_back(child, inner);
      });
    }
  }
}

void ContinuedLoops::note(Node label, Node loop) {
  Node body = label;
  while (body.is(Class::J2SLabel)) body = body.child(Field::body);
  if (loop && loop != body && moved_.insert(label.id()).second) labels_[loop.id()].push_back(label);
}

}  // namespace hopstage::print
