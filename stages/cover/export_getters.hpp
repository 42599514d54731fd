// Node finds the exports of a CommonJS file in its text, and takes a getter only if all that it
// does is return a variable or a property. A counter in it would hide the export.
#pragma once

#include "schema/graph/program.hpp"

namespace hopstage::cover {

// For a call that re-exports. True if it is an `Object.defineProperty`, whose getter can then take
// counters. If Node would have found its name, an assignment that never runs shows it:
//
//   Object.defineProperty(exports, (0 && (exports["bar"] = 0), "bar"), { get: ... })
bool keep_export_visible(Node call);

}  // namespace hopstage::cover
