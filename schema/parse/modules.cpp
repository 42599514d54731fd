// `import` and `export`.

#include "schema/base/text.hpp"
#include "schema/graph/written.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

void Reader::require_module(Offset at) {
  if (goal_ != SourceGoal::program) fail(at, "only a whole module can hold this");
  if (!is_module_ && program_.kind() != FileKind::unknown) fail(at, "only a module can hold this");
  if (!is_module_) throw FoundModuleSyntax();
  found_module_syntax_ = true;
}

// A name as another module sees it, which may be a reserved word or a string.
Reader::BoundName Reader::read_module_word() {
  const Offset start = token_.begin;
  if (is_word(token_.kind)) return {read_word(), start};
  if (!at(string)) fail_expected("a name");
  const std::string_view text = read_string().text(Field::val);
  if (!is_valid_utf8(text)) fail(start, "this name holds half of a surrogate pair");
  return {tree_.symbol(text), start};
}

// `with { type: "json" }`, or the older `assert { ... }`.
void Reader::read_attributes(Node statement) {
  if (!at(word_with)) statement.set(Field::asserts, kTrue);
  advance();
  expect(open_brace, "`{`");
  const std::size_t first = stack_.size();
  for (std::set<std::string> keys; !take(close_brace);) {
    const Offset start = token_.begin;
    if (!at(string) && !is_word(token_.kind)) fail_expected("the name of an attribute");
    const Value key = (at(string) ? read_string() : read_word_as_string()).get(Field::val);
    if (!keys.emplace(program_.text(key)).second) fail_about({key, start}, "is already given");
    expect(colon, "`:`");
    if (!at(string)) fail_expected("a string");
    const Value text = read_string().get(Field::val);
    stack_.push_back(ended(
        start, tree_.make(J2SImportAttribute, start, {{Field::name, key}, {Field::val, text}})));
    if (!at(close_brace)) expect(comma, "`,` or `}`");
  }
  statement.set(Field::attributes, pop_list(first));
}

// The path, and the rest of the statement.
Node Reader::read_module_source(Node statement) {
  if (!at(string) && read_hop_module_path(statement)) return statement;
  if (!at(string)) fail_expected("a module's path in quotes");
  statement.set(Field::path, read_string().get(Field::val));
  if (at(word_with) || (text_of(token_) == "assert" && !token_.after_newline)) {
    read_attributes(statement);
  }
  end_statement();
  return statement;
}

Node Reader::import_name(Offset start, Offset at, Value id, BoundName local) {
  declare(local, As::lexical);
  return ended(start, tree_.make(J2SImportName, at, {{Field::id, id}, {Field::alias, local.id}}));
}

Node Reader::read_import() {
  Offset start = advance();
  const std::size_t first = stack_.size();
  if (!at(string) && !source_.substr(token_.begin).starts_with("${")) {
    bool has_more = true;
    if (is_name(token_.kind)) {
      const BoundName local = read_name();
      start = local.at;
      stack_.push_back(
          import_name(start, at(comma) ? token_.begin : start, tree_.symbol("default"), local));
      has_more = take(comma);
    }
    if (has_more) read_named_imports();
    expect(word_from, "`from`");
  }
  return read_module_source(tree_.make(J2SImport, start, {{Field::names, pop_list(first)}}));
}

void Reader::read_named_imports() {
  if (at(star)) {
    const Offset start = advance();
    expect(word_as, "`as`");
    const BoundName local = read_name();
    return stack_.push_back(import_name(start, local.at, tree_.symbol("*"), local));
  }
  expect(open_brace, "a name, `*`, `{` or a module's path");
  while (!take(close_brace)) {
    const bool quoted = at(string);
    const bool renamed = quoted || peek().kind == word_as;
    const BoundName imported = renamed ? read_module_word() : read_name();
    if (renamed) expect(word_as, "`as`");
    const BoundName local = renamed ? read_name() : imported;
    const Node entry = import_name(imported.at, imported.at, imported.id, local);
    if (quoted) entry.set(Field::quotedid, kTrue);
    stack_.push_back(entry);
    if (!at(close_brace)) expect(comma, "`,` or `}`");
  }
}

void Reader::claim_exported_name(BoundName alias) {
  if (!exported_names_.insert(alias.id.payload()).second) fail_about(alias, "is already exported");
}

Node Reader::add_export(Offset at, Value id, Value alias) {
  return exports_.emplace_back(tree_.make(J2SExport, at, {{Field::id, id}, {Field::alias, alias}}));
}

// Each under its own name, unless an alias is given.
Node Reader::export_declarations(Node statement, Value alias) {
  for (const Node declaration : declarations_in(statement)) {
    const Value id = declaration.get(Field::id);
    if (alias == Value()) claim_exported_name({id, Tree::offset_of(declaration)});
    const Node entry = add_export(Tree::offset_of(declaration), id, alias == Value() ? id : alias);
    entry.set(Field::decl, declaration);
    declaration.set(Field::export_, entry);
    declaration.set(Field::scope, tree_.symbol("export"));
  }
  return statement;
}

Node Reader::read_export() {
  const Offset start = advance();
  if (at(word_default)) return read_export_default();
  if (at(star)) return read_export_all(start);
  if (at(open_brace)) return read_export_list();
  const Offset first_word = token_.begin;
  const bool declares = at(word_var) || at(word_let) || at(word_const) || at(word_class) ||
                        at(word_function) || at(word_async) || at(word_service) ||
                        text_of(token_) == "sealed";
  if (!declares) fail_expected("a declaration, `default`, `*` or `{` after `export`");
  const Node statement = read_statement(Spot::in_list);
  if (!statement.is(J2SVarDecls) && !statement.is(J2SDecl)) {
    fail(first_word, "expected a declaration after `export`");
  }
  return export_declarations(statement, {});
}

Node Reader::read_export_list() {
  const Offset open = advance();
  const std::size_t first = stack_.size();
  std::vector<BoundName> locals;
  Offset quoted_at = kNoOffset;
  while (!at(close_brace)) {
    const bool quotes_id = at(string);
    if (quotes_id) quoted_at = token_.begin;
    const BoundName local = locals.emplace_back(read_module_word());
    const bool renamed = take(word_as);
    const bool quotes_alias = renamed ? at(string) : quotes_id;
    const BoundName alias = renamed ? read_module_word() : local;
    claim_exported_name(alias);
    const Node entry = ended(local.at, add_export(local.at, local.id, alias.id));
    if (quotes_id) entry.set(Field::quotedid, kTrue);
    if (quotes_alias) entry.set(Field::quotedalias, kTrue);
    stack_.push_back(entry);
    if (!at(close_brace)) expect(comma, "`,` or `}`");
  }
  const Offset close = advance();
  // hopc gives the statement and its names one position.
  const Offset mark = at(word_from) ? token_.begin : locals.empty() ? open : close;
  const Node statement = tree_.make(J2SExportList, mark, {{Field::names, pop_list(first)}});
  for (const Node entry : statement.children(Field::names)) entry.set(Field::loc, statement.loc());
  if (take(word_from)) return read_module_source(statement);
  if (quoted_at != kNoOffset) fail(quoted_at, "a string names no variable: this needs `from`");
  exported_locals_.insert(exported_locals_.end(), locals.begin(), locals.end());
  end_statement();
  return statement;
}

Node Reader::read_export_all(Offset start) {
  const Value all = tree_.symbol("*");
  const Offset star_at = advance();
  BoundName alias{all, star_at};
  const bool renamed = take(word_as);
  const bool quoted = renamed && at(string);
  if (renamed) claim_exported_name(alias = read_module_word());
  const Node entry = ended(star_at, add_export(start, all, alias.id));
  if (quoted) entry.set(Field::quotedalias, kTrue);
  expect(word_from, "`from`");
  return read_module_source(
      tree_.make(J2SExportList, start, {{Field::names, tree_.list({entry})}}));
}

Node Reader::read_export_default() {
  const Offset start = token_.begin;
  const Value alias = read_word();
  claim_exported_name({alias, start});
  const Token next = peek();
  const bool is_async = at(word_async) && next.kind == word_function && !next.after_newline;
  const bool is_declaration = is_async || at(word_function) || at(word_class);
  if (is_declaration && names_what_it_declares()) {
    return export_declarations(read_statement(Spot::in_list), alias);
  }
  const Node value = is_declaration ? read_primary() : read_assignment();
  if (!is_declaration) end_statement();
  return tree_.make(J2SExportDefault, start,
                    {{Field::expr, value}, {Field::declaration, Value::boolean(is_declaration)}});
}

// At `class`, `function` or `async function`.
bool Reader::names_what_it_declares() const {
  Lexer ahead = lexer_.looking_ahead();
  Token next;
  if (at(word_async)) ahead.next(next);
  ahead.next(next);
  if (next.kind == star) ahead.next(next);
  return is_name(next.kind);
}

void Reader::refuse_undeclared_exports() const {
  for (const BoundName local : exported_locals_) {
    if (!declared_.is_declared(local.id)) fail_about(local, "is exported but never declared");
  }
}

}  // namespace hopstage::parse
