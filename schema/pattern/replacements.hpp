// Nodes that are to take the place of others. They go in all at once, so that a list with many of
// them is made again only once.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "schema/pattern/subject.hpp"

namespace hopstage::patterns {

class Replacements {
 public:
  explicit Replacements(Subject& subject) : subject_(subject), program_(subject.program()) {}

  // Only a statement can be replaced by none, or by several.
  void replace(Node old, std::vector<Node> nodes);
  // After `symbol`, uses of the one are to point at the other.
  void redeclare(Node old, Node declaration) { redeclared_[old.id()] = declaration; }
  void commit();

  // What stands for the nodes once it is committed.
  std::vector<Node> current(const std::vector<Node>& nodes) const;
  Node current(Node node) const;
  // A deep copy of a node, as it will be.
  Node copy(Node top);

 private:
  Value current_children(Node holder, std::size_t slot) const;

  Subject& subject_;
  Program& program_;
  std::unordered_map<NodeId, std::vector<Node>> replaced_;
  std::unordered_set<NodeId> holders_;
  std::vector<Node> holders_in_order_;
  std::unordered_map<NodeId, Node> redeclared_;
};

}  // namespace hopstage::patterns
