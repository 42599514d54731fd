#include "schema/pattern/spelling.hpp"

#include <algorithm>
#include <cmath>

#include "schema/graph/reachable.hpp"
#include "schema/graph/written.hpp"
#include "schema/parse/recorded.hpp"
#include "schema/source/characters.hpp"

namespace hopstage::patterns {
namespace {

using enum Class;

bool is_capital(char letter) { return (letter >= 'A' && letter <= 'Z') || letter == '_'; }

bool is_numeric(Value value) {
  return value.is(Kind::real) || value.is(Kind::integer) || value.is(Kind::u32) ||
         value.is(Kind::i32);
}

bool is_textual(Value value) {
  return value.is(Kind::symbol) || value.is(Kind::string) || value.is(Kind::big);
}

Value value_or_false(Node node, Field field) {
  const Value value = node.has(field) ? node.get(field) : Value();
  return value == Value() ? Value::boolean(false) : value;
}

// hopc has more binders than JavaScript has keywords.
std::string_view keyword_of(Node declaration) {
  const std::string_view binder = declaration.text(Field::binder);
  if (binder == "var" || binder == "param" || binder.ends_with("using")) return binder;
  return declaration.flag(Field::writable) ? "let" : "const";
}

std::string_view operator_of(Node node) {
  const std::string_view op = node.text(Field::op);
  return op == "ID" ? "of" : op;  // 3.3 keeps the token's class
}

bool same_constant(Program& one, Value ours, Program& other, Value theirs) {
  if (is_textual(ours) || is_textual(theirs)) {
    return ours.kind() == theirs.kind() && one.text(ours) == other.text(theirs);
  }
  if (is_numeric(ours) && is_numeric(theirs)) {
    const double left = one.number_of(ours);
    const double right = other.number_of(theirs);
    return left == right && std::signbit(left) == std::signbit(right);
  }
  return ours.is_false() == theirs.is_false();
}

bool is_optional(Node holder, Field field) {
  if (holder.is(J2SPropertyInit)) return field != Field::val;
  if (holder.is(J2SFor)) return field != Field::test;
  return holder.is(J2SReturn) || holder.is(J2SYield) || holder.is(J2SDecl) || holder.is(J2SClass) ||
         holder.is(J2SDefault) || holder.is(J2SImport) || holder.is(J2SSvc);
}

}  // namespace

bool is_hole(std::string_view name) {
  if (name == "$$$") return true;
  if (!name.starts_with('$')) return false;
  name.remove_prefix(name.starts_with("$$$") ? 3 : 1);
  return !name.empty() && is_capital(name.front()) && std::ranges::all_of(name, [](char each) {
    return is_capital(each) || parse::is_digit(each);
  });
}

bool is_nameless(std::string_view hole) {
  return hole == "$$$" || hole.starts_with("$_") || hole.starts_with("$$$_");
}

Class form_of(const ClassInfo& info) {
  if (info.is(J2SRef) || info.is(J2SUnresolvedRef)) return J2SUnresolvedRef;
  switch (info.kind) {
    case J2SWithRef:
    case J2SUndefined:
      return J2SUnresolvedRef;
    case J2SDeclInit:
      return J2SDecl;
    case J2SOctalNumber:
      return J2SNumber;
    default:
      return info.kind;
  }
}

Node bare(Node node) {
  while (node.kind() == J2SParen || node.kind() == J2SOptionalChain) node = node.child(Field::expr);
  return node;
}

bool can_be_skipped(Node link) {
  while (link && !is_optional_link(link)) link = link_before(link);
  return static_cast<bool>(link);
}

std::string_view name_used(Node node) {
  if (form_of(node) != J2SUnresolvedRef) return {};
  return node.is(J2SUndefined) ? "undefined" : node.program().text(name_spelled(node));
}

std::string_view string_in(Node string) {
  const std::string_view text = string.text(Field::val);
  return text.starts_with('#') && is_private_name(string) ? text.substr(0, text.find('@')) : text;
}

std::string_view dotted_name(Node key) {
  if (key.kind() != J2SString) return {};
  const std::string_view text = string_in(key);
  const auto in_name = [](unsigned char each) {
    return each >= 0x80 || parse::kAsciiNamePart[each];
  };
  const bool is_name =
      !text.empty() && !parse::is_digit(text[0]) && std::ranges::all_of(text, in_name);
  return is_name || is_private_name(key) ? text : std::string_view();
}

bool is_left_out(Node holder, Field field) {
  const Node held = holder.optional(field);
  if (!held) return true;
  if (held.kind() == J2SNop) return field != Field::body && field != Field::then;
  if (held.kind() != J2SUndefined || !is_optional(holder, field)) return false;
  // hopc gives a written `undefined` the same class.
  return source_text(held).empty();
}

bool holds_word(Field field) {
  return field == Field::id || field == Field::alias || field == Field::decl ||
         field == Field::name;
}

std::string_view word_in(Node node, Field field) {
  Value word = value_or_false(node, field);
  if (word.is(Kind::node)) word = value_or_false(node.program().node(word), Field::id);
  return is_textual(word) ? node.program().text(word) : std::string_view();
}

std::vector<Field> spelled_fields(Node node) {
  std::vector<Field> fields;
  for (const FieldInfo& field : node.info().fields) {
    switch (field.known) {
      case Field::escape:
      case Field::export_:
      case Field::nameless:
      case Field::rutype:
      case Field::strings:
      case Field::type:
      case Field::utype:
      case Field::writable:
        break;
      default:
        if (is_spelled(node, field) && !node.is(J2SWith)) fields.push_back(field.known);
    }
  }
  return fields;
}

bool spell_alike(Node one, Node other, Field field) {
  if (field == Field::op) return operator_of(one) == operator_of(other);
  if (field == Field::binder) return keyword_of(one) == keyword_of(other);
  if (field == Field::val && one.is(J2SString)) return string_in(one) == string_in(other);
  if (holds_word(field)) return word_in(one, field) == word_in(other, field);
  const auto same = [&](Value ours, Value theirs) {
    return same_constant(one.program(), ours, other.program(), theirs);
  };
  const Value ours = value_or_false(one, field);
  const Value theirs = value_or_false(other, field);
  if (!ours.is(Kind::list) || !theirs.is(Kind::list)) return same(ours, theirs);
  return std::ranges::equal(one.program().item_span(ours), other.program().item_span(theirs), same);
}

std::vector<Field> child_fields(Node node) {
  std::vector<Field> fields;
  const ClassInfo& info = node.info();
  for (const std::uint8_t slot : info.walked_slots) fields.push_back(info.fields[slot].known);
  if (info.kind == J2SDecl) fields.push_back(Field::val);
  return fields;
}

void append_children(Node node, std::vector<Node>& nodes) {
  for_each_child(node,
                 [&](std::size_t /*slot*/, NodeId id) { nodes.emplace_back(node.program(), id); });
}

}  // namespace hopstage::patterns
