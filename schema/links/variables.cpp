// Turns bindings into definitions. A node claims a token only if the token spells its name.

#include "schema/bindings/fresh_name.hpp"
#include "schema/links/names.hpp"

namespace hopstage::links {
namespace {

Aspect kind_of(const Names& names, const Binding& binding, Node declaration) {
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
      return is_star(declaration) ? Aspect::module : Aspect::import;
    default:
      const Aspect plain =
          binding.kind == BindingKind::constant ? Aspect::constant : Aspect::variable;
      if (binding.reassigned) return plain;
      if (const Node callee = binding.initial_value.optional(Field::fun);
          names.is_global(callee) && spells(callee, "require")) {
        return Aspect::module;
      }
      return names.kind_holding(binding.initial_value, plain);
  }
}

// A binding may be declared in several ways, so its kind does not say.
Shape shape_of(const Binding& binding, Node declaration) {
  if (binding.kind == BindingKind::import) return Shape::import;
  if (binding.kind == BindingKind::parameter || binding.kind == BindingKind::caught) {
    return Shape::part;
  }
  if (declaration.is(Class::J2SDeclFun)) return Shape::function;
  const bool is_class = declaration.is(Class::J2SDeclClass) || declaration.is(Class::J2SClass);
  return is_class ? Shape::class_ : Shape::variable;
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
    const TokenId token = names.tokens.spelling(use.node, binding.name);
    if (!is_name(names.text.kind(token))) continue;
    Range& range = names.text.ranges[token];
    range.aspect = known ? Aspect::builtin : Aspect::global;
    range.flags = (known ? 0 : kUnresolved) | (use.dynamic ? kDynamic : 0);
    range.from_tree = true;
  }
}

void claim_declared(Names& names, const Binding& binding) {
  const auto token_of = [&](Node declaration) {
    const TokenId token = names.tokens.declaring(declaration, binding.name);
    // Never another definition's own token.
    const DefinitionId holder = names.text.definition_at(token);
    return holder != kNone && names.text.definitions[holder].token == token ? kNone : token;
  };
  TokenId site = kNone;
  Node first;
  for (const Node declaration : binding.declarations) {
    const TokenId token = token_of(declaration);
    if (token >= site) continue;
    site = token;
    first = declaration;
  }
  if (site == kNone) return;
  names.declared_by.push_back(first.id());

  const DefinitionId definition =
      names.define(site, kind_of(names, binding, first), shape_of(binding, first));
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
    if (use.access == Access::initialise || use.access == Access::exported) continue;
    const TokenId token = names.tokens.spelling(use.node, binding.name);
    claim(token, use.dynamic);
    if (token != kNone && use.access != Access::read) names.text.ranges[token].is_assigned = true;
  }
}

// Both sides of each `a as b` in an `import` or `export`.
void claim_listed_names(Names& names, Node statement) {
  for (const Node entry : statement.children(Field::names)) {
    const auto [name, alias] = names.tokens.listed(entry);
    for (const TokenId word : {name, alias}) {
      if (word == kNone || names.text.ranges[word].from_tree) continue;
      names.text.ranges[word].aspect = Aspect::import;
      names.text.ranges[word].from_tree = true;
    }
    const bool is_local = statement.is(Class::J2SExportList) && !statement.flag(Field::path);
    const DefinitionId exported = is_local && name != kNone ? names.definition_of(entry) : kNone;
    if (exported != kNone && names.text.definition_at(name) == kNone) names.link(name, exported);
  }
}

}  // namespace

void claim_variables(Names& names) {
  names.by_binding.assign(names.bindings.bindings().size(), kNone);
  names.text.definitions.reserve(names.by_binding.size() * 5 / 4);
  for (const Binding& binding : names.bindings.bindings()) {
    if (binding.kind == BindingKind::global || binding.kind == BindingKind::arguments) {
      claim_undeclared(names, binding);
    } else {
      claim_declared(names, binding);
    }
  }
  if (names.program.tree() != TreeKind::written) return;
  for (const Node statement : names.program.root().children(Field::nodes)) {
    if (statement.is(Class::J2SImport) || statement.is(Class::J2SExportList)) {
      claim_listed_names(names, statement);
    }
  }
}

}  // namespace hopstage::links
