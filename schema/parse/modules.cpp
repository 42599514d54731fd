// `import` and `export`.

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

void Reader::require_module(Offset at) {
  if (goal_ != SourceGoal::program) fail(at, "only a whole module can hold this");
  if (!is_module_) throw FoundModuleSyntax();
  found_module_syntax_ = true;
}

// A name as another module sees it, which may be a reserved word.
Reader::BoundName Reader::read_module_word() {
  if (at(string)) fail_unsupported(token_.begin, "strings as names of imports and exports");
  if (!is_word(token_.kind)) fail_expected("a name");
  const Offset start = token_.begin;
  return {read_word(), start};
}

Node Reader::read_import_source(Offset start, Value names) {
  if (!at(string)) fail_expected("a module's path in quotes");
  const Node path = read_string();
  if (at(word_with) || (text_of(token_) == "assert" && !token_.after_newline)) {
    fail_unsupported(token_.begin, "import attributes");
  }
  end_module_statement();
  return tree_.make(J2SImport, start,
                    {{Field::path, path.get(Field::val)},
                     {Field::dollarpath, tree_.untyped_undefined(Tree::offset_of(path))},
                     {Field::names, names}});
}

void Reader::end_module_statement() {
  if (at(semicolon)) {
    take_semicolon_as_statement();
  } else {
    end_statement();
  }
}

Node Reader::import_name(Offset start, Value id, BoundName local) {
  declare(local, As::lexical);
  return tree_.make(J2SImportName, start, {{Field::id, id}, {Field::alias, local.id}});
}

Node Reader::read_import() {
  const Offset start = advance();
  if (at(string)) {
    const Node statement = read_import_source(start, Value::empty_list());
    statement.child(Field::dollarpath).set(Field::loc, statement.loc());
    return statement;
  }
  if (!is_name(token_.kind)) return read_named_imports(start);

  const BoundName local = read_name();
  const Offset mark = at(comma) ? token_.begin : local.at;
  const Value names = tree_.list({import_name(mark, tree_.symbol("default"), local)});
  if (!take(comma)) {
    expect(word_from, "`from`");
    const Node statement = read_import_source(local.at, names);
    statement.child(Field::dollarpath).set(Field::loc, statement.loc());
    return statement;
  }
  const Node others = read_named_imports(start);
  const Node first = tree_.make(J2SImport, local.at,
                                {{Field::path, others.get(Field::path)},
                                 {Field::dollarpath, others.get(Field::dollarpath)},
                                 {Field::names, names}});
  return tree_.make(J2SSeq, local.at, {{Field::nodes, tree_.list({first, others})}});
}

Node Reader::read_named_imports(Offset start) {
  const std::size_t first = stack_.size();
  if (take(star)) {
    expect(word_as, "`as`");
    const BoundName local = read_name();
    stack_.push_back(import_name(local.at, tree_.symbol("*"), local));
  } else {
    expect(open_brace, "a name, `*`, `{` or a module's path");
    while (!take(close_brace)) {
      const bool renamed = at(string) || peek().kind == word_as;
      const BoundName imported = renamed ? read_module_word() : read_name();
      if (renamed) expect(word_as, "`as`");
      stack_.push_back(import_name(imported.at, imported.id, renamed ? read_name() : imported));
      if (!at(close_brace)) expect(comma, "`,` or `}`");
    }
  }
  expect(word_from, "`from`");
  return read_import_source(start, pop_list(first));
}

Node Reader::add_export(Class kind, Offset start, Value id, BoundName alias) {
  if (program_.text(alias.id) != "*" && !exported_names_.insert(alias.id.payload()).second) {
    fail_about(alias, "is already exported");
  }
  constexpr std::int64_t kNotNumberedYet = -9998;
  return exports_.emplace_back(tree_.make(kind, start,
                                          {{Field::id, id},
                                           {Field::alias, alias.id},
                                           {Field::index, program_.integer(kNotNumberedYet)}}));
}

void Reader::link_export(Node entry, Node declaration) {
  entry.set(Field::id, declaration.get(Field::id));
  entry.set(Field::decl, declaration);
  declaration.set(Field::export_, entry);
  declaration.set(Field::scope, tree_.symbol("export"));
}

Node Reader::read_export() {
  const Offset start = advance();
  if (at(word_default)) return read_export_default();
  if (at(star)) return read_export_all(start);
  if (at(open_brace)) return read_export_list();

  const Offset first_word = token_.begin;
  const bool declares = at(word_var) || at(word_let) || at(word_const) || at(word_class) ||
                        at(word_function) || at(word_async) || at(word_service);
  if (!declares) fail_expected("a declaration, `default`, `*` or `{` after `export`");
  const Node statement = read_statement(Spot::in_list);
  if (!statement.is(J2SVarDecls) && !statement.is(J2SDecl)) {
    fail(first_word, "expected a declaration after `export`");
  }
  const Value declared =
      statement.is(J2SDecl) ? tree_.list({statement}) : statement.get(Field::decls);
  for (const Value value : program_.items(declared)) {
    const Node declaration = program_.node(value);
    const BoundName exported{declaration.get(Field::id), Tree::offset_of(declaration)};
    if (program_.text(exported.id).starts_with('%')) continue;
    link_export(add_export(J2SExport, exported.at, exported.id, exported), declaration);
  }
  return statement;
}

Node Reader::read_export_list() {
  advance();
  std::vector<std::pair<BoundName, BoundName>> names;
  while (!at(close_brace)) {
    const BoundName local = read_module_word();
    names.emplace_back(local, take(word_as) ? read_module_word() : local);
    if (!at(close_brace)) expect(comma, "`,` or `}`");
  }
  const Offset close = advance();
  if (!at(word_from)) {
    for (const auto& [local, alias] : names) {
      add_export(J2SExport, close, local.id, alias);
      exported_locals_.push_back(local);
    }
    end_module_statement();
    return tree_.nop(close);
  }
  const Offset from = advance();
  const Node statement = read_import_source(from, Value::empty_list());
  for (const auto& [imported, alias] : names) {
    add_export(J2SRedirect, from, imported.id, alias).set(Field::import, statement);
  }
  return statement;
}

Node Reader::read_export_all(Offset start) {
  BoundName alias{tree_.symbol("*"), advance()};
  if (take(word_as)) alias = read_module_word();
  expect(word_from, "`from`");
  const Node statement = read_import_source(start, Value::empty_list());
  add_export(J2SRedirectNamespace, start, tree_.made_up_name("*"), alias)
      .set(Field::import, statement);
  return statement;
}

Node Reader::read_export_default() {
  const Offset start = token_.begin;
  const Value id = read_word();
  const Token next = peek();
  const bool is_async = at(word_async) && next.kind == word_function && !next.after_newline;
  if (is_async) advance();
  Node value;
  if (at(word_function)) {
    value = read_function(false, is_async);
    if (const Node own = value.optional(Field::decl)) {
      default_name_ = {own.get(Field::id), Tree::offset_of(own)};
    }
  } else if (at(word_class)) {
    value = read_class(default_name_, false);
  } else {
    value = read_assignment();
    end_module_statement();
  }
  const Node declaration = tree_.variable(start, id, Binder::let, value);
  const Node entry = add_export(J2SExport, start, id, {id, start});
  entry.set(Field::index, program_.integer(0));
  link_export(entry, declaration);
  if (default_name_.id != Value()) {
    declare(default_name_, As::lexical);
    default_declaration_ = declaration;
    default_statement_index_ = stack_.size();
  }
  return tree_.make(
      J2SSeq, start,
      {{Field::nodes, tree_.list({tree_.declarations(start, tree_.list({declaration}))})}});
}

bool Reader::is_mentioned(Value id) {
  for (NodeId index = first_node_; index < program_.node_count(); ++index) {
    const Node node(program_, index);
    const bool mentions = node.kind() == J2SUnresolvedRef || node.kind() == J2SExport;
    if (mentions && node.get(Field::id) == id) return true;
  }
  return false;
}

// The program's statements are still on the stack.
void Reader::finish_exports() {
  for (const BoundName local : exported_locals_) {
    if (!declared_.is_declared(local.id)) fail_about(local, "is exported but never declared");
  }
  // hopc reads `export default function f() {}` as an expression, so the module never sees `f`.
  if (!default_declaration_ || !is_mentioned(default_name_.id)) return;
  const Node value = default_declaration_.child(Field::val);
  const Offset start = Tree::offset_of(value);
  value.set(Field::decl, kFalse);
  const Node statement = value.is(J2SFun) ? declare_function(start, value)
                                          : make_class_declaration(start, default_name_, value);
  link_export(default_declaration_.child(Field::export_),
              value.is(J2SFun) ? statement : value.child(Field::decl));
  stack_[default_statement_index_] = statement;
}

}  // namespace hopstage::parse
