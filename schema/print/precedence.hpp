// How tightly each expression binds, and how tightly each place wants it to. An expression needs
// parentheses where level_of(it) < operand_level(parent, field).
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"

// Inlined where the field is known, a table leaves one case. With no optimiser to drop the others,
// inlining would only swell the frames of a recursive caller.
#ifdef __OPTIMIZE__
#define HOPSTAGE_FOLDED [[gnu::always_inline]] inline
#else
#define HOPSTAGE_FOLDED inline
#endif

namespace hopstage::print {

enum class Level : std::uint8_t {
  comma,
  assignment,
  conditional,
  coalesce,
  logical_or,
  logical_and,
  bit_or,
  bit_xor,
  bit_and,
  equality,
  relational,
  shift,
  additive,
  multiplicative,
  exponent,
  unary,
  update,
  optional_chain,
  call,
  primary,
};

struct Operator {
  std::string_view name;  // hopc's
  std::string_view text;
  Level level;
};

inline bool is_negative(Node number) {
  const Value value = number.get(Field::val);
  if (value.is(Kind::big)) return number.program().text(value).starts_with('-');
  return std::signbit(number.program().number_of(value));
}

class Precedence {
 public:
  explicit Precedence(Program& program) : operators_(program.symbol_count()) {}

  // Of a J2SBinary or a J2SAssigOp. Raises `not-javascript` for one that JavaScript lacks.
  const Operator& operator_of(Node node) {
    const Value op = node.get(Field::op);
    const Operator* known = op.is(Kind::symbol) ? operators_[op.payload()] : nullptr;
    return known != nullptr ? *known : look_up(node);
  }

  HOPSTAGE_FOLDED Level level_of(Node node) {
    switch (node.kind()) {
      case Class::J2SSequence:
        return Level::comma;
      case Class::J2SAssig:
      case Class::J2SAssigOp:
      case Class::J2SArrow:
        return Level::assignment;
      case Class::J2SYield:
        return node.flag(Field::await) ? Level::unary : Level::assignment;
      case Class::J2SCond:
        return Level::conditional;
      case Class::J2SBinary:
        return operator_of(node).level;
      case Class::J2SUnary:
        return Level::unary;
      case Class::J2SNumber:
      case Class::J2SOctalNumber:
        return is_negative(node) ? Level::unary : Level::primary;
      case Class::J2SPrefix:
      case Class::J2SPostfix:
        return Level::update;
      case Class::J2SOptionalChain:
        return Level::optional_chain;
      case Class::J2SAccess:
      case Class::J2SCall:
      case Class::J2STaggedTemplate:
      case Class::J2SImportDynamic:
        return Level::call;
      default:
        return Level::primary;
    }
  }

  // The loosest level that can stand in that field. `body` is the value of a concise arrow.
  HOPSTAGE_FOLDED Level operand_level(Node parent, Field field) {
    const Class kind = parent.kind();
    switch (field) {
      case Field::obj:
        if (kind == Class::J2SAccess) return Level::call;
        return kind == Class::J2SForIn && parent.text(Field::op) != "in" ? Level::assignment
                                                                         : Level::comma;
      case Field::fun:
      case Field::tag:
      case Field::target:
        return Level::call;
      case Field::clazz:
        return holds_call(parent.child(field)) ? Level::primary : Level::call;
      case Field::super:
        return Level::optional_chain;
      case Field::lhs:
        return kind == Class::J2SBinary ? left_level(parent) : Level::call;
      case Field::rhs:
        return kind == Class::J2SBinary ? right_level(parent) : Level::assignment;
      case Field::test:
        return kind == Class::J2SCond ? Level::coalesce : Level::comma;
      case Field::exprs:
        return kind == Class::J2STemplate || kind == Class::J2STaggedTemplate ? Level::comma
                                                                              : Level::assignment;
      case Field::expr:
        if (kind == Class::J2SUnary || kind == Class::J2SYield) return level_of(parent);
        if (kind == Class::J2SOptionalChain) return Level::call;
        return kind == Class::J2SSpread || kind == Class::J2SExportDefault ? Level::assignment
                                                                           : Level::comma;
      case Field::args:
      case Field::body:
      case Field::default_:
      case Field::else_:
      case Field::name:
      case Field::options:
      case Field::path:
      case Field::then:
      case Field::val:
        return Level::assignment;
      default:
        return Level::comma;
    }
  }

 private:
  const Operator& look_up(Node node);
  static bool holds_call(Node callee);

  // `??` does not mix with `||` and `&&`, and `-a ** b` is not allowed.
  Level left_level(Node binary) {
    const Level level = operator_of(binary).level;
    if (level == Level::exponent) return Level::update;
    if (level != Level::coalesce) return level;
    return level_of(binary.child(Field::lhs)) == level ? level : Level::bit_or;
  }
  Level right_level(Node binary) {
    const Level level = operator_of(binary).level;
    if (level == Level::coalesce) return Level::bit_or;
    return level == Level::exponent ? level : static_cast<Level>(static_cast<int>(level) + 1);
  }

  std::vector<const Operator*> operators_;  // by symbol; null until looked up
};

}  // namespace hopstage::print
