#include "stages/cover/sites.hpp"

#include "schema/print/rewritten_forms.hpp"
#include "stages/instrument/function_body.hpp"
#include "stages/instrument/runtime.hpp"

namespace hopstage::cover {

bool is_logical(Node node) {
  if (node.kind() != Class::J2SBinary) return false;
  const std::string_view op = node.text(Field::op);
  return (op == "&&" || op == "OR" || op == "??") && !is_logical_assignment(node) &&
         !is_pattern_default(node);
}

bool is_counted(Node statement) { return is_executed(statement) && !is_runtime(statement); }

bool is_inert_value(Node value) {
  return !value || value.is(Class::J2SFun) ||
         (value.is(Class::J2SLiteral) && !value.is(Class::J2SArray));
}

bool is_inert(Node statement) {
  if (statement.kind() != Class::J2SVarDecls) {
    return statement.is(Class::J2SNop) || statement.is(Class::J2SDeclFun);
  }
  for (const Node declaration : statement.children(Field::decls)) {
    if (!is_inert_value(declaration.optional(Field::val))) return false;
  }
  return true;
}

std::pair<Node, Field> written_value(Node declaration) {
  const Node value = declaration.optional(Field::val);
  if (is_temporary(declaration)) {
    const bool is_whole = value.is(Class::J2SDProducer) &&
                          value.optional(Field::decl) == declaration &&
                          declaration.text(Field::id).starts_with("%obj");
    return {is_whole ? value : Node(), Field::expr};
  }
  const bool counts = value && !value.is(Class::J2SUndefined) && !value.is(Class::J2SDConsumer) &&
                      !declaration.is(Class::J2SDeclClass) &&
                      declaration.text(Field::binder) != "class" &&
                      declaration.text(Field::id) != "default";
  return {counts ? declaration : Node(), Field::val};
}

Node concise_value(Node statement) {
  const Node value = statement.is(Class::J2SReturn) ? statement.child(Field::expr) : Node();
  return value && !value.is(Class::J2SUndefined) && same_place(statement, value) ? value : Node();
}

std::string_view name_of_target(Node target) {
  if (target.is(Class::J2SRef)) target = target.child(Field::decl);
  const bool is_named = target.is(Class::J2SDecl) || target.is(Class::J2SUnresolvedRef);
  return is_named && !is_temporary(target) ? target.text(Field::id) : std::string_view();
}

}  // namespace hopstage::cover
