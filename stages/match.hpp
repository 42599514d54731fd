// What the stage `match`, the command of that name and rule files share.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stages/stage.hpp"

namespace hopstage {

struct Rule;
class RuleSet;

struct RuleReport {
  Severity severity = Severity::warning;
  std::string code;     // the stage's name if empty
  std::string message;  // a hole in it gives its text; if empty, the text of the match
};

// Rules, each with what to say of its matches. Threads may share it.
class Rulebook {
 public:
  Rulebook(std::vector<Rule> rules, std::vector<RuleReport> reports);
  // One rule, whose findings are notes. Raises `bad-pattern` or `bad-fix` (400).
  static Rulebook of_pattern(std::string_view pattern, std::optional<std::string_view> fix,
                             bool is_unsafe);

  // Reports each match that no comment silences, and with `fixes` applies their fixes.
  void apply(Program& program, Context& context, bool fixes = true) const;

 private:
  std::shared_ptr<const RuleSet> rules_;
  std::vector<RuleReport> reports_;
};

}  // namespace hopstage
