// Declarations of variables, functions and classes.

#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

// A J2SVarDecls, or a declaration that a stage has put in place of one.
class Declarators {
 public:
  explicit Declarators(Node node) : node_(node) {
    if (node.kind() == Class::J2SVarDecls) list_ = node.children(Field::decls);
  }
  std::size_t size() const { return list_ ? list_->size() : 1; }
  Node operator[](std::size_t index) const {
    const Node declaration = list_ ? (*list_)[index] : node_;
    if (!declaration.is(Class::J2SDecl) && !declaration.is(Class::J2SDeclPattern)) {
      refuse(declaration);
    }
    return declaration;
  }

 private:
  Node node_;
  std::optional<NodeList> list_;
};

void require_value(Node declaration, std::string_view keyword) {
  if (declaration.kind() == Class::J2SDeclPattern && keyword.ends_with("using ")) {
    refuse(declaration, "a pattern declared with `using`");
  }
  const bool needs_one =
      (keyword != "var " && keyword != "let ") || declaration.kind() == Class::J2SDeclPattern;
  if (needs_one && !declaration.optional(Field::val)) {
    refuse(declaration, "a constant or a pattern that has no value");
  }
}

}  // namespace

std::string_view keyword_of(Node declaration) {
  const std::string_view binder = declaration.text(Field::binder);
  if (binder == "var" || binder == "param") return "var ";
  if (binder == "using") return "using ";
  if (binder == "await-using") return "await using ";
  return declaration.flag(Field::writable) ? "let " : "const ";
}

// One statement for each run of declarations with the same keywords.
void SourcePrinter::declaration_statement(Node node) {
  const Declarators all(node);
  if (all.size() == 1 && function_or_class_declaration(all[0])) return;
  std::pair<std::string_view, std::string_view> current;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Node declaration = all[index];
    const std::pair keywords(export_keyword(declaration, false), keyword_of(declaration));
    if (keywords == current) {
      put(", ");
    } else {
      if (index > 0) {
        put(';');
        new_line();
      }
      put(keywords.first);
      put(keywords.second);
    }
    current = keywords;
    require_value(declaration, keywords.second);
    declarator(declaration, keywords.second == "let " && declaration.is(Class::J2SDecl));
  }
  put(';');
}

// False for anything else, and for a class that a stage has wrapped, which `let` can declare.
bool SourcePrinter::function_or_class_declaration(Node declaration) {
  const bool is_function = declaration.is(Class::J2SDeclFun);
  if (!is_function && !declaration.is(Class::J2SDeclClass)) return false;
  const Node value = without_parentheses(declaration.child(Field::val));
  if (is_function && (!value.is(Class::J2SFun) || value.is(Class::J2SArrow))) {
    refuse(declaration, "a function declaration whose value is no plain function");
  }
  if (!is_function &&
      (!value.is(Class::J2SClass) || (value.optional(Field::decl) != declaration &&
                                      value.get(Field::name) != declaration.get(Field::id)))) {
    return false;
  }
  put(export_keyword(declaration, true));
  if (value.is(Class::J2SRecord)) put("sealed ");
  is_function ? function(value, declaration) : class_definition(value, declaration);
  if (value.is(Class::J2SSvc) && value.flag(Field::import)) put(';');
  return true;
}

void SourcePrinter::declarations_in_head(Node node, bool of_for_in) {
  const Declarators all(node);
  if (of_for_in && all.size() != 1) refuse(node, "a for-in that has not one variable");
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Node declaration = all[index];
    const std::string_view keyword = keyword_of(declaration);
    if (keyword != keyword_of(all[0])) refuse(declaration, "two kinds of declaration in one `for`");
    put(index == 0 ? keyword : ", ");
    if (!of_for_in) require_value(declaration, keyword);
    declarator(declaration, of_for_in || (keyword == "let " && declaration.is(Class::J2SDecl)));
  }
}

// A name or a pattern, with its value or its default.
void SourcePrinter::declarator(Node declaration, bool undefined_is_implied) {
  mark(declaration);
  if (declaration.kind() == Class::J2SDeclPattern) {
    pattern(without_parentheses(declaration.child(Field::pattern)));
  } else if (declaration.is(Class::J2SDecl)) {
    variable(declaration);
    annotation(declaration, Field::utype);
  } else {
    refuse(declaration);
  }
  const Node value = declaration.optional(Field::val);
  if (!value || (undefined_is_implied && is_left_out(value))) return;
  put(" = ");
  operand(declaration, Field::val);
}

}  // namespace hopstage::print
