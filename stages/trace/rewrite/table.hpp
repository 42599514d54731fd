// A module's table: its definitions and static occurrences, which a trace holds once.
// docs/trace-format.md specifies it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "schema/bindings/binding_table.hpp"
#include "stages/trace/rewrite/variable_plan.hpp"

namespace hopstage::trace {

// Each traced body holds the string `MARKER MODULE:NUMBER;`, without the space.
inline constexpr std::string_view kMarker = "hopstage:trace:";

struct Table {
  std::string json;                               // in ASCII
  std::vector<std::array<std::size_t, 3>> spans;  // for `toString` alone: see runtime/texts.js
};

Table write_table(Program& program, const Plan& plan, const VariablePlan& variables,
                  const BindingTable& bindings, bool records_objects);

// A name that is declared nowhere, and that no `with` or `eval` can take.
bool is_global(const BindingTable& bindings, Node node);

// `this`, or a variable: reading it a second time runs no code.
bool is_variable(const BindingTable& bindings, Node node);

// A literal, or the global `undefined`: the table holds it, and the run does not record it.
bool is_static(const BindingTable& bindings, Node node);

}  // namespace hopstage::trace
