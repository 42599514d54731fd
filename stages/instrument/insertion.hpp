// Edits that add code and leave the program's behaviour as it was.
#pragma once

#include <string_view>

#include "schema/graph/walker.hpp"
#include "schema/links/spelled.hpp"

namespace hopstage {

// Makes the statement the first of a block.
void insert_first(Node block, Node statement);

// `(probe, value)`, for a place that only reads the value. `name` is what that place would call an
// anonymous function, as `var name = value` does; the function keeps it.
Node before_value(Node probe, Node value, std::string_view name = {});

// True if the node at the cursor is the function of a method, a getter or a setter.
bool is_method(const Cursor& function);

}  // namespace hopstage
