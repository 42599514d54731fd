// The program's own statements, among them imports and exports.

#include <algorithm>

#include "schema/hopc/lifter.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

// The export of `module.exports` that `symbol` ends a program with.
bool is_added_export(Node statement) {
  const Node store = statement.is(J2SStmtExpr) ? statement.optional(Field::expr) : Node();
  const Node variable = store.kind() == J2SAssig ? used_by(store.optional(Field::lhs)) : Node();
  return statement.is(J2SExportDefault) || says(variable, Field::binder, "export");
}

// `export const a` rather than `export {a}`, which `symbol` links to its declaration too.
bool is_on_declaration(Node entry) {
  const Node declaration = entry.optional(Field::decl);
  return declaration && offset_of(declaration) == offset_of(entry);
}

}  // namespace

void Lifter::lift_program(Node program) {
  frames_.push_back({.body = program, .resolved = frames_.back().resolved});
  Nodes lexicals;
  Nodes own;
  for (const Node declaration : program.children(Field::decls)) {
    if (declaration.is(J2SDeclImport) || declaration.is(J2SDeclExtern) ||
        !frames_.back().resolved || says(declaration, Field::scope, "unbound") ||
        says(declaration, Field::binder, "export")) {
      own.push_back(declaration);
    } else if (is_hoisted(declaration)) {
      note_hoisted(declaration);
    } else {
      lexicals.push_back(declaration);
    }
  }
  program.set(Field::decls, tree_.list(own));
  Entries entries = entries_of(program, lexicals, false);
  if (!entries.empty() && is_added_export(entries.back().statement)) {
    origins_.note(program, Part::added, entries.back().statement);
    entries.pop_back();
  }
  take_directives(program, entries);
  lift_module_statements(program, entries);
  fill_block(program, entries);
}

void Lifter::lift_module_statements(Node program, Entries& entries) {
  bool is_module = tree_.kind() == FileKind::module;
  Nodes exports;
  std::map<std::int64_t, Nodes> lists;  // by position, which they share with their statement
  for (const Node entry : program.children(Field::exports)) {
    const Node declaration = entry.optional(Field::decl);
    if (entry.is(J2SExportDefault) || says(declaration, Field::binder, "export")) {
      origins_.note(entry, Part::added, entry);
      continue;
    }
    is_module = true;
    exports.push_back(entry);
    if (!traits_.places_exports) {
      entry.set(Field::loc, declaration ? declaration.loc() : program.loc());
      if (declaration && entry.get(Field::id) == entry.get(Field::alias))
        declaration.set(Field::export_, entry);
    } else if (!is_on_declaration(entry)) {
      if (declaration.optional(Field::export_) == entry) declaration.set(Field::export_, kFalse);
      lists[offset_of(entry)].push_back(entry);
    }
  }
  program.set(Field::exports, tree_.list(exports));

  const auto list_at = [&](Node statement, Nodes& names) {
    for (const Node entry : names) {
      if (entry.is(J2SRedirectNamespace)) entry.set(Field::id, tree_.symbol("*"));
      recast(entry, J2SExport);
    }
    recast(statement, J2SExportList, {{Field::names, tree_.list(names)}});
  };
  for (Entry& entry : entries) {
    const Node statement = entry.statement;
    const auto list = statement.is(J2SNop) || statement.is(J2SImport)
                          ? lists.find(offset_of(statement))
                          : lists.end();
    if (list != lists.end()) {
      list_at(statement, list->second);
      lists.erase(list);
    } else if (lift_import(statement) || lift_default_export(statement)) {
      is_module = true;
    }
  }
  for (auto& [offset, names] : lists) {
    const Node source = names.front().optional(Field::import);
    const Node statement = make(J2SExportList, names.front().loc());
    if (source.has(Field::path)) statement.set(Field::path, source.get(Field::path));
    list_at(statement, names);
    entries.push_back({statement});
  }
  program.set(Field::ismodule, Value::boolean(is_module));
}

//   Seq[let default = x]   becomes   export default x
Node Lifter::lift_default_export(Node statement) {
  if (statement.kind() != J2SSeq || count_of(statement, Field::nodes) != 1) return {};
  const Node site = item_of(statement, Field::nodes, 0);
  const Node init = item_of(site, Field::nodes, 0).optional(Field::expr);
  const Node declaration =
      init.is(J2SInit) ? used_by(init.optional(Field::lhs)) : item_of(site, Field::decls, 0);
  const Node value =
      init.is(J2SInit) ? init.optional(Field::rhs) : declaration.optional(Field::val);
  if (!says(declaration, Field::id, "default") || !value) return {};
  origins_.note(statement, Part::holder, declaration);
  const bool declares = value.kind() == J2SFun || value.is(J2SClass);
  return recast(statement, J2SExportDefault,
                {{Field::expr, value}, {Field::declaration, Value::boolean(declares)}});
}

//   Seq[import a from "m", import {b} from "m"]   becomes   import a, {b} from "m"
Node Lifter::lift_import(Node statement) {
  const bool is_pair = statement.kind() == J2SSeq && count_of(statement, Field::nodes) == 2;
  const Nodes parts = is_pair ? statement.children(Field::nodes).to_vector() : Nodes{statement};
  if (!std::ranges::all_of(parts, [](Node part) { return part.is(J2SImport); })) return {};
  std::vector<Value> names;
  for (const Node part : parts) {
    const Value listed = part.get(Field::names);
    const auto is_name = [&](Value name) { return tree_.node(name).is(J2SImportName); };
    // 3.3 spells `*` and re-exports with values that stay in the compiler.
    if (!listed.is(Kind::list) || !std::ranges::all_of(tree_.item_span(listed), is_name)) {
      return recast(statement, J2SStmt);
    }
    for (const Value name : tree_.items(listed)) names.push_back(name);
  }
  const Node path = parts.front().optional(Field::dollarpath);
  return recast(statement, J2SImport,
                {{Field::path, parts.front().get(Field::path)},
                 {Field::dollarpath, path.is(J2SUndefined) ? Node() : path},
                 {Field::names, tree_.list(names)}});
}

}  // namespace hopstage::hopc
