// What evaluating a piece of code may do, besides giving a value.
#pragma once

#include <cstdint>
#include <vector>

#include "schema/pattern/spelling.hpp"
#include "schema/pattern/subject.hpp"

namespace hopstage::patterns {

// `look` says whether it has found something, whether to go into the node, or neither.
enum class Seen : std::uint8_t { found, enter, skip };

template <class Look>
bool finds_in(std::vector<Node> pending, Look look) {
  for (std::size_t steps = 0; !pending.empty(); ++steps) {
    const Node node = pending.back();
    pending.pop_back();
    if (steps % 1024 == 1023) node.program().deadline().check();
    const Seen seen = look(node);
    if (seen == Seen::found) return true;
    if (seen == Seen::enter) append_children(node, pending);
  }
  return false;
}

// Reading a property counts, since it can run a getter or throw. So does an operator on what may be
// an object, since it can call `valueOf` or `toString`.
bool may_have_effects(std::vector<Node> nodes, Subject& subject);

}  // namespace hopstage::patterns
