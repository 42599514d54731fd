// Checks what hopc does not: required fields, field types, dangling references, and cycles among
// children. Each raises an Error (422) whose code names the rule.
#pragma once

#include <cstdint>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// Holds every node to every rule.
void verify(Program& program);
// The same, less the rule on references: hopc's own trees may break that one.
void verify_fields(Program& program);

// The class of the nodes in a child field that the tables type only as `obj` or `pair-nil`.
Class class_of_items(const ClassInfo& holder, const FieldInfo& field);

// Holds stages to account for their own work only: whatever hopc sent, hopc can take back.
class Verifier {
 public:
  // Call before the first edit. Raises if the input's children form a cycle.
  explicit Verifier(Program& program);

  // Checks the new nodes and edited fields, and the tree as a whole.
  void check_edits() const;

 private:
  Program* program_;
  std::vector<std::uint8_t> in_tree_at_first_;
};

}  // namespace hopstage
