// Rewrites calls and assignments. Each stays where it is, so `this`, direct `eval` and the order
// of evaluation do too.
//
//   a.b.c(1, x, y)   becomes   R.back((t = a.b).c(1, R.call2(SITE, t, x, y, F), R.second), F)
//   a.b.c += x       becomes   R.wrote(t = a.b, "c", t.c += x)
#pragma once

#include "schema/bindings/binding_table.hpp"
#include "stages/trace/rewrite/reports.hpp"

namespace hopstage::trace {

// Each gives the expression that takes the node's place.
Node rewrite_call(const Reports& build, const BindingTable& bindings, std::uint32_t site);
Node rewrite_write(const Reports& build, const BindingTable& bindings, Node write);

}  // namespace hopstage::trace
