// Which uses of variables are recorded: those by a function within the one that has the variable,
// and the assignments that `trail` may have to follow.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/bindings/binding_table.hpp"
#include "stages/trace/rewrite/plan.hpp"

namespace hopstage::trace {

struct PlannedVariable {
  std::string_view name;
  std::uint32_t function;  // that declares it
  std::uint32_t at;
  const Binding* binding;  // null for the `this` of an arrow, and for a use of code
  bool once;
  bool fixed;
};

struct PlannedAssignment {
  std::uint32_t variable;
  Node target;
  Node value;  // null if no one expression has the value
  std::uint32_t function;
};

// One report about a variable.
struct Touch {
  enum class Owner : std::uint8_t { running_call, implied, unknown, outer_call };

  std::uint32_t variable;
  std::uint32_t assignment;
  std::uint32_t
      bit;  // by which a frame remembers that it has shown the variable; 0 if none is left
  Owner owner;
};

// At a variable, a call or an assignment that starts with it, a declaration, or a loop's head.
struct Touches {
  std::optional<Touch> read;
  std::vector<Touch> writes;
};

struct FunctionState {
  std::set<std::string_view> members;  // the properties that it names
  std::set<std::string> hidden;        // state that it uses, and that is not recorded
  std::uint32_t depth = 0;
  bool is_owner = false;  // inner functions need the number of its call
};

struct VariablePlan {
  std::vector<PlannedVariable> variables;
  std::vector<PlannedAssignment> assignments;
  std::vector<FunctionState> functions;
  std::unordered_map<NodeId, Touches> touches;
  // The variables whose every assignment is recorded, with their numbers.
  std::unordered_map<const Binding*, std::uint32_t> followed;
};

VariablePlan plan_variables(Program& program, const Plan& plan, const BindingTable& bindings,
                            bool records_objects);

}  // namespace hopstage::trace
