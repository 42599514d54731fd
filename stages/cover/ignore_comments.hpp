// The `istanbul ignore` and `c8 ignore` comments of a program.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "stages/cover/coverage_table.hpp"

namespace hopstage::cover {

class IgnoreComments {
 public:
  // Before the program is edited.
  explicit IgnoreComments(Program& program);

  void remove_ignored(CoverageTable& table) const;

 private:
  enum class Hint : std::uint8_t { next, if_, else_ };
  using Hints = std::map<std::uint32_t, Hint>;  // by the start of the token that follows

  void read_c8_comment(Program& program, std::uint32_t begin, std::string_view words);
  void find_hinted_nodes(Program& program, Hints hints);
  bool ignores(const Site& statement) const;
  std::size_t remove_ignored_branches(const Branching& branching, std::span<Site> branches) const;

  // Each is sorted, with no overlaps, once the constructor is done.
  std::vector<Span> nodes_;
  std::vector<Span> lines_;
  std::map<std::uint32_t, Span> values_;  // ignored expressions, by their start
  Hints ifs_;
  bool has_open_start_ = false;
  std::size_t open_start_ = 0;  // in lines_
};

}  // namespace hopstage::cover
