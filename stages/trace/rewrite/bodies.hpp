// Rewrites the bodies of functions, never the function objects, so identity, `name` and `length`
// survive. One outer `finally` reports the outcome, as the program's own may have replaced it.
//
//   function f(a) { return a; }
//
// becomes
//
//   function f(a) {
//     var F = R.claim(ID, this) || R.enter(ID, this, [a]), outcome = 0, result;
//     "hopstage:trace:MODULE:NUMBER;";
//     try { return result = (outcome = 2, a); outcome = 5; }
//     catch (error) { outcome = 1, result = error; throw error; }
//     finally { R.leave(outcome, result, F); }
//   }
#pragma once

#include <string_view>

#include "schema/bindings/binding_table.hpp"
#include "stages/trace/rewrite/reports.hpp"

namespace hopstage::trace {

void rewrite_function(const Reports& build, std::uint32_t number, std::string_view module_id);
void rewrite_top_level(const Reports& build);
// Gives the statement that takes its place.
Node rewrite_return(const Reports& build, const BindingTable& bindings, Node statement, Step step);
// For a `try` of the program's that has a `finally`.
void rewrite_finally(const Reports& build, Node statement);

// The statements of a block, or the one statement, after a new first one.
void put_first(const Reports& build, Node holder, Node statement);

}  // namespace hopstage::trace
