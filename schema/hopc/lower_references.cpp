// Points uses at declarations and jumps at statements, and copies what lies outside the tree.

#include <algorithm>

#include "schema/graph/reachable.hpp"
#include "schema/graph/written.hpp"
#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

std::uint64_t name_key(std::uint32_t scope, Value id) {
  return std::uint64_t{scope} << 32U | id.payload();
}

// A declaration that was never a statement of the tree.
bool is_hopc_own(Node declaration) {
  return declaration.is(J2SDeclExtern) || declaration.is(J2SDeclImport) ||
         declaration.is(J2SDeclArguments) || says(declaration, Field::scope, "unbound") ||
         (declaration.is(J2SDeclFun) && declaration.flag(Field::expression));
}

}  // namespace

// For a node that a reference holds, which need not be in the tree.
Node Lowerer::referent(Node written) {
  if (const Node known = graph_.node(selves_[written.id()])) return known;
  if (const Node old = origin(written)) return old;
  if (const Node done = result(written)) return done;
  unfilled_.push_back(written);
  return counterpart(written);
}

Value Lowerer::referents(Value value) {
  if (const Node written = tree_.node(value)) return referent(written);
  if (!value.is(Kind::list) || value == Value::empty_list()) return value;
  std::vector<Value> items;
  for (const Value item : tree_.items(value)) items.push_back(referents(item));
  return graph_.list(items);
}

void Lowerer::name(Node declaration, std::uint32_t scope) {
  if (!resolved()) return;
  names_[name_key(scope, declaration.get(Field::id))] = declaration;
  if (declaration.id() >= declared_.size()) declared_.resize(graph_.node_count() * 5 / 4);
  declared_[declaration.id()] = true;
}

Node Lowerer::find_in(std::uint32_t scope, Value id) const {
  const auto found = names_.find(name_key(scope, id));
  return found != names_.end() ? found->second : Node();
}

Node Lowerer::look_up(std::uint32_t scope, Value id) const {
  for (;; scope = outer_scopes_[scope]) {
    const Node found = find_in(scope, id);
    if (found || scope == 0) return found;
  }
}

Node Lowerer::header(std::string_view id) {
  for (const Node written : tree_.root().children(Field::headers)) {
    if (written.is(J2SDecl) && says(written, Field::id, id)) return referent(written);
  }
  return {};
}

// Outside a function, `this` has a declaration that stands nowhere.
Node Lowerer::this_declaration() {
  if (function().receiver) return function().receiver;
  if (!global_this_) {
    global_this_ = make(J2SDecl, tree_.root().loc(),
                        {{Field::id, symbol("this")},
                         {Field::_scmid, symbol("%this")},
                         {Field::vtype, symbol("object")}});
  }
  return global_this_;
}

Node Lowerer::lower_use(Node written) {
  const Node node = counterpart(written);
  const Node declaration = written.child(Field::decl);
  if (written.is(J2SThis) || written.is(J2SSuper)) {
    const bool stays_global = !function().receiver && says(declaration, Field::_scmid, "%this");
    store(node, Field::decl, stays_global ? referent(declaration) : this_declaration());
    return node;
  }
  uses_.push_back({node, declaration, scopes_.back().number});
  if (!found_by_name_[declaration.id()] && !is_made(declaration) && !is_made(written)) return node;
  for (Loop& loop : loops_) {
    if (!loop.opened || loop.function_depth == functions_.size()) continue;
    const auto has_name = [&](Node variable) {
      return variable.get(Field::id) == declaration.get(Field::id);
    };
    loop.captured = loop.captured || std::ranges::any_of(loop.variables, has_name);
  }
  return node;
}

// After `symbol`, a name is a global, but for the three that a function binds by itself.
Node Lowerer::lower_name(Node written) {
  if (!resolved() || !is_made(written)) return plain(written);
  if (says(written, Field::id, "this"))
    return make(J2SThis, written.loc(), {{Field::decl, this_declaration()}});
  if (says(written, Field::id, "super")) refuse(written, "`super`, after `symbol`");
  if (!says(written, Field::id, "arguments")) return plain(written);
  if (!function().arguments)
    refuse(written, "`arguments` in a function that did not use it, after `symbol`");
  return use({}, written.loc(), function().arguments);
}

// What hopc's `loopexit` does.
void Lowerer::link_jump(Node jump, Node written) {
  if (!function().links_jumps) return;
  const Value label = written.get(Field::id);
  const bool continues = written.is(J2SContinue);
  const Nodes& targets = function().targets;
  auto target = std::find_if(targets.rbegin(), targets.rend(), [&](Node each) {
    if (!label.is_false()) return each.get(Field::id) == label;
    return continues ? each.is(J2SLoop) : !each.is(J2SLabel);
  });
  if (target == targets.rend()) refuse(written, "a jump that has no target");
  while (continues && !target->is(J2SLoop) && target != targets.rbegin()) --target;
  if (continues && !target->is(J2SLoop))
    refuse(written, "`continue` with a label that is on no loop");
  store(jump, Field::target, *target);
  store(*target, continues ? Field::need_bind_exit_continue : Field::need_bind_exit_break, kTrue);
}

// A use keeps its declaration, unless that has left the program or hopc has copies of it. True if
// one that hopc sent has changed.
bool Lowerer::link_uses() {
  bool relinked = false;
  for (const auto& [node, written, scope] : uses_) {
    Node target = graph_.node(selves_[written.id()]);
    if (!target) target = origin(written);
    const bool stands = target && target.id() < declared_.size() && declared_[target.id()];
    if (tree_.phase() != Phase::syntax &&
        (found_by_name_[written.id()] || (!stands && !is_hopc_own(written)))) {
      if (const Node named = look_up(scope, written.get(Field::id))) target = named;
    }
    if (!target) target = referent(written);
    relinked = relinked || (!graph_.is_new(node) && node.optional(Field::decl) != target);
    store(node, Field::decl, target);
  }
  return relinked;
}

void Lowerer::fill_references() {
  while (!references_.empty() || !unfilled_.empty()) {
    if (references_.empty()) {
      const Node written = unfilled_.back();
      unfilled_.pop_back();
      const Node node = counterpart(written);
      for (std::size_t slot = 0; slot < written.info().fields.size(); ++slot) {
        const FieldInfo& field = written.info().fields[slot];
        const std::uint8_t place = slot_like(field, node.info());
        const bool is_left =
            field.role != Role::plain || (field.known == Field::decl && written.is(J2SRef));
        if (is_left && place != ClassInfo::kNoSlot)
          references_.push_back({node, place, written.get_slot(slot), false});
      }
      continue;
    }
    const auto [node, slot, written, replaces] = references_.back();
    references_.pop_back();
    if (replaces || graph_.slots(node.id())[slot] == Value()) {
      const Value value = referents(written);
      node.set_slot(slot, value);
    }
  }
}

void Lowerer::finish_references() {
  const bool relinked = link_uses();
  // A stage may also edit a node that no walk reaches, such as a function's own name.
  for (const Program::Edit& edit : changes_.all()) {
    const Node written(tree_, edit.node);
    const bool unreached = selves_[edit.node] == Value() && !result(written);
    if (unreached && origin(written)) copy_value(written, edit.slot, origin(written));
  }
  for (const auto& [key, value] : tree_.annotations()) {
    const Node written(tree_, key.first);
    const bool stays = selves_[key.first] != Value() || result(written) || origin(written);
    if (stays) graph_.annotate(referent(written), key.second, referents(value));
  }
  fill_references();
  for (const auto& [holder, target, is_stale, shares] : copies_) {
    // `symbol` resolves the shared name of `++n` twice.
    if (is_stale || relinked)
      store(holder, Field::lhs, shares && !target.is(J2SRef) ? target : copy_of_target(target));
  }
}

}  // namespace hopstage::hopc
