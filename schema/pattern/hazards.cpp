#include "schema/pattern/hazards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "schema/graph/written.hpp"
#include "schema/pattern/effects.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage::patterns {
namespace {

using enum Class;

std::vector<Node> code_in(const Capture& capture) {
  return capture.is == Capture::Is::word ? std::vector<Node>() : capture.nodes();
}

bool makes_object(std::vector<Node> nodes) {
  return finds_in(std::move(nodes), [](Node node) {
    const bool makes =
        node.is(J2SFun) || node.is(J2SArray) || node.is(J2SObjInit) || node.is(J2SRegExp);
    return makes ? Seen::found : Seen::enter;
  });
}

bool keeps_value(const Binding& binding, Node use, Subject& subject) {
  if (binding.reassigned || binding.dynamic) return false;
  if (binding.kind == BindingKind::parameter) {
    // In sloppy code, `arguments[0] = 1` assigns it.
    const Binding* const list = subject.bindings().declared_beside(binding.scope, "arguments");
    return binding.scope->strict || list == nullptr || list->uses.empty();
  }
  if (binding.kind != BindingKind::var) return true;
  // A `var` is undefined at first, and one in a loop gets a value in each turn.
  for (Node around = binding.declaration(); around && around != binding.scope->node;
       around = subject.parent(around)) {
    if (around.is(J2SLoop)) return false;
  }
  Program& program = subject.program();
  return program.position_of(binding.declaration().loc()).offset <
         program.position_of(use.loc()).offset;
}

bool reads_what_changes(std::vector<Node> nodes, Subject& subject) {
  return finds_in(std::move(nodes), [&](Node node) {
    const std::string_view name = name_used(node);
    if (name.empty()) return node.is(J2SFun) ? Seen::skip : Seen::enter;
    const Binding* const binding = subject.lookup(name, node);
    const bool is_fixed = binding != nullptr ? keeps_value(*binding, node, subject)
                                             : name == "this" || name == "undefined";
    return is_fixed ? Seen::skip : Seen::found;
  });
}

bool uses_receiver(std::vector<Node> nodes) {
  return finds_in(std::move(nodes), [](Node node) {
    const std::string_view name = name_used(node);
    if (name == "this" || name == "arguments" || name == "super" || name == "eval" ||
        node.is(J2SNewTarget)) {
      return Seen::found;
    }
    return node.is(J2SFun) && !node.is(J2SArrow) ? Seen::skip : Seen::enter;
  });
}

bool belongs_to_function(std::vector<Node> nodes) {
  return finds_in(std::move(nodes), [](Node node) {
    if (node.is(J2SYield) || node.is(J2SReturn)) return Seen::found;
    return node.is(J2SFun) ? Seen::skip : Seen::enter;
  });
}

bool jumps_out(std::vector<Node> nodes) {
  return finds_in(std::move(nodes), [](Node node) {
    if (node.is(J2SBreak) && !node.flag(Field::id)) return Seen::found;
    return node.is(J2SFun) || node.is(J2SLoop) ? Seen::skip : Seen::enter;
  });
}

bool declares_in_block(Node statement) {
  return statement.is(J2SDeclFun) ||
         (statement.is(J2SVarDecls) &&
          statement.children(Field::decls).front().text(Field::binder) != "var");
}

std::vector<std::string_view> names_declared_by(const Capture& capture) {
  if (capture.is == Capture::Is::word) return {capture.word};
  std::vector<std::string_view> names;
  for (const Node node : capture.nodes()) {
    if (!name_used(node).empty()) names.push_back(name_used(node));
    for (const Node each : declarations_in(node)) names.push_back(each.text(Field::id));
  }
  return names;
}

// Whether a hoisted function that uses the variable, perhaps through others, is itself used no
// later than the statement. A long search counts as yes.
bool is_reached_early(const Binding& variable, Node statement, Subject& subject) {
  constexpr std::size_t kMostFunctions = 200;
  const Node block = subject.parent(statement);
  std::vector<const Binding*> reached{&variable};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (next == kMostFunctions) return true;
    subject.program().deadline().check();
    for (const Use& use : reached[next]->uses) {
      if (use.access == Access::initialise || use.access == Access::exported) continue;
      Node holder = use.node;
      while (holder && subject.parent(holder) != block) holder = subject.parent(holder);
      if (holder.is(J2SDeclFun)) {
        const Binding* const function = subject.bindings().binding_of(holder);
        if (function != nullptr && std::ranges::count(reached, function) == 0)
          reached.push_back(function);
      } else if (next != 0 && subject.index_of(holder) <= subject.index_of(statement)) {
        return true;
      }
    }
  }
  return false;
}

// A `var` or a function is in sight all through its function, and only once however often it runs.
bool relies_on_hoisting(const Binding& binding, Node statement, Subject& subject) {
  const Node block = subject.parent(statement);
  const bool is_outermost = block == binding.scope->node;
  if (binding.declarations.size() > 1 || binding.dynamic || binding.entangled) return true;
  if (binding.captured && (!is_outermost || is_reached_early(binding, statement, subject)))
    return true;
  Program& program = subject.program();
  const std::int64_t declared_at = program.position_of(binding.declaration().loc()).offset;
  return std::ranges::any_of(binding.uses, [&](const Use& use) {
    if (use.access == Access::initialise) return false;
    Node around = use.node;
    while (around && around != block && around != binding.initial_value)
      around = subject.parent(around);
    const bool runs_in_value = around != block && !around.is(J2SFun);
    const bool is_shared =
        block.is(J2SSeq) ? subject.parent(block).is(J2SCase) : !block.is(J2SLoop);
    return runs_in_value || is_shared || program.position_of(use.loc).offset < declared_at;
  });
}

// Why the variable cannot be declared in the fix's way; empty if it can.
std::string_view redeclaring_hazard(const Binding& written, Node declaration, Node statement,
                                    Subject& subject) {
  const auto is_lexical = [](const Binding& each) {
    return each.kind == BindingKind::let || each.kind == BindingKind::constant;
  };
  const Binding* const old =
      is_lexical(written) ? subject.bindings().binding_of(declaration) : nullptr;
  if (old == nullptr || old->scope == nullptr || old->kind == written.kind) return {};
  if (written.kind == BindingKind::constant && old->reassigned) return "is assigned again";
  if (written.kind == BindingKind::constant && old->dynamic)
    return "may be assigned by `eval` or in a `with`";
  const bool was_hoisted = old->kind == BindingKind::var || old->kind == BindingKind::function ||
                           (declaration.is(J2SDecl) && declaration.text(Field::binder) == "var");
  const bool stays_in_block = written.scope->kind == ScopeKind::program;
  return was_hoisted && stays_in_block && relies_on_hoisting(*old, statement, subject)
             ? "may rely on being hoisted"
             : "";
}

bool needs_constructor(Node value, Subject& subject) {
  const Node place = subject.outermost(value);
  const Node holder = subject.parent(place);
  if (holder.is(J2SAccess)) return dotted_name(holder.child(Field::field)) == "prototype";
  return holder.optional(holder.is(J2SNew) ? Field::clazz : Field::super) == place;
}

bool is_constructed(Node function, Subject& subject) {
  if (needs_constructor(function, subject)) return true;
  const Node holder = subject.parent(subject.outermost(function));
  const Binding* const named =
      subject.bindings().binding_of(holder.is(J2SAssig) ? holder.child(Field::lhs) : holder);
  return named != nullptr && std::ranges::any_of(named->uses, [&](const Use& use) {
           return needs_constructor(use.node, subject);
         });
}

// What the code around a match asks of it, beyond its value, and the fix does not give.
std::string_view place_hazard(Node matched, Node written, Subject& subject) {
  if (!written) return {};
  const Node place = subject.outermost(matched);
  const Node holder = subject.parent(place);
  if (!matched.is(J2SAccess)) {
    const bool is_deleted = holder.is(J2SUnary) && holder.text(Field::op) == "delete";
    if (is_deleted && name_used(matched).empty()) return "the `delete` around it could take effect";
  } else if (subject.is_called(matched) && !bare(written).is(J2SAccess)) {
    return "the method would be called with another `this`";
  }
  const bool loses_new = matched.is(J2SFun) && !matched.is(J2SArrow) && bare(written).is(J2SArrow);
  return loses_new && is_constructed(matched, subject) ? "the function is used as a constructor"
                                                       : "";
}

// `typeof a` does not throw where `a` is not declared, and `typeof id(a)` does.
bool hides_missing_name(const Match& match, Node written, Subject& subject) {
  const Node holder = subject.parent(subject.outermost(match.node));
  if (!written || !holder.is(J2SUnary) || holder.text(Field::op) != "typeof") return false;
  const Capture* const capture = match.find(name_used(bare(written)));
  if (capture == nullptr || capture->is != Capture::Is::node || capture->node == match.node)
    return false;
  const std::string_view name = name_used(capture->node);
  return !name.empty() && name != "this" && subject.lookup(name, capture->node) == nullptr;
}

bool names_prototype(const Capture& capture) {
  if (capture.is == Capture::Is::list) return false;
  return (capture.is == Capture::Is::word ? capture.word : name_used(capture.node)) == "__proto__";
}

// Empty if it gives none. `place` is the value, or the outermost parenthesis around it.
std::string_view name_taken(Node holder, Node place) {
  const Node giver = name_giver(holder, place);
  if (!giver) return {};
  if (!holder.is(J2SDataPropertyInit)) return name_given_by(giver);
  return giver.is(J2SString) ? string_in(giver) : "[computed]";
}

std::string_view name_taken(Node value, Subject& subject) {
  const Node place = subject.outermost(value);
  return name_taken(subject.parent(place), place);
}

bool renames_function(const Match& match, const Occurrence& now, const Sample& fix,
                      Subject& subject) {
  const Capture& capture = *match.find(now.hole);
  if (capture.is != Capture::Is::node || !is_anonymous_function(capture.node)) return false;
  const bool is_whole = fix.expression() && bare(fix.expression()) == now.node;
  std::string_view name =
      is_whole ? name_taken(match.node, subject) : name_taken(now.user, now.place);
  if (const Capture* const giver = is_whole ? nullptr : match.find(name)) {
    name = giver->is == Capture::Is::word ? giver->word
           : giver->node.is(J2SDecl)      ? giver->node.text(Field::id)
                                          : name_used(giver->node);
  }
  return name != name_taken(capture.node, subject);
}

bool has_eval(std::vector<Node> nodes) {
  return finds_in(std::move(nodes),
                  [](Node node) { return spells(node, "eval") ? Seen::found : Seen::enter; });
}

bool has_free_name(const Sample& sample) {
  return std::ranges::any_of(sample.bindings().bindings(), [](const Binding& each) {
    return !is_hole(each.name) && each.kind == BindingKind::global;
  });
}

std::vector<const Occurrence*> evaluations_of(const Sample& sample, std::string_view hole) {
  std::vector<const Occurrence*> found;
  for (const Occurrence& each : sample.occurrences()) {
    if (each.hole == hole) found.push_back(&each);
  }
  return found;
}

std::set<std::pair<std::string_view, std::string_view>> orders_in(const Sample& sample) {
  std::set<std::pair<std::string_view, std::string_view>> orders;
  const std::vector<Occurrence>& all = sample.occurrences();
  for (auto first = all.begin(); first != all.end(); ++first) {
    for (auto second = first + 1; second != all.end(); ++second) {
      if (first->hole != second->hole && first->can_run_with(*second))
        orders.emplace(first->hole, second->hole);
    }
  }
  return orders;
}

}  // namespace

Hazards::Hazards(const Pattern* pattern, const FixForm& fix) : fix_(fix) {
  has_free_names_ = has_free_name(fix.sample);
  if (pattern == nullptr) return;
  has_free_names_ |= has_free_name(pattern->shape().sample);
  const Sample& before = pattern->shape().sample;
  const Sample& after = fix.sample;
  for (const Occurrence& first : before.occurrences()) {
    const std::string_view hole = first.hole;
    if (is_nameless(hole) || std::ranges::count(changes_, hole, &Change::hole) != 0) continue;
    const auto old_places = evaluations_of(before, hole);
    const auto new_places = evaluations_of(after, hole);
    Change& change = changes_.emplace_back(Change{hole, old_places.size(), new_places.size()});
    for (std::size_t index = 0; index < new_places.size(); ++index) {
      const Occurrence& was = *old_places[std::min(index, old_places.size() - 1)];
      const Occurrence& now = *new_places[index];
      change.condition |= was.when != now.when;
      change.time |=
          was.when != now.when && std::max(was.when, now.when) > Occurrence::When::sometimes;
      change.receiver |= was.receivers != now.receivers;
      change.function |= was.functions != now.functions;
      change.exit |= was.loops != now.loops || was.switches != now.switches;
      change.block |= was.blocks != now.blocks;
      change.callee |= was.is_callee != now.is_callee;
      for (const Binding& variable : after.bindings().bindings()) {
        const auto sees = [&](const Sample& sample, const Occurrence& from) {
          return sample.bindings().lookup(variable.name, from.node) != nullptr;
        };
        if (variable.name != hole && is_hole(variable.name) &&
            sees(before, was) != sees(after, now)) {
          rescoped_.emplace_back(hole, variable.name);
        }
      }
    }
  }
  const auto old_orders = orders_in(before);
  for (const Holes& order : orders_in(after)) {
    if (!old_orders.contains(order)) swapped_.push_back(order);
  }
}

std::string Hazards::of(const RuleMatch& found, std::span<const NodeId> consumed,
                        Subject& subject) const {
  const Match& match = found.match;
  if (found.pattern == nullptr && may_have_effects({match.node}, subject)) {
    return "it would drop code that may have effects";
  }
  for (const Capture& capture : match.captures) {
    if (found.owns(capture) && is_nameless(capture.hole) &&
        may_have_effects(code_in(capture), subject)) {
      return "it would drop code that may have effects";
    }
    if (names_prototype(capture) && fix_.sample.count(capture.hole) != 0) {
      return "`__proto__` sets the prototype in some places, and is a plain name in others";
    }
    const bool is_constant = capture.is == Capture::Is::word ? capture.node.is(J2SString)
                                                             : capture.node.is(J2SLiteralValue);
    if (!found.owns(capture) && !is_constant && fix_.sample.count(capture.hole) != 0) {
      return fmt::format("{} comes from other code, and may mean something else here",
                         capture.hole);
    }
  }
  if (const std::string_view why = place_hazard(match.node, fix_.sample.expression(), subject);
      !why.empty()) {
    return std::string(why);
  }
  if (hides_missing_name(match, fix_.sample.expression(), subject)) {
    return "the `typeof` around it would hide a name that is not declared";
  }
  if (has_free_names_ && subject.eval_may_declare(match.node)) {
    return "an `eval` here may declare one of the rule's names";
  }
  for (const Occurrence& now : fix_.sample.occurrences()) {
    if (renames_function(match, now, fix_.sample, subject)) {
      return fmt::format("{} is a function, and would take another `name`", now.hole);
    }
  }
  for (const Change& change : changes_) {
    const std::string what = of_change(change, *match.find(change.hole), subject);
    if (!what.empty()) return fmt::format("{} {}", change.hole, what);
  }
  for (const auto& [first, second] : swapped_) {
    const std::vector<Node> one = code_in(*match.find(first));
    const std::vector<Node> other = code_in(*match.find(second));
    const bool one_acts = may_have_effects(one, subject);
    const bool other_acts = may_have_effects(other, subject);
    if ((one_acts && other_acts) || (one_acts && reads_what_changes(other, subject)) ||
        (other_acts && reads_what_changes(one, subject))) {
      return fmt::format("{} would be evaluated before {}", first, second);
    }
  }
  return of_variables(found, consumed, subject);
}

std::string Hazards::of_change(const Change& change, const Capture& capture,
                               Subject& subject) const {
  const bool recounted = change.before != change.after;
  if (!recounted && !change.condition && !change.receiver && !change.function && !change.block &&
      !change.exit && !change.callee) {
    return {};
  }
  const std::vector<Node> code = code_in(capture);
  if ((recounted || change.condition) && may_have_effects(code, subject)) {
    if (change.after == 0) return "may have effects, and would never be evaluated";
    if (change.after > change.before) return "may have effects, and would be evaluated twice";
    return recounted ? "may have effects, and would be evaluated less often"
                     : "may have effects, and would be evaluated under other conditions";
  }
  if (change.after != 0 && (recounted || change.time) && makes_object(code)) {
    return "makes an object, and would make another number of them";
  }
  if (change.time && reads_what_changes(code, subject)) {
    return "reads a variable that can change, and would be evaluated at another time";
  }
  if (change.receiver && uses_receiver(code)) return "would get another `this` or `arguments`";
  if (change.function && belongs_to_function(code)) {
    return "would take its `return`, `await` or `yield` to another function";
  }
  if ((change.function || change.block) && has_eval(code)) {
    return "has an `eval`, which would see and declare variables in another scope";
  }
  if (change.exit && jumps_out(code)) return "has a `break` or `continue` that would go elsewhere";
  if (change.block && std::ranges::any_of(code, declares_in_block)) {
    return "would declare its variables in another block";
  }
  const bool is_method =
      change.callee && capture.is == Capture::Is::node && bare(capture.node).is(J2SAccess);
  return is_method ? "would be called with another `this`" : "";
}

std::string Hazards::of_variables(const RuleMatch& found, std::span<const NodeId> consumed,
                                  Subject& subject) const {
  const Match& match = found.match;
  std::vector<std::string_view> redeclared;
  for (const FixForm::Blank& blank : fix_.blanks) {
    if (!fix_.sample.declares(blank.name)) continue;
    for (const std::string_view name : names_declared_by(*match.find(blank.name)))
      redeclared.push_back(name);
  }
  for (const FixForm::Blank& blank : fix_.blanks) {
    if (std::ranges::count(redeclared, blank.name) != 0 && !is_hole(blank.name)) {
      return fmt::format("the fix's `{}` would mean a variable of the match", blank.name);
    }
  }
  for (const Binding& written : fix_.sample.bindings().bindings()) {
    if (!is_hole(written.name)) continue;
    const std::string_view what =
        redeclaring_hazard(written, match.find(written.name)->node, match.node, subject);
    if (!what.empty()) return fmt::format("{} {}", written.name, what);
  }
  for (const auto& [hole, variable] : rescoped_) {
    const std::vector<std::string_view> names = names_declared_by(*match.find(variable));
    const bool mentions = finds_in(code_in(*match.find(hole)), [&](Node node) {
      return std::ranges::count(names, name_used(node)) != 0 ? Seen::found : Seen::enter;
    });
    if (mentions)
      return fmt::format("the name of {} would mean something else in {}", variable, hole);
  }
  for (const NodeId id : consumed) {
    Node declaration(subject.program(), id);
    if (declaration.is(J2SFun)) declaration = declaration.optional(Field::decl);
    if (!declaration.is(J2SDecl) && !declaration.is(J2SImportName)) continue;
    const Binding* const binding = subject.bindings().binding_of(declaration);
    if (binding == nullptr || std::ranges::count(redeclared, binding->name) != 0) continue;
    const bool is_used = std::ranges::any_of(binding->uses, [&](const Use& use) {
      return use.node != declaration && !std::ranges::binary_search(consumed, use.node.id());
    });
    const bool fix_uses = std::ranges::any_of(fix_.blanks, [&](const FixForm::Blank& blank) {
      return blank.as == Occurrence::As::value && is_hole(blank.name) &&
             match.find(blank.name)->node == declaration;
    });
    if (is_used || fix_uses) {
      return fmt::format("`{}` is still used, and would lose its declaration", binding->name);
    }
  }
  return {};
}

}  // namespace hopstage::patterns
