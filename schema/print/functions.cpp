// Functions, methods and arrows.

#include <algorithm>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {

void SourcePrinter::function(Node node, Node named_by) {
  if (node.flag(Field::async)) put("async ");
  if (node.kind() == Class::J2SSvc) {
    if (!node.child(Field::init).is(Class::J2SNop)) refuse(node.child(Field::init));
    put("service ");
  } else if (node.kind() != Class::J2SArrow) {
    put(node.flag(Field::generator) ? "function* " : "function ");
  }
  if (node.kind() != Class::J2SArrow) {
    if (named_by) {
      variable(named_by);
    } else if (node.flag(Field::decl)) {
      // The URL dialect does not send the declaration of a function expression's own name.
      name(node.get(Field::name), node);
    }
  }
  if (node.kind() == Class::J2SSvc && node.flag(Field::import)) return put("()");
  parameters_and_body(node);
}

void SourcePrinter::method(Node node, Node property, std::string_view prefix) {
  node = without_parentheses(node);
  if (node.kind() != Class::J2SFun) refuse(node, describe(program_, node) + " as a method");
  const Nesting nesting(*this, node);
  mark(node);
  put(prefix);
  if (node.flag(Field::async)) put("async ");
  if (node.flag(Field::generator)) put('*');
  property_key(property);
  parameters_and_body(node);
}

void SourcePrinter::parameters_and_body(Node node) {
  const Nesting nesting(*this, node);
  const bool forbade_in = std::exchange(forbids_in_, false);
  const bool was_in_function = std::exchange(in_function_, true);
  const NodeList parameters = node.children(Field::params);
  put('(');
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (index > 0) put(", ");
    if (index + 1 < parameters.size() && is_rest(parameters[index])) {
      refuse(parameters[index], "a parameter after one with `...`");
    }
    parameter(parameters[index]);
  }
  const bool is_arrow = node.kind() == Class::J2SArrow;
  put(')');
  if (!is_arrow) annotation(node, Field::rutype);
  put(is_arrow ? " => " : " ");

  const Range items = flatten(node.child(Field::body));
  if (const Node value = concise_value(node, items)) {
    arrow_body_start_ = out_.size();
    forbids_in_ = forbade_in;
    expression(value, precedence_.operand_level(node, Field::body));
  } else if (keeper_ == nullptr || !keeper_->function_body(node)) {
    function_body(node, items);
  }
  items_.resize(items.begin);
  in_function_ = was_in_function;
  forbids_in_ = forbade_in;
}

void SourcePrinter::parameter(Node node) {
  if (is_rest(node)) put("...");
  declarator(node, false);
}

// Null unless the function is an arrow that can do without braces.
Node SourcePrinter::concise_value(Node function, Range items) {
  const bool is_concise = function.kind() == Class::J2SArrow && function.flag(Field::concise) &&
                          items.size() == 1 && items_[items.begin].kind() == Class::J2SReturn &&
                          function.list(Field::directives).empty();
  return is_concise ? items_[items.begin].child(Field::expr) : Node();
}

// A short body that was written on one line stays on one.
bool SourcePrinter::fits_one_line(Node body, Range items) {
  constexpr std::int64_t kLongest = 60;
  constexpr std::size_t kMostStatements = 3;
  if (items.size() == 0 || items.size() > kMostStatements) return false;
  const std::int64_t start = offset_of(body);
  const std::int64_t length = offset_of(body, Field::endloc) - start;
  if (start < 0 || length <= 0 || length > kLongest) return false;
  const std::string_view source = program_.source().value_or("");
  if (static_cast<std::size_t>(start) < source.size() &&
      source.substr(start, length).find_first_of("\r\n") != std::string_view::npos) {
    return false;
  }
  return std::all_of(&items_[items.begin], &items_[items.end - 1] + 1, [](Node item) {
    return item.is(Class::J2SReturn) || item.is(Class::J2SThrow) ||
           (item.is(Class::J2SStmtExpr) && !is_string_statement(item));
  });
}

void SourcePrinter::directives(Node holder) {
  for (const Node each : holder.children(Field::directives)) {
    if (each.kind() != Class::J2SDirective) refuse(each);
    new_line();
    keeper_ != nullptr ? keeper_->statement(each) : directive(each);
  }
  prologue_end_ = out_.size();
}

void SourcePrinter::directive(Node node) {
  constexpr std::string_view kUse = "use ";
  const std::string_view text = node.text(Field::val);
  mark(node);
  // Written with an escape, it has no effect.
  if (!node.list(Field::escape).empty() && text.starts_with(kUse) &&
      is_plain_name(text.substr(kUse.size()))) {
    put(R"("use\x20)");
    put(text.substr(kUse.size()));
    put('"');
  } else {
    quoted(text);
  }
  put(';');
}

void SourcePrinter::function_body(Node node, Range items) {
  put('{');
  if (node.list(Field::directives).empty() && fits_one_line(node.child(Field::body), items)) {
    for (std::size_t index = items.begin; index < items.end; ++index) {
      put(' ');
      statement(items_[index]);
    }
    return put(" }");
  }
  const std::size_t opened = out_.size();
  ++indent_;
  directives(node);
  statements(items);
  --indent_;
  if (out_.size() > opened) new_line();
  put('}');
}

}  // namespace hopstage::print
