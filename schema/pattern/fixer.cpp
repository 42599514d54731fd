// Fixes are judged from the outside in, on the tree as it came, and built from the inside out, so
// that each takes its holes with their own fixes done.

#include "schema/pattern/fixer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/written.hpp"
#include "schema/pattern/hazards.hpp"
#include "schema/pattern/replacements.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"
#include "schema/template/surroundings.hpp"

namespace hopstage {
namespace patterns {
namespace {

using enum Class;
using As = Occurrence::As;

constexpr std::string_view kOverlaps = "another fix rewrites this code; run again";
constexpr std::string_view kSplitsChain = "it would split an optional chain";
constexpr std::string_view kMisfit = "what a hole holds does not fit its place in the fix";

class Fixer {
 public:
  Fixer(std::span<const RuleMatch> matches, Subject& subject)
      : matches_(matches),
        subject_(subject),
        program_(subject.program()),
        outcomes_(matches.size()),
        fates_(program_.node_count()),
        skippable_(program_.node_count()),
        replacements_(subject),
        surroundings_(program_, Placement::anywhere) {}

  std::vector<FixOutcome> run() && {
    find_skippable_links();
    for (std::size_t index = 0; index < matches_.size(); ++index) {
      if (matches_[index].rule->fix) outcomes_[index].refusal = plan(index);
    }
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      FixOutcome& outcome = outcomes_[step->match];
      outcome.refusal = build(matches_[step->match], step->target);
      outcome.fixed = outcome.refusal.empty();
    }
    for (const auto& [inner, outer] : swallowed_) {
      outcomes_[inner] = outcomes_[outer].fixed ? FixOutcome{true} : outcomes_[outer];
    }
    replacements_.commit();
    return std::move(outcomes_);
  }

 private:
  struct Step {
    std::size_t match;
    Node target;
  };
  // What an accepted fix does with a node that it does not keep.
  struct Fate {
    enum class Is : std::uint8_t { kept, rewritten, dropped } is = Is::kept;
    std::uint32_t by = 0;
  };
  using Consumed = std::vector<std::pair<NodeId, Fate::Is>>;

  void find_skippable_links() {
    for (NodeId id = 0; id < skippable_.size(); ++id) {
      const Node chain(program_, id);
      if (chain.kind() != J2SOptionalChain) continue;
      std::vector<Node> links;
      for (Node link = chain.child(Field::expr); link; link = link_before(link))
        links.push_back(link);
      while (!links.empty() && !is_optional_link(links.back())) links.pop_back();
      for (const Node link : links) skippable_[link.id()] = true;
    }
  }

  bool takes_any_statement(Node node) {
    const Node holder = subject_.parent(node);
    if (holder.is(J2SLoop)) return holder.child(Field::body) == node;
    return holder.is(J2SSeq) || holder.is(J2SIf) || holder.is(J2SLabel) || holder.is(J2SWith);
  }

  // Gives the reason if the fix is refused.
  std::string plan(std::size_t index) {
    const RuleMatch& found = matches_[index];
    const FixForm& fix = *found.rule->fix;
    Node target = found.match.node;
    if (const Fate fate = fates_[target.id()]; fate.is != Fate::Is::kept) {
      if (fate.is == Fate::Is::dropped) swallowed_.emplace_back(index, fate.by);
      return std::string(kOverlaps);
    }
    if (subject_.parent(target).is(J2SOptionalChain)) target = subject_.parent(target);
    if (target.is(J2SExpr) && !fix.sample.expression()) {
      target = subject_.parent(subject_.outermost(target));
      if (!target.is(J2SStmtExpr)) return "the value is used, and the fix is no expression";
    }
    if (std::string why = obstacle(found, target); !why.empty()) return why;

    const Consumed consumed = consumed_by(found, target);
    const auto is_taken = [&](NodeId id) { return fates_[id].is != Fate::Is::kept; };
    std::vector<NodeId> ids;
    for (const auto& [id, fate] : consumed) ids.push_back(id);
    if (std::ranges::any_of(ids, is_taken) ||
        std::ranges::any_of(found.match.following, is_taken, &Node::id)) {
      return std::string(kOverlaps);
    }
    if (!found.rule->is_unsafe && !fix.is_removal()) {
      std::ranges::sort(ids);
      const Hazards& hazards =
          hazards_.try_emplace({found.pattern, &fix}, found.pattern, fix).first->second;
      if (const std::string why = hazards.of(found, ids, subject_); !why.empty())
        return "unsafe: " + why;
    }
    for (const auto& [id, fate] : consumed) fates_[id] = {fate, static_cast<std::uint32_t>(index)};
    steps_.push_back({index, target});
    return {};
  }

  // What no rule can override.
  std::string obstacle(const RuleMatch& found, Node target) {
    const FixForm& fix = *found.rule->fix;
    const bool is_replaceable =
        target.is(J2SExpr) ? !target.is(J2SSpread) : target.is(J2SStmt) && !target.is(J2SCase);
    if (!is_replaceable || !subject_.stands_alone(bare(target))) {
      return "only an expression or a statement can be replaced";
    }
    if (fix.is_removal()) return {};
    if (!found.match.unshown.empty())
      return fmt::format("the {} would be lost", found.match.unshown);
    if (skippable_[target.id()]) return std::string(kSplitsChain);
    for (const Occurrence& place : fix.sample.occurrences()) {
      const Capture& capture = *found.match.find(place.hole);
      if (capture.is == Capture::Is::word) {
        if (is_private_name(capture.node) && !place.holder.is(J2SAccess))
          return std::string(kMisfit);
        continue;
      }
      for (const Node node : capture.nodes()) {
        if (skippable_[node.id()]) return std::string(kSplitsChain);
        if (!can_move(node, place)) return std::string(kMisfit);
      }
    }
    for (const FixForm::Blank& blank : fix.blanks) {
      if (is_hole(blank.name) || subject_.has_plain_meaning(blank.name, found.match.node) ||
          is_known_global(blank.name)) {
        continue;
      }
      return fmt::format("`{}` means a local variable here", blank.name);
    }
    return suits_function(fix, target) ? "" : "its `await`, `yield` or `return` cannot stand here";
  }

  // A template goes by classes, and these nodes cannot stand everywhere that theirs can.
  bool can_move(Node node, const Occurrence& place) {
    if (node.has(Field::binder) && node.text(Field::binder) == "param") {
      if (place.as != As::parameter) return node.kind() == J2SDecl && !place.holder.is(J2SStmtExpr);
      const bool is_rest =
          node.is(J2SDeclRest) || (node.has(Field::rest) && node.flag(Field::rest));
      return !is_rest || place.holder.children(Field::params).back() == place.node;
    }
    if (node.is(J2SPattern)) return declarations_in(node).empty();
    if (node.is(J2SArrayAbsent)) return place.holder.is(J2SArray);
    if (node.is(J2SSpread)) return place.holder.is(J2SArray) || place.holder.has(Field::args);
    if (is_private_name(node))
      return place.holder.is(J2SBinary) && place.holder.text(Field::op) == "in" &&
             place.holder.child(Field::lhs) == place.node;
    return !spells(node, "super") ||
           (link_before(place.holder) == place.node && !is_optional_link(place.holder) &&
            place.holder.kind() == subject_.parent(node).kind());
  }

  bool suits_function(const FixForm& fix, Node target) {
    if (!fix.awaits && !fix.yields && !fix.returns) return true;
    const Node function = subject_.bindings().scope_of(target)->function->node;
    if (function.is(J2SFun)) {
      return (!fix.awaits || function.flag(Field::async)) &&
             (!fix.yields || function.flag(Field::generator));
    }
    return function.is(J2SProgram) && !fix.yields &&
           !(function.flag(Field::ismodule) ? fix.returns : fix.awaits);
  }

  Consumed consumed_by(const RuleMatch& found, Node target) const {
    const FixForm& fix = *found.rule->fix;
    std::vector<std::pair<NodeId, Fate::Is>> held;  // by the holes
    for (const Capture& capture : found.match.captures) {
      if (!found.owns(capture) || capture.is == Capture::Is::word) continue;
      const Fate::Is fate =
          fix.sample.count(capture.hole) != 0 ? Fate::Is::kept : Fate::Is::dropped;
      for (const Node node : capture.nodes()) {
        // The fix may take only a parameter's name.
        const bool moves =
            !node.is(J2SDecl) || node.is(J2SDeclFun) || fix.sample.has(capture.hole, As::parameter);
        if (moves) held.emplace_back(node.id(), fate);
      }
    }
    std::ranges::sort(held);
    const bool drops_all = fix.is_removal() || found.pattern == nullptr;
    Consumed consumed{{target.id(), Fate::Is::rewritten}};
    std::vector<std::pair<Node, Fate::Is>> pending;
    pending.emplace_back(target, drops_all ? Fate::Is::dropped : Fate::Is::rewritten);
    for (const Node node : found.match.following)
      pending.emplace_back(node, pending.front().second);
    for (std::vector<Node> children; !pending.empty(); children.clear()) {
      auto [node, fate] = pending.back();
      pending.pop_back();
      const auto hole = std::ranges::lower_bound(held, std::pair(node.id(), Fate::Is::kept));
      if (hole != held.end() && hole->first == node.id()) fate = hole->second;
      if (fate == Fate::Is::kept) continue;
      consumed.emplace_back(node.id(), fate);
      append_children(node, children);
      for (const Node child : children) pending.emplace_back(child, fate);
    }
    return consumed;
  }

  std::string build(const RuleMatch& found, Node target) try {
    const NodeId first_new = program_.node_count();
    std::vector<Node> nodes = instantiate(found, target);
    if (target.is(J2SExpr)) {
      if (is_assigned(target) && !can_be_assigned(nodes.front())) {
        return "the code is assigned to or deleted, and the fix cannot be";
      }
      keep_receiver(target, nodes.front());
    } else if (!takes_any_statement(target) &&
               (nodes.size() != 1 || nodes.front().kind() != target.kind())) {
      return "the fix cannot stand in this place";
    }
    replacements_.replace(target, std::move(nodes));
    for (const Node node : found.match.following) replacements_.replace(node, {});
    if (program_.phase() != Phase::syntax) note_declarations(found, first_new);
    return {};
  } catch (const Error& error) {
    if (error.code != "bad-template" && error.code != "bad-rename") throw;
    return std::string(kMisfit);
  }

  std::vector<Node> instantiate(const RuleMatch& found, Node target) {
    const FixForm& fix = *found.rule->fix;
    if (fix.is_removal()) return {};
    std::deque<std::vector<Node>> lists;
    std::vector<Filling> fillings;
    const Value loc = found.match.node.loc();
    for (const FixForm::Blank& blank : fix.blanks) {
      fillings.push_back(is_hole(blank.name) ? filling(found, blank, lists)
                                             : Filling(variable(blank.name, found.match.node)));
    }
    Snippet& snippet = snippets_.try_emplace(&fix, *fix.code, program_).first->second;
    const Node written = fix.sample.expression();
    if (target.is(J2SExpr)) return {snippet.expression(loc, fillings)};
    if (!written || !fix.sample.hole_at(written).empty()) return snippet.statements(loc, fillings);
    return {Builder(program_, loc).statement(snippet.expression(loc, fillings))};
  }

  Node variable(std::string_view name, Node at) {
    const Value symbol = program_.symbol(name);
    const Builder build(at);
    if (!subject_.has_plain_meaning(name, at)) return surroundings_.global(build, symbol);
    return subject_.lookup(name, at) != nullptr ? surroundings_.variable(build, symbol)
                                                : surroundings_.plain_global(build, symbol);
  }

  Filling filling(const RuleMatch& found, const FixForm::Blank& blank,
                  std::deque<std::vector<Node>>& lists) {
    const Capture& capture = *found.match.find(blank.name);
    const Node node = capture.node;
    const bool copies = blank.is_repeat || !found.owns(capture);
    const auto taken = [&](Node each) { return copies ? replacements_.copy(each) : each; };
    if (capture.is == Capture::Is::word) {
      if (is_private_name(node) && blank.as == As::key) return taken(node);
      if (blank.as != As::value || is_private_name(node)) return Name{capture.word};
      if (node.is(J2SDecl)) return node;
      const bool is_variable =
          found.pattern != nullptr && found.pattern->shape().sample.has(blank.name, As::value);
      return node.is(J2SString) && !is_variable ? Filling(capture.word)
                                                : Filling(Name{capture.word});
    }
    if (capture.is == Capture::Is::list || node.is(J2SPropertyInit)) {
      std::vector<Node>& nodes = lists.emplace_back(replacements_.current(capture.nodes()));
      for (Node& each : nodes) each = taken(each);
      return nodes;
    }
    if (node.kind() == J2SDecl && blank.as != As::parameter) {
      return blank.as == As::value ? Filling(node) : Filling(Name{node.text(Field::id)});
    }
    const bool declares = blank.as == As::parameter || blank.as == As::declaration;
    if (declares && !name_used(node).empty()) return Name{name_used(node)};
    return taken(replacements_.current(node));
  }

  void note_declarations(const RuleMatch& found, NodeId first_new) {
    for (const FixForm::Blank& blank : found.rule->fix->blanks) {
      if (!found.rule->fix->sample.declares(blank.name)) continue;
      const Node old = found.match.find(blank.name)->node;
      for (NodeId id = first_new; old.is(J2SDecl) && id < program_.node_count(); ++id) {
        const Node made(program_, id);
        if (made.is(J2SDecl) && made.get(Field::id) == old.get(Field::id))
          replacements_.redeclare(old, made);
      }
    }
  }

  bool is_assigned(Node target) {
    const Node place = subject_.outermost(target);
    const Node holder = subject_.parent(place);
    if (holder.is(J2SUnary)) return holder.text(Field::op) == "delete";
    return holder.optional(Field::target) == place ||
           (!holder.is(J2SBinary) && holder.optional(Field::lhs) == place);
  }

  static bool can_be_assigned(Node node) {
    node = without_parentheses(node);
    return node.is(J2SAccess) || (name_spelled(node) != Value() && !spells(node, "this"));
  }

  // `id(a.b)()` must not become `a.b()`.
  void keep_receiver(Node target, Node& replacement) {
    const auto is_special = [](Node callee) {
      return callee.is(J2SAccess) || spells(callee, "eval");
    };
    if (!subject_.is_called(target) || is_special(bare(target)) || !is_special(bare(replacement)))
      return;
    const Builder build(target);
    replacement = build.sequence({build.number(0), replacement});
  }

  std::span<const RuleMatch> matches_;
  Subject& subject_;
  Program& program_;
  std::vector<FixOutcome> outcomes_;
  std::vector<Fate> fates_;      // by node
  std::vector<bool> skippable_;  // by node: a link that a `?.` before it can skip
  std::vector<Step> steps_;
  std::vector<std::pair<std::size_t, std::size_t>>
      swallowed_;  // a match, and the fix that drops it
  std::map<std::pair<const Pattern*, const FixForm*>, Hazards> hazards_;
  std::map<const FixForm*, Snippet> snippets_;
  Replacements replacements_;
  templates::Surroundings surroundings_;
};

}  // namespace
}  // namespace patterns

std::vector<FixOutcome> apply_fixes(std::span<const RuleMatch> matches, Subject& subject) {
  const auto has_fix = [](const RuleMatch& match) { return match.rule->fix != nullptr; };
  if (std::ranges::none_of(matches, has_fix)) return std::vector<FixOutcome>(matches.size());
  return patterns::Fixer(matches, subject).run();
}

}  // namespace hopstage
