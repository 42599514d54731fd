// Rewrites the uses of variables that variable_plan.hpp chose. A report gives back its value.
//
//   total        becomes   R.read(VARIABLE, BIT, OWNER, total, F)
//   total = x    becomes   R.writes(ASSIGNMENT, BIT, OWNER, total = x, F)
//   local = x    becomes   R.assigns(ASSIGNMENT, local = x, F)
#pragma once

#include "stages/trace/rewrite/reports.hpp"

namespace hopstage::trace {

// `rewritten` stands for `node`, whose own reports are made. Gives what takes its place.
Node rewrite_touches(const Reports& build, Node node, Node rewritten);

}  // namespace hopstage::trace
