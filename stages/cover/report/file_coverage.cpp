#include "stages/cover/report/file_coverage.hpp"

#include <algorithm>
#include <iterator>

namespace hopstage::cover {
namespace {

// The outer one comes first.
bool precedes(const Range& one, const Range& other) {
  return one.start != other.start ? one.start < other.start : other.end < one.end;
}
bool precedes(const CountedRange& one, const CountedRange& other) {
  return precedes(one.range, other.range);
}
bool precedes(const CountedFunction& one, const CountedFunction& other) {
  return precedes(one.declaration, other.declaration);
}
bool precedes(const CountedBranching& one, const CountedBranching& other) {
  if (one.range != other.range) return precedes(one.range, other.range);
  return std::ranges::lexicographical_compare(one.branches, other.branches, {},
                                              &CountedRange::range, &CountedRange::range);
}

template <class Row>
void add_count(Row& sum, const Row& row) {
  sum.count += row.count;
}
void add_count(CountedBranching& sum, const CountedBranching& row) {
  for (std::size_t index = 0; index < sum.branches.size(); ++index) {
    add_count(sum.branches[index], row.branches[index]);
  }
}

template <class Row>
void add_rows(std::vector<Row>& sum, std::vector<Row> rows) {
  const auto before = [](const Row& one, const Row& other) { return precedes(one, other); };
  if (!std::is_sorted(rows.begin(), rows.end(), before)) {
    std::stable_sort(rows.begin(), rows.end(), before);
  }
  const auto middle = sum.insert(sum.end(), std::make_move_iterator(rows.begin()),
                                 std::make_move_iterator(rows.end()));
  std::inplace_merge(sum.begin(), middle, sum.end(), before);
  rows.clear();
  for (Row& row : sum) {
    if (rows.empty() || before(rows.back(), row)) {
      rows.push_back(std::move(row));
    } else {
      add_count(rows.back(), row);
    }
  }
  sum = std::move(rows);
}

}  // namespace

void FileCoverage::add(FileCoverage other) {
  add_rows(statements, std::move(other.statements));
  add_rows(functions, std::move(other.functions));
  add_rows(branchings, std::move(other.branchings));
}

std::vector<std::pair<std::uint32_t, Count>> FileCoverage::lines() const {
  std::vector<std::pair<std::uint32_t, Count>> lines;
  for (const auto& [range, count] : statements) {
    if (lines.empty() || lines.back().first != range.start.line) {
      lines.emplace_back(range.start.line, 0);
    }
    lines.back().second = std::max(lines.back().second, count);
  }
  return lines;
}

std::string Coverage::name_of(const std::string& path) const {
  const std::string prefix = root / "";
  return path.starts_with(prefix) ? path.substr(prefix.size()) : path;
}

void Tally::add(Count count) {
  covered += count != 0 ? 1 : 0;
  ++total;
}

double Tally::percent() const {
  const std::size_t hundredths = total == 0 ? 10000 : 10000 * covered / total;
  return static_cast<double>(hundredths) / 100;
}

Summary::Summary(const Coverage& coverage) {
  for (const auto& entry : coverage.files) add(entry.second);
}

void Summary::add(const FileCoverage& file) {
  for (const CountedRange& statement : file.statements) statements.add(statement.count);
  for (const CountedFunction& function : file.functions) functions.add(function.count);
  for (const CountedBranching& branching : file.branchings) {
    for (const CountedRange& branch : branching.branches) branches.add(branch.count);
  }
  for (const auto& line : file.lines()) lines.add(line.second);
}

}  // namespace hopstage::cover
