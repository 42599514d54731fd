#include "schema/links/commonjs.hpp"

namespace hopstage {

bool is_member(Node node, std::string_view object, std::string_view property) {
  return node.is(Class::J2SAccess) && name_in(node.child(Field::obj)) == object &&
         property_in(node) == property;
}

bool is_exports(Node node) {
  return name_in(node) == "exports" || is_member(node, "module", "exports");
}

Node argument_of(Node call, std::size_t index) {
  const bool has_it = call.is(Class::J2SCall) && index < call.list(Field::args).size();
  return has_it ? call.children(Field::args)[index] : Node();
}

bool is_require(Node node) {
  return argument_of(node, 0).is(Class::J2SString) && name_in(node.child(Field::fun)) == "require";
}

bool defines_export(Node node) {
  return is_exports(argument_of(node, 0)) &&
         is_member(node.child(Field::fun), "Object", "defineProperty");
}

bool is_export_target(Node target) {
  return target.is(Class::J2SAccess) && property_in(target) &&
         (is_exports(target) || is_exports(target.child(Field::obj)));
}

bool is_export_form(const Cursor& cursor, bool at_top_level) {
  const Node node = cursor.node();
  const Node parent = cursor.parent();
  const bool is_exported = parent.is(Class::J2SAssig) && is_exports(parent.child(Field::lhs));
  if (node.is(Class::J2SObjInit)) return is_exported || defines_export(parent);
  return defines_export(node) || (is_require(node) && (is_exported || at_top_level));
}

bool is_reexport(Node node) {
  if (!node.is(Class::J2SCall)) return false;
  const Node callee = node.child(Field::fun);
  const bool is_method = callee.is(Class::J2SAccess);
  const std::string_view name = is_method ? property_in(callee).value_or("") : name_in(callee);
  if (name == "__exportStar" || name == "__export") return is_require(argument_of(node, 0));
  if (name == "forEach" && is_method) {
    const Node keys = callee.child(Field::obj);
    return name_in(argument_of(keys, 0)).starts_with('_') &&
           is_member(keys.child(Field::fun), "Object", "keys");
  }
  const Node descriptor = argument_of(node, 2);
  if (!descriptor.is(Class::J2SObjInit) || !defines_export(node)) return false;
  const NodeList members = descriptor.children(Field::inits);
  const Node last = members.empty() ? Node() : members.back().optional(Field::name);
  return last.is(Class::J2SString) && last.text(Field::val) == "get";
}

}  // namespace hopstage
