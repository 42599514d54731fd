// Rewrites calls and assignments. Each stays where it is, so `this`, direct `eval` and the order
// of evaluation do too.
//
//   a.b.c(1, x, y)   becomes   R.back((t = a.b).c(1, R.call2(SITE, t, x, y, F), R.second), F)
//   a.b.c -= x       becomes   R.wrote(t = a.b, "c", SLOT, t.c -= x)
//   a.#c -= x        becomes   R.field(a, FIELD, a.#c -= x)
//
// A `+=` is also wrapped in `R.appended(OLD, ...)`, in case it extends a long string.
#pragma once

#include "schema/bindings/binding_table.hpp"
#include "stages/trace/rewrite/reports.hpp"

namespace hopstage::trace {

// Each gives the expression that takes the node's place.
Node rewrite_call(const Reports& build, const BindingTable& bindings, std::uint32_t site);
Node rewrite_write(const Reports& build, const BindingTable& bindings, Node write);
// For an expression that may change objects in ways that are not followed.
Node rewrite_opaque(const Reports& build, const BindingTable& bindings, Node node);
// For a private field, which the recorder cannot read: its declaration, and an assignment to it.
Node rewrite_field(const Reports& build, Node declaration, std::uint32_t field);
Node rewrite_field_write(const Reports& build, const BindingTable& bindings, Node write,
                         std::uint32_t field);

}  // namespace hopstage::trace
