#include "stages/trace/rewrite/code_uses.hpp"

#include <algorithm>
#include <array>

#include "schema/bindings/fresh_name.hpp"
#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

using Does = CodeUse::Does;

constexpr std::size_t kLongestChain = 32;

enum class Role : std::uint8_t { value, called, compared, written };

// What the expression that many levels up is used for.
Role role_of(const Cursor& cursor, std::size_t level) {
  const std::size_t up = above(cursor, level);
  const Node parent = cursor.ancestor(up);
  const Field field = cursor.field(up - 1);
  if (field == Field::fun || field == Field::clazz || field == Field::tag) return Role::called;
  if (parent.is(Class::J2SBinary)) {
    return is_choice(parent) || parent.text(Field::op) == "in" ? Role::value : Role::compared;
  }
  if (field == Field::lhs || field == Field::target || is_deletion(parent)) return Role::written;
  const bool only_asks =
      parent.is(Class::J2SUnary) || parent.is(Class::J2SClass) || field == Field::test;
  return only_asks ? Role::compared : Role::value;
}

// The `b`, if that expression is the `a` of `a.b`.
std::optional<std::string_view> key_after(const Cursor& cursor, std::size_t level) {
  const Node access = cursor.ancestor(level + 1);
  if (!access.is(Class::J2SAccess) || cursor.field(level) != Field::obj) return {};
  return property_in(access);
}

bool is_global_object(std::string_view name) {
  return name == "globalThis" || name == "global" || name == "window" || name == "self";
}

bool is_standard_constant(std::string_view object, std::string_view key) {
  constexpr auto kNumbers = std::to_array<std::string_view>(
      {"BYTES_PER_ELEMENT", "E", "EPSILON", "LN10", "LN2", "LOG10E", "LOG2E", "MAX_SAFE_INTEGER",
       "MAX_VALUE", "MIN_SAFE_INTEGER", "MIN_VALUE", "NaN", "NEGATIVE_INFINITY", "PI",
       "POSITIVE_INFINITY", "SQRT1_2", "SQRT2"});
  if (is_global_object(object)) return is_known_global(key);
  if (object == "process") return key == "stdout" || key == "stderr";
  return object == "Symbol" || std::ranges::find(kNumbers, key) != kNumbers.end();
}

// Their properties are the host's, and may be large or secret.
bool is_host(std::string_view name) {
  return is_global_object(name) || name == "process" || name == "require" || name == "module";
}

// A link that `?.` may cut short cannot be wrapped.
CodeUse reading(Node node, std::string name) {
  Node link = node;
  for (std::size_t count = 0; link && count < kLongestChain && !is_optional_link(link); ++count) {
    link = link_before(link);
  }
  return {link ? Does::hides : Does::reads, node, std::move(name)};
}

CodeUse use_of_member(const Cursor& cursor, std::size_t level, const std::string& holder,
                      CodeKind kind) {
  const Node member = cursor.ancestor(level);
  const std::string_view key = property_in(member).value_or("");
  const Role role = role_of(cursor, level);
  if (role == Role::called || is_private_name(member.child(Field::field))) return {};
  std::string name = holder + "." + std::string(key);
  if (role == Role::written) {
    const Node value = cursor.ancestor(above(cursor, level)).optional(Field::rhs);
    return {value.is(Class::J2SFun) ? Does::nothing : Does::hides, {}, std::move(name)};
  }
  if (kind == CodeKind::standard) {
    if (is_standard_constant(holder, key)) return {};
    if (is_host(holder) || holder == "RegExp") return {Does::hides, {}, std::move(name)};
    const auto next = key_after(cursor, level);
    if (next == "call" || next == "apply") return {};
  }
  return reading(member, std::move(name));
}

}  // namespace

CodeUse use_of_code(const Cursor& cursor, CodeKind kind) {
  std::string name(name_in(cursor.node()));
  std::size_t level = 0;
  const auto pass = [&](std::string_view key) {
    if (key_after(cursor, level) != key) return;
    name.append(".").append(key);
    ++level;
  };
  if (name == "module") pass("exports");
  if (level > 0) kind = CodeKind::exports;
  pass("prototype");
  if (key_after(cursor, level)) return use_of_member(cursor, level + 1, name, kind);

  const Role role = role_of(cursor, level);
  const bool is_receiver =
      cursor.field(level) == Field::obj && role_of(cursor, level + 1) == Role::called;
  if (role == Role::called || role == Role::compared || is_receiver) return {};
  if (kind == CodeKind::standard && !is_host(name)) return {};
  if (kind != CodeKind::declared || role == Role::written)
    return {Does::hides, {}, std::move(name)};
  return reading(cursor.ancestor(level), std::move(name));
}

CodeUse use_of_constructor(const Cursor& cursor) {
  const std::optional<std::string_view> key = key_after(cursor, 0);
  if (role_of(cursor, 0) != Role::value || key == "name" ||
      (key && role_of(cursor, 1) == Role::called))
    return {};
  return reading(cursor.node(), "constructor");
}

}  // namespace hopstage::trace
