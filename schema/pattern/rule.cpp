#include "schema/pattern/rule.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/graph/walker.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage {
namespace {

std::vector<patterns::Probe> probes_of_anchor(const Condition& anchor) {
  return anchor.pattern ? patterns::probes_of(anchor.pattern->shape())
                        : std::vector<patterns::Probe>();
}

bool may_anchor(const Condition& anchor, const ClassInfo& info) {
  if (anchor.pattern) return anchor.pattern->may_match(info);
  return info.is(anchor.kind) || patterns::form_of(info) == anchor.kind;
}

// Where a rule can match in several ways, its constraints take part in the choice.
Pattern::Admits admitted_by(const Rule& rule, Subject& subject) {
  if (rule.constraints.empty()) return {};
  const std::vector<const Pattern*> all = rule.condition.patterns();
  const bool has_one_way = all.size() == 1 && !all.front()->shape().searches &&
                           rule.condition.anchors().front()->pattern;
  if (has_one_way) return {};
  return [&rule, &subject](const Capture& capture) {
    return std::ranges::all_of(rule.constraints, [&](const auto& each) {
      const auto& [hole, condition] = each;
      if (hole != capture.hole || capture.is == Capture::Is::list) return true;
      Evidence alone{{.captures = {capture}}};
      return !condition.can_be_asked_alone() || holds_of_hole(condition, hole, alone, subject);
    });
  };
}

}  // namespace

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
  std::map<patterns::Probe, std::size_t> sharing;
  for (const Rule& rule : rules_) {
    for (const Condition* const anchor : rule.condition.anchors()) {
      for (const patterns::Probe& probe : probes_of_anchor(*anchor)) ++sharing[probe];
    }
  }
  for (std::uint32_t number = 0; number < rules_.size(); ++number) {
    for (const Condition* const anchor : rules_[number].condition.anchors()) {
      const std::vector<patterns::Probe> probes = probes_of_anchor(*anchor);
      const auto rarest = std::ranges::min_element(
          probes, {}, [&](const patterns::Probe& each) { return sharing[each]; });
      for (const ClassInfo& info : table->classes()) {
        if (!may_anchor(*anchor, info)) continue;
        auto& [always, probed] = by_class_[static_cast<std::size_t>(info.kind)];
        (probes.empty() ? always : probed[rarest->path][rarest->word]).push_back(number);
      }
    }
  }
}

std::vector<RuleMatch> RuleSet::search(Subject& subject) const {
  Program& program = subject.program();
  Cursor cursor(program.root(), [&](const ClassInfo& info) {
    const auto& [always, probed] = by_class_[static_cast<std::size_t>(info.kind)];
    return Cursor::Stops{!always.empty() || !probed.empty(), false};
  });
  std::vector<Pattern::Admits> admits;
  admits.reserve(rules_.size());
  for (const Rule& rule : rules_) admits.push_back(admitted_by(rule, subject));
  std::vector<RuleMatch> found;
  for (Numbers numbers; cursor.next();) {
    const Node node = cursor.node();
    const auto& [always, probed] = by_class_[static_cast<std::size_t>(node.kind())];
    numbers = always;
    for (const auto& [path, by_word] : probed) {
      const std::string_view word = patterns::word_at(node, path);
      const auto more = word.empty() ? by_word.end() : by_word.find(word);
      if (more != by_word.end())
        numbers.insert(numbers.end(), more->second.begin(), more->second.end());
    }
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    for (const std::uint32_t number : numbers) {
      RuleMatch match{{{node}}, &rules_[number]};
      const bool matches = holds(match.rule->condition, match, subject, admits[number]) &&
                           std::ranges::all_of(match.rule->constraints, [&](const auto& each) {
                             return holds_of_hole(each.second, each.first, match, subject);
                           });
      if (matches) found.push_back(std::move(match));
    }
  }
  return found;
}

}  // namespace hopstage
