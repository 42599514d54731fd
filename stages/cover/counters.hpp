// The code that counts, in the shape that costs its compiler least.
//
//   for Node           hopstage$cover[7]++
//   for hopc           hopstage$cover_hit(7), which compiles five times faster than the first
//   for hopc with -O   hopstage$cover_7++, as it would put that function's body in each place
#pragma once

#include <vector>

#include "stages/cover/coverage_table.hpp"
#include "stages/instrument/runtime.hpp"

namespace hopstage::cover {

class Counters {
 public:
  Counters(Program& program, const Runtime& runtime);

  // `early` is for code that may run before the module's first statement.
  Node increment(Counter counter, Value loc, bool early);
  // A function that gives the counts, if they are the module's variables; otherwise `false`.
  Node reader(Counter count);
  // Adds what the increments need. Call it once the runtime is installed.
  void declare();

 private:
  enum class Shape : std::uint8_t { item, call, variable };

  std::string_view variable(Counter counter);
  Node postfix(Node target, Value loc);

  Program& program_;
  const Runtime& runtime_;
  Shape shape_ = Shape::item;
  Value plus_plus_;
  std::string_view function_;
  std::vector<std::string_view> variables_;
};

}  // namespace hopstage::cover
