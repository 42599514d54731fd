// What each counter stands for. runtime.js turns this into Istanbul's format when the program ends.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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
  std::vector<Site> branches;
};

struct CoverageTable {
  Counter counter_count = 0;
  std::vector<Site> statements;
  std::vector<FunctionSite> functions;
  std::vector<Branching> branchings;
};

// The object that runtime.js takes. Each list is one string, which costs hopc and Node far less
// than arrays would: rows end in `;`, and `,` separates their items.
//
//   statements   counter, span
//   functions    name, counter, span of the declaration, span of the body
//   branches     type, span, then a counter and a span for each branch
//
// A span is a line and a column, twice. Without a source they are 0 and a byte offset.
Node table_literal(Program& program, CoverageTable table);

}  // namespace hopstage::cover
