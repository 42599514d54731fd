// What `cover` needs to know about a node to decide whether, and where, to count it.
#pragma once

#include "schema/graph/program.hpp"

namespace hopstage::cover {

// `&&`, `||` or `??`.
bool is_logical(Node node);

// False for blocks, declarations without an effect, and what a runtime brought.
bool is_counted(Node statement);

// True if evaluating it can neither throw nor run other code.
bool is_inert_declaration(Node declaration);

// True if whatever reaches the statement also reaches the next one.
bool is_inert(Node statement);

// The value that the programmer gave a variable or a pattern; null if there is none.
Node written_value(Node declaration);

}  // namespace hopstage::cover
