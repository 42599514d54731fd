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

bool is_plain_number(Node key) {
  if (!key.is(Class::J2SNumber) || is_negative(key)) return false;
  const Value value = key.get(Field::val);
  return !value.is(Kind::real) || !std::isnan(key.program().number_of(value));
}

}  // namespace

// `symbol` makes `#count` into `#count@Class`.
void SourcePrinter::private_name(Node node) {
  const std::string_view whole = node.text(Field::val);
  const std::string_view text = whole.substr(0, whole.find('@'));
  if (!is_private_spelling(text)) refuse(node, "the private name " + quoted_excerpt(whole));
  put(text);
}

// Of a property or an item of a pattern.
void SourcePrinter::property_key(Node holder, bool as_computed) {
  const Node key = without_parentheses(holder.child(Field::name));
  mark(key);
  if (is_private_name(key)) return private_name(key);
  if (!as_computed && !holder.flag(Field::computed)) {
    if (is_plain_number(key)) return number(key);
    if (key.kind() == Class::J2SString) {
      const std::string_view text = key.text(Field::val);
      return is_plain_name(text) ? put(text) : quoted(text);
    }
  }
  put('[');
  enclosed(holder, Field::name);
  put(']');
}

// True if `{ a }` was written, and still means `{ a: a }`.
bool SourcePrinter::is_shorthand(Node holder, Node variable) {
  if (!holder.flag(Field::shorthand) || holder.flag(Field::computed)) return false;
  const Node key = holder.child(Field::name);
  return key.kind() == Class::J2SString && spells(variable, key.text(Field::val)) &&
         is_identifier(key.text(Field::val));
}

void SourcePrinter::static_block(Node node) {
  const bool forbade_in = std::exchange(forbids_in_, false);
  const bool was_in_function = std::exchange(in_function_, true);
  put("static ");
  block(node.child(Field::body));
  in_function_ = was_in_function;
  forbids_in_ = forbade_in;
}

void SourcePrinter::property(Node node, Node element, std::string_view prefix) {
  const bool in_class{element};
  if (in_class && node.kind() == Class::J2SStaticBlock) return static_block(node);
  if (!node.is(Class::J2SPropertyInit)) refuse(node);
  if (node.is(Class::J2SAccessorPropertyInit)) {
    bool first = true;
    for (const Field side : {Field::get, Field::set}) {
      const Node accessor = node.optional(side);
      if (!accessor || is_left_out(accessor)) continue;
      if (!std::exchange(first, false)) {
        if (!in_class) put(',');
        new_line();
      }
      method(accessor, node, std::string(prefix) + (side == Field::get ? "get " : "set "));
    }
    if (first) refuse(node, "an accessor with neither `get` nor `set`");
    return;
  }

  const Node key = without_parentheses(node.child(Field::name));
  const Node value = node.optional(Field::val);
  // In an object, a method that a stage has wrapped can still be a value.
  const bool was_method = node.is(Class::J2SMethodPropertyInit);
  if (was_method && (in_class || without_parentheses(value).kind() == Class::J2SFun)) {
    return method(node.child(Field::val), node, prefix);
  }
  if (!in_class && key.is(Class::J2SUndefined) && without_parentheses(value).is(Class::J2SSpread)) {
    return list_item(value, node, Field::val);
  }
  if (!in_class && is_shorthand(node, value)) return reference(value);
  // `__proto__: x` sets the prototype, which a shorthand or a method does not.
  const bool would_set_prototype = (was_method || node.flag(Field::shorthand)) &&
                                   key.is(Class::J2SString) && key.text(Field::val) == "__proto__";
  put(prefix);
  property_key(node, would_set_prototype);
  if (in_class) annotation(element, Field::type);
  if (value || !in_class) {
    put(in_class ? " = " : ": ");
    enclosed(node, Field::val);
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
    property(properties[index], {}, "");
  }
  if (!one_line) --indent_;
  one_line ? put(' ') : new_line();
  mark(node);
  put('}');
}

void SourcePrinter::class_element(Node node) {
  if (keeper_ != nullptr && keeper_->class_element(node)) return;
  property(node.child(Field::prop), node, node.flag(Field::static_) ? "static " : "");
}

void SourcePrinter::class_definition(Node node, Node named_by) {
  const Nesting nesting(*this, node);
  put("class ");
  if (named_by || node.flag(Field::name)) {
    named_by ? variable(named_by) : name(node.get(Field::name), node);
    put(' ');
  }
  if (!is_left_out(node.child(Field::super))) {
    put("extends ");
    operand(node, Field::super);
    put(' ');
  }
  const NodeList elements = node.children(Field::elements);
  put('{');
  ++indent_;
  for (const Node element : elements) {
    new_line();
    class_element(element);
  }
  --indent_;
  if (!elements.empty()) new_line();
  put('}');
}

}  // namespace hopstage::print
