// The program as a whole, with its imports and exports. hopc keeps exports in a list of their
// own; each is printed on its declaration, where its `export {}` was, or else at the end.

#include <algorithm>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

bool is_default_import(Node import) {
  const List names = import.list(Field::names);
  const Node only = names.size() == 1 ? import.program().node(names[0]) : Node();
  return only && only.text(Field::id) == "default";
}

// The name in this module, which a stage may have changed on the declaration.
Value local_name(Node exported) {
  const Node declaration =
      exported.is(Class::J2SRedirect) ? Node() : exported.optional(Field::decl);
  return (declaration ? declaration : exported).get(Field::id);
}

// The J2SNop that hopc leaves for `export {}` is at one of the braces.
bool is_empty_export(Node nop) {
  const std::string_view source = nop.program().source().value_or("");
  const auto offset = static_cast<std::size_t>(offset_of(nop));
  return offset < source.size() && (source[offset] == '{' || source[offset] == '}') &&
         !nop.program().is_new(nop) && nop.program().root().text(Field::mode) == "strict";
}

std::string_view hashbang_of(std::string_view source) {
  if (!source.starts_with("#!")) return {};
  const auto end = std::ranges::find_if(source, [](char c) { return c < ' ' && c != '\t'; });
  return source.substr(0, std::min<std::size_t>(end - source.begin(), source.find('\xE2')));
}

}  // namespace

void SourcePrinter::program_body() {
  const Node root = program_.root();
  shows_module_ = false;
  index_exports();
  put(hashbang_of(program_.source().value_or("")));
  Range items = flatten(root);
  const std::size_t first = items.begin;
  const auto says_strict = [](Node item) {
    return is_string_statement(item) && item.child(Field::expr).text(Field::val) == "use strict";
  };
  // Assignments that `symbol` makes of repeated declarations come before the directives.
  if (resolved_ && root.text(Field::mode) == "strict") {
    const auto directive = std::ranges::find_if(items_, says_strict);
    if (directive != items_.end()) std::rotate(items_.begin(), directive, directive + 1);
  }
  directives(items);
  const bool is_strict =
      std::any_of(items_.data() + first, items_.data() + items.begin, says_strict);
  const bool must_show_strict = root.text(Field::mode) == "strict" && !is_strict;
  const auto is_module_syntax = [](Node item) {
    return item.is(Class::J2SImport) || item.is(Class::J2SExportVars) || is_combined_import(item) ||
           (item.is(Class::J2SNop) && is_empty_export(item));
  };
  const bool is_module = program_.file().ends_with(".mjs") || has_exports(items) ||
                         std::ranges::any_of(items_, is_module_syntax);
  if (must_show_strict && !is_module) {
    new_line();
    put(R"("use strict";)");
    prologue_end_ = out_.size();
  }
  statements(items);

  std::vector<Node> remaining;
  for (const Node exported : root.children(Field::exports)) {
    if (!has(exported, kExported) && is_own_export(exported)) remaining.push_back(exported);
  }
  if (!remaining.empty() || (must_show_strict && is_module && !shows_module_)) {
    new_line();
    export_list(remaining);
    put(';');
  }
  if (out_.size() > start_) put('\n');
  items_.resize(first);
}

bool SourcePrinter::has_exports(Range items) {
  const auto declares_export = [](Node item) {
    if (!item.is(Class::J2SVarDecls)) return item.is(Class::J2SDecl) && export_of(item);
    return std::ranges::any_of(item.children(Field::decls),
                               [](Node each) { return !!export_of(each); });
  };
  return std::ranges::any_of(program_.root().children(Field::exports),
                             [&](Node exported) { return is_own_export(exported); }) ||
         std::any_of(items_.data() + items.begin, items_.data() + items.end, declares_export);
}

// False for the `default` that hopc adds to every script, and for the temporaries of a pattern.
bool SourcePrinter::is_own_export(Node exported) {
  if (exported.is(Class::J2SRedirect)) return true;
  if (exported.is(Class::J2SExportDefault)) return false;
  const std::string_view local = program_.text(local_name(exported));
  const Node declaration = exported.optional(Field::decl);
  // On 3.3 a program's own `export default` differs by having a J2SInit.
  if (local == "default" && declaration.kind() == Class::J2SDecl) {
    return has(declaration, kInitialised);
  }
  return !local.starts_with('%');
}

// `default = module.exports`, as 3.7 and as 3.3 write it.
bool SourcePrinter::is_added_export(Node statement) {
  if (statement.kind() == Class::J2SExportDefault) return true;
  if (!resolved_ || statement.kind() != Class::J2SStmtExpr) return false;
  const Node assignment = statement.child(Field::expr);
  if (assignment.kind() != Class::J2SAssig) return false;
  const Node declaration = declaration_used(assignment.child(Field::lhs));
  return declaration && declaration.text(Field::id) == "default";
}

void SourcePrinter::index_exports() {
  redirects_.clear();
  export_lists_.clear();
  for (const Node exported : program_.root().children(Field::exports)) {
    if (exported.is(Class::J2SRedirect)) {
      redirects_[exported.child(Field::import).id()].push_back(exported);
    } else if (!exported.flag(Field::decl) && offset_of(exported) >= 0) {
      export_lists_[offset_of(exported)].push_back(exported);
    }
  }
}

Node SourcePrinter::export_of(Node declaration) {
  if (!declaration || declaration.is(Class::J2SDeclImport)) return {};
  if (!declaration.has(Field::exports)) return declaration.optional(Field::export_);
  const NodeList exports = declaration.children(Field::exports);
  return exports.empty() ? Node() : exports.back();
}

// True if each variable of these steps is exported under its own name.
bool SourcePrinter::is_exported(Range steps) {
  if (!is_top_level()) return false;
  bool any = false;
  for (std::size_t index = steps.begin; index < steps.end; ++index) {
    const Node declaration = steps_[index].declaration;
    if (is_temporary(declaration)) continue;
    const Node exported = export_of(declaration);
    if (!exported || has(exported, kExported) || has(declaration, kRenamed) ||
        exported.get(Field::alias) != declaration.get(Field::id)) {
      return false;
    }
    any = true;
  }
  return any;
}

void SourcePrinter::note_exported(Range steps) {
  shows_module_ = true;
  for (std::size_t index = steps.begin; index < steps.end; ++index) {
    if (const Node exported = export_of(steps_[index].declaration)) set(exported, kExported);
  }
}

// Before a function or a class.
void SourcePrinter::put_export_keyword(Node declaration) {
  const Node exported = is_top_level() ? export_of(declaration) : Node();
  if (!exported || has(exported, kExported)) return;
  const bool as_default = exported.text(Field::alias) == "default";
  if (!as_default && exported.get(Field::alias) != declaration.get(Field::id)) return;
  put(as_default ? "export default " : "export ");
  set(exported, kExported);
  shows_module_ = true;
}

void SourcePrinter::default_export(const Step& step) {
  if (!is_top_level() || !step.value) refuse(step.declaration, "`export default` in this place");
  if (const Node exported = export_of(step.declaration)) set(exported, kExported);
  shows_module_ = true;
  put("export default ");
  if (step.value.kind() == Class::J2SFun || step.value.kind() == Class::J2SClass) {
    return expression(step.value, Level::assignment);
  }
  // Anything longer that opens with `function` or `class` needs parentheses.
  if (step.value.kind() != Class::J2SObjInit) statement_start_ = out_.size();
  expression(step.value, Level::assignment);
  put(';');
  semicolon_place_ = out_.size();
}

// A name on the far side of an import or export: any word, or else a string.
void SourcePrinter::export_name(Value name) {
  const std::string_view text = program_.text(name);
  is_plain_name(text) || is_identifier(text) ? put(text) : append_string(text, out_);
}

void SourcePrinter::export_list(const std::vector<Node>& exports) {
  shows_module_ = true;
  put("export {");
  for (const Node& exported : exports) {
    put(&exported == exports.data() ? " " : ", ");
    set(exported, kExported);
    const Value local = local_name(exported);
    const bool redirects = exported.is(Class::J2SRedirect);
    if (redirects && !has(exported.child(Field::import), kExported)) {
      refuse(exported, "an export from a module that is not imported");
    }
    redirects ? export_name(local) : name(local, exported);
    if (exported.get(Field::alias) == local) continue;
    put(" as ");
    export_name(exported.get(Field::alias));
  }
  put(exports.empty() ? "}" : " }");
}

bool SourcePrinter::export_list_at(Node nop) {
  const auto found = export_lists_.find(offset_of(nop));
  if (found == export_lists_.end() && !is_empty_export(nop)) return false;
  export_list(found != export_lists_.end() ? found->second : std::vector<Node>());
  if (found != export_lists_.end()) export_lists_.erase(found);
  end_open_statement();
  return true;
}

// 3.3's `export { a as b }`.
void SourcePrinter::export_variables(Node node) {
  const NodeList uses = node.children(Field::refs);
  const List aliases = node.list(Field::aliases);
  shows_module_ = true;
  put("export {");
  for (std::size_t index = 0; index < uses.size(); ++index) {
    put(index == 0 ? " " : ", ");
    reference(uses[index]);
    put(" as ");
    export_name(aliases[index]);
  }
  put(" }");
  end_open_statement();
}

// `import a, { b } from "m"` arrives as two imports.
bool SourcePrinter::is_combined_import(Node node) {
  if (node.kind() != Class::J2SSeq) return false;
  const NodeList parts = node.children(Field::nodes);
  return parts.size() == 2 && parts[0].is(Class::J2SImport) && parts[1].is(Class::J2SImport) &&
         is_default_import(parts[0]) && parts[0].text(Field::path) == parts[1].text(Field::path);
}

void SourcePrinter::import_names(NodeList names) {
  if (names.size() == 1 && names[0].text(Field::id) == "*") {
    put("* as ");
    return name(names[0].get(Field::alias), names[0]);
  }
  put('{');
  for (std::size_t index = 0; index < names.size(); ++index) {
    const Node imported = names[index];
    put(index == 0 ? " " : ", ");
    if (imported.get(Field::id) != imported.get(Field::alias)) {
      export_name(imported.get(Field::id));
      put(" as ");
    }
    name(imported.get(Field::alias), imported);
  }
  put(names.empty() ? "}" : " }");
}

void SourcePrinter::import_statement(Node node) {
  if (!is_top_level()) refuse(node, "an import inside a block or a function");
  const bool combined = node.is(Class::J2SSeq);
  const Node first = combined ? node.children(Field::nodes)[0] : node;
  const Node last = combined ? node.children(Field::nodes)[1] : node;
  if (last.optional(Field::dollarpath).is(Class::J2SDollar)) refuse(last.child(Field::dollarpath));
  const Value names = last.get(Field::names);
  if (!names.is(Kind::list) ||
      !std::ranges::all_of(program_.items(names), [](Value each) { return each.is(Kind::node); })) {
    refuse(last, "hopc 3.3's form of `import *` or `export from`");
  }
  shows_module_ = true;

  if (const auto found = redirects_.find(last.id()); found != redirects_.end()) {
    const Node redirect = found->second.front();
    set(last, kExported);
    if (!redirect.is(Class::J2SRedirectNamespace)) {
      export_list(found->second);
    } else {
      // Once hopc has read the other module, it lists what `*` stands for as well.
      for (const Node each : found->second) set(each, kExported);
      put(redirect.text(Field::alias) == "*" ? "export *" : "export * as ");
      if (redirect.text(Field::alias) != "*") export_name(redirect.get(Field::alias));
    }
    put(" from ");
  } else if (combined || !last.list(Field::names).empty()) {
    put("import ");
    if (is_default_import(first)) {
      name(first.children(Field::names)[0].get(Field::alias), first);
      if (combined) put(", ");
    }
    if (combined || !is_default_import(first)) import_names(last.children(Field::names));
    put(" from ");
  } else {
    put("import ");
  }
  append_string(last.text(Field::path), out_);
  if (program_.is_new(last) && !resolved_) put(';');
  end_open_statement();
}

}  // namespace hopstage::print
