#include "stages/cover/sites.hpp"

#include <algorithm>

#include "schema/graph/operators.hpp"
#include "schema/graph/written.hpp"

namespace hopstage::cover {

bool is_logical(Node node) {
  return node.kind() == Class::J2SBinary && short_circuits(node.text(Field::op));
}

bool is_counted(Node statement) {
  return !statement.is(Class::J2SSeq) && !statement.is(Class::J2SNop) &&
         !statement.is(Class::J2SDecl) && !statement.is(Class::J2SImport) &&
         !statement.is(Class::J2SExportList) && !statement.is(Class::J2SExportDefault);
}

bool is_inert_declaration(Node declaration) {
  if (!declaration.is(Class::J2SDecl) || !using_keywords(declaration).empty()) return false;
  const Node value = declaration.optional(Field::val);
  return !value || value.is(Class::J2SFun) ||
         (value.is(Class::J2SLiteral) && !value.is(Class::J2SArray));
}

bool is_inert(Node statement) {
  if (statement.kind() != Class::J2SVarDecls) {
    return statement.is(Class::J2SNop) || statement.is(Class::J2SDeclFun);
  }
  return std::ranges::all_of(statement.children(Field::decls), is_inert_declaration);
}

Node written_value(Node declaration) {
  const Node value = declaration.optional(Field::val);
  return value.is(Class::J2SUndefined) || declaration.is(Class::J2SDeclClass) ? Node() : value;
}

}  // namespace hopstage::cover
