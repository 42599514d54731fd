// What `cover` needs to know about a node to decide whether, and where, to count it.
#pragma once

#include <string_view>
#include <utility>

#include "schema/graph/program.hpp"

namespace hopstage::cover {

// `&&`, `||` or `??`, as the programmer wrote it.
bool is_logical(Node node);

// False for blocks, declarations without an effect, and what hopc or a runtime brought.
bool is_counted(Node statement);

// True if evaluating it can neither throw nor run other code.
bool is_inert_value(Node value);

// True if whatever reaches the statement also reaches the next one.
bool is_inert(Node statement);

// The node whose field holds the value that the programmer gave a declaration; null if none does.
std::pair<Node, Field> written_value(Node declaration);

// The `value` of `=> value`, which arrives as a `return` in the same place; or null.
Node concise_value(Node statement);

// The name that an anonymous function gets as this target's default value.
std::string_view name_of_target(Node target);

}  // namespace hopstage::cover
