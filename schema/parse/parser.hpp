// JavaScript source in: gives the written tree, with the positions that hopc 3.7 would give.
#pragma once

#include <cstddef>
#include <cstdint>

#include "schema/graph/program.hpp"

namespace hopstage {

// Brackets, functions, prefix operators and statements within each other. Chains of operators,
// calls, accesses, `else if` and `? :` are read by loops, and do not count.
inline constexpr std::size_t kMostSourceNesting = 1000;

enum class SourceGoal : std::uint8_t {
  program,  // of program.kind(), or else of the kind that its text shows
  // Pieces of a program, where `return`, `break`, `await`, `yield` and `super` need no context.
  statements,
  expression,  // which becomes the one statement of the program
};

// Parses program.source() and sets the classes, the root and the record. Raises `syntax-error`,
// `unsupported-syntax` (both 422) or `source-too-deep` (413).
void parse_javascript(Program& program, SourceGoal goal = SourceGoal::program);

}  // namespace hopstage
