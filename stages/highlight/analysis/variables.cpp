// Turns bindings into definitions. A node claims a token only if the token spells its name.

#include "schema/bindings/fresh_name.hpp"
#include "stages/highlight/analysis/module_links.hpp"
#include "stages/highlight/analysis/names.hpp"

namespace hopstage::highlight {
namespace {

bool is_require(const BindingTable& bindings, Node value) {
  const Binding* callee = bindings.binding_of(value.optional(Field::fun));
  return callee != nullptr && callee->kind == BindingKind::global && callee->name == "require";
}

Aspect kind_of(const Names& names, const Binding& binding, TokenId site) {
  const Highlighting& text = names.text;
  switch (binding.kind) {
    case BindingKind::function:
      return Aspect::function;
    case BindingKind::service:
      return Aspect::service;
    case BindingKind::class_:
      return Aspect::class_;
    case BindingKind::parameter:
    case BindingKind::caught:
      return Aspect::parameter;
    case BindingKind::import:
      return text.kind(text.previous(text.previous(site))) == TokenKind::star ? Aspect::module
                                                                              : Aspect::import;
    default:
      const Aspect plain =
          binding.kind == BindingKind::constant ? Aspect::constant : Aspect::variable;
      if (binding.reassigned) return plain;
      if (is_require(names.bindings, binding.initial_value)) return Aspect::module;
      return kind_holding(binding.initial_value, plain);
  }
}

// By the word before the name, as a binding may be declared in several ways.
Shape shape_of(const Highlighting& text, const Binding& binding, TokenId site) {
  if (binding.kind == BindingKind::import) return Shape::import;
  if (binding.kind == BindingKind::parameter || binding.kind == BindingKind::caught) {
    return Shape::part;
  }
  switch (text.kind(text.previous(site))) {
    case TokenKind::word_function:
    case TokenKind::word_service:
    case TokenKind::star:
      return Shape::function;
    case TokenKind::word_class:
      return Shape::class_;
    default:
      return Shape::variable;
  }
}

std::uint8_t flags_of(const Binding& binding) {
  const bool unused = binding.reads == 0 && !binding.exported && !binding.dynamic &&
                      binding.scope->kind != ScopeKind::own_name;
  return (unused ? kUnused : 0) | (binding.shadows != nullptr ? kShadowing : 0) |
         (binding.reassigned ? kReassigned : 0) | (binding.captured ? kCaptured : 0) |
         (binding.exported ? kExported : 0);
}

void claim_undeclared(Names& names, const Binding& binding) {
  const bool known = binding.kind == BindingKind::arguments || is_known_global(binding.name);
  for (const Use& use : binding.uses) {
    const TokenId token = names.tokens.spelling(use.loc, binding.name);
    if (!is_name(names.text.kind(token))) continue;
    Range& range = names.text.ranges[token];
    range.aspect = known ? Aspect::builtin : Aspect::global;
    range.flags = (known ? 0 : kUnresolved) | (use.dynamic ? kDynamic : 0);
    range.from_tree = true;
  }
}

void claim_declared(Names& names, const Binding& binding) {
  const auto token_of = [&](Node declaration) {
    const TokenId token = names.tokens.declaring(declaration.loc(), binding.name);
    // Never another definition's own token.
    const DefinitionId holder = names.text.definition_at(token);
    return holder != kNone && names.text.definitions[holder].token == token ? kNone : token;
  };
  TokenId site = kNone;
  Value declared_at;
  for (const Node declaration : binding.declarations) {
    const TokenId token = token_of(declaration);
    if (token >= site) continue;
    site = token;
    declared_at = declaration.loc();
  }
  if (site == kNone) return;
  names.declared_at.push_back(declared_at);

  const DefinitionId definition =
      names.define(site, kind_of(names, binding, site), shape_of(names.text, binding, site));
  names.text.definitions[definition].flags = flags_of(binding);
  names.text.definitions[definition].is_top_level = binding.scope->kind == ScopeKind::program;
  names.by_binding[binding.index] = definition;
  const auto claim = [&](TokenId token, bool dynamic) {
    if (token == kNone || names.text.ranges[token].definition != kNone) return;
    names.link(token, definition);
    if (dynamic) names.text.ranges[token].flags = kDynamic;
  };
  if (binding.declarations.size() > 1) {
    for (const Node declaration : binding.declarations) claim(token_of(declaration), false);
  }
  for (const Use& use : binding.uses) {
    if (use.loc == declared_at || use.access == Access::exported) continue;
    // After `symbol`, a second declaration is an initialisation or an assignment at its position.
    const Value position = use.loc;
    const bool declares = use.access == Access::initialise || use.access == Access::write ||
                          use.access == Access::copy;
    claim(declares ? names.tokens.declaring(position, binding.name)
                   : names.tokens.spelling(position, binding.name),
          use.dynamic);
  }
}

// The tree keeps no positions for the names in `export { a as b }`.
void claim_export_lists(Names& names) {
  Highlighting& text = names.text;
  for (TokenId token = 0; token < text.ranges.size(); ++token) {
    const TokenKind kind = text.ranges[token].kind;
    if (kind != TokenKind::word_export && kind != TokenKind::word_import) continue;
    const ModuleClause clause = read_module_clause(text, token);
    for (const ModuleClause::Item& item : clause.items) {
      for (const TokenId word : {item.name, item.alias}) {
        if (!is_word(text.kind(word)) || text.ranges[word].from_tree) continue;
        text.ranges[word].aspect = Aspect::import;
        text.ranges[word].from_tree = true;
      }
      if (kind != TokenKind::word_export || clause.specifier != kNone) continue;
      const Binding* binding = names.bindings.lookup(text.text(item.name), names.program.root());
      if (binding == nullptr || names.by_binding[binding->index] == kNone) continue;
      names.link(item.name, names.by_binding[binding->index]);
    }
  }
}

}  // namespace

void claim_variables(Names& names) {
  names.by_binding.assign(names.bindings.bindings().size(), kNone);
  names.text.definitions.reserve(names.by_binding.size() * 5 / 4);
  for (const Binding& binding : names.bindings.bindings()) {
    if (binding.kind == BindingKind::global || binding.kind == BindingKind::arguments) {
      claim_undeclared(names, binding);
    } else if (!binding.name.starts_with('%')) {
      claim_declared(names, binding);
    }
  }
  claim_export_lists(names);
}

}  // namespace hopstage::highlight
