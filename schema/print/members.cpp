// Object literals and classes.

#include <algorithm>
#include <cmath>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

bool is_short_value(Node property) {
  const Node value = property.optional(Field::val);
  return value && !value.is(Class::J2SFun) && !value.is(Class::J2SClass) &&
         !(value.is(Class::J2SObjInit) && !value.list(Field::inits).empty());
}

bool is_private(Node key) { return key.has(Field::private_) && key.flag(Field::private_); }

bool is_plain_number(Node key) {
  if (!key.is(Class::J2SNumber)) return false;
  const Value value = key.get(Field::val);
  if (value.is(Kind::big)) return !key.text(Field::val).starts_with('-');
  const double number = key.program().number_of(value);
  return !std::signbit(number) && !std::isnan(number);
}

}  // namespace

// `symbol` makes `#count` into `#count@Class`.
void SourcePrinter::private_name(Node node) {
  const std::string_view whole = node.text(Field::val);
  const std::string_view text = whole.substr(0, whole.find('@'));
  if (!is_private_name(text)) refuse(node, "the private name " + quoted_excerpt(whole));
  put(text);
}

void SourcePrinter::property_key(Node key) {
  mark(key);
  if (key.kind() == Class::J2SString) {
    const std::string_view text = key.text(Field::val);
    return !is_private(key) && is_plain_name(text) ? put(text) : string(key);
  }
  if (is_plain_number(key)) return number(key);
  // Parentheses mark a string that was computed where that matters, as for `__proto__`.
  const bool marked = key.is(Class::J2SParen) && key.child(Field::expr).is(Class::J2SString);
  put('[');
  enclosed(marked ? key.child(Field::expr) : key, Level::assignment);
  put(']');
}

// True if `{ a }` was written, and still means `{ a: a }`.
bool SourcePrinter::is_shorthand(Node key, Node variable) {
  if (key.kind() != Class::J2SString || !variable || !same_place(key, variable)) return false;
  const Node named = variable.kind() == Class::J2SRef ? variable.child(Field::decl) : variable;
  if (!named.is(Class::J2SDecl) && !named.is(Class::J2SUnresolvedRef)) return false;
  const std::string_view text = key.text(Field::val);
  return text == named.text(Field::id) && text != "__proto__" && is_identifier(text) &&
         !has(named, kRenamed);
}

void SourcePrinter::property(Node node, bool in_class, std::string_view prefix) {
  if (!node.is(Class::J2SPropertyInit)) refuse(node);
  const Node key = node.child(Field::name);
  if (node.is(Class::J2SAccessorPropertyInit)) {
    bool first = true;
    for (const Field side : {Field::get, Field::set}) {
      const Node accessor = node.optional(side);
      if (!accessor || accessor.is(Class::J2SUndefined)) continue;
      if (!std::exchange(first, false)) {
        if (!in_class) put(',');
        new_line();
      }
      method(accessor, key, std::string(prefix) + (side == Field::get ? "get " : "set "));
    }
    if (first) refuse(node, "an accessor with neither `get` nor `set`");
    return;
  }

  const Node value = node.optional(Field::val);
  // 3.3 has no class fields.
  const bool is_method =
      in_class ? node.is(Class::J2SMethodPropertyInit) || program_.release() == Release::hopc_3_3
               : value.kind() == Class::J2SFun && value.get(Field::ismethodof).is(Kind::symbol);
  if (is_method) return method(node.child(Field::val), key, prefix);
  if (!in_class && key.is(Class::J2SUndefined) && value.is(Class::J2SSpread)) {
    return list_item(value);
  }
  if (!in_class && is_shorthand(key, value)) return reference(value);
  put(prefix);
  property_key(key);
  if (value || !in_class) {
    put(in_class ? " = " : ": ");
    enclosed(node.child(Field::val), Level::assignment);
  }
  if (in_class) put(';');
}

void SourcePrinter::object(Node node) {
  constexpr std::size_t kMostOnOneLine = 4;
  const NodeList properties = node.children(Field::inits);
  if (properties.empty()) return put("{}");
  const bool one_line =
      properties.size() <= kMostOnOneLine && std::ranges::all_of(properties, is_short_value);
  put('{');
  if (!one_line) ++indent_;
  for (std::size_t index = 0; index < properties.size(); ++index) {
    if (index > 0) put(',');
    one_line ? put(' ') : new_line();
    property(properties[index], false, "");
  }
  if (!one_line) --indent_;
  one_line ? put(' ') : new_line();
  mark(node);
  put('}');
}

void SourcePrinter::class_definition(Node node, Node named_by) {
  const Nesting nesting(*this, node);
  put("class ");
  if (named_by || node.flag(Field::name)) {
    named_by ? variable(named_by) : name(node.get(Field::name), node);
    put(' ');
  }
  const Node parent = node.child(Field::super);
  if (!parent.is(Class::J2SUndefined)) {
    put("extends ");
    expression(parent, Level::call);
    put(' ');
  }
  const NodeList elements = node.children(Field::elements);
  put('{');
  ++indent_;
  for (const Node element : elements) {
    new_line();
    property(element.child(Field::prop), true, element.flag(Field::static_) ? "static " : "");
  }
  --indent_;
  if (!elements.empty()) new_line();
  put('}');
}

}  // namespace hopstage::print
