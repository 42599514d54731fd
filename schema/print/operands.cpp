// Expressions that open with a token of their own.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

bool starts_with_object(Node operand) {
  while (const Node before = link_before(operand)) operand = before;
  return operand.is(Class::J2SObjInit);
}

// Apart from token_first, whose frame is on the stack once for each level of nesting.
[[noreturn]] void refuse_operand(Node node) {
  if (node.is(Class::J2SHopRef)) refuse(node, "Hop's own " + quoted_excerpt(node.text(Field::id)));
  if (node.is(Class::J2SPragma)) refuse(node, "a J2SPragma, which holds code for Hop's compiler");
  refuse(node);
}

}  // namespace

void SourcePrinter::token_first(Node node) {
  const Class kind = node.kind();
  if (kind != Class::J2SObjectPattern && is_misread_first(node)) return parenthesised(node);
  // An object's position is its closing brace.
  if (kind != Class::J2SObjInit && kind != Class::J2SObjectPattern) mark(node);
  switch (kind) {
    case Class::J2SUnresolvedRef:
    case Class::J2SGlobalRef:
    case Class::J2SWithRef:
    case Class::J2SRef:
    case Class::J2SLetRef:
      return reference(node);
    case Class::J2SThis:
      return put("this");
    case Class::J2SSuper:
      return put("super");
    case Class::J2SString:
      return string(node);
    case Class::J2SNumber:
    case Class::J2SOctalNumber:
      return number(node);
    case Class::J2SBool:
      return put(node.flag(Field::val) ? "true" : "false");
    case Class::J2SNull:
      return put("null");
    case Class::J2SUndefined:
      return undefined();
    case Class::J2SRegExp:
      return regexp(node);
    case Class::J2SParen:
      return parenthesised(node.child(Field::expr));
    case Class::J2SArray:
      return array(node);
    case Class::J2SObjInit:
      return object(node);
    case Class::J2SArrayPattern:
    case Class::J2SObjectPattern:
      return pattern(node);
    case Class::J2STemplate:
      return plain_template(node);
    case Class::J2SFun:
    case Class::J2SArrow:
    case Class::J2SSvc:
      return function(node, node.optional(Field::decl));
    case Class::J2SClass:
      return class_definition(node, {});
    case Class::J2SUnary:
    case Class::J2SPrefix:
      return unary(node);
    case Class::J2SNew:
      put("new ");
      operand(node, Field::clazz);
      return arguments(node);
    case Class::J2SYield:
      return yield(node);
    case Class::J2SImportDynamic:
      put("import(");
      enclosed(node, Field::path);
      if (node.optional(Field::options)) {
        put(", ");
        enclosed(node, Field::options);
      }
      return put(')');
    case Class::J2SImportMeta:
      shows_module_ = true;
      return put("import.meta");
    case Class::J2SNewTarget:
      return put("new.target");
    case Class::J2STag:
      return tag(node, {});
    case Class::J2STilde:
      return client_code(node);
    case Class::J2SDollar:
      return server_value(node);
    case Class::J2SEscape:
    case Class::J2SSchemeCode:
      return scheme_escape(node);
    default:
      refuse_operand(node);
  }
}

void SourcePrinter::reference(Node node) {
  program_.prefetch_after(node.id());
  mark(node);
  const Value id = (node.is(Class::J2SRef) ? node.child(Field::decl) : node).get(Field::id);
  if (!id.is(Kind::symbol) || spellings_[id.payload()].empty()) {
    const std::string_view text = program_.text(id);
    if (text == "this" || text == "super") return put(text);
  }
  name(id, node);
}

void SourcePrinter::number(Node node) {
  const Value value = node.get(Field::val);
  if (value.is(Kind::big)) {
    std::string_view digits = program_.text(value);
    if (digits.starts_with('-')) {
      put_sign("-");
      digits.remove_prefix(1);
    }
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
      refuse(node, "the number " + quoted_excerpt(digits));
    }
    put(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)));
    // The URL dialect has no BigInt: there it is only a long number.
    if (program_.dialect() != Dialect::url) put('n');
    return;
  }
  if (value.is(Kind::real)) {
    const double real = program_.number_of(value);
    if (std::isnan(real)) return put("(0 / 0)");
    if (std::signbit(real)) put_sign("-");
    return append_real(std::abs(real), out_);
  }
  const std::int64_t whole = node.integer(Field::val);
  if (whole < 0) put_sign("-");
  const bool octal = node.kind() == Class::J2SOctalNumber;
  if (octal) put('0');
  constexpr std::size_t kLongest = 24;
  char* const start = out_.prepare(kLongest);
  const std::uint64_t magnitude = whole < 0 ? 0 - static_cast<std::uint64_t>(whole) : whole;
  out_.commit_to(std::to_chars(start, start + kLongest, magnitude, octal ? 8 : 10).ptr);
}

void SourcePrinter::regexp(Node node) {
  if (append_regexp(node.text(Field::val), node.text(Field::flags), out_)) return;
  refuse(node, "the regular expression " + quoted_excerpt(node.text(Field::val)));
}

void SourcePrinter::string(Node node) {
  if (node.flag(Field::private_)) return private_name(node);
  quoted(node.text(Field::val));
}

void SourcePrinter::array(Node node) {
  const NodeList items = node.children(Field::exprs);
  put('[');
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) put(", ");
    if (without_parentheses(items[index]).kind() != Class::J2SArrayAbsent) {
      list_item(items[index], node, Field::exprs);
    } else if (index + 1 == items.size()) {
      put(',');
    }
  }
  put(']');
}

void SourcePrinter::unary(Node node) {
  const std::string_view op = node.text(Field::op);
  if (node.kind() == Class::J2SPrefix) {
    if (op != "++" && op != "--") refuse_operator(node);
    put_sign(op);
    assignable(node.child(Field::lhs));
    return operand(node, Field::lhs);
  }
  if (op == "!" || op == "~") {
    // Hop reads `~{` as client code.
    put(op == "~" && starts_with_object(node.child(Field::expr)) ? "~ " : op);
  } else if (op == "-" || op == "+") {
    put_sign(op);
  } else if (op == "typeof" || op == "void" || op == "delete") {
    put(op);
    put(' ');
  } else {
    refuse_operator(node);
  }
  operand(node, Field::expr);
}

void SourcePrinter::yield(Node node) {
  if (node.flag(Field::await)) {
    put("await ");
  } else if (node.flag(Field::generator)) {
    put("yield* ");
  } else if (is_left_out(node.child(Field::expr))) {
    return put("yield");
  } else {
    put("yield ");
  }
  operand(node, Field::expr);
}

void SourcePrinter::plain_template(Node node) {
  put('`');
  // Text that followed text could join it into `${`.
  bool after_text = false;
  for (const Node part : node.children(Field::exprs)) {
    after_text = !after_text && part.kind() == Class::J2SString;
    if (after_text) {
      append_template_text(part.text(Field::val), out_);
    } else {
      put("${");
      enclosed(part, node, Field::exprs);
      put('}');
    }
  }
  put('`');
}

void SourcePrinter::tagged_template(Node node) {
  const List cooked = node.list(Field::strings);
  const List raw = node.list(Field::raw);
  const NodeList values = node.children(Field::exprs);
  if (raw.size() != cooked.size() || raw.size() != values.size() + 1) {
    refuse(node, "a template whose texts and values do not alternate");
  }
  put('`');
  for (std::size_t index = 0; index < raw.size(); ++index) {
    if (index > 0) {
      put("${");
      enclosed(values[index - 1], node, Field::exprs);
      put('}');
    }
    const std::string_view spelled = program_.text(raw[index]);
    // A malformed escape leaves no cooked text.
    const std::string_view text = cooked[index].is_false() ? spelled : program_.text(cooked[index]);
    // Without an escape both are equal, unless a stage has changed the cooked one.
    const bool agrees = spelled == text || spelled.find('\\') != std::string_view::npos;
    agrees&& is_raw_template_text(spelled) ? put(spelled) : append_template_text(text, out_);
  }
  put('`');
}

}  // namespace hopstage::print
