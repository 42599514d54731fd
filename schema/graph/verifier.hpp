// Checks what hopc does not: required fields, field types, whole forms, dangling references, and
// cycles among children. Each raises an Error (422) whose code names the rule.
#pragma once

#include <vector>

#include "schema/graph/program.hpp"
#include "schema/graph/verifier_forms.hpp"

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
  // The same, before another stage runs: optional chains that this one made are then guarded too.
  void accept_edits();

 private:
  bool edits_are_plainly_sound() const;

  Program* program_;
  Marks in_tree_at_first_;
  std::vector<FormFault> faults_at_first_;
  std::vector<GuardedLink> guarded_links_;
};

}  // namespace hopstage
