#include "schema/pattern/rule.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/graph/walker.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage {

bool Rule::always_captures(std::string_view hole) const {
  return condition.always_captures(hole) || std::ranges::any_of(constraints, [&](const auto& each) {
           return !patterns::is_list_hole(each.first) && condition.always_captures(each.first) &&
                  each.second.always_captures(hole);
         });
}

void Rule::set_fix(std::string_view javascript) {
  fix = std::make_shared<const patterns::FixForm>(javascript);
  const patterns::Sample& sample = fix->sample;
  for (const patterns::Occurrence& each : sample.occurrences()) {
    if (always_captures(each.hole)) continue;
    throw sample
        .refusal(each.node,
                 fmt::format("the fix has `{}`, which not every match captures", each.hole))
        .hint("Give the hole that name in the pattern. `$_` and `$$$` capture nothing.");
  }
  // What the fix declares gets a new name, and so would not be the pattern's variable.
  for (const Pattern* const pattern : condition.patterns()) {
    const BindingTable& declared = pattern->shape().sample.bindings();
    for (const Binding& binding : sample.bindings().bindings()) {
      const bool is_free = binding.kind == BindingKind::global;
      if (patterns::is_hole(binding.name) || is_free || binding.scope->kind != ScopeKind::program ||
          declared.lookup(binding.name, &declared.scopes().front()) == nullptr) {
        continue;
      }
      throw sample
          .refusal(binding.declaration(),
                   fmt::format("the pattern and the fix both declare `{}`", binding.name))
          .hint("Write a hole such as `$NAME` in both.");
    }
  }
}

RuleSet::RuleSet(std::vector<Rule> rules) : rules_(std::move(rules)) {
  const auto table = ClassTable::written(ClassTable::of(Release::hopc_3_7));
  const auto add = [](Numbers& numbers, std::uint32_t number) {
    if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
  };
  for (std::uint32_t number = 0; number < rules_.size(); ++number) {
    for (const Condition* const anchor : rules_[number].condition.anchors()) {
      const std::optional<Pattern>& pattern = anchor->pattern;
      for (const ClassInfo& info : table->classes()) {
        const bool is_of_kind = info.is(anchor->kind) || patterns::form_of(info) == anchor->kind;
        if (!(pattern ? pattern->may_match(info) : is_of_kind)) continue;
        auto& [always, by_head] = by_class_[static_cast<std::size_t>(info.kind)];
        if (pattern && !pattern->shape().head.empty()) {
          add(by_head.try_emplace(pattern->shape().head, always).first->second, number);
          continue;
        }
        add(always, number);
        for (auto& [head, numbers] : by_head) add(numbers, number);
      }
    }
  }
}

std::vector<RuleMatch> RuleSet::search(Subject& subject) const {
  Program& program = subject.program();
  Cursor cursor(program.root());
  for (const ClassInfo& info : program.classes().classes()) {
    const auto& [always, by_head] = by_class_[static_cast<std::size_t>(info.kind)];
    cursor.stop_at(info, !always.empty() || !by_head.empty(), false);
  }
  std::vector<RuleMatch> found;
  while (cursor.next()) {
    const Node node = cursor.node();
    const auto& [always, by_head] = by_class_[static_cast<std::size_t>(node.kind())];
    const auto headed = by_head.empty() ? by_head.end() : by_head.find(patterns::head_word(node));
    for (const std::uint32_t number : headed != by_head.end() ? headed->second : always) {
      RuleMatch match{{{node}}, &rules_[number]};
      const bool matches = holds(match.rule->condition, match, subject) &&
                           std::ranges::all_of(match.rule->constraints, [&](const auto& each) {
                             return holds_of_hole(each.second, each.first, match, subject);
                           });
      if (matches) found.push_back(std::move(match));
    }
  }
  return found;
}

}  // namespace hopstage
