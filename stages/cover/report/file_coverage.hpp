// The counts of one file, and the figures that come from them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "schema/base/error.hpp"

namespace hopstage::cover {

using Count = std::uint64_t;

struct Position {
  static constexpr std::uint32_t kLineEnd = UINT32_MAX;
  auto operator<=>(const Position&) const = default;  // NOLINT(modernize-use-nullptr)
  std::uint32_t line = 0;                             // from 1
  std::uint32_t column = 0;                           // from 0, in UTF-16 units
};

struct Range {
  auto operator<=>(const Range&) const = default;  // NOLINT(modernize-use-nullptr)
  Position start;
  Position end;
};

struct CountedRange {
  Range range;
  Count count = 0;
};

struct CountedFunction {
  std::string name;
  Range declaration;
  Range body;
  Count count = 0;
};

struct CountedBranching {
  std::string type;
  Range range;
  std::vector<CountedRange> branches;
};

struct FileCoverage {
  bool empty() const { return statements.empty() && functions.empty() && branchings.empty(); }
  // Adds up the rows that have one place, and leaves all in the order of the source.
  void add(FileCoverage other);
  // For each line on which statements start, the highest count among them.
  std::vector<std::pair<std::uint32_t, Count>> lines() const;

  std::vector<CountedRange> statements;
  std::vector<CountedFunction> functions;
  std::vector<CountedBranching> branchings;
};

using CoverageByPath = std::map<std::string, FileCoverage>;

struct Coverage {
  // From the root, if the file is under it.
  std::string name_of(const std::string& path) const;

  std::filesystem::path root;
  CoverageByPath files;
  std::vector<Error> left_out;  // what was never loaded, and cannot be read
};

struct Tally {
  void add(Count count);
  // Rounded down to two places, so that 100 means all.
  double percent() const;

  std::size_t covered = 0;
  std::size_t total = 0;
};

struct Summary {
  static constexpr std::array<std::string_view, 4> kTitles = {"Statements", "Branches", "Functions",
                                                              "Lines"};
  Summary() = default;
  explicit Summary(const FileCoverage& file) { add(file); }
  explicit Summary(const Coverage& coverage);
  void add(const FileCoverage& file);
  std::array<Tally, 4> columns() const { return {statements, branches, functions, lines}; }

  Tally statements;
  Tally branches;
  Tally functions;
  Tally lines;
};

}  // namespace hopstage::cover
