#include "schema/wire/url/url_repairs.hpp"

#include <limits>

#include "schema/graph/builder.hpp"
#include "schema/wire/text/spelling.hpp"

namespace hopstage::wire {
namespace {

// Recurses as far as lists nest, which the readers limit.
void append_scheme(std::string& text, Program& program, Value value) {
  switch (value.kind()) {
    case Kind::list:
      text += '(';
      for (const Value item : program.items(value)) {
        if (text.back() != '(') text += ' ';
        append_scheme(text, program, item);
      }
      text += ')';
      return;
    case Kind::string:
      text += '"';
      for (const char letter : program.text(value)) {
        if (letter == '"' || letter == '\\') text += '\\';
        text += letter;
      }
      text += '"';
      return;
    case Kind::symbol:
      text += program.text(value);
      return;
    case Kind::boolean:
      text += value.is_true() ? "#t" : "#f";
      return;
    case Kind::integer:
      text += std::to_string(program.integer_of(value));
      return;
    case Kind::real:
      text += spell_real(program.number_of(value));
      return;
    default:
      throw needs_bridge("the URL dialect cannot carry a J2SPragma that holds " +
                         describe(program, value));
  }
}

// The length of the Scheme string at the start of `text`.
std::size_t string_length(std::string_view text) {
  std::size_t index = 1;
  while (index < text.size() && text[index] != '"') index += text[index] == '\\' ? 2 : 1;
  return std::min(index + 1, text.size());
}

}  // namespace

std::string pragma_text(Program& program, Value expression) {
  std::string written;
  if (!expression.is(Kind::string)) append_scheme(written, program, expression);
  std::string_view rest = expression.is(Kind::string) ? program.text(expression) : written;

  constexpr std::string_view kIndexed = "(& ";
  std::string text;
  while (!rest.empty()) {
    if (rest[0] != '"') {
      text += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    const std::string_view string = rest.substr(0, string_length(rest));
    rest.remove_prefix(string.size());
    const std::size_t close = rest.find_first_not_of("0123456789", 1);
    if (text.ends_with(kIndexed) && rest.starts_with(' ') && close > 1 &&
        close != std::string_view::npos && rest[close] == ')') {
      text.replace(text.size() - kIndexed.size(), kIndexed.size(), "(js-string->jsstring ");
      rest.remove_prefix(close);
    }
    text += string;
  }
  return text;
}

Node name_keeper(Node function) {
  Program& program = function.program();
  const Builder build(function);
  const Node own_name = function.child(Field::decl);
  const Value id = own_name.get(Field::id);
  const Value self = program.symbol("this");
  const Node inner = build.node(Class::J2SDeclFun, {{Field::id, id},
                                                    {Field::key, own_name.get(Field::key)},
                                                    {Field::writable, Value::boolean(false)},
                                                    {Field::expression, Value::boolean(true)},
                                                    {Field::val, function}});
  const Node result = build.node(Class::J2SReturn, {{Field::expr, build.name(program.text(id))}});
  const bool in_hopscript = function.text(Field::mode) == "hopscript";
  const Node wrapper = build.node(
      Class::J2SFun,
      {{Field::name, id},
       {Field::mode, in_hopscript ? program.symbol("strict") : function.get(Field::mode)},
       {Field::params, Value::empty_list()},
       {Field::thisp, build.node(Class::J2SDecl, {{Field::id, self}, {Field::_scmid, self}})},
       {Field::body, build.block({inner, result})}});
  return build.call(build.node(Class::J2SParen, {{Field::expr, wrapper}}), {});
}

Node not_a_number(Node number) {
  const Builder build(number);
  const double infinity = std::numeric_limits<double>::infinity();
  const Node difference = build.binary("-", build.number(infinity), build.number(infinity));
  return build.node(Class::J2SParen, {{Field::expr, difference}});
}

}  // namespace hopstage::wire
