// Renames a binding, after checking that every name will mean what it meant.
//
//   let a = 1; f({ a }); export { a };   becomes   let b = 1; f({ a: b }); export { b as a };

#include <fmt/core.h>

#include <algorithm>

#include "schema/bindings/bindings.hpp"
#include "schema/bindings/mentions.hpp"

namespace hopstage {
namespace {

// Why the binding must keep its name; empty if it need not.
std::string_view obstacle(const Binding& binding) {
  if (binding.kind == BindingKind::global) return "the program does not declare it";
  if (binding.name == "arguments" || binding.name == "default") return "the language names it";
  if (binding.kind == BindingKind::service) return "a service's name is its URL";
  if (binding.dynamic) return "`with` or `eval` may reach it by its name";
  if (binding.entangled) return "another declaration depends on that name";
  return {};
}

// True if `binding` is declared or used in a scope that passes the test.
template <class Test>
bool appears(const BindingTable& table, const Binding& binding, Test test) {
  return std::ranges::any_of(binding.uses, test, &Use::scope) ||
         std::ranges::any_of(binding.declarations, test,
                             [&](Node declaration) { return table.scope_of(declaration); });
}

std::string_view conflict(const BindingTable& table, const Binding& binding,
                          std::string_view name) {
  if (!is_declarable(name)) return "that is not an ASCII identifier, or it is a reserved word";
  const Scope* home = binding.scope;
  if (table.declared_beside(home, name) != nullptr) return "its scope already has that name";

  const Binding* outer = table.lookup(name, home);
  if (appears(table, binding, [&](const Scope* at) { return table.lookup(name, at) != outer; })) {
    return "a declaration of that name would hide it";
  }
  if (outer == nullptr) outer = table.declared_beside(nullptr, name);
  if (outer != nullptr &&
      appears(table, *outer, [&](const Scope* at) { return home->encloses(*at); })) {
    return "it would hide another binding of that name that its scope uses";
  }
  return {};
}

// A function or class has the name of its declaration, and the other way round.
void rename_holder(Node holder, Value before, Value after) {
  if (!holder) return;
  const Field field = holder.is(Class::J2SFun) ? Field::name : name_field(holder);
  if (holder.has(field) && holder.get(field) == before) holder.set(field, after);
}

}  // namespace

void Bindings::rename(Node node, std::string_view name) {
  BindingTable& table = *current();
  const Binding* binding = table.binding_of(node);
  if (binding == nullptr) {
    throw Error(422, "bad-rename", "this node neither declares nor uses a name")
        .at(node ? program_->place(node) : std::nullopt);
  }
  if (binding->name == name) return;
  std::string_view reason = obstacle(*binding);
  if (reason.empty()) reason = conflict(table, *binding, name);
  if (!reason.empty()) {
    throw Error(422, "bad-rename",
                fmt::format("{} cannot be renamed to {}: {}", quoted_excerpt(binding->name),
                            quoted_excerpt(name), reason))
        .at(program_->place(node));
  }

  const Value before = program_->symbol(binding->name);
  const Value after = program_->symbol(name);
  for (const Node declaration : binding->declarations) {
    declaration.set(name_field(declaration), after);
    if (binding->kind == BindingKind::function || binding->kind == BindingKind::class_) {
      const Node value =
          declaration.is(Class::J2SClass) ? declaration : declaration.optional(Field::val);
      rename_holder(value, before, after);
      rename_holder(value.optional(Field::decl), before, after);
    }
  }
  // After `symbol`, a use may point at a declaration outside the tree, such as an import's.
  for (const Use& use : binding->uses) {
    rename_holder(use.node.is(Class::J2SRef) ? use.node.child(Field::decl) : use.node, before,
                  after);
  }
  table.set_name(*binding, program_->text(after));
  revision_ = program_->revision();
}

}  // namespace hopstage
