// The queries of `observe`: a name, patterns for arguments and result, and a caller.
//
//   insert(_, [2, ...]) = [1, _] in sort        or, as Hat writes it,  insert _ [2, ...] = [1, _]
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/trace/viewers/values.hpp"

namespace hopstage::trace {

struct Pattern {
  enum class Form : std::uint8_t { any, constant, number, string, bigint, identity, list, object };

  Form form = Form::any;
  Code code = 0;  // of a constant or an identity
  double number = 0;
  std::string text;  // also an object's class, or a function's name
  std::string key;   // if it is a member of an object pattern
  std::vector<Pattern> members;
  bool open = false;  // a list that ends in `...`
};

struct Query {
  std::optional<std::string> name;  // empty for `_`, which is any
  Pattern arguments{.form = Pattern::Form::list, .open = true};
  std::optional<Pattern> result;
  bool throws = false;
  bool has_caller = false;
  std::optional<std::string> caller;
};

// Raises `bad-query`.
Query parse_query(std::string_view text);

// A function's name as a query must spell it: in quotes, unless it is one plain word.
std::string name_in_query(const std::string& name);

bool matches_values(const TraceFile& trace, const Query& query, const Call& call);

}  // namespace hopstage::trace
