// The name under which a function shows in a trace, taken from where it is written.
#pragma once

#include "schema/graph/walker.hpp"
#include "stages/trace/rewrite/plan.hpp"

namespace hopstage::trace {

// Fills in `name`, `key`, `kind`, `anonymous` and `member`, for the function at the cursor.
// `around` is the nearest function with a name that it is in, if there is one.
void name_function(PlannedFunction& function, const Cursor& cursor, std::string_view around);

}  // namespace hopstage::trace
