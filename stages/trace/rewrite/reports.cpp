#include "stages/trace/rewrite/reports.hpp"

#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/written.hpp"

namespace hopstage::trace {

Locals::Locals(Program& program)
    : frame(program.text(fresh_name(program, "$frame"))),
      outcome(program.text(fresh_name(program, "$outcome"))),
      result(program.text(fresh_name(program, "$result"))),
      temporary(program.text(fresh_name(program, "$value"))),
      error(program.text(fresh_name(program, "$error"))) {}

Node Reports::frame() const {
  return function_->pauses ? report("at", {name(locals_->frame)}) : name(locals_->frame);
}

Node Reports::declare(std::string_view id, Node value, bool lexical) const {
  const Node statement = variable(id, value);
  // hopc takes no `var` in a "use hopscript" function.
  const Node holder = function_->node;
  if (lexical || (runtime_->for_hopc() && holder.is(Class::J2SFun) &&
                  holder.text(Field::mode) == "hopscript")) {
    statement.children(Field::decls).front().set(Field::binder, program().symbol("let"));
  }
  return statement;
}

Node Reports::assign(std::string_view variable, Node value) const {
  return node(Class::J2SAssig, {{Field::lhs, name(variable)}, {Field::rhs, value}});
}

Node Reports::keep(Node value) const {
  const bool takes_name = is_anonymous_function(value);
  return assign(locals_->temporary, takes_name ? sequence({number(0), value}) : value);
}

Node Reports::array(const Nodes& items) const {
  return node(Class::J2SArray,
              {{Field::len, program().integer(static_cast<std::int64_t>(items.size()))},
               {Field::exprs, program().list(items)}});
}

}  // namespace hopstage::trace
