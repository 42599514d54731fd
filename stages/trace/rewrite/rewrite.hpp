// Carries out a plan.
#pragma once

#include <string_view>

#include "schema/bindings/binding_table.hpp"
#include "stages/instrument/runtime.hpp"
#include "stages/trace/rewrite/variable_plan.hpp"

namespace hopstage::trace {

void rewrite(Program& program, const Plan& plan, const VariablePlan& variables,
             const BindingTable& bindings, const Runtime& runtime, std::string_view module_id);

}  // namespace hopstage::trace
