// `continue a` needs `a:` on the loop itself, but a stage may have put a block between the two.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage::print {

class ContinuedLoops {
 public:
  // True if the label must be printed on a loop further in. Ask before printing its body.
  bool moves(Node label);
  // The labels that have moved to this loop.
  std::span<const Node> labels_of(Node loop) const {
    const auto found = labels_.find(loop.id());
    return found == labels_.end() ? std::span<const Node>() : found->second;
  }

 private:
  void search(Node outermost_label);
  void note(Node label, Node loop);

  std::set<NodeId> searched_;
  std::set<NodeId> moved_;
  std::map<NodeId, std::vector<Node>> labels_;  // by loop
};

}  // namespace hopstage::print
