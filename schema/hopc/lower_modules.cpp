// The program, with its imports and exports.

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

void Lowerer::open_program(Node written) {
  const bool is_resolved = tree_.phase() != Phase::syntax;
  // The headers come just before `loopexit`.
  functions_.push_back({.written = written,
                        .resolved = is_resolved,
                        .links_jumps = is_resolved || count_of(written, Field::headers) != 0});
  open_scope(written).level = "global";
  settle_mode(counterpart(written));
}

Node Lowerer::lower_program(Node written) {
  const Node program = counterpart(written);
  Function& top = function();
  Nodes statements = top.assignments;
  for (const Node directive : written.children(Field::directives))
    statements.push_back(result(directive));
  for (const Node statement : statements_of(written)) statements.push_back(statement);
  Nodes exports = exports_of(written);
  if (const Node added = added_export(written, exports)) statements.push_back(added);
  store(program, Field::nodes, graph_.list(statements));
  // hopc numbers the exports by their order.
  const NodeList listed = program.children(Field::exports);
  if (graph_.is_new(program) ||
      !std::ranges::is_permutation(exports, listed, {}, &Node::id, &Node::id)) {
    if (origins_ != nullptr && top.resolved)
      refuse(written, "a change to what is exported, after `symbol`");
    program.set(Field::exports, graph_.list(exports));
  }
  if (!top.resolved) return program;
  Nodes declarations;
  for (const Node own : written.children(Field::decls)) declarations.push_back(referent(own));
  const Nodes& lexicals = scopes_.back().lexicals;
  const auto own_end =
      declarations.insert(declarations.end(), top.hoisted.begin(), top.hoisted.end());
  declarations.insert(traits_.lists_variables_first ? declarations.end() : own_end,
                      lexicals.begin(), lexicals.end());
  program.set(Field::decls, graph_.list(declarations));
  return program;
}

Lowerer::Nodes Lowerer::exports_of(Node written) {
  Nodes exports;
  if (!traits_.places_exports && origins_ != nullptr) {
    for (const Node entry : written.children(Field::exports)) exports.push_back(referent(entry));
    return exports;
  }
  for (const Node statement : written.children(Field::nodes)) {
    if (const auto found = default_exports_.find(statement.id()); found != default_exports_.end()) {
      exports.push_back(found->second);
    } else if (statement.is(J2SExportList)) {
      for (const Node entry : statement.children(Field::names))
        exports.push_back(counterpart(entry));
    } else {
      for (const Node declaration : declarations_in(statement)) {
        const Node entry = declaration.optional(Field::export_);
        if (!entry) continue;
        const Node node = exports.emplace_back(export_entry(entry, J2SExport));
        const Node variable = referent(declaration);
        store(node, Field::decl, variable);
        put(variable, variable.kind(), {},
            {{Field::export_, node}, {Field::scope, symbol("export")}});
      }
    }
  }
  return exports;
}

Node Lowerer::export_entry(Node written, Class kind) {
  constexpr std::int64_t kNotNumberedYet = -9998;
  const Node entry = counterpart(written, kind);
  if (entry.get(Field::index) == Value()) entry.set(Field::index, graph_.integer(kNotNumberedYet));
  return entry;
}

// `symbol` has a program with no default export give `module.exports`.
Node Lowerer::added_export(Node written, Nodes& exports) {
  const Node program = counterpart(written);
  for (const Node entry : program.children(Field::exports)) {
    if (part(entry, Part::added)) exports.push_back(entry);
  }
  const auto is_default = [](Node entry) { return says(entry, Field::id, "default"); };
  if (origins_ != nullptr || !resolved() || !header("module") ||
      std::ranges::any_of(exports, is_default)) {
    return part(written, Part::added);
  }
  const Value loc = written.loc();
  const Node value =
      make(J2SAccess, loc,
           {{Field::obj, use({}, loc, header("module"))},
            {Field::field, make(J2SString, loc, {{Field::val, graph_.string("exports")}})}});
  if (traits_.places_exports) {
    return exports.emplace_back(make(J2SExportDefault, loc,
                                     {{Field::id, symbol("default")},
                                      {Field::alias, symbol("default")},
                                      {Field::index, graph_.integer(std::ssize(exports))},
                                      {Field::eprgm, program},
                                      {Field::expr, value}}));
  }
  for (const Node own : written.children(Field::decls)) {
    if (!says(own, Field::binder, "export") || !item_of(own, Field::exports, 0)) continue;
    exports.push_back(referent(item_of(own, Field::exports, 0)));
    return make(
        J2SStmtExpr, loc,
        {{Field::expr,
          make(J2SAssig, loc, {{Field::lhs, use({}, loc, referent(own))}, {Field::rhs, value}})}});
  }
  return {};
}

//   import a, {b} from "m"   becomes   Seq[import a from "m", import {b} from "m"]
Node Lowerer::lower_import(Node written) {
  if (origin(written) && !changes_.edited(written)) return origin(written);
  if (origins_ != nullptr && resolved()) refuse(written, "an import, after `symbol`");
  Nodes names;
  for (const Node each : written.children(Field::names)) names.push_back(result(each));
  const bool has_default = !names.empty() && says(names.front(), Field::id, "default") &&
                           (origins_ != nullptr || offset_of(written) != extent(written).first);
  const bool stands_at_path = names.size() > (has_default ? 1 : 0);
  Node path = result(written, Field::dollarpath);
  if (!path) path = make(J2SUndefined, stands_at_path ? path_position(written) : written.loc());
  const auto importing = [&](Node node, std::span<const Node> listed) {
    return put(node, J2SImport, {},
               {{Field::path, written.get(Field::path)},
                {Field::dollarpath, path},
                {Field::names, graph_.list(listed)}});
  };
  if (!has_default || names.size() == 1) return importing(counterpart(written, J2SImport), names);
  // After `symbol`, each name's declaration tells of the import that hopc resolved it by.
  const auto import_of = [&](Node imported, Value loc) {
    for (const Node own : tree_.root().children(Field::decls)) {
      if (own.is(J2SDeclImport) && own.get(Field::id) == imported.get(Field::alias))
        return counterpart(own.child(Field::import));
    }
    return make(J2SImport, loc);
  };
  const Node first = import_of(names.front(), written.loc());
  const Node second = import_of(names.back(), token_from(extent(written).first, 0, written.loc()));
  return make(J2SSeq, written.loc(),
              {{Field::nodes, graph_.list({importing(first, std::span(names).first(1)),
                                           importing(second, std::span(names).subspan(1))})}});
}

// The last token but for a `;`.
Value Lowerer::path_position(Node written) {
  const std::int64_t end = extent(written).second;
  if (end < 1) return written.loc();
  return token_from(end, tree_.source().value_or("").substr(end - 1).starts_with(';') ? -2 : -1,
                    written.loc());
}

// hopc keeps the names in the program's `exports` alone.
Node Lowerer::lower_export_list(Node written) {
  const Node old = origin(written);
  Node statement;
  if (!written.flag(Field::path)) {
    statement = put(old, J2SNop, written.loc());
  } else if (statement =
                 put(old, J2SImport, written.loc(), {{Field::path, written.get(Field::path)}});
             statement != old) {
    statement.set(Field::dollarpath, make(J2SUndefined, path_position(written)));
  }
  for (const Node each : written.children(Field::names)) {
    const bool is_all = says(each, Field::id, "*");
    const Node entry = export_entry(each, !statement.is(J2SImport) ? J2SExport
                                          : is_all                 ? J2SRedirectNamespace
                                                                   : J2SRedirect);
    if (is_all && graph_.is_new(entry)) entry.set(Field::id, made_up_name("*"));
    if (statement.is(J2SImport) && graph_.is_new(entry)) entry.set(Field::import, statement);
  }
  return statement;
}

// hopc's parser reads `export default function f() {}` as an expression.
bool Lowerer::is_default_export(Node written) const {
  return origins_ == nullptr && says(written.optional(Field::export_), Field::alias, "default") &&
         !resolved();
}

//   export default x   becomes   Seq[let default = x]
Node Lowerer::lower_default_export(Node written, Node value) {
  const Value loc = written.is(J2SExportDefault)
                        ? written.loc()
                        : token_from(extent(written).first, 1, written.loc());
  if (written.is(J2SDeclFun)) {
    const Value name_loc =
        token_from(offset_of(written), value.flag(Field::generator) ? 2 : 1, loc);
    value.set(Field::decl, make(J2SDeclFun, name_loc,
                                {{Field::id, written.get(Field::id)},
                                 {Field::writable, kFalse},
                                 {Field::expression, kTrue},
                                 {Field::val, value}}));
  } else if (!written.is(J2SExportDefault)) {
    value.set(Field::decl, kFalse);
  }
  const Node old = origin(written);
  Node declaration = part(written, Part::holder);
  for (const Node entry : tree_.root().children(Field::exports)) {
    if (!declaration && resolved() && says(entry, Field::id, "default") &&
        entry.optional(Field::decl)) {
      declaration = referent(entry.child(Field::decl));
      default_exports_[written.id()] = referent(entry);
    }
  }
  if (!declaration) {
    declaration = make(J2SDeclInit, loc,
                       {{Field::id, symbol("default")},
                        {Field::binder, symbol("let")},
                        {Field::scope, symbol("export")}});
    declaration.set(Field::export_, make(J2SExport, loc,
                                         {{Field::id, symbol("default")},
                                          {Field::alias, symbol("default")},
                                          {Field::index, graph_.integer(0)},
                                          {Field::decl, declaration}}));
  }
  if (const Node entry = declaration.optional(Field::export_))
    default_exports_[written.id()] = entry;
  const Node old_site = item_of(old, Field::nodes, 0);
  if (!resolved()) store(declaration, Field::val, value);
  const Node step =
      resolved() ? initialisation(item_of(old_site, Field::nodes, 0), loc, declaration, value)
                 : declaration;
  return put(old, J2SSeq, loc, {{Field::nodes, graph_.list({site(old_site, loc, {step})})}});
}

}  // namespace hopstage::hopc
