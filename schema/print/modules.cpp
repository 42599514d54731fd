// The program as a whole, with its imports and exports.

#include <algorithm>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage::print {
namespace {

std::string_view hashbang_of(std::string_view source) {
  if (!source.starts_with("#!")) return {};
  const auto end = std::ranges::find_if(source, [](char c) { return c < ' ' && c != '\t'; });
  return source.substr(0, std::min<std::size_t>(end - source.begin(), source.find('\xE2')));
}

bool is_whole_word(std::string_view text) {
  Token token;
  Lexer(text, {}).next(token);
  return is_word(token.kind) && !token.needs_decoding && token.end - token.begin == text.size();
}

}  // namespace

void SourcePrinter::print() {
  const Node root = program_.root();
  if (program_.tree() != TreeKind::written) {
    refuse(root, "hopc's own graph, from later in its driver than `symbol`");
  }
  out_.reserve(out_.size() + program_.source().value_or("").size());
  put(hashbang_of(program_.source().value_or("")));
  print_statements();
}

void SourcePrinter::print_statements() {
  const Node root = program_.root();
  const bool is_module = root.flag(Field::ismodule);
  directives(root);
  if (root.text(Field::mode) == "strict" && !is_module && !has_directive(root, "use strict")) {
    new_line();
    quoted("use strict");
    put(';');
    prologue_end_ = out_.size();
  }
  statements(flatten(root));
  if (has_last_exports()) {
    new_line();
    last_exports();
  }
  if (out_.size() > start_of_code_) put(style().line_end);
}

bool SourcePrinter::has_last_exports() const {
  return !exported_apart_.empty() || (program_.root().flag(Field::ismodule) && !shows_module_);
}

void SourcePrinter::last_exports() {
  export_names(exported_apart_, true);
  if (style().semicolons) put(';');
}

void SourcePrinter::require_top_level(Node node) {
  if (depth_ == client_depth_) return;
  if (!is_top_level()) refuse(node, "an import or an export inside a block or a function");
  shows_module_ = true;
}

// What to write before a declaration or a pattern. Exports that it cannot say go in a list.
std::string_view SourcePrinter::export_keyword(Node declaring, bool may_be_default) {
  if (declaring.is(Class::J2SDecl) && !declaring.optional(Field::export_)) return {};
  std::vector<Node> exported = declarations_in(declaring);
  const bool all =
      std::erase_if(exported, [](Node each) { return !each.optional(Field::export_); }) == 0;
  if (exported.empty()) return {};
  const auto alias_of = [](Node each) { return each.child(Field::export_).text(Field::alias); };
  const auto keeps_name = [&](Node each) { return alias_of(each) == each.text(Field::id); };
  // A `var` belongs to the module, whatever block it stands in.
  const bool is_var = !may_be_default && declaring.text(Field::binder) == "var";
  if (!is_var || in_function_ || is_top_level()) {
    require_top_level(declaring);
    const bool disposes = !using_keywords(declaring).empty();
    if (all && !disposes && std::ranges::all_of(exported, keeps_name)) return "export ";
    if (may_be_default && alias_of(declaring) == "default") return "export default ";
  }
  exported_apart_.insert(exported_apart_.end(), exported.begin(), exported.end());
  return {};
}

void SourcePrinter::export_default(Node node) {
  require_top_level(node);
  put("export default ");
  const Node value = without_parentheses(node.child(Field::expr));
  if (node.flag(Field::declaration) && is_anonymous_function(value) &&
      (value.kind() == Class::J2SFun || value.kind() == Class::J2SClass)) {
    return token_first(value);
  }
  // Any other value that opens with `function` or `class` needs parentheses.
  if (value.kind() != Class::J2SObjInit) statement_start_ = out_.size();
  operand(node, Field::expr);
  put(';');
}

// A name on the far side of an import or export: any word, or else a string.
void SourcePrinter::export_name(Value name) {
  const std::string_view text = program_.text(name);
  is_whole_word(text) ? put(text) : quoted(text);
}

// The path, and any attributes.
void SourcePrinter::module_source(Node statement) {
  const Node computed = statement.optional(Field::dollarpath);
  computed.is(Class::J2SDollar) ? server_value(computed) : quoted(statement.text(Field::path));
  const NodeList attributes = statement.children(Field::attributes);
  if (attributes.empty()) return;
  put(statement.flag(Field::asserts) ? " assert {" : " with {");
  for (std::size_t index = 0; index < attributes.size(); ++index) {
    put(index == 0 ? " " : ", ");
    export_name(attributes[index].get(Field::name));
    put(": ");
    quoted(attributes[index].text(Field::val));
  }
  put(" }");
}

// Each is a J2SExport, or a declaration that has one.
void SourcePrinter::export_names(const std::vector<Node>& exports, bool are_local) {
  put("export {");
  for (const Node& each : exports) {
    put(&each == exports.data() ? " " : ", ");
    exported_name(each, are_local);
  }
  put(exports.empty() ? "}" : " }");
}

void SourcePrinter::exported_name(Node node, bool is_local) {
  const Node entry = node.is(Class::J2SDecl) ? node.child(Field::export_) : node;
  if (entry.kind() != Class::J2SExport) refuse(entry);
  // A stage may have renamed the declaration.
  const Node declaration = is_local && node == entry ? entry.optional(Field::decl) : Node();
  const Value local = (declaration ? declaration : node).get(Field::id);
  is_local ? name(local, node) : export_name(local);
  if (entry.get(Field::alias) == local) return;
  put(" as ");
  export_name(entry.get(Field::alias));
}

// Between the braces of an import.
void SourcePrinter::imported_name(Node node) {
  if (node.get(Field::id) != node.get(Field::alias)) {
    export_name(node.get(Field::id));
    put(" as ");
  }
  name(node.get(Field::alias), node);
}

void SourcePrinter::export_statement(Node node) {
  require_top_level(node);
  const std::vector<Node> names = node.children(Field::names).to_vector();
  const bool has_path = node.flag(Field::path);
  if (!has_path || std::ranges::none_of(names, is_star)) {
    export_names(names, !has_path);
  } else if (names.size() > 1) {
    refuse(node, "`export *` together with other names");
  } else if (names[0].text(Field::alias) == "*" && !names[0].flag(Field::quotedalias)) {
    put("export *");
  } else {
    put("export * as ");
    export_name(names[0].get(Field::alias));
  }
  if (has_path) {
    put(" from ");
    module_source(node);
  }
  put(';');
}

void SourcePrinter::import_statement(Node node) {
  require_top_level(node);
  const Value listed = node.get(Field::names);
  if (!listed.is(Kind::list) || !std::ranges::all_of(program_.items(listed), [](Value each) {
        return each.is(Kind::node);
      })) {
    refuse(node, "hopc 3.3's form of `import *` or `export from`");
  }
  const NodeList names = node.children(Field::names);
  const auto local_name = [&](Node imported) { name(imported.get(Field::alias), imported); };
  put("import ");
  std::size_t next = 0;
  if (!names.empty() && names[0].text(Field::id) == "default") {
    local_name(names[next++]);
    if (next < names.size()) put(", ");
  }
  if (next + 1 == names.size() && is_star(names[next])) {
    put("* as ");
    local_name(names[next]);
  } else if (next < names.size()) {
    for (const std::size_t first = next; next < names.size(); ++next) {
      const Node imported = names[next];
      if (is_star(imported)) refuse(imported, "`import *` among other names");
      put(next == first ? "{ " : ", ");
      imported_name(imported);
    }
    put(" }");
  }
  if (!names.empty()) put(" from ");
  module_source(node);
  put(';');
}

}  // namespace hopstage::print
