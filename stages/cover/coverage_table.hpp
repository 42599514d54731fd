// What each counter stands for, and Istanbul's JSON for that.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"
#include "schema/source/record.hpp"

namespace hopstage::cover {

using Counter = std::uint32_t;

// Several sites share a counter when they must run equally often.
struct Site {
  Counter counter;
  Span span;
};

struct FunctionSite {
  std::string_view name;  // empty if it has none
  Span declaration;
  Site body;
};

struct Branching {
  std::string_view type;  // Istanbul's word for it
  Span span;
  std::uint32_t first_branch;  // in its table
  std::uint32_t branch_count;
};

struct CoverageTable {
  std::span<const Site> branches_of(const Branching& branching) const {
    return std::span(branches).subspan(branching.first_branch, branching.branch_count);
  }

  Counter counter_count = 0;
  std::vector<Site> statements;
  std::vector<FunctionSite> functions;
  std::vector<Branching> branchings;
  std::vector<Site> branches;
};

void sort_rows(CoverageTable& table);

// A file's coverage, as the text that follows its `path`. The runtime fills each hole `#N#`.
struct CoverageText {
  // `,"statementMap":...,"branchMap":...`. Without a source it has holes: 2n for the line of the
  // byte at offset n, and 2n + 1 for its column.
  Buffer maps;
  Buffer counts;  // `,"s":...,"b":...}`, where a hole is a counter
};

CoverageText coverage_text(Program& program, const CoverageTable& table);

}  // namespace hopstage::cover
