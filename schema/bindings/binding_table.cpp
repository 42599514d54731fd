#include "schema/bindings/binding_table.hpp"

namespace hopstage {

const Binding* BindingTable::binding_of(Node node) const {
  return node && node.id() < binding_by_node_.size() ? binding_by_node_[node.id()] : nullptr;
}

const Binding* BindingTable::lookup(std::string_view name, const Scope* from) const {
  for (const Scope* scope = from; scope != nullptr; scope = scope->parent) {
    if (const Binding* binding = declared_in(scope, name)) return binding;
  }
  return nullptr;
}

const Binding* BindingTable::declared_beside(const Scope* scope, std::string_view name) const {
  const Binding* own = declared_in(scope, name);
  if (own != nullptr || scope == nullptr || scope->partner == nullptr) return own;
  return declared_in(scope->partner, name);
}

const Binding* BindingTable::declared_in(const Scope* scope, std::string_view name) const {
  if (program_->find_symbol(name) == Value()) return nullptr;
  const auto found = by_name().find(key_of(name, scope));
  return found != by_name_.end() ? found->second : nullptr;
}

std::uint64_t BindingTable::key_of(std::string_view name, const Scope* scope) const {
  const std::uint64_t scope_number = scope != nullptr ? scope->index + 1 : 0;
  return scope_number << 32U | program_->find_symbol(name).payload();
}

BindingTable::NameIndex& BindingTable::by_name() const {
  if (by_name_.empty()) {
    for (const Binding& binding : bindings_)
      by_name_[key_of(binding.name, binding.scope)] = &binding;
  }
  return by_name_;
}

void BindingTable::set_name(const Binding& binding, std::string_view name) {
  by_name().erase(key_of(binding.name, binding.scope));
  by_name_[key_of(name, binding.scope)] = &binding;
  bindings_[binding.index].name = name;
}

}  // namespace hopstage
