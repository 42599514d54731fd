#include "schema/graph/verifier_forms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/graph/changes.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/graph/written.hpp"

namespace hopstage {
namespace {

// These readers do not raise, so that a stage is not blamed for a field that came wrong.
std::span<const Value> items_in(Node node, Field field) {
  const Value held = node.has(field) ? node.get(field) : Value();
  return held.is(Kind::list) ? node.program().item_span(held) : std::span<const Value>();
}

bool is_set(Node node, Field field) { return node.has(field) && node.flag(field); }

bool holds_symbol(Node node, Field field, std::string_view name) {
  const Value held = node.has(field) ? node.get(field) : Value();
  return held.is(Kind::symbol) && node.program().text(held) == name;
}

// The field through which a short circuit passes, on its way out to the J2SOptionalChain.
Field spine_field(Node node) {
  switch (node.kind()) {
    case Class::J2SAccess:
      return Field::obj;
    case Class::J2SCall:
      return Field::fun;
    case Class::J2SParen:
      return Field::expr;
    default:
      return Field::Unknown;
  }
}

Node down_the_spine(Node node) {
  const Field field = spine_field(node);
  return field != Field::Unknown ? node.optional(field) : Node();
}

// The first J2SOptionalChain from that id on; else the count of nodes.
NodeId next_chain(Program& program, NodeId id) {
  const NodeId count = program.node_count();
#pragma GCC unroll 4
  for (; id < count; ++id) {
    if (Node(program, id).kind() == Class::J2SOptionalChain) break;
  }
  return id;
}

class FormChecker {
 public:
  FormChecker(Program& program, const Marks& marks)
      : program_(program),
        marks_(marks),
        written_(program.tree() == TreeKind::written),
        concerns_(program.classes().derived<Concerns>().by_class.data()),
        parts_(marks.size()) {}

  std::vector<FormFault> find(std::span<const GuardedLink> guarded_before) && {
    const NodeId count = marks_.size();
    for (NodeId id = 0; id < count; ++id) consider(id);
    if (has_parts_) check_places();
    return finish(guarded_before);
  }

  bool passes(std::span<const Program::Edit> edits, const AllNew& all_new,
              std::span<const GuardedLink> guarded_before) && {
    const NodeId count = marks_.size();
    has_chains_ = next_chain(program_, 0) < count;
    for (NodeId id = program_.original_count(); id < count; ++id) consider(id);
    const bool has_new_parts = has_parts_;
    NodeId last = UINT32_MAX;
    bool is_local = true;
    for_each_edit(program_, edits, [&](const Program::Edit& edit) {
      is_local = is_local && !matters_above(edit);
      if (!is_local) return;
      if (std::exchange(last, edit.node) != edit.node) consider(edit.node);
      check_newcomers(edit, has_new_parts);
    });
    if (!is_local) return false;
    for (NodeId id = program_.original_count(); id < count; ++id) {
      if (all_new[id] != 0 && !has_new_parts) continue;
      const Node node(program_, id);
      for_each_child(node, [&](std::size_t slot, NodeId child) {
        check_child(node, slot, child, has_new_parts);
      });
    }
    return finish(guarded_before).empty();
  }

 private:
  using Check = void (FormChecker::*)(Node);
  using Rule = FormFault::Rule;
  using enum Class;

  // What only some fields can hold. Parentheses count as what they hold, and so does a link
  // that an optional one can skip.
  enum class Part : std::uint8_t { unknown, none, skippable, question, spread, hole, super };
  enum Use : std::uint8_t { assigns = 1, declares = 2 };

  // With a slot, only the few nodes that hold the value there are checked.
  struct Concern {
    Check check = nullptr;
    std::uint8_t slot = ClassInfo::kNoSlot;
    Value value;
    Part part = Part::unknown;  // that such a node is, if it has no check
  };

  struct Concerns {
    explicit Concerns(const ClassTable& table) {
      for (const ClassInfo& info : table.classes())
        by_class.push_back(concern_for(info, table.tree() == TreeKind::written));
    }

    std::vector<Concern> by_class;
  };

  const Concern* concern_of(NodeId id) const {
    const Concern& concern = concerns_[program_.class_index(id)];
    if (concern.check == nullptr && concern.part == Part::unknown) return nullptr;
    const bool applies =
        concern.slot == ClassInfo::kNoSlot || program_.slots(id)[concern.slot] == concern.value;
    return applies && marks_[id] == Mark::in_tree ? &concern : nullptr;
  }

  void consider(NodeId id) {
    const Concern* const concern = concern_of(id);
    if (concern == nullptr) return;
    if (concern->check != nullptr) return (this->*concern->check)(Node(program_, id));
    parts_[id] = concern->part;
    has_parts_ = true;
    has_chains_ = has_chains_ || concern->part == Part::skippable;
  }

  // A child that the field held from the start is where it belongs.
  void check_newcomers(const Program::Edit& edit, bool has_new_parts) {
    const Node node(program_, edit.node);
    if (node.info().fields[edit.slot].role == Role::plain) return;
    std::span<const Value> before = held_values(program_, edit.before);
    for (const Value held : held_values(program_, program_.slots(edit.node)[edit.slot])) {
      if (!before.empty() && before.front() == held) {
        before = before.subspan(1);
      } else if (held.is(Kind::node)) {
        check_child(node, edit.slot, held.payload(), has_new_parts);
      }
    }
  }

  [[gnu::always_inline]] void check_child(Node holder, std::size_t slot, NodeId child,
                                          bool has_new_parts) {
    const Node held(program_, child);
    const bool may_be_part = has_new_parts || !program_.is_new(held) || passes_part_on(held);
    if (may_be_part && part_of(held) > Part::none) check_place(holder, slot, child);
    if (held.kind() == J2SVarDecls) note_lacking_value(held);
  }

  // True if the edit could be a fault of a node that holds the edited one.
  bool matters_above(const Program::Edit& edit) {
    const Node node(program_, edit.node);
    const Field field = node.info().fields[edit.slot].known;
    const bool swaps_value = (field == Field::default_ || field == Field::val) &&
                             edit.before.is(Kind::node) && node.optional(field);
    if (swaps_value && (node.is(J2SPatternItem) || node.is(J2SDeclPattern))) return false;
    if (node.is(J2SUnresolvedRef) || node.is(J2SWithRef)) {
      if (holds_symbol(node, Field::id, "this")) return true;
    } else if (node.is(J2SCall)) {
      if (program_.slots(node.id())[node.info().slot_of(Field::assigned)] != Value()) return true;
    } else if (node.is(J2SParen) || node.is(J2SPattern) || node.is(J2SPatternItem) ||
               node.is(J2SDeclPattern) || node.is(J2SDeclRest) || node.is(J2SVarDecls) ||
               node.is(J2SDirective)) {
      return true;
    }
    return part_of(node) > Part::none;
  }

  std::vector<FormFault> finish(std::span<const GuardedLink> guarded_before) {
    for (const GuardedLink guarded : guarded_before) check_guard(guarded);
    std::ranges::sort(loop_heads_);
    for (const NodeId id : lacking_values_) {
      if (std::ranges::binary_search(loop_heads_, id)) continue;
      bad_form(Node(program_, id), Field::decls, "declares a pattern with no value");
    }
    std::ranges::stable_sort(faults_, {}, &FormFault::key);
    return std::move(faults_);
  }

  static Concern concern_for(const ClassInfo& info, bool written) {
    const auto holding = [&](Field field, Value value, Part part) {
      const std::uint8_t slot = info.slot_of(field);
      return slot != ClassInfo::kNoSlot ? Concern{nullptr, slot, value, part} : Concern();
    };
    if (info.is(J2SUnresolvedRef)) {
      return holding(Field::id, known_symbol("super"), Part::super);
    }
    if (info.is(J2SUnary)) {
      return holding(Field::op, known_symbol("?."), Part::question);
    }
    if (info.is(J2SAccess) || info.is(J2SCall)) {
      return holding(Field::optional, Value::boolean(true), Part::skippable);
    }
    if (info.is(J2SSuper)) return {.part = Part::super};
    if (written && info.is(J2SSpread)) return {.part = Part::spread};
    if (written && info.is(J2SArrayAbsent)) return {.part = Part::hole};
    return {check_for(info, written)};
  }

  static Check check_for(const ClassInfo& info, bool written) {
    if (info.is(J2SAssig) || info.is(J2SUpdate)) return &FormChecker::check_assignment;
    if (info.is(J2SForIn)) return &FormChecker::check_loop_head;
    if (info.is(J2STry)) return &FormChecker::check_try;
    if (info.is(J2SDeclFun)) return &FormChecker::check_function_holder;
    if (!written) return nullptr;
    if (info.is(J2SMethodPropertyInit) || info.is(J2SAccessorPropertyInit)) {
      return &FormChecker::check_function_holder;
    }
    if (info.is(J2SFun)) return &FormChecker::check_parameters;
    if (info.is(J2SVarDecls)) return &FormChecker::note_lacking_value;
    if (info.is(J2SDeclPattern)) return &FormChecker::check_declared_pattern;
    return info.is(J2STaggedTemplate) ? &FormChecker::check_tagged_template : nullptr;
  }

  void wrong_type(Node node, Field field, Value found, std::string_view belongs) {
    faults_.push_back({node.id(), field, Rule::wrong_type, belongs, found});
  }

  void bad_form(Node node, Field field, std::string_view fault) {
    faults_.push_back({node.id(), field, Rule::bad_form, fault, Value()});
  }

  Node bare(Node node) {
    for (; node.kind() == J2SParen; node = node.optional(Field::expr)) {
      // Many nodes can share one deep nest.
      if (++steps_ % 65536 == 0) program_.deadline().check();
    }
    return node;
  }

  bool is_assignable(Node target) {
    target = bare(target);
    if (target.kind() == J2SAccess || target.kind() == J2SNode) return true;
    if (!written_) {
      // The optimiser has further targets of its own.
      return target.is(J2SExpr) && !target.is(J2SSequence) && !target.is(J2SBinary) &&
             !target.is(J2SCond) && !target.is(J2SLiteralValue) && !target.is(J2SCall);
    }
    if (target.is(J2SRef)) return !target.is(J2SThis) && !target.is(J2SSuper);
    return (target.is(J2SUnresolvedRef) || target.is(J2SWithRef)) &&
           !holds_symbol(target, Field::id, "this");
  }

  void check_target(Node holder, Field field, bool takes_pattern) {
    const Node target = holder.optional(field);
    if (takes_pattern && target.is(J2SPattern)) return check_pattern(target, assigns);
    if (is_assignable(target)) return;
    // Old scripts may say `f() = 1`. A stage that makes such a call has made a mistake.
    if (field == Field::lhs && is_set(bare(target), Field::assigned)) return;
    wrong_type(holder, field, bare(target), "name or property to assign to");
  }

  void check_assignment(Node node) {
    check_target(node, Field::lhs, node.is(J2SAssig) && !node.is(J2SAssigOp));
    if (!node.is(J2SPrefix) && !node.is(J2SPostfix)) return;
    if (!holds_symbol(node, Field::op, "++") && !holds_symbol(node, Field::op, "--")) {
      bad_form(node, Field::op, "is neither `++` nor `--`");
    }
    if (written_ || node.optional(Field::rhs).is(J2SBinary)) return;
    wrong_type(node, Field::rhs, node.optional(Field::rhs), name_of(J2SBinary));
  }

  void check_loop_head(Node loop) {
    const Node head = loop.optional(Field::lhs);
    if (head.is(J2SVarDecls)) {
      loop_heads_.push_back(head.id());
      if (written_ && items_in(head, Field::decls).size() != 1) {
        bad_form(loop, Field::lhs, "must declare one name or pattern");
      }
    } else if (!head.is(J2SDecl) && !head.is(J2SDeclPattern) && (written_ || head.is(J2SExpr))) {
      check_target(loop, Field::lhs, true);
    }
  }

  void check_try(Node node) {
    const Node handler = node.optional(Field::catch_);
    if (handler.is(J2SCatch) || handler.is(J2SNop)) return;
    wrong_type(node, Field::catch_, handler, "J2SCatch or J2SNop");
  }

  void check_function_holder(Node holder) {
    for (const Field field : {Field::val, Field::get, Field::set}) {
      const Node held = written_ ? bare(holder.optional(field)) : holder.optional(field);
      const bool is_absent = !held || (field != Field::val && held.is(J2SUndefined));
      if (is_absent || held.is(J2SFun) || held.is(J2SMethod)) continue;
      wrong_type(holder, field, held, name_of(J2SFun));
    }
  }

  void check_parameters(Node function) {
    const auto parameters = items_in(function, Field::params);
    bool simple = true;
    for (const Value& item : parameters) {
      const Node parameter = program_.node(item);
      const bool is_rest = parameter.is(J2SDeclRest) || is_set(parameter, Field::rest);
      if (is_rest && (&item != &parameters.back() || parameter.optional(Field::val))) {
        bad_form(function, Field::params,
                 "has a rest parameter that is not last, or has a default");
      }
      simple = simple && !is_rest && !parameter.is(J2SDeclInit) && !parameter.is(J2SDeclPattern);
    }
    if (simple) return;
    for (const Value item : items_in(function, Field::directives)) {
      const Node directive = program_.node(item);
      const Value text = directive.has(Field::val) ? directive.get(Field::val) : Value();
      if (text.is(Kind::string) && program_.text(text) == "use strict" &&
          items_in(directive, Field::escape).empty()) {
        bad_form(function, Field::directives,
                 "has \"use strict\", which needs parameters with no pattern, default or `...`");
      }
    }
  }

  void note_lacking_value(Node declarations) {
    for (const Value item : items_in(declarations, Field::decls)) {
      const Node declaration = program_.node(item);
      if (declaration.is(J2SDeclPattern) && !declaration.optional(Field::val)) {
        return lacking_values_.push_back(declarations.id());
      }
    }
  }

  void check_declared_pattern(Node declaration) {
    const Node pattern = declaration.optional(Field::pattern);
    if (pattern.is(J2SPattern)) check_pattern(pattern, declares);
  }

  void check_pattern(Node outermost, Use use) {
    uses_.resize(marks_.size());
    for (patterns_.assign(1, outermost); !patterns_.empty();) {
      const Node pattern = patterns_.back();
      patterns_.pop_back();
      if ((uses_[pattern.id()] & use) != 0) continue;
      uses_[pattern.id()] |= use;
      const auto items = items_in(pattern, Field::items);
      for (const Value& held : items) {
        const Node item = program_.node(held);
        if (item.is(J2SPatternItem)) {
          check_item(pattern, item, &held == &items.back(), use);
        } else if (!pattern.is(J2SArrayPattern) || !bare(item).is(J2SArrayAbsent)) {
          wrong_type(pattern, Field::items, held, name_of(J2SPatternItem));
        }
      }
    }
  }

  void check_item(Node pattern, Node item, bool is_last, Use use) {
    const Node target = item.optional(Field::target);
    const bool is_rest = item.flag(Field::rest);
    const bool has_names = pattern.is(J2SObjectPattern);
    if (is_rest && !is_last) bad_form(pattern, Field::items, "has a rest item that is not last");
    if (is_rest && item.optional(Field::default_)) {
      bad_form(item, Field::default_, "is set, but a rest item has no default");
    }
    if (has_names && !is_rest && !item.optional(Field::name)) {
      bad_form(item, Field::name, "is not set, but an object pattern's item needs one");
    }
    if (target.is(J2SPattern) && !(has_names && is_rest)) {
      patterns_.push_back(target);
    } else if (use == assigns) {
      check_target(item, Field::target, false);
    } else if (!target.is(J2SDecl)) {
      wrong_type(item, Field::target, target, name_of(J2SDecl));
    }
  }

  void check_tagged_template(Node node) {
    const std::size_t wanted = items_in(node, Field::exprs).size() + 1;
    for (const Field field : {Field::strings, Field::raw}) {
      if (items_in(node, field).size() == wanted) continue;
      bad_form(node, field, "must have one item more than `exprs`");
    }
  }

  Part known_part(Node node) {
    Part& part = parts_[node.id()];
    if (part != Part::unknown) return part;
    const Concern* const concern = concern_of(node.id());
    return concern != nullptr ? part = concern->part : part;
  }

  bool passes_part_on(Node node) const {
    if (node.kind() == J2SParen) return written_;
    return has_chains_ && spine_field(node) != Field::Unknown;
  }

  Part part_of(Node node) {
    for (; passes_part_on(node) && known_part(node) == Part::unknown; node = down_the_spine(node)) {
      spine_.push_back(node);
    }
    Part part = node ? std::max(known_part(node), Part::none) : Part::none;
    for (; !spine_.empty(); spine_.pop_back()) {
      if (spine_.back().kind() != J2SParen && part != Part::skippable) part = Part::none;
      parts_[spine_.back().id()] = part;
    }
    return part;
  }

  // Where the part belongs, if not there.
  std::string_view misplacement(Part part, Node holder, Field field) const {
    if (holder.kind() == J2SParen && written_) return {};
    const bool in_link = holder.kind() != J2SParen && field == spine_field(holder);
    const bool in_list = holder.is(J2SArray) || field == Field::items;
    switch (part) {
      case Part::skippable:
        return in_link || holder.is(J2SOptionalChain)
                   ? ""
                   : "holds a link of an optional chain, outside its J2SOptionalChain";
      case Part::question:
      case Part::super:
        return in_link ? "" : "as the object of an access or the function of a call";
      case Part::spread: {
        const bool in_object = field == Field::val && holder.is(J2SDataPropertyInit);
        return in_list || in_object || field == Field::args ? "" : "in an array, object or call";
      }
      case Part::hole:
        return in_list ? "" : "in an array";
      default:
        return {};
    }
  }

  void check_places() {
    const NodeId count = marks_.size();
    for (NodeId id = 0; id < count; ++id) {
      if (passes_part_on(Node(program_, id)) && marks_[id] == Mark::in_tree)
        part_of(Node(program_, id));
    }
    const Part* const parts = parts_.data();
    for (NodeId id = 0; id < count; ++id) {
      const Node holder(program_, id);
      for_each_child(holder, [&](std::size_t slot, NodeId child) {
        if (parts[child] > Part::none) check_place(holder, slot, child);
      });
    }
  }

  [[gnu::noinline]] void check_place(Node holder, std::size_t slot, NodeId child) {
    if (marks_[holder.id()] != Mark::in_tree) return;
    const Part part = parts_[child];
    const Field field = holder.info().fields[slot].known;
    // hopc gives a call of `super.m` the object as its receiver too.
    if (field == Field::Unknown || field == Field::thisargs) return;
    const std::string_view place = misplacement(part, holder, field);
    if (place.empty()) return;
    if (part == Part::skippable) {
      faults_.push_back({holder.id(), field, Rule::broken_chain, place, Value()});
    } else {
      faults_.push_back({holder.id(), field, Rule::misplaced, place, bare(Node(program_, child))});
    }
  }

  void check_guard(GuardedLink guarded) {
    const Node link(program_, guarded.link);
    if (marks_[guarded.link] != Mark::in_tree || marks_[guarded.guard] != Mark::in_tree) return;
    if (!has_chains_ || !is_optional_link(Node(program_, guarded.guard)) ||
        part_of(link) == Part::skippable)
      return;
    faults_.push_back({guarded.link, spine_field(link), Rule::broken_chain,
                       "is cut off from the `?.` that skipped it", Value()});
  }

  Program& program_;
  const Marks& marks_;
  bool written_;
  bool has_parts_ = false;
  bool has_chains_ = false;
  const Concern* concerns_;  // by class
  std::vector<FormFault> faults_;
  std::vector<Part> parts_;         // by node
  std::vector<std::uint8_t> uses_;  // by pattern
  std::vector<Node> patterns_;
  std::vector<Node> spine_;
  std::vector<NodeId> loop_heads_;
  std::vector<NodeId> lacking_values_;
  std::uint32_t steps_ = 0;
};

}  // namespace

std::vector<GuardedLink> find_guarded_links(Program& program) {
  std::vector<GuardedLink> guarded;
  // A chain that no field holds any more may be a cycle, and chains may share links.
  std::vector<bool> seen;
  std::vector<NodeId> waiting;
  const NodeId count = program.node_count();
  for (NodeId id = next_chain(program, 0); id < count; id = next_chain(program, id + 1)) {
    seen.resize(count);
    waiting.clear();
    for (Node link = Node(program, id).optional(Field::expr); link && !seen[link.id()];
         link = down_the_spine(link)) {
      seen[link.id()] = true;
      if (is_optional_link(link)) {
        for (const NodeId skipped : waiting) guarded.push_back({skipped, link.id()});
        waiting.clear();
      } else if (link.kind() != Class::J2SParen) {
        waiting.push_back(link.id());
      }
    }
  }
  return guarded;
}

std::vector<FormFault> find_form_faults(Program& program, const Marks& marks,
                                        std::span<const GuardedLink> guarded_before) {
  return FormChecker(program, marks).find(guarded_before);
}

bool forms_are_plainly_whole(Program& program, std::span<const Program::Edit> edits,
                             const AllNew& all_new, std::span<const GuardedLink> guarded_before) {
  const Marks all(program.node_count(), Mark::in_tree);
  return FormChecker(program, all).passes(edits, all_new, guarded_before);
}

void refuse_form(Program& program, const FormFault& fault) {
  const Node node(program, fault.node);
  const auto refusal = [&](const char* code, std::string_view text) -> Error {
    return Error(422, code, fmt::format("{}.{} {}", node.info().name, name_of(fault.field), text))
        .at(program.place(node));
  };
  const std::string found = describe(program, fault.found);
  switch (fault.rule) {
    case FormFault::Rule::wrong_type:
      throw refusal("wrong-type", fmt::format("holds {}, where a {} belongs", found, fault.text));
    case FormFault::Rule::misplaced: {
      const Node part = program.node(fault.found);
      const bool is_super = part.is(Class::J2SSuper) || part.is(Class::J2SUnresolvedRef);
      const std::string name = is_super ? "`super`" : part.is(Class::J2SUnary) ? "`?.`" : found;
      throw refusal("bad-form", fmt::format("holds {}, which belongs only {}", name, fault.text));
    }
    case FormFault::Rule::broken_chain:
      throw refusal("broken-chain", fault.text)
          .hint("Wrap the whole J2SOptionalChain, or its first object, and no link between them.");
    default:
      throw refusal("bad-form", fault.text);
  }
}

}  // namespace hopstage
