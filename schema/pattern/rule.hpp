// Rules, and the one walk that finds the matches of any number of them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "schema/pattern/condition.hpp"
#include "schema/pattern/fix_form.hpp"
#include "schema/pattern/probe.hpp"

namespace hopstage {

struct Rule {
  // True if every match has captured the hole.
  bool always_captures(std::string_view hole) const;
  // Call after the conditions are set. Raises `bad-fix` (400).
  void set_fix(std::string_view javascript);

  Condition condition;                                         // it must have anchors
  std::vector<std::pair<std::string, Condition>> constraints;  // by hole
  std::shared_ptr<const patterns::FixForm> fix;                // null for none
  bool is_unsafe = false;
};

struct RuleMatch : Evidence {
  const Rule* rule = nullptr;
};

// Threads may share it.
class RuleSet {
 public:
  explicit RuleSet(std::vector<Rule> rules);
  RuleSet(const RuleSet&) = delete;
  RuleSet& operator=(const RuleSet&) = delete;

  const std::vector<Rule>& rules() const { return rules_; }
  // Outer matches come before those within them; at one node, in the order of the rules.
  std::vector<RuleMatch> search(Subject& subject) const;

 private:
  using Numbers = std::vector<std::uint32_t>;
  using ByWord = std::unordered_map<std::string_view, Numbers>;
  // The rules that a node of one class may match.
  struct Candidates {
    Numbers always;
    std::map<patterns::Path, ByWord> probed;
  };

  std::vector<Rule> rules_;
  std::array<Candidates, static_cast<std::size_t>(Class::Unknown) + 1> by_class_;
};

}  // namespace hopstage
