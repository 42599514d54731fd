// The second half of the analysis: matches names to declarations. It visits the scopes depth
// first and keeps, for each name, the binding now in sight, so a use costs the same at any depth.

#include <algorithm>
#include <numeric>

#include "schema/bindings/mentions.hpp"

namespace hopstage {

// The numbers 0 to count - 1, in their order, under the group that `group_of` gives each.
class Groups {
 public:
  template <class GroupOf>
  Groups(std::size_t group_count, std::size_t count, GroupOf group_of)
      : starts_(group_count + 2), members_(count) {
    for (std::size_t member = 0; member < count; ++member) ++starts_[group_of(member) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t member = 0; member < count; ++member) {
      members_[starts_[group_of(member) + 1]++] = member;
    }
  }

  std::span<const std::uint32_t> operator[](std::size_t group) const {
    return {members_.data() + starts_[group], members_.data() + starts_[group + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> members_;
};

class Resolver {
 public:
  Resolver(Program& program, BindingTable& table)
      : program_(program),
        table_(table),
        found_(collect_mentions(program)),
        children_(found_.scopes.size() + 1, found_.scopes.size(), [&](std::size_t index) {
          const Scope* parent = found_.scopes[index].parent;
          return parent != nullptr ? parent->index : found_.scopes.size();
        }) {}

  void run() {
    table_.binding_by_node_.resize(program_.node_count());
    hoist_block_functions();
    match_names();
    gather_declarations();
    gather_uses();
    table_.walked_ = std::move(found_.walked);
    table_.scopes_ = std::move(found_.scopes);
    table_.scope_by_node_ = std::move(found_.scope_by_node);
  }

 private:
  struct Surroundings {
    const Scope* barrier = nullptr;  // the nearest scope that may gain names at run time
    const Scope* arguments_owner = nullptr;
    Binding* arguments = nullptr;
  };

  Node node(NodeId id) { return {program_, id}; }

  template <class Enter, class Leave>
  void visit_scopes(Enter enter, Leave leave) {
    struct Step {
      std::uint32_t scope;
      bool leaving;
    };
    std::vector<Step> work;
    for (const std::uint32_t root : children_[found_.scopes.size()])
      work.insert(work.begin(), {root, false});
    while (!work.empty()) {
      Step& step = work.back();
      Scope& scope = found_.scopes[step.scope];
      if (std::exchange(step.leaving, true)) {
        leave(scope);
        work.pop_back();
        continue;
      }
      enter(scope);
      const std::span<const std::uint32_t> children = children_[scope.index];
      std::for_each(children.rbegin(), children.rend(), [&](std::uint32_t child) {
        work.push_back({child, false});
      });
    }
  }

  Groups declarations_by_scope() const {
    return {found_.scopes.size(), found_.declarations.size(),
            [&](std::size_t index) { return found_.declarations[index].scope->index; }};
  }

  // In sloppy code a function in a block is also a variable of the function around it, unless a
  // parameter or a lexical declaration on the way there has its name. The two are one binding here.
  void hoist_block_functions() {
    const auto may_hoist = [](const DeclarationMention& mention) { return mention.hoists_to; };
    if (std::ranges::none_of(found_.declarations, may_hoist)) return;
    const Groups declared = declarations_by_scope();
    std::vector<DeclarationMention*> blocker(program_.symbol_count());
    std::vector<DeclarationMention*> hidden(found_.declarations.size());
    visit_scopes(
        [&](const Scope& scope) {
          for (const std::uint32_t index : declared[scope.index]) {
            DeclarationMention& mention = found_.declarations[index];
            DeclarationMention*& nearest = blocker[mention.name.payload()];
            hidden[index] = nearest;
            if (mention.hoists_to != nullptr) {
              if (nearest == nullptr || nearest->scope->function != scope.function) {
                mention.scope = mention.hoists_to;
              } else {
                mention.entangled = nearest->entangled = true;
              }
            } else if (blocks_hoisting(mention)) {
              nearest = &mention;
            }
          }
        },
        [&](const Scope& scope) {
          const std::span<const std::uint32_t> indices = declared[scope.index];
          std::for_each(indices.rbegin(), indices.rend(), [&](std::uint32_t index) {
            blocker[found_.declarations[index].name.payload()] = hidden[index];
          });
        });
  }

  static bool blocks_hoisting(const DeclarationMention& mention) {
    using enum BindingKind;
    return mention.scope->kind != ScopeKind::own_name &&
           (mention.kind == let || mention.kind == constant || mention.kind == class_ ||
            mention.kind == parameter);
  }

  void match_names() {
    const Groups declared = declarations_by_scope();
    const Groups used(found_.scopes.size(), found_.uses.size(),
                      [&](std::size_t index) { return found_.uses[index].scope->index; });
    in_sight_.resize(program_.symbol_count());
    globals_.resize(program_.symbol_count());
    declared_as_.resize(found_.declarations.size());
    used_as_.resize(found_.uses.size());
    surroundings_.resize(found_.scopes.size());
    for (const Scope* scope : found_.grown_by_eval) surroundings_[scope->index].barrier = scope;

    std::uint32_t clock = 0;
    visit_scopes(
        [&](Scope& scope) {
          scope.entered = clock++;
          inherit_surroundings(scope);
          for (const std::uint32_t index : declared[scope.index]) declare(index, scope);
          for (const std::uint32_t index : used[scope.index]) used_as_[index] = find(index, scope);
        },
        [&](Scope& scope) {
          scope.left = clock;
          for (const std::uint32_t index : declared[scope.index]) {
            const Binding* binding = declared_as_[index];
            if (binding->scope != &scope) continue;
            in_sight_[found_.declarations[index].name.payload()] =
                binding->shadows != nullptr ? &table_.bindings_[binding->shadows->index] : nullptr;
          }
        });
  }

  void inherit_surroundings(const Scope& scope) {
    if (scope.parent == nullptr) return;
    Surroundings& own = surroundings_[scope.index];
    const Surroundings& outer = surroundings_[scope.parent->index];
    if (scope.kind == ScopeKind::with) own.barrier = &scope;
    if (own.barrier == nullptr) own.barrier = outer.barrier;
    const bool has_arguments =
        scope.kind == ScopeKind::parameters && !scope.node.is(Class::J2SArrow);
    own.arguments_owner = has_arguments ? &scope : outer.arguments_owner;
  }

  Binding* make(Value name, BindingKind kind, const Scope* scope) {
    Binding& binding = table_.bindings_.emplace_back(Binding{program_.text(name), kind});
    binding.index = table_.bindings_.size() - 1;
    binding.scope = scope;
    return &binding;
  }

  void declare(std::uint32_t index, const Scope& scope) {
    const DeclarationMention& mention = found_.declarations[index];
    Binding*& nearest = in_sight_[mention.name.payload()];
    // A body's `var` starts with the value of the parameter that has its name. They are two
    // variables only if an expression among the parameters could tell them apart.
    const bool repeats_parameter =
        nearest != nullptr && scope.kind == ScopeKind::body && nearest->scope == scope.partner &&
        (mention.kind == BindingKind::var || mention.kind == BindingKind::function);
    const bool joins = repeats_parameter ? !scope.partner->has_expressions
                                         : nearest != nullptr && nearest->scope == &scope;
    if (!joins) {
      Binding* hidden = std::exchange(nearest, make(mention.name, mention.kind, &scope));
      nearest->shadows = hidden;
      if (repeats_parameter) hidden->entangled = nearest->entangled = true;
    } else if (nearest->kind == BindingKind::var) {
      nearest->kind = mention.kind;  // the later declaration says more
    }
    nearest->entangled |= mention.entangled;
    table_.binding_by_node_[mention.node] = declared_as_[index] = nearest;
  }

  // Null if the node points at a declaration in the tree, which may not have been reached yet.
  Binding* find(std::uint32_t index, const Scope& scope) {
    const UseMention& mention = found_.uses[index];
    Binding* nearest = in_sight_[mention.name.payload()];
    if (mention.by == UseMention::By::declaration) {
      const Node declaration = node(mention.node).child(Field::decl);
      if (found_.scope_by_node[declaration.id()] != nullptr) return nullptr;
      // The host's own variable, which the program declares again.
      if (declaration.is(Class::J2SDeclExtern) && nearest != nullptr) nearest->entangled = true;
    } else if (mention.by == UseMention::By::global && mention.name != arguments_) {
      // 3.7 overlooks the own name of a class expression.
      const bool overlooked = nearest != nullptr && nearest->kind == BindingKind::class_ &&
                              nearest->scope->kind == ScopeKind::own_name;
      return overlooked ? nearest : global(mention.name);
    }
    const Scope* owner = surroundings_[scope.index].arguments_owner;
    if (mention.name == arguments_ && owner != nullptr &&
        (nearest == nullptr || nearest->scope->entered < owner->entered)) {
      Binding*& arguments = surroundings_[owner->index].arguments;
      if (arguments == nullptr) arguments = make(mention.name, BindingKind::arguments, owner);
      return arguments;
    }
    return nearest != nullptr ? nearest : global(mention.name);
  }

  Binding* global(Value name) {
    Binding*& binding = globals_[name.payload()];
    if (binding == nullptr) binding = make(name, BindingKind::global, nullptr);
    return binding;
  }

  void gather_declarations() {
    for (std::size_t index = 0; index < used_as_.size(); ++index) {
      if (used_as_[index] != nullptr) continue;
      const UseMention& mention = found_.uses[index];
      Binding* binding = table_.binding_by_node_[node(mention.node).child(Field::decl).id()];
      used_as_[index] = binding != nullptr ? binding : global(mention.name);
    }
    const Groups declared(table_.bindings_.size(), declared_as_.size(),
                          [&](std::size_t index) { return declared_as_[index]->index; });
    std::vector<Node>& all = table_.declarations_;
    all.reserve(declared_as_.size());
    for (Binding& binding : table_.bindings_) {
      const std::size_t first = all.size();
      for (const std::uint32_t index : declared[binding.index]) {
        all.push_back(node(found_.declarations[index].node));
      }
      binding.declarations = std::span(all).subspan(first);
    }
  }

  void gather_uses() {
    const Groups used(table_.bindings_.size(), used_as_.size(),
                      [&](std::size_t index) { return used_as_[index]->index; });
    std::vector<Use>& all = table_.uses_;
    all.reserve(used_as_.size());
    for (Binding& binding : table_.bindings_) {
      const std::size_t first = all.size();
      bool initialised = false;
      for (const std::uint32_t index : used[binding.index]) {
        const UseMention& mention = found_.uses[index];
        record(mention, binding, all.emplace_back());
        if (mention.access != Access::initialise) continue;
        if (std::exchange(initialised, true)) {
          binding.reassigned = true;
        } else {
          binding.initial_value = program_.node(mention.initial_value);
        }
      }
      binding.uses = std::span(all).subspan(first);
      binding.reassigned |= binding.writes != 0;
      binding.dynamic |= binding.scope != nullptr && binding.scope->seen_by_eval;
    }
  }

  void record(const UseMention& mention, Binding& binding, Use& use) {
    Binding*& meant = table_.binding_by_node_[mention.node];
    if (meant == nullptr) meant = &binding;
    if (meant != &binding) meant->entangled = binding.entangled = true;

    const Scope* barrier = surroundings_[mention.scope->index].barrier;
    const Scope* home = binding.scope;
    const bool dynamic =
        barrier != nullptr && (home == nullptr || home->entered < barrier->entered);
    const Access access = mention.access;
    binding.dynamic |= dynamic;
    binding.captured |= home != nullptr && home->function != mention.scope->function;
    binding.exported |= access == Access::exported;
    binding.reads += access == Access::read || access == Access::update ? 1 : 0;
    binding.writes += access == Access::write || access == Access::update ? 1 : 0;
    use = {node(mention.node), mention.scope, mention.loc, access, dynamic};
  }

  Program& program_;
  BindingTable& table_;
  Mentions found_;
  Groups children_;
  std::vector<Surroundings> surroundings_;  // by scope
  std::vector<Binding*> in_sight_;          // by symbol
  std::vector<Binding*> globals_;           // by symbol
  std::vector<Binding*> declared_as_;       // by declaration
  std::vector<Binding*> used_as_;           // by use
  const Value arguments_ = program_.find_symbol("arguments");
};

BindingTable::BindingTable(Program& program) : program_(&program) {
  Resolver(program, *this).run();
}

}  // namespace hopstage
