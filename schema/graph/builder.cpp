#include "schema/graph/builder.hpp"

#include <cmath>

namespace hopstage {

Node Builder::node(Class kind, Program::Fields fields) const {
  const Node made = program_->make(kind, fields);
  Value* const values = program_->slots(made.id());
  for (const Field field : {Field::loc, Field::endloc}) {
    const std::uint8_t slot = made.info().slot_of(field);
    if (slot != ClassInfo::kNoSlot && values[slot] == Value()) values[slot] = loc_;
  }
  return made;
}

Node Builder::string(std::string_view text) const {
  return node(Class::J2SString, {{Field::val, program_->string(text)}});
}

Node Builder::number(double value) const {
  constexpr double kLargestExact = 9007199254740991.0;
  const bool whole = std::trunc(value) == value && std::abs(value) <= kLargestExact &&
                     !(value == 0 && std::signbit(value));
  const Value held =
      whole ? program_->integer(static_cast<std::int64_t>(value)) : program_->real(value);
  return node(Class::J2SNumber, {{Field::val, held}});
}

Node Builder::boolean(bool value) const {
  return node(Class::J2SBool, {{Field::val, Value::boolean(value)}});
}

Node Builder::undefined() const { return node(Class::J2SUndefined); }

Node Builder::name(std::string_view id) const {
  return node(Class::J2SUnresolvedRef, {{Field::id, program_->symbol(id)}});
}

Node Builder::use(Node declaration) const {
  return node(Class::J2SRef, {{Field::decl, declaration}});
}

Node Builder::global(std::string_view id) const {
  const Value wanted = program_->symbol(id);
  for (const Node header : program_->root().children(Field::headers)) {
    if (header.is(Class::J2SDecl) && header.get(Field::id) == wanted) return use(header);
  }
  return name(id);
}

Node Builder::access(Node object, std::string_view property) const {
  return node(Class::J2SAccess, {{Field::obj, object}, {Field::field, string(property)}});
}

Node Builder::call(Node callee, const Nodes& arguments) const {
  const Node made =
      node(Class::J2SCall, {{Field::fun, callee}, {Field::args, program_->list(arguments)}});
  if (program_->tree() == TreeKind::hopc) made.set(Field::thisargs, program_->list({undefined()}));
  return made;
}

Node Builder::binary(std::string_view op, Node left, Node right) const {
  return node(Class::J2SBinary,
              {{Field::op, program_->symbol(op)}, {Field::lhs, left}, {Field::rhs, right}});
}

Node Builder::sequence(const Nodes& expressions) const {
  const Node inner = node(Class::J2SSequence, {{Field::exprs, program_->list(expressions)}});
  return node(Class::J2SParen, {{Field::expr, inner}});
}

Node Builder::statement(Node expression) const {
  return node(Class::J2SStmtExpr, {{Field::expr, expression}});
}

Node Builder::block(const Nodes& statements) const {
  return node(Class::J2SBlock, {{Field::nodes, program_->list(statements)}});
}

Node Builder::variable(std::string_view id, Node value) const {
  const Node declaration =
      node(Class::J2SDeclInit, {{Field::id, program_->symbol(id)}, {Field::val, value}});
  return node(Class::J2SVarDecls, {{Field::decls, program_->list({declaration})}});
}

Node Builder::parameter(std::string_view id) const {
  return node(Class::J2SDecl,
              {{Field::id, program_->symbol(id)}, {Field::binder, program_->symbol("param")}});
}

Node Builder::function(std::string_view id, const Nodes& parameters, const Nodes& body) const {
  const Node value = node(Class::J2SFun, {{Field::name, program_->symbol(id)},
                                          {Field::mode, program_->root().get(Field::mode)},
                                          {Field::params, program_->list(parameters)},
                                          {Field::body, block(body)}});
  if (program_->tree() == TreeKind::hopc) {
    const Value self = program_->symbol("this");
    value.set(Field::thisp, node(Class::J2SDecl, {{Field::id, self},
                                                  {Field::_scmid, self},
                                                  {Field::binder, program_->symbol("let-opt")}}));
  }
  return node(Class::J2SDeclFun, {{Field::id, program_->symbol(id)}, {Field::val, value}});
}

Node Builder::try_finally(const Nodes& body, const Nodes& finally) const {
  return node(Class::J2STry, {{Field::body, block(body)},
                              {Field::catch_, node(Class::J2SNop)},
                              {Field::finally, block(finally)}});
}

}  // namespace hopstage
