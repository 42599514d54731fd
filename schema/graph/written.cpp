#include "schema/graph/written.hpp"

#include <algorithm>

#include "schema/graph/operators.hpp"

namespace hopstage {

Value name_spelled(Node node) {
  if (node.is(Class::J2SSuper)) return node.program().symbol("super");
  if (node.is(Class::J2SRef)) node = node.child(Field::decl);
  const bool has_name =
      node.is(Class::J2SUnresolvedRef) || node.is(Class::J2SWithRef) || node.is(Class::J2SDecl);
  return has_name ? node.get(Field::id) : Value();
}

bool spells(Node node, std::string_view name) {
  const Value id = name_spelled(node);
  return id.is(Kind::symbol) && node.program().text(id) == name;
}

bool is_anonymous_function(Node value) {
  value = without_parentheses(value);
  if (value.is(Class::J2SClass)) return !value.flag(Field::name);
  return value.is(Class::J2SFun) && !value.flag(Field::decl);
}

Node name_giver(Node holder, Node child) {
  using enum Class;
  if (holder.is(J2SExportDefault)) return holder;
  if (holder.is(J2SDecl) || holder.is(J2SDataPropertyInit)) {
    if (holder.optional(Field::val) != child) return {};
    return holder.is(J2SDecl) ? holder : holder.child(Field::name);
  }
  const bool is_item = holder.is(J2SPatternItem);
  const bool assigns =
      holder.is(J2SAssigOp) ? short_circuits(holder.text(Field::op)) : holder.is(J2SAssig);
  if ((!is_item && !assigns) || holder.flag(Field::nameless) ||
      holder.optional(is_item ? Field::default_ : Field::rhs) != child) {
    return {};
  }
  const Node target = without_parentheses(holder.child(is_item ? Field::target : Field::lhs));
  return name_spelled(target) != Value() ? target : Node();
}

std::string_view name_given_by(Node giver) {
  if (giver.is(Class::J2SExportDefault)) return "default";
  if (giver.is(Class::J2SString)) return giver.text(Field::val);
  const Value name = name_spelled(giver);
  return name.is(Kind::symbol) ? giver.program().text(name) : std::string_view();
}

std::vector<Node> declarations_in(Node declaring) {
  std::vector<Node> found;
  for (std::vector<Node> pending{declaring}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (node.is(Class::J2SDecl)) {
      found.push_back(node);
    } else if (node.is(Class::J2SDeclPattern) || node.is(Class::J2SPatternItem)) {
      pending.push_back(node.child(node.has(Field::pattern) ? Field::pattern : Field::target));
    } else if (node.is(Class::J2SPattern) || node.is(Class::J2SVarDecls)) {
      const NodeList parts = node.children(node.has(Field::items) ? Field::items : Field::decls);
      for (std::size_t index = parts.size(); index-- > 0;) pending.push_back(parts[index]);
    }
    // Sharing can make a small pattern stand for a vast one.
    if (found.size() % 4096 == 4095) node.program().deadline().check();
  }
  return found;
}

Node declared_class(Node statement) {
  if (statement.kind() != Class::J2SVarDecls || statement.list(Field::decls).size() != 1) return {};
  const Node declaration = statement.children(Field::decls).front();
  const Node value = declaration.optional(Field::val);
  const bool declares = declaration.is(Class::J2SDeclClass) && value.is(Class::J2SClass) &&
                        value.get(Field::name) == declaration.get(Field::id);
  return declares ? declaration : Node();
}

std::string_view using_keywords(Node declaration) {
  const Value binder = declaration.has(Field::binder) ? declaration.get(Field::binder) : Value();
  const std::string_view text = binder.is(Kind::symbol) ? declaration.program().text(binder) : "";
  if (text == "await-using") return "await using";
  return text == "using" ? "using" : "";
}

bool is_spelled(Node node, const FieldInfo& field) {
  if (node.is(Class::J2SProgram)) return false;
  switch (field.known) {
    case Field::alias:
    case Field::asserts:
    case Field::async:
    case Field::await:
    case Field::computed:
    case Field::concise:
    case Field::declaration:
    case Field::export_:
    case Field::flags:
    case Field::generator:
    case Field::import:
    case Field::nameless:
    case Field::op:
    case Field::private_:
    case Field::quotedalias:
    case Field::quotedid:
    case Field::raw:
    case Field::rest:
    case Field::rutype:
    case Field::shorthand:
    case Field::static_:
    case Field::strings:
    case Field::utype:
      return true;
    case Field::id:
      return !node.is(Class::J2SLoop) && !node.is(Class::J2SSwitch);
    case Field::val:
      return field.role == Role::plain;
    case Field::name:
      return field.role == Role::plain && !node.is(Class::J2SFun);
    case Field::path:
      return node.is(Class::J2SImport) || node.is(Class::J2SExportList);
    case Field::binder:
    case Field::writable:
      return !node.is(Class::J2SDeclFun) && !node.is(Class::J2SDeclClass);
    case Field::decl:
      return node.is(Class::J2SFun) || node.is(Class::J2SRef);
    case Field::optional:
      return !node.is(Class::J2SDecl);
    case Field::escape:
      return node.is(Class::J2SDirective);
    case Field::type:
      return node.is(Class::J2SClassElement);
    default:
      return false;
  }
}

bool has_directive(Node holder, std::string_view text) {
  return holder.has(Field::directives) &&
         std::ranges::any_of(holder.children(Field::directives), [&](Node directive) {
           return directive.text(Field::val) == text && directive.list(Field::escape).empty();
         });
}

}  // namespace hopstage
