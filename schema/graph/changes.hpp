// What stages have changed in a program since it was sealed.
#pragma once

#include <span>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// Each field once, and only if it ends up different. Sorted by node and slot.
std::vector<Program::Edit> net_edits(Program& program);

// A snapshot: later edits do not show.
class Changes {
 public:
  explicit Changes(Program& program);

  const std::vector<Program::Edit>& all() const { return edits_; }
  std::span<const Program::Edit> of(Node node) const;
  bool edited(Node node) const { return node.id() < edited_.size() && edited_[node.id()]; }
  bool edited(Node node, Field field) const;
  // What the slot held when the program was sealed.
  Value as_read(Node node, std::size_t slot) const;

  // By node: true where it, or anything among its children and theirs, is new, edited or
  // `also_touched`. Only nodes of the tree are marked.
  std::vector<bool> touched(const std::vector<bool>& also_touched = {}) const;

 private:
  Program* program_;
  std::vector<Program::Edit> edits_;
  std::vector<bool> edited_;
};

}  // namespace hopstage
