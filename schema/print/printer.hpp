// JavaScript source out: the written tree, as text that Node runs alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

// Statements and expressions within each other. Chains such as `a + b + ...`, `a.f().g()` and
// `else if` count once, however long they are. Functions, classes and patterns count more than
// once, so that the limit holds the stack under 2 MB.
inline constexpr std::size_t kMaxPrintNesting = 4000;

// A token of the output, and the place in the source that it came from. Both are byte offsets.
struct Mapping {
  static constexpr std::size_t kNowhere = -1;

  std::size_t printed;
  std::size_t source;    // or kNowhere
  std::size_t kept = 0;  // for a run of source that was copied, its length
  Node node = {};        // for a token that was printed afresh
};

// The source, byte for byte except where it was edited; with no source, as print_formatted.
// The tree must have no cycle among its children. Appends to `out`. Raises `not-javascript` (422)
// for a node that has no meaning in JavaScript, and `too-deep` past kMaxPrintNesting. Mappings come
// in the order of the output.
void print_javascript(Program& program, Buffer& out);
void print_javascript(Program& program, Buffer& out, std::vector<Mapping>& mappings);
// The same, but all of it anew, in one layout and with no comments.
void print_formatted(Program& program, Buffer& out);
void print_formatted(Program& program, Buffer& out, std::vector<Mapping>& mappings);

}  // namespace hopstage
