#include "schema/links/module_facts.hpp"

#include "schema/links/commonjs.hpp"

namespace hopstage::links {

ModuleFacts::ModuleFacts(Names& names, Facts& facts, Terms& terms)
    : names_(names), facts_(facts), terms_(terms), namespace_(facts.add({Op::object, kNamespace})) {
  const Node root = names.program.root();
  facts.is_module = root.has(Field::ismodule) && root.flag(Field::ismodule);
}

// The path is the statement's first string that follows `from` or `import`.
TermId ModuleFacts::source_of(Node statement) {
  using enum TokenKind;
  const Annotated& text = names_.text;
  const TokenId last = names_.tokens.last(statement);
  for (TokenId token = names_.tokens.first(statement); token < last; token = text.next(token)) {
    const bool leads = text.kind(token) == word_from || text.kind(token) == word_import;
    if (leads && text.kind(text.next(token)) == string) {
      return terms_.module(Op::imported, text.next(token), statement.text(Field::path));
    }
  }
  return kUnknown;
}

TermId ModuleFacts::taken_from(TermId module, Node entry, TokenId token) {
  if (is_star(entry)) return module;
  return terms_.member(module, facts_.names.emplace_back(entry.text(Field::id)), token);
}

void ModuleFacts::add_export(std::string_view name, TokenId token, TermId value) {
  facts_.sites.push_back(
      {namespace_, facts_.names.emplace_back(name), token, value, Rank::declared, true});
}

void ModuleFacts::read_import(Node statement) {
  const TermId module = source_of(statement);
  for (const Node entry : statement.children(Field::names)) {
    const Binding* binding = names_.bindings.binding_of(entry);
    const TermId variable = binding != nullptr ? terms_.variable(*binding) : kUnknown;
    if (variable == kUnknown) continue;
    const TermId value = taken_from(module, entry, names_.tokens.listed(entry).first);
    facts_.terms[variable].a = value;
    facts_.terms[variable].is_alias = true;
  }
}

void ModuleFacts::read_export_list(Node statement) {
  const bool has_source = statement.flag(Field::path);
  const TermId module = has_source ? source_of(statement) : kUnknown;
  for (const Node entry : statement.children(Field::names)) {
    if (entry.text(Field::alias) == "*" && !entry.flag(Field::quotedalias)) {
      facts_.spreads.push_back({namespace_, module, 0});
      continue;
    }
    const auto [name, alias] = names_.tokens.listed(entry);
    const TokenId word = name != kNone ? name : names_.tokens.first(statement);
    const Binding* binding = names_.bindings.binding_of(entry);
    add_export(entry.text(Field::alias), word,
               has_source           ? taken_from(module, entry, name)
               : binding != nullptr ? terms_.variable(*binding)
                                    : kUnknown);
  }
}

void ModuleFacts::read_default_export(Node statement) {
  add_export("default", names_.text.next(names_.tokens.first(statement)),
             terms_.of(statement.child(Field::expr)));
}

void ModuleFacts::read_exported(Node declaration) {
  const Node entry = declaration.optional(Field::export_);
  const Binding* binding = entry ? names_.bindings.binding_of(declaration) : nullptr;
  if (binding == nullptr) return;
  const TermId variable = terms_.variable(*binding);
  add_export(entry.text(Field::alias), facts_.terms[variable].token, variable);
}

void ModuleFacts::read_whole_export(Node target, TermId value) {
  const bool is_whole = target.is(Class::J2SAccess);
  const TermId holder = is_whole ? facts_.exports : terms_.exports_variable();
  const TermId held = terms_.either(facts_.terms[holder].a, value);
  // Not plainly unknown, since `finish` gives it something to fall back on.
  facts_.terms[holder].a = held != kUnknown ? held : kOutside;
  if (!is_whole) return;
  const bool is_only = ++whole_exports_ == 1;
  facts_.whole_export = is_only ? value : kUnknown;
  facts_.whole_export_at = is_only ? names_.tokens.last(target) : kNone;
}

void ModuleFacts::read_reexport(Node call) {
  const Node callee = call.child(Field::fun);
  // Babel's form is `Object.keys(source).forEach(...)`.
  const Node keys = callee.optional(Field::obj);
  const TermId source = terms_.of(argument_of(keys.is(Class::J2SCall) ? keys : call, 0));
  if (is_foreign(source) || facts_.terms[source].is_alias) {
    facts_.spreads.push_back({terms_.exports_variable(), source, 0});
  }
}

bool ModuleFacts::is_foreign(TermId term) const {
  const auto passes_on = [](Op op) {
    return op == Op::member || op == Op::awaited || op == Op::promise;
  };
  while (passes_on(facts_.terms[term].op)) term = facts_.terms[term].a;
  return facts_.terms[term].op == Op::required || facts_.terms[term].op == Op::imported;
}

void ModuleFacts::finish() {
  const TermId whole = facts_.terms[facts_.exports].a;
  const TermId named = facts_.terms[terms_.exports_variable()].a;
  const TermId first_object = terms_.new_object({});
  // Whatever `module.exports` was set to, later assignments give it members.
  const TermId exported =
      whole_exports_ == 0 ? first_object : facts_.add({Op::or_else, whole, terms_.new_object({})});
  facts_.terms[facts_.exports].a = exported;
  facts_.terms[terms_.exports_variable()].a = named == kNothing ? first_object
                                              : named == whole || named == facts_.exports
                                                  ? exported
                                                  : kUnknown;
}

}  // namespace hopstage::links
