// Node finds a CommonJS module's named exports by matching its text against a few forms, without
// running it. Code in those forms must keep its spelling, or `import { name }` from it fails.
#pragma once

#include <optional>
#include <string_view>

#include "schema/graph/walker.hpp"

namespace hopstage {

// The `b` of `a.b` or `a["b"]`.
std::optional<std::string_view> property_in(Node access);

// `exports.name`, `module.exports.name` or `module.exports`.
bool is_export_target(Node target);

// For the node at the cursor: the object literal of `module.exports = {...}`, a `require` at the
// top level, or `Object.defineProperty(exports, ...)` and its descriptor.
bool is_export_form(const Cursor& cursor, bool at_top_level);

// A call that passes on another module's exports, as TypeScript and Babel write it. Nothing in it
// may change.
bool is_reexport(Node node);

}  // namespace hopstage
