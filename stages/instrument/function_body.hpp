// Where the programmer's own statements start in a function.
#pragma once

#include <cstddef>

#include "schema/graph/program.hpp"

namespace hopstage {

// Code put at `first` runs on each call, after the parameters have their values. It leaves
// directives in force, and default values and patterns as the printer can turn them back.
struct FunctionBody {
  bool is_async = false;
  Node holder;  // the function, or the generator that an async function spawns
  Node block;
  std::size_t first = 0;  // an index into the block's statements
};

// For a function or the program, in a tree from just after `syntax`.
FunctionBody function_body(Node function);

// True for a statement that hopc made of a parameter, a pattern's variable or an async function.
bool is_made_up(Node statement);

// False for those, for what does nothing where it stands, and for blocks of further statements.
bool is_executed(Node statement);

}  // namespace hopstage
