#include "schema/pattern/subject.hpp"

#include <algorithm>
#include <map>

#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage {
namespace {

using NodePairs = std::vector<std::pair<Node, Node>>;

// Adds the children of two nodes, side by side. False if they do not pair off.
bool pair_children(Node one, Node other, NodePairs& pairs) {
  for (const Field field : patterns::child_fields(one)) {
    if (one.has(field) && one.get(field).is(Kind::list)) {
      const NodeList ours = one.children(field);
      const NodeList theirs = other.children(field);
      if (ours.size() != theirs.size()) return false;
      for (std::size_t index = 0; index < ours.size(); ++index) {
        pairs.emplace_back(without_parentheses(ours[index]), without_parentheses(theirs[index]));
      }
    } else if (patterns::is_left_out(one, field) != patterns::is_left_out(other, field)) {
      return false;
    } else if (!patterns::is_left_out(one, field)) {
      pairs.emplace_back(without_parentheses(one.child(field)),
                         without_parentheses(other.child(field)));
    }
  }
  return true;
}

}  // namespace

const BindingTable& Subject::bindings() {
  if (!table_) table_ = std::make_shared<BindingTable>(*program_);
  return *table_;
}

Subject::Holder Subject::holder_of(Node node) {
  if (holders_.empty()) {
    holders_.resize(program_->node_count());
    Cursor cursor(program_->root(),
                  [](const ClassInfo&) { return Cursor::Stops{.on_exit = false}; });
    while (cursor.next()) {
      if (cursor.depth() == 0) continue;
      holders_[cursor.node().id()] = {cursor.parent().id(),
                                      static_cast<std::uint32_t>(cursor.index())};
    }
  }
  return node && node.id() < holders_.size() ? holders_[node.id()] : Holder();
}

Node Subject::parent(Node node) {
  const NodeId id = holder_of(node).parent;
  return id != Holder::kNone ? Node(*program_, id) : Node();
}

std::size_t Subject::index_of(Node node) { return holder_of(node).index; }

Node Subject::outermost(Node node) {
  while (parent(node) && patterns::bare(parent(node)) != parent(node)) node = parent(node);
  return node;
}

bool Subject::is_called(Node node) {
  const Node place = outermost(node);
  const Node holder = parent(place);
  return holder.optional(holder.is(Class::J2SCall) ? Field::fun : Field::tag) == place;
}

// One pass over the arena spares most files the analysis of their scopes.
bool Subject::may_be_declared(std::string_view name) {
  if (!declared_) {
    declared_.emplace(program_->symbol_count());
    std::vector<std::uint8_t> naming_slots;
    for (const ClassInfo& info : program_->classes().classes()) {
      const bool has_id = info.is(Class::J2SDecl) || info.is(Class::J2SWith);
      naming_slots.push_back(has_id                          ? info.slot_of(Field::id)
                             : info.is(Class::J2SImportName) ? info.slot_of(Field::alias)
                             : info.is(Class::J2SClass)      ? info.slot_of(Field::name)
                                                             : ClassInfo::kNoSlot);
    }
    for (NodeId id = 0; id < program_->node_count(); ++id) {
      const std::uint8_t slot = naming_slots[program_->class_index(id)];
      if (slot == ClassInfo::kNoSlot) continue;
      has_with_ = has_with_ || Node(*program_, id).is(Class::J2SWith);
      const Value declared = program_->slots(id)[slot];
      if (declared.is(Kind::symbol)) (*declared_)[declared.payload()] = true;
    }
  }
  const Value symbol = program_->find_symbol(name);
  return symbol != Value() && symbol.payload() < declared_->size() &&
         (*declared_)[symbol.payload()];
}

const Binding* Subject::lookup(std::string_view name, Node at) {
  if (!may_be_declared(name)) return nullptr;
  const bool is_use = patterns::name_used(at) == name;
  const Binding* const binding = is_use ? bindings().binding_of(at) : bindings().lookup(name, at);
  return binding != nullptr && binding->kind != BindingKind::global ? binding : nullptr;
}

bool Subject::has_plain_meaning(std::string_view name, Node at) {
  const Binding* const binding = lookup(name, at);
  for (const Scope* scope = has_with_ ? bindings().scope_of(at) : nullptr; scope != nullptr;
       scope = scope->parent) {
    if (scope->kind == ScopeKind::with) return false;
  }
  return binding == nullptr ||
         (binding->scope->kind == ScopeKind::program && !is_known_global(name));
}

bool Subject::eval_may_declare(Node at) {
  if (program_->find_symbol("eval") == Value()) return false;
  if (!grown_) {
    std::vector<bool>& grown = grown_.emplace(bindings().scopes().size());
    for (const Binding& binding : bindings().bindings()) {
      if (binding.name != "eval") continue;
      for (const Use& use : binding.uses) {
        if (!use.scope->strict && is_called(use.node)) grown[use.scope->function->index] = true;
      }
    }
    for (const Scope& scope : bindings().scopes()) {
      if (scope.parent != nullptr && grown[scope.parent->index]) grown[scope.index] = true;
    }
  }
  const Scope* const scope = bindings().scope_of(at);
  return scope != nullptr && (*grown_)[scope->index];
}

// The scope that gives a name its meaning; null for a global.
const Scope* Subject::home_of(Node name) {
  const std::string_view spelled = patterns::name_used(name);
  const bool is_receiver = spelled == "this" || spelled == "super";
  for (const Scope* scope = bindings().scope_of(name); scope != nullptr; scope = scope->parent) {
    const bool receives = scope->kind == ScopeKind::parameters && !scope->node.is(Class::J2SArrow);
    if (is_receiver ? receives : scope->kind == ScopeKind::with) return scope;
  }
  const Binding* const binding = bindings().binding_of(name);
  return binding != nullptr ? binding->scope : nullptr;
}

bool Subject::same_code(Node one, Node other) {
  NodePairs pairs{{one, other}};
  NodePairs names;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    if (index % 1024 == 1023) program_->deadline().check();
    const auto [ours, theirs] = pairs[index];
    const Class form = patterns::form_of(ours);
    if (form != patterns::form_of(theirs)) return false;
    if (form == Class::J2SUnresolvedRef) {
      if (patterns::name_used(ours) != patterns::name_used(theirs)) return false;
      names.emplace_back(ours, theirs);
      continue;
    }
    for (const Field field : patterns::spelled_fields(ours)) {
      if (!patterns::spell_alike(ours, theirs, field)) return false;
    }
    if (!pair_children(ours, theirs, pairs)) return false;
  }
  // What each declares for itself, as `x => x` does, answers to the other's.
  std::map<NodeId, Node> partners;
  return std::ranges::all_of(names, [&](const std::pair<Node, Node>& name) {
    const Scope* const ours = home_of(name.first);
    const Scope* const theirs = home_of(name.second);
    if (ours == theirs) return true;
    if (ours == nullptr || theirs == nullptr) return false;
    if (partners.empty()) {
      for (const auto& [left, right] : pairs) partners.emplace(left.id(), right);
    }
    return partners[ours->node.id()] == theirs->node;
  });
}

bool Subject::stands_alone(Node node) {
  using enum Class;
  const auto is_concise = [](Node arrow) {
    return arrow.is(J2SArrow) && arrow.flag(Field::concise);
  };
  switch (node.kind()) {
    case J2SParen:
    case J2SOptionalChain:
    case J2SArrayAbsent:
    case J2SProgram:
      return false;
    case J2SReturn:
      return !is_concise(parent(parent(node)));
    case J2SBlock:
      return !is_concise(parent(node)) && !parent(node).is(J2SCase);
    case J2SFun:
    case J2SSvc:
    case J2SClass:
    case J2SString:
    case J2SNumber:
    case J2SUndefined:
    case J2SNop:
      break;
    default:
      return true;
  }
  const Node holder = parent(node);
  if (!holder) return true;
  if (holder.is(J2SPropertyInit) || holder.is(J2SPatternItem)) {
    if (holder.optional(Field::name) == node) return holder.flag(Field::computed);
  }
  if (node.is(J2SString) && holder.is(J2SAccess) && holder.child(Field::field) == node) {
    return patterns::dotted_name(node).empty();
  }
  if (holder.is(J2STemplate)) return index_of(node) % 2 == 1;
  for (const Field field : patterns::child_fields(holder)) {
    if (holder.optional(field) == node && patterns::is_left_out(holder, field)) return false;
  }
  return !holder.is(J2SDeclFun) && !holder.is(J2SDeclClass) && !holder.is(J2SMethodPropertyInit) &&
         !holder.is(J2SAccessorPropertyInit);
}

}  // namespace hopstage
