// Whether a fix could change what the code in its holes does.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "schema/pattern/rule.hpp"

namespace hopstage::patterns {

// How a fix treats the holes differently from a pattern. It is the same for all their matches.
class Hazards {
 public:
  Hazards(const Pattern* pattern, const FixForm& fix);

  // Why the fix is unsafe for this match; empty if it is safe. `consumed` are the nodes of the
  // match that the fix does not keep, sorted.
  std::string of(const RuleMatch& match, std::span<const NodeId> consumed, Subject& subject) const;

 private:
  using Holes = std::pair<std::string_view, std::string_view>;
  struct Change {
    std::string_view hole;
    std::size_t before = 0;  // occurrences
    std::size_t after = 0;
    bool condition = false;
    bool time = false;  // into or out of a loop or a function
    bool receiver = false;
    bool function = false;
    bool block = false;
    bool exit = false;  // what `break` and `continue` leave
    bool callee = false;
  };

  std::string of_change(const Change& change, const Capture& capture, Subject& subject) const;
  std::string of_variables(const RuleMatch& match, std::span<const NodeId> consumed,
                           Subject& subject) const;

  const FixForm& fix_;
  bool has_free_names_ = false;
  std::vector<Change> changes_;
  std::vector<Holes> swapped_;  // the fix evaluates them in this order, and the pattern does not
  std::vector<Holes>
      rescoped_;  // only one of the two has the first in sight of the second's variable
};

}  // namespace hopstage::patterns
