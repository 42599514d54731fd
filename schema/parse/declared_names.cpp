#include "schema/parse/declared_names.hpp"

namespace hopstage::parse {

void DeclaredNames::leave() {
  const Scope& scope = scopes_.back();
  for (; hidden_lexicals_.size() > scope.first_lexical; hidden_lexicals_.pop_back()) {
    entries_[hidden_lexicals_.back().first].lexical = hidden_lexicals_.back().second;
  }
  for (; !in_block() && hidden_vars_.size() > scope.first_var; hidden_vars_.pop_back()) {
    entries_[hidden_vars_.back().first].var_time = hidden_vars_.back().second;
  }
  scopes_.pop_back();
}

bool DeclaredNames::declare(Value symbol, As how) {
  const std::uint32_t index = symbol.payload();
  if (index >= entries_.size()) entries_.resize(2 * std::size_t{index} + 1);
  Entry& entry = entries_[index];
  const Scope& scope = scopes_.back();
  const bool var_within_scope = entry.var_time >= scope.opened_at;

  if (how == As::var || how == As::parameter) {
    hidden_vars_.emplace_back(index, entry.var_time);
    entry.var_time = clock_;
    if (how == As::parameter) return !var_within_scope;
    return entry.lexical.depth < scope.function_depth || entry.lexical.how == As::caught;
  }
  const auto depth = static_cast<std::uint32_t>(scopes_.size());
  const bool may_repeat = how == As::sloppy_function && entry.lexical.how == how;
  if (var_within_scope || (entry.lexical.depth == depth && !may_repeat)) return false;
  hidden_lexicals_.emplace_back(index, entry.lexical);
  entry.lexical = {depth, how};
  return true;
}

bool DeclaredNames::is_declared(Value symbol) const {
  if (symbol.payload() >= entries_.size()) return false;
  const Entry& entry = entries_[symbol.payload()];
  return entry.lexical.depth != 0 || entry.var_time != 0;
}

}  // namespace hopstage::parse
