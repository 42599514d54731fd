#include "stages/instrument/insertion.hpp"

#include <vector>

#include "schema/graph/builder.hpp"
#include "schema/graph/written.hpp"

namespace hopstage {

void insert_first(Node block, Node statement) {
  std::vector<Node> statements = block.children(Field::nodes).to_vector();
  statements.insert(statements.begin(), statement);
  block.set(Field::nodes, block.program().list(statements));
}

Node before_value(Node probe, Node value, std::string_view name) {
  const Builder build(value);
  if (!name.empty() && is_anonymous_function(value)) {
    // `{ name: function () {} }.name` names it just as well.
    const Node property = build.node(Class::J2SDataPropertyInit,
                                     {{Field::name, build.string(name)},
                                      {Field::val, value},
                                      {Field::computed, Value::boolean(name == "__proto__")}});
    value = build.access(
        build.node(Class::J2SObjInit, {{Field::inits, value.program().list({property})}}), name);
  }
  return build.sequence({probe, value});
}

bool is_method(const Cursor& function) {
  const Node parent = function.parent();
  return function.field() != Field::name &&
         (parent.is(Class::J2SMethodPropertyInit) || parent.is(Class::J2SAccessorPropertyInit));
}

}  // namespace hopstage
