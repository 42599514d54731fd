// A pattern in the form that the matcher reads: for each of its nodes, what to compare.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "schema/pattern/sample.hpp"

namespace hopstage::patterns {

struct Part {
  enum class Role : std::uint8_t {
    node,
    left_out,
    free_name,  // one that the pattern does not declare
    spelled_name,
    expression_hole,
    item_hole,  // a statement, a parameter or a member
    key_hole,
    list_hole,
  };
  struct Child {
    Field field;
    bool is_list;
    std::vector<Part> parts;  // one, unless it is a list
  };

  Role role = Role::node;
  Class form = Class::Unknown;
  Node source;
  std::string_view name;  // of the hole or the variable
  std::vector<Field> spelled;
  std::vector<Field> word_holes;
  std::vector<Child> children;
  bool is_whole_chain = false;  // the `a?.b` of `(a?.b).c`

  // Of a list hole: the number of parts up to the next one, and whether those end the list.
  std::uint32_t run = 0;
  bool is_last = false;
  // A repeated hole ties that run to another place, so its first match may not be the right one.
  bool backtracks = false;
};

struct Shape {
  // Each can multiply the time of a match by the length of a list.
  static constexpr std::size_t kMostBacktracking = 2;

  explicit Shape(std::string_view text);

  Sample sample;
  std::vector<Part> roots;  // an expression, or statements
  bool searches = false;    // it can divide a list in several ways
};

}  // namespace hopstage::patterns
