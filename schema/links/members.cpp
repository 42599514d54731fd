#include "schema/links/members.hpp"

#include <algorithm>

namespace hopstage::links {

Members::Members(Names& names) : names_(names), text_(names.text) {
  // `const t = new C` and `var p = C.prototype` both lead to the members of `C`.
  for (const Binding& binding : names.bindings.bindings()) {
    const DefinitionId definition = names.by_binding[binding.index];
    const Node value = binding.initial_value;
    if (definition == kNone || binding.reassigned) continue;
    const bool is_new = value.is(Class::J2SNew);
    const Node field = value.optional(Field::field);
    if (!is_new && !(field.is(Class::J2SString) && field.text(Field::val) == "prototype")) continue;
    const Owner made_by =
        owner_of(names.definition_of(value.optional(is_new ? Field::clazz : Field::obj)));
    if (made_by && !made_by.instance) stands_for_[definition] = {made_by.definition, true, !is_new};
  }
}

DefinitionId Members::add(Owner owner, TokenId token, Aspect kind, Shape shape) {
  const auto [entry, is_new] = members_.try_emplace(key_of(owner, token), kNone);
  if (!is_new) {
    names_.link(token, entry->second);
    return kNone;
  }
  entry->second = names_.define(token, kind, shape);
  names_.text.definitions.back().parent = owner.definition;
  if (owner.definition == Owner::kExports) {
    names_.text.definitions.back().flags = kExported;
  } else {
    if (has_members_.size() <= owner.definition) has_members_.resize(text_.definitions.size());
    has_members_[owner.definition] = true;
  }
  return entry->second;
}

std::uint64_t Members::key_of(Owner owner, TokenId name) const {
  const std::uint64_t symbol =
      spellings_.try_emplace(text_.text(name), spellings_.size()).first->second;
  return std::uint64_t{owner.definition} << 32U | symbol << 1U | (owner.instance ? 1U : 0U);
}

DefinitionId Members::find(Owner owner, TokenId name) const {
  if (owner.definition != Owner::kExports &&
      (owner.definition >= has_members_.size() || !has_members_[owner.definition])) {
    return kNone;
  }
  const auto found = members_.find(key_of(owner, name));
  return found != members_.end() ? found->second : kNone;
}

Owner Members::owner_of(DefinitionId definition) const {
  if (definition == kNone || (text_.definitions[definition].flags & kReassigned) != 0) return {};
  const auto found = stands_for_.find(definition);
  return found != stands_for_.end() ? found->second : Owner{definition};
}

Owner Members::owner_before(TokenId property, int steps_left) const {
  const TokenId dot = text_.previous(property);
  const TokenKind kind = text_.kind(dot);
  if ((kind != TokenKind::dot && kind != TokenKind::question_dot) || steps_left == 0) return {};
  return owner_at(text_.previous(dot), steps_left - 1);
}

Owner Members::owner_at(TokenId token, int steps_left) const {
  if (token == kNone) return {};
  const Range& range = text_.ranges[token];
  if ((range.flags & kDynamic) != 0) return {};
  if (range.definition != kNone) return owner_of(range.definition);
  if (text_.is_keyword(token, TokenKind::word_this)) {
    const auto found = this_at_.find(token);
    return found != this_at_.end() ? found->second : Owner();
  }
  const std::string_view name = text_.text(token);
  if (range.aspect == Aspect::builtin) return name == "exports" ? Owner{Owner::kExports} : Owner();
  if (range.aspect != Aspect::property) return {};

  const TokenId object = text_.previous(text_.previous(token));
  if (name == "exports" && text_.text(object) == "module" &&
      text_.ranges[object].aspect == Aspect::builtin) {
    return {Owner::kExports};
  }
  const Owner outer = owner_before(token, steps_left);
  if (outer && !outer.instance && name == "prototype") return {outer.definition, true};
  return owner_of(find(outer, token));
}

void Members::link_uses() {
  if (members_.empty()) return;
  std::ranges::sort(heirs_);
  std::vector<std::uint32_t> heirs_by_name(spellings_.size());
  const auto name_number = [](std::uint64_t key) { return static_cast<std::uint32_t>(key) >> 1U; };
  const auto may_override = [&](DefinitionId member) {
    const Definition& definition = text_.definitions[member];
    return definition.shape != Shape::part && std::ranges::binary_search(heirs_, definition.parent);
  };
  for (const auto& [key, member] : members_)
    heirs_by_name[name_number(key)] += may_override(member) ? 1 : 0;
  std::vector<bool> overridden(text_.definitions.size());
  for (const auto& [key, member] : members_) {
    overridden[member] = heirs_by_name[name_number(key)] > (may_override(member) ? 1U : 0U);
  }

  const auto link = [&](TokenId token) {
    if (text_.ranges[token].definition != kNone) return;
    const DefinitionId member = find(owner_before(token), token);
    if (member == kNone) return;
    const bool on_this = text_.kind(text_.previous(text_.previous(token))) == TokenKind::word_this;
    if (!on_this || !overridden[member]) names_.link(token, member);
  };
  // Writes come first: what a reassigned member holds is not known.
  for (const TokenId token : writes_) {
    link(token);
    const DefinitionId member = text_.definition_at(token);
    if (member == kNone || text_.definitions[member].token == token) continue;
    names_.text.definitions[member].flags |= kReassigned;
  }
  for (TokenId token = 0; token < text_.ranges.size(); ++token) {
    const Aspect aspect = text_.ranges[token].aspect;
    if (aspect == Aspect::property || aspect == Aspect::method) link(token);
  }
}

}  // namespace hopstage::links
