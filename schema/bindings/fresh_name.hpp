// Names that a stage can declare without disturbing the program.
#pragma once

#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage {

// A symbol that the program has nowhere, and that no later call gives again: `hint` if that is
// free, or else `hint2`, `hint3`... It is an ASCII identifier, and not a known global. It needs no
// analysis of scopes.
Value fresh_name(Program& program, std::string_view hint);

// True for a name that can be declared in any mode and that hopc can compile.
bool is_declarable(std::string_view name);

// True for the globals of JavaScript, Node, Hop and browsers that programs commonly use.
bool is_known_global(std::string_view name);

}  // namespace hopstage
