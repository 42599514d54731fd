// The name under which a function shows in a trace, taken from where it is written.
#pragma once

#include "schema/graph/walker.hpp"
#include "stages/trace/rewrite/plan.hpp"

namespace hopstage::trace {

// Fills in `name`, `key`, `kind`, `owner` and `member`, for the function at the cursor.
void name_function(PlannedFunction& function, const Cursor& cursor);

}  // namespace hopstage::trace
