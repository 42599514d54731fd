#include "stages/trace/rewrite/variable_plan.hpp"

#include <algorithm>
#include <map>

#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/walker.hpp"
#include "stages/trace/rewrite/code_uses.hpp"
#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

constexpr std::size_t kBits = 30;
// How far up the tree a use's part in an expression is looked for.
constexpr std::size_t kFurthest = 32;

bool is_path(std::string_view specifier) {
  return specifier.starts_with('.') || specifier.starts_with('/');
}

// The argument of `require("...")`.
std::optional<std::string_view> required_by(Node value) {
  if (!is_require(value)) return {};
  return argument_of(value, 0).text(Field::val);
}

// A function expression that is called where it stands, or is handed to one that is.
bool is_wrapper(const Cursor& cursor) {
  const std::size_t up = above(cursor);
  const Node parent = cursor.ancestor(up);
  if (parent.is(Class::J2SAccess)) return property_in(parent) == "call";
  return parent.is(Class::J2SCall) &&
         without_parentheses(parent.child(Field::fun)).is(Class::J2SFun);
}

// Whether `trail` can come to this use: as an argument, a result, or another variable's value.
bool can_be_reached(const Cursor& cursor) {
  for (std::size_t up = 1; up < kFurthest; ++up) {
    const Node parent = cursor.ancestor(up);
    const Field field = cursor.field(up - 1);
    if (parent.is(Class::J2SAccess)) {
      return field == Field::obj && cursor.field(up) == Field::fun;
    }
    const bool passes_on = parent.is(Class::J2SParen) || parent.is(Class::J2SYield) ||
                           (parent.is(Class::J2SCond) && field != Field::test) ||
                           (parent.is(Class::J2SBinary) && is_choice(parent));
    if (passes_on) continue;
    return field == Field::args || parent.is(Class::J2SReturn) || parent.is(Class::J2SDeclInit) ||
           (parent.kind() == Class::J2SAssig &&
            parent.child(Field::lhs).is(Class::J2SUnresolvedRef));
  }
  return true;
}

// Node reads `module.exports = { a }` as text.
bool is_in_export_list(const Cursor& cursor) {
  const Node assignment = cursor.ancestor(3);
  return cursor.ancestor(2).is(Class::J2SObjInit) && assignment.is(Class::J2SAssig) &&
         is_export_target(assignment.child(Field::lhs));
}

class VariablePlanner {
 public:
  VariablePlanner(Program& program, const Plan& plan, const BindingTable& bindings, bool records)
      : program_(program),
        plan_(plan),
        bindings_(bindings),
        records_(records),
        uses_(program.node_count()),
        facts_(bindings.bindings().size()),
        once_(plan.functions.size()),
        in_body_(plan.functions.size()),
        bits_(plan.functions.size()) {
    made_.functions.resize(plan.functions.size());
    once_[0] = in_body_[0] = true;
    for (const Binding& binding : bindings.bindings()) {
      for (const Use& use : binding.uses) uses_[use.node.id()] = &use;
    }
  }

  VariablePlan run() && {
    for (Cursor cursor(program_.root()); cursor.next();) {
      if (cursor.depth() != 0) cursor.entering() ? enter(cursor) : leave(cursor);
    }
    for (const Binding& binding : bindings_.bindings()) {
      if (records_ && is_followed(binding)) made_.followed[&binding] = number_of(binding);
    }
    for (const Write& write : writes_) add(write);
    for (const auto& [name, function] : private_uses_) {
      if (private_statics_.contains(name)) made_.functions[function].hidden.emplace(name);
    }
    return std::move(made_);
  }

 private:
  struct Facts {
    bool can_be_reached = false;
    bool read_within = false;  // by an inner function, in a way that is recorded
    bool has_unseen_write = false;
    bool is_namespace = false;
    bool is_package = false;
  };
  // A local one is recorded only if its variable turns out to be followed.
  struct Write {
    const Binding* binding;
    Node target;
    Node holder;
    Node value;
    Touch::Owner owner;
  };
  // A function or a class's element: what gives `this` its value.
  struct ThisBinder {
    Node node;
    std::optional<std::uint32_t> variable;
  };

  const Step& step_of(Node node) const { return plan_.steps[node.id()]; }
  std::uint32_t owner_of(const Binding& binding) const {
    return step_of(binding.declaration()).function;
  }
  bool is_constant(const Binding& binding) const {
    return once_[owner_of(binding)] && !binding.reassigned;
  }

  std::uint32_t number_of(const Binding& binding) {
    const auto [entry, is_new] = numbers_.try_emplace(&binding, made_.variables.size());
    if (is_new) {
      made_.variables.push_back({binding.name, owner_of(binding),
                                 position_of(binding.declaration()), &binding,
                                 once_[owner_of(binding)], !binding.reassigned});
    }
    return entry->second;
  }

  Touch::Owner reach(std::uint32_t owner) const {
    if (once_[owner]) return Touch::Owner::implied;
    // A parameter's default cannot see the variables of the body.
    return in_body_[owner] ? Touch::Owner::outer_call : Touch::Owner::unknown;
  }

  Touch touch(std::uint32_t variable, Node use, Touch::Owner owner) {
    if (owner == Touch::Owner::running_call) return {variable, 0, 0, owner};
    if (owner == Touch::Owner::outer_call) {
      made_.functions[made_.variables[variable].function].is_owner = true;
    }
    if (step_of(use).place != Place::framed) return {variable, 0, 0, owner};
    auto& bits = bits_[step_of(use).function];
    const std::size_t index = bits.try_emplace(variable, bits.size()).first->second;
    return {variable, 0, index < kBits ? 1U << index : 0, owner};
  }

  // The call that a variable is the callee or the receiver of; else null.
  Node call_through(const Cursor& cursor) const {
    std::size_t up = above(cursor);
    if (cursor.field(up - 1) == Field::obj && cursor.ancestor(up).is(Class::J2SAccess)) {
      up = above(cursor, up);
    }
    const Field field = cursor.field(up - 1);
    const bool is_site = is_call(step_of(cursor.ancestor(up)).action);
    return is_site && (field == Field::fun || field == Field::clazz) ? cursor.ancestor(up) : Node();
  }

  // The assignment to a property of the variable; else null.
  static Node write_through(const Cursor& cursor) {
    const std::size_t access = above(cursor);
    if (cursor.field(access - 1) != Field::obj || !cursor.ancestor(access).is(Class::J2SAccess))
      return {};
    const std::size_t up = above(cursor, access);
    const Node write = cursor.ancestor(up);
    const bool writes = write.is(Class::J2SAssig) || write.is(Class::J2SUpdate);
    return writes && cursor.field(up - 1) == Field::lhs ? write : Node();
  }

  // A report ahead of the expression leaves the name in its place. The engine quotes it in "is not
  // a function", and hopc needs it in `a.b ||= c`.
  void add_read(const Cursor& cursor, Touch read) {
    Node holder = call_through(cursor);
    if (!holder) holder = write_through(cursor);
    made_.touches[(holder ? holder : cursor.node()).id()].read = read;
  }

  // Functions and other modules are the program itself, and not its state.
  bool is_code(const Cursor& cursor, const Binding& binding) const {
    if (binding.name == "exports" || binding.name == "module" || binding.name == "require" ||
        binding.name == "eval") {
      return true;
    }
    if (binding.reassigned) return false;
    const Node value = binding.initial_value ? without_parentheses(binding.initial_value) : Node();
    if (binding.kind == BindingKind::class_ || value.is(Class::J2SFun) ||
        value.is(Class::J2SClass) || binding.kind == BindingKind::function ||
        binding.kind == BindingKind::service) {
      return true;
    }
    const Facts& facts = facts_[binding.index];
    const auto required = required_by(value);
    if (facts.is_package || (required && !is_path(*required))) return true;
    const Field field = cursor.field(above(cursor) - 1);
    if (field == Field::fun || field == Field::clazz) return is_constant(binding);
    return (required || facts.is_namespace) && call_through(cursor);
  }

  // The assignment, declaration or loop that writes the variable at the cursor; null if unknown.
  static Node holder_of_write(const Cursor& cursor) {
    std::size_t up = cursor.node().is(Class::J2SDecl) ? 0 : 1;
    for (; up < kFurthest; ++up) {
      const Node node = cursor.ancestor(up);
      const bool declares = node.is(Class::J2SDeclInit) || node.is(Class::J2SDeclPattern);
      if (declares && cursor.ancestor(up + 2).is(Class::J2SForIn) &&
          cursor.field(up + 1) == Field::lhs)
        continue;
      if (declares || node.is(Class::J2SAssig) || node.is(Class::J2SUpdate) ||
          node.is(Class::J2SForIn)) {
        return node;
      }
      if (node.is(Class::J2SCatch) || node.is(Class::J2SBlock)) break;
    }
    return {};
  }

  // Node reads `var a = require("a")` as text, and a report would rename a function.
  static bool can_wrap_value(Node declaration) {
    const Node value = declaration.optional(Field::val);
    return value && !declaration.is(Class::J2SDeclFun) && !declaration.is(Class::J2SDeclClass) &&
           !required_by(value) && !is_anonymous_function(value);
  }

  void note_write(const Cursor& cursor, const Binding& binding, const Use* use, bool is_outer) {
    const Node target = cursor.node();
    if (target.is(Class::J2SDecl) && binding.kind == BindingKind::parameter &&
        step_of(target).place != Place::framed) {
      return;
    }
    const Node holder = holder_of_write(cursor);
    Node value;
    if (holder == target) {
      value = holder.child(Field::val);
    } else if (holder.is(Class::J2SAssig) && (!holder.has(Field::op) || is_choice(holder)) &&
               without_parentheses(holder.child(Field::lhs)) == target) {
      value = holder.child(Field::rhs);
    }
    const bool has_no_place = !is_outer && step_of(target).place != Place::framed;
    if (!holder || has_no_place || (holder.has(Field::val) && !can_wrap_value(holder))) {
      facts_[binding.index].has_unseen_write = true;
      return;
    }
    const Touch::Owner owner = is_outer ? reach(owner_of(binding)) : Touch::Owner::running_call;
    if (owner == Touch::Owner::unknown) facts_[binding.index].has_unseen_write = true;
    if (is_outer && use->access == Access::update) {
      made_.touches[holder.id()].read = touch(number_of(binding), target, owner);
    }
    writes_.push_back({&binding, target, holder, value, owner});
  }

  void add(const Write& write) {
    if (write.owner == Touch::Owner::running_call && !made_.followed.contains(write.binding))
      return;
    Touch made = touch(number_of(*write.binding), write.target, write.owner);
    made.assignment = static_cast<std::uint32_t>(made_.assignments.size());
    const Step& step = step_of(write.target);
    made_.assignments.push_back({made.variable, write.target,
                                 step.place == Place::framed ? write.value : Node(),
                                 step.function});
    made_.touches[write.holder.id()].writes.push_back(made);
  }

  bool is_followed(const Binding& binding) const {
    const Facts& facts = facts_[binding.index];
    if (!facts.can_be_reached || facts.has_unseen_write || binding.dynamic || binding.entangled)
      return false;
    // Through `arguments`, a parameter can change unseen.
    if (binding.kind == BindingKind::parameter && plan_.functions[owner_of(binding)].uses_arguments)
      return false;
    // A block in a loop has its variables many times in one call.
    if (binding.captured && binding.scope->kind == ScopeKind::block) return false;
    if (binding.reassigned || (facts.read_within && binding.kind != BindingKind::import))
      return true;
    // A copy keeps the value that the other variable had then.
    const Node value = binding.initial_value ? without_parentheses(binding.initial_value) : Node();
    const Binding* copied =
        value.is(Class::J2SUnresolvedRef) ? bindings_.binding_of(value) : nullptr;
    return copied != nullptr && copied->reassigned;
  }

  void note_variable(const Cursor& cursor, const Binding& binding) {
    const Node node = cursor.node();
    const Step& step = step_of(node);
    const Use* use = uses_[node.id()];
    // `let x;` starts again in each turn of a loop.
    const bool resets =
        use == nullptr && node.is(Class::J2SDeclInit) && binding.kind == BindingKind::let;
    if ((use == nullptr && !resets) || (use != nullptr && use->access == Access::exported)) return;
    const bool writes = resets || use->access != Access::read;
    std::set<std::string>& hidden = made_.functions[step.function].hidden;
    if (binding.declarations.empty()) {
      // Any module may have set a global that is not a standard one.
      const bool is_own = !is_known_global(binding.name) && cursor.field() != Field::fun;
      if (binding.kind != BindingKind::global || step.place == Place::unrecorded) return;
      if (binding.name == "exports")
        return note_code(cursor, use_of_code(cursor, CodeKind::exports));
      if (binding.reassigned || is_own || binding.name == "eval")
        return void(hidden.emplace(binding.name));
      note_code(cursor, use_of_code(cursor, CodeKind::standard));
      return;
    }
    Facts& facts = facts_[binding.index];
    const bool is_outer = !resets && use->scope->function != binding.scope->function;
    const Node parent = cursor.ancestor(above(cursor));
    const bool names_code = is_outer && is_code(cursor, binding);
    if (step.place == Place::unrecorded || withs_ > 0 || is_deletion(parent) || names_code) {
      facts.has_unseen_write = facts.has_unseen_write || writes;
      const CodeKind kind = binding.name == "module" || binding.name == "require"
                                ? CodeKind::standard
                            : binding.name == "exports" ? CodeKind::exports
                                                        : CodeKind::declared;
      if (names_code && !writes) note_code(cursor, use_of_code(cursor, kind));
    } else if (!records_) {
      if (is_outer && !is_constant(binding)) hidden.emplace(binding.name);
    } else if (writes) {
      note_write(cursor, binding, use, is_outer);
    } else {
      facts.can_be_reached = facts.can_be_reached || can_be_reached(cursor);
      if (!is_outer || is_in_export_list(cursor)) return;
      facts.read_within = true;
      add_read(cursor, touch(number_of(binding), node, reach(owner_of(binding))));
    }
  }

  void note_this(const Cursor& cursor) {
    const Step& step = step_of(cursor.node());
    const bool is_in_arrow =
        step.place == Place::framed && plan_.functions[step.function].node.is(Class::J2SArrow);
    if (!is_in_arrow || binders_.empty() || withs_ > 0) return;
    ThisBinder& binder = binders_.back();
    const std::uint32_t owner = step_of(binder.node).function;
    // A class's field has no call of its own, so it cannot say which object's this is.
    const bool has_call = binder.node.is(Class::J2SFun);
    if (!has_call && owner == step.function) return;
    if (!records_) return void(made_.functions[step.function].hidden.emplace("this"));
    if (!binder.variable) {
      binder.variable = made_.variables.size();
      made_.variables.push_back(
          {"this", owner, position_of(binder.node), nullptr, has_call && once_[owner], true});
    }
    add_read(cursor, touch(*binder.variable, cursor.node(),
                           has_call ? reach(owner) : Touch::Owner::unknown));
  }

  // It shows as a constant of the module, unless the run gives it several values.
  void note_code(const Cursor& cursor, CodeUse use, bool may_differ = false) {
    const Step& step = step_of(cursor.node());
    const bool is_top_level = step.function == 0 && step.place == Place::framed;
    if (use.does == CodeUse::Does::nothing || is_top_level || step.place == Place::unrecorded ||
        withs_ > 0 || is_in_export_list(cursor)) {
      return;
    }
    if (use.does == CodeUse::Does::hides ||
        (!records_ && use.read.is(Class::J2SAccess) && !may_differ)) {
      return void(made_.functions[step.function].hidden.insert(std::move(use.name)));
    }
    if (!records_) return;
    const auto [entry, is_new] = code_numbers_.try_emplace(use.name, made_.variables.size());
    if (is_new) {
      made_.variables.push_back({program_.text(program_.string(use.name)), 0, position_of(use.read),
                                 nullptr, true, true});
    }
    Touch read = touch(entry->second, use.read, Touch::Owner::implied);
    if (may_differ) read.bit = 0;
    made_.touches[use.read.id()].read = read;
  }

  void note_member(const Cursor& cursor, std::string_view key) {
    const std::uint32_t function = step_of(cursor.node()).function;
    if (records_ && cursor.field() != Field::fun) made_.functions[function].members.insert(key);
    if (is_private_name(cursor.node().child(Field::field))) {
      private_uses_.emplace_back(key, function);
    } else if (key == "constructor") {
      note_code(cursor, use_of_constructor(cursor), true);
    }
  }

  // No snapshot holds a private field of the class itself.
  void note_element(Node element) {
    const Node member = element.child(Field::prop);
    const Node key = member.optional(Field::name);
    if (element.flag(Field::static_) && key && is_private_name(key) &&
        !member.is(Class::J2SMethodPropertyInit) && !member.is(Class::J2SAccessorPropertyInit)) {
      private_statics_.insert(key.text(Field::val));
    }
  }

  void note_imports(Node statement) {
    const bool is_package = !is_path(statement.text(Field::path));
    for (const Node name : statement.children(Field::names)) {
      const Binding* binding = bindings_.binding_of(name);
      if (binding == nullptr) continue;
      facts_[binding->index].is_package = is_package;
      facts_[binding->index].is_namespace = is_star(name);
    }
  }

  static bool binds_this(Node node) {
    return node.is(Class::J2SClassElement) || (node.is(Class::J2SFun) && !node.is(Class::J2SArrow));
  }

  void enter(const Cursor& cursor) {
    const Node node = cursor.node();
    const Step& step = step_of(node);
    if (binds_this(node)) binders_.push_back({node, {}});
    if (node.is(Class::J2SLoop)) ++loops_;
    if (node.is(Class::J2SWith)) ++withs_;
    if (const Binding* binding = bindings_.binding_of(node);
        binding != nullptr && !node.is(Class::J2SClass)) {
      note_variable(cursor, *binding);
    }
    if (step.action == Action::function) {
      const Step& around = step_of(cursor.parent());
      made_.functions[step.function].depth = made_.functions[around.function].depth + 1;
      once_[step.function] = once_[around.function] && around.place == Place::framed &&
                             loops_ == 0 && is_wrapper(cursor);
    } else if (node.is(Class::J2SImport)) {
      note_imports(node);
    } else if (step.place == Place::unrecorded) {
      return;
    } else if (cursor.field() == Field::body && cursor.parent().is(Class::J2SFun)) {
      in_body_[step.function] = true;
    } else if (node.is(Class::J2SWith)) {
      made_.functions[step.function].hidden.emplace("with");
    } else if (node.is(Class::J2SUnresolvedRef) && name_in(node) == "this") {
      note_this(cursor);
    } else if (name_in(node) == "arguments" && !plan_.functions[step.function].has_arguments()) {
      made_.functions[step.function].hidden.emplace("arguments");
    } else if (node.is(Class::J2SNewTarget)) {
      note_code(cursor, use_of_constructor(cursor), true);
    } else if (node.is(Class::J2SClassElement)) {
      note_element(node);
    } else if (node.is(Class::J2SAccess) && property_in(node)) {
      note_member(cursor, *property_in(node));
    } else if (records_ && node.is(Class::J2SPatternItem) &&
               node.optional(Field::name).is(Class::J2SString)) {
      made_.functions[step.function].members.insert(node.child(Field::name).text(Field::val));
    }
  }

  void leave(const Cursor& cursor) {
    const Node node = cursor.node();
    if (binds_this(node)) binders_.pop_back();
    if (node.is(Class::J2SLoop)) --loops_;
    if (node.is(Class::J2SWith)) --withs_;
  }

  Program& program_;
  const Plan& plan_;
  const BindingTable& bindings_;
  bool records_;
  VariablePlan made_;
  std::vector<const Use*> uses_;  // by node
  std::vector<Facts> facts_;      // by binding
  // By function.
  std::vector<bool> once_;
  std::vector<bool> in_body_;
  std::vector<std::map<std::uint32_t, std::size_t>> bits_;

  std::unordered_map<const Binding*, std::uint32_t> numbers_;
  std::vector<Write> writes_;
  std::vector<ThisBinder> binders_;
  std::unordered_map<std::string, std::uint32_t> code_numbers_;
  std::vector<std::pair<std::string_view, std::uint32_t>> private_uses_;
  std::set<std::string_view> private_statics_;
  std::size_t loops_ = 0;
  std::size_t withs_ = 0;
};

}  // namespace

VariablePlan plan_variables(Program& program, const Plan& plan, const BindingTable& bindings,
                            bool records_objects) {
  return VariablePlanner(program, plan, bindings, records_objects).run();
}

}  // namespace hopstage::trace
