// Makes the awaits that end a block with an `await using` show as pauses.
//
//   await using a = f();
//
// becomes
//
//   const a = f(); await using $1 = R.disposes(a, true, C); using $2 = R.beforeDisposal(C);
#pragma once

#include "stages/trace/rewrite/reports.hpp"

namespace hopstage::trace {

// For a block or a program that has such a declaration, or a `for…of` whose head is one.
void rewrite_disposal(const Reports& build, Node holder);

}  // namespace hopstage::trace
