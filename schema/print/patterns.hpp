// Reads a destructuring pattern back from the flat steps that hopc turns it into.
//
//   let [a, {b = 1}] = x   arrives as   %obj = x, %tmp1 = %obj, a = %tmp1[0],
//                                       %tmp2 = %tmp1[1], b = %tmp2.b ||* 1
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage::print {

// One declarator or assignment.
struct Step {
  Node declaration;  // null for an assignment
  Node target;       // of an assignment, or of the J2SInit that `symbol` makes of a declarator
  Node value;        // null for a declaration without one
};

struct Pattern {
  struct Element {
    bool is_filled() const { return nested != 0 || leaf.declaration || leaf.target; }

    Node access;  // null for the rest element
    Node default_value;
    Step leaf;
    std::size_t nested = 0;  // the level that stands here instead of a leaf, or 0
    std::int64_t index = 0;  // in an array
  };
  struct Level {
    bool is_array = false;
    std::vector<Element> elements;
  };

  std::vector<Level> levels;  // the outermost first
  Node value;                 // what is taken apart
  std::size_t step_count = 0;
  std::vector<Node> temporaries;
};

// The pattern that the first steps spell, if they spell one.
std::optional<Pattern> read_pattern(std::span<const Step> steps);

// How the program uses each temporary, for patterns that a stage has edited past reading.
struct TemporaryUse {
  std::int64_t item_count = 0;  // one more than the highest index read
  bool has_rest = false;
  std::vector<Node> keys;
};
// By the id of each temporary's declaration, and of each J2SDProducer.
std::unordered_map<NodeId, TemporaryUse> find_temporary_uses(Program& program);

}  // namespace hopstage::print
