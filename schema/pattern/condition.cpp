#include "schema/pattern/condition.hpp"

#include <algorithm>

#include "schema/parse/recorded.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage {
namespace patterns {
namespace {

using enum Class;
using Is = Condition::Is;

class Judge {
 public:
  Judge(Evidence& evidence, Subject& subject, const Pattern::Admits& admits)
      : evidence_(evidence), subject_(subject), admits_(admits) {}

  bool holds(const Condition& condition, Node node, std::string_view word = {}) {
    const auto part_holds = [&](const Condition& part) { return holds(part, node, word); };
    const auto part_can_hold = [&](const Condition& part) { return tries(part, node, word); };
    switch (condition.is) {
      case Is::pattern:
        return matches(*condition.pattern, node);
      case Is::kind:
        return is_of_kind(node, condition.kind, !word.empty());
      case Is::text:
        return condition.accepts_text(word.empty() ? text_of_match(node) : word);
      case Is::binding:
        return has_facts(node, condition.facts);
      case Is::all:
        return std::ranges::all_of(condition.parts, part_holds);
      case Is::any:
        return std::ranges::any_of(condition.parts, part_can_hold);
      case Is::not_:
        return !would_hold(condition.parts.front(), node, word);
      case Is::inside:
        return is_inside(condition, node);
      case Is::has:
        return has_within(condition, node);
    }
    return false;
  }

 private:
  // Leaves no captures if it fails.
  bool tries(const Condition& condition, Node node, std::string_view word = {}) {
    if (++steps_ % 1024 == 0) subject_.program().deadline().check();
    const std::size_t before = evidence_.match.captures.size();
    const bool had_pattern = evidence_.pattern != nullptr;
    if (holds(condition, node, word)) return true;
    evidence_.match.captures.resize(before);
    if (had_pattern) return false;
    evidence_ = {{.node = evidence_.match.node, .captures = std::move(evidence_.match.captures)}};
    return false;
  }

  bool would_hold(const Condition& condition, Node node, std::string_view word = {}) {
    subject_.program().deadline().check();
    Evidence copy = evidence_;
    return Judge(copy, subject_, {}).holds(condition, node, word);
  }

  bool matches(const Pattern& pattern, Node node) {
    Match& match = evidence_.match;
    if (node == match.node && evidence_.pattern == nullptr) {
      const std::size_t before = match.captures.size();
      if (!pattern.extend(match, node, subject_, admits_)) return false;
      evidence_.pattern = &pattern;
      evidence_.own_begin = before;
      evidence_.own_end = match.captures.size();
      return true;
    }
    Match other{.node = node, .captures = std::move(match.captures)};
    const bool found = pattern.extend(other, node, subject_, admits_);
    match.captures = std::move(other.captures);
    return found;
  }

  bool is_of_kind(Node node, Class kind, bool is_word) {
    // The key of `a.b` and what stands for a missing `else` are no literal and no statement.
    const bool may_be_unwritten = !is_word && (node.is(J2SLiteral) || node.is(J2SNop));
    return (node.is(kind) || form_of(node) == kind) &&
           (!may_be_unwritten || subject_.stands_alone(node));
  }

  bool has_facts(Node node, const BindingFacts& facts) {
    const Binding* const binding = subject_.bindings().binding_of(node);
    if (binding == nullptr) return false;
    // Other files and `eval` can assign where we do not see.
    const bool may_change =
        binding->reassigned || binding->dynamic || binding->kind == BindingKind::global;
    return facts.kind.value_or(binding->kind) == binding->kind &&
           facts.reassigned.value_or(may_change) == may_change &&
           facts.exported.value_or(binding->exported) == binding->exported &&
           (!facts.from ||
            (!binding->reassigned && module_of(binding->declaration()) == *facts.from));
  }

  std::optional<std::string_view> module_of(Node declaration) {
    Node holder = subject_.parent(declaration);
    if (holder.is(J2SImport)) return word_in(holder, Field::path);
    if (holder.is(J2SPatternItem)) declaration = subject_.parent(subject_.parent(holder));
    if (!subject_.parent(declaration).is(J2SVarDecls)) return std::nullopt;
    static const Pattern kRequired("require($PATH)");
    Node value = bare(declaration.optional(Field::val));
    if (value.is(J2SAccess)) value = bare(value.child(Field::obj));
    const std::optional<Match> call = kRequired.match(value, subject_);
    if (!call || !call->captures.front().node.is(J2SString)) return std::nullopt;
    return string_in(call->captures.front().node);
  }

  bool stops_at(const Condition& relation, Node node) {
    if (relation.neighbours_only) return bare(node) == node;
    return relation.parts.size() > 1 && would_hold(relation.parts.back(), node);
  }

  bool is_inside(const Condition& relation, Node node) {
    while ((node = subject_.parent(node))) {
      if (tries(relation.parts.front(), node)) return true;
      if (stops_at(relation, node)) break;
    }
    return false;
  }

  bool has_within(const Condition& relation, Node top) {
    for (std::vector<Node> pending{top}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (node != top && tries(relation.parts.front(), node)) return true;
      if (node != top && stops_at(relation, node)) continue;
      const auto first = std::ssize(pending);
      append_children(node, pending);
      std::reverse(pending.begin() + first, pending.end());
    }
    return false;
  }

  Evidence& evidence_;
  Subject& subject_;
  const Pattern::Admits& admits_;
  std::size_t steps_ = 0;
};

}  // namespace
}  // namespace patterns

Condition Condition::all_of(std::vector<Condition> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  std::stable_partition(parts.begin(), parts.end(),
                        [](const Condition& part) { return !part.anchors().empty(); });
  return {.is = Is::all, .parts = std::move(parts)};
}

std::vector<const Condition*> Condition::anchors() const {
  if (is == Is::pattern || is == Is::kind) return {this};
  if (is == Is::all && !parts.empty()) return parts.front().anchors();
  if (is != Is::any) return {};
  std::vector<const Condition*> found;
  for (const Condition& part : parts) {
    const std::vector<const Condition*> more = part.anchors();
    if (more.empty()) return {};
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

std::vector<const Pattern*> Condition::patterns() const {
  if (pattern) return {&*pattern};
  std::vector<const Pattern*> found;
  if (is == Is::not_) return found;
  for (const Condition& part : parts) {
    const std::vector<const Pattern*> more = part.patterns();
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

bool Condition::always_captures(std::string_view hole) const {
  const auto captures = [&](const Condition& part) { return part.always_captures(hole); };
  if (pattern) return !patterns::is_nameless(hole) && pattern->shape().sample.count(hole) != 0;
  if (is == Is::all) return std::ranges::any_of(parts, captures);
  if (is == Is::any) return std::ranges::all_of(parts, captures);
  return (is == Is::inside || is == Is::has) && captures(parts.front());
}

bool Condition::can_be_asked_alone(bool is_negated) const {
  if (pattern) {
    return !is_negated || std::ranges::all_of(pattern->shape().sample.occurrences(),
                                              patterns::is_nameless, &patterns::Occurrence::hole);
  }
  return std::ranges::all_of(parts, [&](const Condition& part) {
    const bool is_stop = (is == Is::inside || is == Is::has) && &part != parts.data();
    return part.can_be_asked_alone(is_negated || is == Is::not_ || is_stop);
  });
}

bool holds(const Condition& condition, Evidence& evidence, Subject& subject,
           const Pattern::Admits& admits) {
  return patterns::Judge(evidence, subject, admits).holds(condition, evidence.match.node);
}

bool holds_of_hole(const Condition& condition, std::string_view hole, Evidence& evidence,
                   Subject& subject) {
  const Capture* const capture = evidence.match.find(hole);
  if (capture == nullptr) return true;
  const std::string_view word = capture->word;
  return std::ranges::all_of(capture->nodes(), [&](Node node) {
    return patterns::Judge(evidence, subject, {}).holds(condition, patterns::bare(node), word);
  });
}

std::string_view text_of_match(Node node) {
  if (node.is(Class::J2SString)) return patterns::string_in(node);
  if (node.kind() == Class::J2SDecl) return node.text(Field::id);
  const std::string_view name = patterns::name_used(node);
  if (!name.empty()) return name;
  if (node.program().source()) return source_text(node);
  throw needs_bridge("a rule's `regex` needs the source text here, and none was sent")
      .at(node.program().place(node));
}

}  // namespace hopstage
