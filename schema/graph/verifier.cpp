#include "schema/graph/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "schema/graph/changes.hpp"
#include "schema/graph/differing_slots.hpp"
#include "schema/graph/reachable.hpp"

namespace hopstage {
namespace {

using enum Mark;

[[noreturn]] void refuse(const char* rule, Node node, const FieldInfo& field,
                         std::string_view fault) {
  throw Error(422, rule, fmt::format("{}.{} {}", node.info().name, field.name, fault))
      .at(node.program().place(node));
}

void refuse_cycles(Program& program, const Pool<NodeId>& starts) {
  enum State : std::uint8_t { unseen, open, done };
  constexpr NodeId kClosing = 1U << 31U;  // a node is pushed to be opened, and stays to be closed
  std::vector<State> states(program.node_count());
  std::vector<NodeId> pending(starts.begin(), starts.end());
  while (!pending.empty()) {
    const NodeId id = pending.back();
    if ((id & kClosing) != 0 || states[id] == done) {
      states[id & ~kClosing] = done;
      pending.pop_back();
      continue;
    }
    states[id] = open;
    pending.back() |= kClosing;
    const Node node(program, id);
    for_each_child(node, [&](std::size_t slot, NodeId child) {
      if (states[child] == open) {
        refuse("cycle", node, node.info().fields[slot],
               fmt::format("holds {} that contains it", describe(program, Node(program, child))));
      }
      pending.push_back(child);
    });
  }
}

// A cycle has a node that this meets twice. Few other nodes are met twice, so the costlier search
// for cycles starts only from those.
Marks mark_tree(Program& program) {
  Marks marks(program.node_count());
  Pool<NodeId> pending;
  Pool<NodeId> met_again;
  std::vector<Node> naming;
  NodeId* const first = pending.extend(program.node_count());
  NodeId* last = first;
  const auto meet = [&](Value child) {
    if (!child.is(Kind::node)) return;
    const NodeId id = child.payload();
    const bool has_children = !Node(program, id).info().walked_slots.empty();
    if (std::exchange(marks[id], in_tree) == absent) {
      *last = id;
      last += has_children ? 1 : 0;
    } else if (has_children) {
      met_again.push_back(id);
    }
  };
  const Node root = program.root();
  meet(root);
  while (last != first) {
    const Node node(program, *--last);
    const ClassInfo& info = node.info();
    const Value* const values = program.slots(node.id());
    // This goes through memory roughly backwards.
    constexpr NodeId kAhead = 64;
    const Value* const ahead = program.slots(node.id() - std::min(node.id(), kAhead));
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + Buffer::kPadding / sizeof(Value));
    for (const std::uint8_t slot : info.walked_slots) {
      if (!values[slot].is(Kind::list)) {
        meet(values[slot]);
        continue;
      }
      for (const Value child : program.item_span(values[slot])) meet(child);
    }
    if (info.is(Class::J2SFun) || info.is(Class::J2SClass)) naming.push_back(node);
  }
  if (!met_again.empty()) refuse_cycles(program, met_again);

  for (const Field field : {Field::headers, Field::decls}) {
    const Value outside = root.has(field) ? root.get(field) : Value();
    for (const Value held : held_values(program, outside)) {
      if (held.is(Kind::node) && marks[held.payload()] == absent) marks[held.payload()] = named;
    }
  }
  const Value exports = root.has(Field::exports) ? root.get(Field::exports) : Value();
  for (const Value exported : held_values(program, exports))
    naming.push_back(program.node(exported));
  for (const Node holder : naming) {
    for (const Field field : {Field::decl, Field::thisp, Field::argumentsp}) {
      const Node name = holder.optional(field);
      if (name && marks[name.id()] == absent) marks[name.id()] = named;
    }
  }
  return marks;
}

class FieldChecker {
 public:
  explicit FieldChecker(Program& program)
      : program_(&program), wanted_(program.classes().derived<WantedByClass>().by_class.data()) {}

  void check_node(Node node) const {
    check_node(node, [](Value) {});
  }

  // Shows `see` what each set field holds.
  template <class See>
  void check_node(Node node, See see) const {
    static constexpr std::array<Value, ClassInfo::kMostFields> kUnset{};
    const WantedOfClass& wanted = wanted_[program_->class_index(node.id())];
    const Value* const values = program_->slots(node.id());
    for (std::uint64_t slots =
             differing_slots(values, kUnset.data(), wanted.slots.size()) | wanted.with_no_default;
         slots != 0; slots &= slots - 1) {
      const int slot = std::countr_zero(slots);
      if (!plainly_fits(values[slot], wanted.slots[slot])) check(node, slot, wanted.slots[slot]);
      see(values[slot]);
    }
  }

  void check_slot(Node node, std::size_t slot) const {
    check(node, slot, wanted_[program_->class_index(node.id())].slots[slot]);
  }

 private:
  enum class Shape : std::uint8_t {
    anything,
    boolean,
    symbol,
    string,
    integer,
    natural,
    number,
    position,
    list,
    full_list,
    node,
    optional_node,
    no_string  // a name that may be absent, which the tables do not type
  };
  struct Wanted {
    Shape shape;
    Class of;          // of a node, or of a list's items; Unknown if those may be anything
    bool takes_parts;  // patterns, their items and directives
    std::uint16_t plain_kinds = 0;  // a bit for each Kind that fits whatever its value is
    std::bitset<static_cast<std::size_t>(Class::Unknown) + 1> classes;  // that fit `of`
  };

  struct WantedOfClass {
    std::vector<Wanted> slots;
    std::uint64_t with_no_default = 0;  // a bit for each slot
  };

  struct WantedByClass {
    explicit WantedByClass(const ClassTable& table) {
      // Few fields differ in what they take.
      std::map<std::tuple<Class, Class, bool>, decltype(Wanted::classes)> fitting;
      for (const ClassInfo& info : table.classes()) {
        auto& [slots, with_no_default] = by_class.emplace_back();
        for (const FieldInfo& field : info.fields) {
          if (!field.has_default) with_no_default |= std::uint64_t{1} << slots.size();
          Wanted& wanted = slots.emplace_back(wanted_in(table, info, field));
          const Class also = stand_in_for(field, wanted);
          const auto [known, is_new] = fitting.try_emplace({wanted.of, also, wanted.takes_parts});
          if (is_new) known->second = classes_that_fit(table, wanted, also);
          wanted.classes = known->second;
        }
      }
    }

    std::vector<WantedOfClass> by_class;
  };

  static Wanted wanted_in(const ClassTable& table, const ClassInfo& info, const FieldInfo& field) {
    const ClassInfo* type = table.find(field.type);
    const Class items = field.role == Role::plain || field.known == Field::Unknown
                            ? Class::Unknown
                            : class_of_items(info, field);
    const Class of = type != nullptr ? type->kind : items;
    const Shape shape = shape_of(info, field, type != nullptr);
    const auto bit = [](Kind kind, bool fits) {
      return fits ? 1U << static_cast<unsigned>(kind) : 0;
    };
    return {shape, of,
            of != Class::J2SNode || field.known == Field::lhs || field.known == Field::target ||
                field.known == Field::items,
            static_cast<std::uint16_t>(
                bit(Kind::position, shape == Shape::position) |
                bit(Kind::symbol, shape == Shape::symbol || shape == Shape::no_string) |
                bit(Kind::string, shape == Shape::string) |
                bit(Kind::boolean, shape == Shape::boolean) |
                bit(Kind::integer, shape == Shape::number))};
  }

  static Class stand_in_for(const FieldInfo& field, const Wanted& wanted) {
    if (field.known == Field::prop) return Class::J2SStaticBlock;
    return wanted.of == Class::J2SDecl && field.role != Role::plain ? Class::J2SDeclPattern
                                                                    : Class::Unknown;
  }

  static decltype(Wanted::classes) classes_that_fit(const ClassTable& table, const Wanted& wanted,
                                                    Class also) {
    decltype(Wanted::classes) classes;
    for (const ClassInfo& info : table.classes()) {
      const bool is_part = info.is(Class::J2SPattern) || info.is(Class::J2SPatternItem) ||
                           info.is(Class::J2SDirective);
      // The URL dialect does not say what a class that we have never seen descends from.
      const bool fits = info.is(wanted.of) || info.kind == Class::J2SNode ||
                        (also != Class::Unknown && info.is(also));
      if (fits && (wanted.takes_parts || !is_part))
        classes.set(static_cast<std::size_t>(info.kind));
    }
    return classes;
  }

  static Shape shape_of(const ClassInfo& holder, const FieldInfo& field, bool typed_by_class) {
    if (field.known == Field::loc || field.known == Field::endloc) return Shape::position;
    if (typed_by_class) return Shape::node;
    if (field.known == Field::val) {
      if (holder.is(Class::J2SNumber)) return Shape::number;
      if (holder.is(Class::J2SBool)) return Shape::boolean;
      if (holder.is(Class::J2SString) || holder.is(Class::J2SRegExp)) return Shape::string;
    }
    constexpr std::pair<std::string_view, Shape> kShapes[] = {
        {"bool", Shape::boolean},  {"symbol", Shape::symbol}, {"bstring", Shape::string},
        {"long", Shape::integer},  {"int", Shape::integer},   {"uint32", Shape::natural},
        {"pair-nil", Shape::list}, {"pair", Shape::full_list}};
    for (const auto& [type, shape] : kShapes) {
      if (field.type == type) return shape;
    }
    const bool is_name = field.known == Field::id || field.known == Field::_scmid ||
                         (field.known == Field::name && holder.is(Class::J2SClass));
    if (is_name) return Shape::no_string;
    if (field.role == Role::plain || field.known == Field::Unknown) return Shape::anything;
    return field.has_default ? Shape::optional_node : Shape::node;
  }

  bool is_node_of(Value value, const Wanted& wanted) const {
    return value.is(Kind::node) &&
           wanted.classes[static_cast<std::size_t>(Node(*program_, value.payload()).kind())];
  }

  static std::string_view name_of_wanted(const Wanted& wanted) {
    return wanted.takes_parts ? name_of(wanted.of) : "statement or expression";
  }

  // Decides most fields without a call.
  bool plainly_fits(Value value, const Wanted& wanted) const {
    return wanted.shape == Shape::node
               ? is_node_of(value, wanted)
               : (wanted.plain_kinds >> static_cast<unsigned>(value.kind()) & 1U) != 0;
  }

  // What belongs there if the value does not; else empty.
  std::string_view mismatch(Value value, const Wanted& wanted) const {
    const auto unless = [](bool fits, std::string_view name) { return fits ? "" : name; };
    switch (wanted.shape) {
      case Shape::anything:
        return {};
      case Shape::boolean:
        return unless(value.is(Kind::boolean), "boolean");
      case Shape::symbol:
        return unless(value.is(Kind::symbol), "symbol");
      case Shape::string:
        return unless(value.is(Kind::string), "string");
      case Shape::integer:
        return unless(value.is(Kind::integer), "whole number");
      case Shape::natural:
        return unless((value.is(Kind::u32) || value.is(Kind::integer)) &&
                          std::in_range<std::uint32_t>(program_->integer_of(value)),
                      "uint32");
      case Shape::number:
        return unless(value.is(Kind::integer) || value.is(Kind::real) || value.is(Kind::big),
                      "number");
      case Shape::position:
        return unless(value.is(Kind::position), "position");
      case Shape::list:
        return unless(value.is(Kind::list), "list");
      case Shape::full_list:
        return unless(value.is(Kind::list) && value != Value::empty_list(), "list with items");
      case Shape::node:
      case Shape::optional_node:
        return unless(
            is_node_of(value, wanted) || (wanted.shape == Shape::optional_node && value.is_false()),
            name_of_wanted(wanted));
      case Shape::no_string:
        return unless(!value.is(Kind::string), "symbol");
    }
    return {};
  }

  void check(Node node, std::size_t slot, const Wanted& wanted) const {
    const Value value = program_->slots(node.id())[slot];
    if (value == Value()) {
      const FieldInfo& field = node.info().fields[slot];
      // hopc's reader of the URL dialect does without the fields that it never writes.
      const bool is_excused = !field.sent_in_tree && program_->dialect() != Dialect::graph;
      if (!field.has_default && !is_excused) refuse("missing-field", node, field, "is not set");
      return;
    }
    const auto wrong_type = [&](Value found, std::string_view belongs) {
      refuse("wrong-type", node, node.info().fields[slot],
             fmt::format("holds {}, where a {} belongs", describe(*program_, found), belongs));
    };
    if (const auto belongs = mismatch(value, wanted); !belongs.empty()) wrong_type(value, belongs);
    if (!value.is(Kind::list) || wanted.of == Class::Unknown) return;
    for (const Value item : program_->item_span(value)) {
      if (!is_node_of(item, wanted)) wrong_type(item, name_of_wanted(wanted));
    }
  }

  Program* program_;
  const WantedOfClass* wanted_;  // by class, then slot
};

// The references that hopc follows into the tree. A J2SGlobalRef's declaration is never in it.
Field reference_field(const ClassInfo& info) {
  if (info.is(Class::J2SBreak)) return Field::target;
  const bool uses =
      info.is(Class::J2SRef) || info.is(Class::J2SDConsumer) || info.is(Class::J2SDProducer);
  return uses ? Field::decl : Field::Unknown;
}

struct ReferenceSlots {
  explicit ReferenceSlots(const ClassTable& table) {
    for (const ClassInfo& info : table.classes())
      by_class.push_back(info.slot_of(reference_field(info)));
  }

  std::vector<std::uint8_t> by_class;
};

template <class Predicate>
void check_references(Program& program, const Marks& marks, Predicate must_be_in_tree) {
  const std::vector<std::uint8_t>& slots = program.classes().derived<ReferenceSlots>().by_class;
  for (NodeId id = 0; id < marks.size(); ++id) {
    const std::uint8_t slot = slots[program.class_index(id)];
    if (slot == ClassInfo::kNoSlot || marks[id] != in_tree) continue;
    const Node target = program.node(program.slots(id)[slot]);
    if (!target || marks[target.id()] != absent || !must_be_in_tree(target)) continue;
    // hopc declares the top level's `this` nowhere.
    if (target.has(Field::_scmid) && target.get(Field::_scmid) == program.symbol("%this")) continue;
    const Node node(program, id);
    const std::string name =
        target.is(Class::J2SDecl) ? " of " + quoted_excerpt(target.text(Field::id)) : "";
    refuse("dangling-reference", node, node.info().fields[slot],
           fmt::format("refers to {}{} that is not in the tree", describe(program, target), name));
  }
}

// The tree had no cycle, and gains none where a field holds its own first children, however deep
// in new nodes. Any cycle has one of the other nodes that edited fields lead to.
Pool<NodeId> children_from_elsewhere(Program& program, std::span<const Program::Edit> edits,
                                     const AllNew& all_new) {
  Pool<NodeId> strangers;
  Pool<NodeId> pending;
  const std::size_t first_new = program.original_count();
  std::vector<std::uint8_t> met(program.node_count() - first_new);
  for_each_edit(program, edits, [&](const Program::Edit& edit) {
    if (Node(program, edit.node).info().fields[edit.slot].role == Role::plain) return;
    const std::span<const Value> before = held_values(program, edit.before);
    std::size_t expected = 0;
    const auto meet = [&](std::size_t /*slot*/, NodeId child) {
      const Value wanted(Kind::node, child);
      if (expected < before.size() && before[expected] == wanted) return void(++expected);
      if (all_new[child] != 0 || Node(program, child).info().walked_slots.empty()) return;
      if (child >= first_new) {
        return (std::exchange(met[child - first_new], 1) == 0 ? pending : strangers)
            .push_back(child);
      }
      // A parser's lists are in the order of their ids, and in others a miss only costs time.
      expected = std::ranges::lower_bound(before, child, {}, &Value::payload) - before.begin();
      if (expected >= before.size() || before[expected++] != wanted) strangers.push_back(child);
    };
    for (const Value held : held_values(program, program.slots(edit.node)[edit.slot])) {
      if (held.is(Kind::node)) meet(0, held.payload());
      while (!pending.empty()) {
        const Node node(program, pending.back());
        pending.pop_back();
        for_each_child(node, meet);
      }
    }
  });
  return strangers;
}

Marks check_all_fields(Program& program) {
  Marks marks = mark_tree(program);
  const FieldChecker checker(program);
  for (NodeId id = 0; id < marks.size(); ++id) {
    if (marks[id] != absent) checker.check_node(Node(program, id));
  }
  for (const FormFault& fault : find_form_faults(program, marks)) refuse_form(program, fault);
  return marks;
}

}  // namespace

Class class_of_items(const ClassInfo& holder, const FieldInfo& field) {
  // Text stands there too.
  if (holder.is(Class::J2SAttribute) || (holder.is(Class::J2STag) && field.known == Field::nodes))
    return Class::J2SNode;
  switch (field.known) {
    case Field::args:
    case Field::thisargs:
    case Field::exprs:
    case Field::vals:
    case Field::val:
    case Field::name:
    case Field::default_:
    case Field::options:
      return Class::J2SExpr;
    case Field::attributes:
      return holder.is(Class::J2STag) ? Class::J2SAttribute : Class::J2SImportAttribute;
    case Field::directives:
      return Class::J2SDirective;
    case Field::names:
      return holder.is(Class::J2SImport) ? Class::J2SImportName : Class::J2SExport;
    case Field::param:
    case Field::params:
    case Field::thisp:
    case Field::argumentsp:
      return Class::J2SDecl;
    case Field::decls:
      return holder.is(Class::J2SProgram) ? Class::J2SNode : Class::J2SDecl;
    case Field::inits:
    case Field::prop:
      return Class::J2SPropertyInit;
    case Field::cases:
      return Class::J2SCase;
    case Field::elements:
      return Class::J2SClassElement;
    default:
      return Class::J2SNode;
  }
}

void verify(Program& program) {
  check_references(program, check_all_fields(program), [](Node) { return true; });
}

void verify_fields(Program& program) { check_all_fields(program); }

Verifier::Verifier(Program& program) : program_(&program) {
  // Our own parser makes no cycle, no dangling reference and no broken form.
  if (program.dialect() != Dialect::source) {
    in_tree_at_first_ = mark_tree(program);
    faults_at_first_ = find_form_faults(program, in_tree_at_first_);
  }
  guarded_links_ = find_guarded_links(program);
}

void Verifier::accept_edits() {
  check_edits();
  guarded_links_ = find_guarded_links(*program_);
}

// Our own parser's tree has no fault and no reference, so most edits can be judged where they are,
// at a cost that follows their size. Only a doubt needs a look at the whole tree.
bool Verifier::edits_are_plainly_sound() const {
  Program& program = *program_;
  if (program.dialect() != Dialect::source || program.tree() != TreeKind::written) return false;
  const std::vector<Program::Edit> edits = net_edits(program);
  const FieldChecker checker(program);
  const std::vector<std::uint8_t>& slots = program.classes().derived<ReferenceSlots>().by_class;
  const auto refers = [&](Node node) {
    const std::uint8_t slot = slots[program.class_index(node.id())];
    return slot != ClassInfo::kNoSlot && program.slots(node.id())[slot].is(Kind::node);
  };
  AllNew all_new(program.node_count());
  try {
    bool has_reference = false;
    for_each_edit(program, edits, [&](const Program::Edit& edit) {
      checker.check_slot(Node(program, edit.node), edit.slot);
      has_reference = has_reference || refers(Node(program, edit.node));
    });
    for (NodeId id = program.original_count(); id < program.node_count(); ++id) {
      std::uint8_t is_all_new = 1;
      checker.check_node(Node(program, id), [&](Value held) {
        is_all_new &= held.is(Kind::node) ? all_new[held.payload()] : held.is(Kind::list) ? 0 : 1;
      });
      all_new[id] = is_all_new;
      has_reference = has_reference || refers(Node(program, id));
    }
    if (has_reference) return false;
    const Pool<NodeId> strangers = children_from_elsewhere(program, edits, all_new);
    if (!strangers.empty()) refuse_cycles(program, strangers);
  } catch (const Error&) {
    return false;  // The node may not be in the tree.
  }
  return forms_are_plainly_whole(program, edits, all_new, guarded_links_);
}

void Verifier::check_edits() const {
  if (edits_are_plainly_sound()) return;
  Program& program = *program_;
  const Marks marks = mark_tree(program);
  const FieldChecker checker(program);
  for (NodeId id = program.original_count(); id < marks.size(); ++id) {
    if (marks[id] != absent) checker.check_node(Node(program, id));
  }
  for (const Program::Edit& edit : program.edits()) {
    if (marks[edit.node] != absent) checker.check_slot(Node(program, edit.node), edit.slot);
  }
  for (const FormFault& fault : find_form_faults(program, marks, guarded_links_)) {
    if (!std::ranges::binary_search(faults_at_first_, fault.key(), {}, &FormFault::key)) {
      refuse_form(program, fault);
    }
  }
  check_references(program, marks, [&](Node target) {
    return target.id() >= in_tree_at_first_.size() || in_tree_at_first_[target.id()] != absent;
  });
}

}  // namespace hopstage
