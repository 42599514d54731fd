// Node finds a CommonJS module's named exports by matching its text against a few forms, without
// running it. Code in those forms must keep its spelling, or `import { name }` from it fails.
#pragma once

#include <string_view>

#include "schema/graph/walker.hpp"
#include "schema/links/spelled.hpp"

namespace hopstage {

// True for `object.property`.
bool is_member(Node node, std::string_view object, std::string_view property);
// Null unless it is a call with so many arguments.
Node argument_of(Node call, std::size_t index);

// `exports` or `module.exports`.
bool is_exports(Node node);
// `require("name")`.
bool is_require(Node node);
// `Object.defineProperty(exports, ...)`.
bool defines_export(Node node);

// `exports.name`, `module.exports.name` or `module.exports`.
bool is_export_target(Node target);

// For the node at the cursor: the object literal of `module.exports = {...}`, a `require` at the
// top level, or `Object.defineProperty(exports, ...)` and its descriptor.
bool is_export_form(const Cursor& cursor, bool at_top_level);

// A call that passes on another module's exports, as TypeScript and Babel write it. Nothing in it
// may change.
bool is_reexport(Node node);

}  // namespace hopstage
