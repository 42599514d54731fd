#include "schema/parse/tree.hpp"

#include <fmt/compile.h>

namespace hopstage::parse {

using enum Class;

Value Tree::made_up_name(std::string_view prefix) const {
  return symbol(fmt::format("{}{}", prefix, program_->node_count()));
}

Value Tree::place_name(std::string_view prefix, Offset at) const {
  // Every function repeats the file's name, so a huge one must not be repeated whole.
  constexpr std::size_t kLongestFile = 255;
  const std::string_view file = program_->file();
  fmt::memory_buffer name;
  fmt::format_to(fmt::appender(name), FMT_COMPILE("{}@{}:{}"), prefix,
                 file.size() <= kLongestFile ? file : "source", at);
  return symbol({name.data(), name.size()});
}

Node Tree::undefined(Offset at) const {
  return make(J2SUndefined, at, {{Field::type, symbols_.undefined}});
}

Node Tree::string(Offset at, std::string_view text) const {
  return make(J2SString, at, {{Field::val, program_->string(text)}});
}

Node Tree::integer(Offset at, std::int64_t value) const {
  return make(J2SNumber, at, {{Field::val, program_->integer(value)}});
}

Node Tree::use(Offset at, Node declaration) const {
  return make(J2SRef, at, {{Field::decl, declaration}});
}

Node Tree::hop_name(Offset at, std::string_view id) const {
  return make(J2SHopRef, at, {{Field::id, symbol(id)}, {Field::type, symbol("any")}});
}

Node Tree::javascript_pragma(Offset at, std::string_view text) const {
  return make(J2SPragma, at,
              {{Field::lang, symbol("javascript")}, {Field::expr, program_->string(text)}});
}

Node Tree::paren(Offset at, Node inner) const { return make(J2SParen, at, {{Field::expr, inner}}); }

Node Tree::array(Offset at, Value elements) const {
  const auto length = static_cast<std::int64_t>(program_->item_span(elements).size());
  return make(J2SArray, at,
              {{Field::type, symbols_.array},
               {Field::len, program_->integer(length)},
               {Field::exprs, elements}});
}

Node Tree::access(Offset at, Node object, Node key) const {
  return make(J2SAccess, at, {{Field::obj, object}, {Field::field, key}});
}

Node Tree::binary(Offset at, Value op, Node left, Node right) const {
  return make(J2SBinary, at, {{Field::op, op}, {Field::lhs, left}, {Field::rhs, right}});
}

Node Tree::assignment(Offset at, Node target, Node value) const {
  return make(J2SAssig, at, {{Field::lhs, target}, {Field::rhs, value}});
}

Node Tree::call(Offset at, Node callee, Value arguments) const {
  return make(J2SCall, at,
              {{Field::fun, callee},
               {Field::protocol, protocol_of(arguments)},
               {Field::thisargs, list({undefined(at)})},
               {Field::args, arguments}});
}

Node Tree::hop_call(Offset at, Node callee, Value arguments) const {
  return make(
      J2SCall, at,
      {{Field::fun, callee}, {Field::thisargs, Value::empty_list()}, {Field::args, arguments}});
}

Node Tree::statement(Offset at, Node expression) const {
  return make(J2SStmtExpr, at, {{Field::expr, expression}});
}

Node Tree::block(Offset at, Offset end, Value statements) const {
  return make(J2SBlock, at, {{Field::endloc, position(end)}, {Field::nodes, statements}});
}

Node Tree::declarations(Offset at, Value declared) const {
  return make(J2SVarDecls, at, {{Field::decls, declared}});
}

Node Tree::variable(Offset at, Value id, Binder binder, Node value) const {
  if (binder == Binder::var && !value) return make(J2SDecl, at, {{Field::id, id}});
  return make(J2SDeclInit, at,
              {{Field::id, id},
               {Field::binder, binder == Binder::var ? Value() : symbols_.let},
               {Field::writable, binder == Binder::constant ? kFalse : Value()},
               {Field::val, value ? value : undefined(at)}});
}

Node Tree::shallow_copy(Node node) const {
  const Node copy = program_->make(node.info());
  std::copy_n(program_->slots(node.id()), node.info().fields.size(), program_->slots(copy.id()));
  return copy;
}

Node Tree::copy_target(Node target) const {
  const auto is_copied = [](Node node) {
    return node.is(J2SUnresolvedRef) || node.is(J2SAccess) || node.is(J2SParen);
  };
  if (!is_copied(target)) return target;
  const Node result = shallow_copy(target);
  // `a.b.c` can be any length; only brackets, whose nesting has a limit, recurse.
  for (Node copy = result; !copy.is(J2SUnresolvedRef);) {
    if (copy.is(J2SAccess)) copy.set(Field::field, copy_target(copy.child(Field::field)));
    const Field inner = copy.is(J2SAccess) ? Field::obj : Field::expr;
    if (!is_copied(copy.child(inner))) break;
    const Node next = shallow_copy(copy.child(inner));
    copy.set(inner, next);
    copy = next;
  }
  return result;
}

Value Tree::protocol_of(Value arguments) const {
  for (const Value argument : program_->item_span(arguments)) {
    if (program_->node(argument).kind() == J2SSpread) return symbol("spread");
  }
  return {};
}

}  // namespace hopstage::parse
