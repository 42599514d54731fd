#include "stages/trace/rewrite/naming.hpp"

#include <fmt/core.h>

#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"
#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

std::string key_of(Node property) {
  const Node name = property.child(Field::name);
  if (name.is(Class::J2SString)) return std::string(name.text(Field::val));
  if (!name.is(Class::J2SAccess)) return "";
  // [Symbol.iterator]
  return fmt::format("[{}.{}]", name_in(name.child(Field::obj)), property_in(name).value_or(""));
}

std::string_view name_of_class(Node owner, Node parent) {
  return owner.flag(Field::name) ? owner.text(Field::name)
                                 : name_given_by(name_giver(parent, owner));
}

// A class's name is part of each of its methods', so a long one must not be repeated whole.
std::string shortened(std::string_view name) {
  constexpr std::size_t kLongest = 100;
  if (name.size() <= kLongest) return std::string(name);
  return fmt::format("{}…", first_characters(name, kLongest));
}

// Such as `callback of map in total`.
std::string standing_of(Node parent, Field field, std::string_view around) {
  if (parent.is(Class::J2SReturn) && !around.empty()) return "function from " + shortened(around);
  std::string role = "function";
  if (field == Field::args) {
    const bool is_new = parent.is(Class::J2SNew);
    const Node callee = without_parentheses(parent.child(is_new ? Field::clazz : Field::fun));
    const std::string_view name =
        callee.is(Class::J2SAccess) ? property_in(callee).value_or("") : name_in(callee);
    role = name.empty() ? "callback"
                        : fmt::format("callback of {}{}", is_new ? "new " : "", shortened(name));
  }
  return around.empty() ? role : role + " in " + shortened(around);
}

}  // namespace

void name_function(PlannedFunction& function, const Cursor& cursor, std::string_view around) {
  const Node node = function.node;
  const std::size_t up = above(cursor);
  const Node parent = cursor.ancestor(up);
  const Field field = cursor.field(up - 1);
  std::string_view holder;
  function.kind = node.is(Class::J2SSvc) ? "service" : "function";

  if (parent.is(Class::J2SPropertyInit) && field != Field::name) {
    function.key = key_of(parent);
    if (is_method(cursor)) function.member = parent;
    if (field != Field::val) function.kind = field == Field::get ? "getter" : "setter";
    if (const Node element = cursor.ancestor(up + 1); element.is(Class::J2SClassElement)) {
      holder = name_of_class(cursor.ancestor(up + 2), cursor.ancestor(up + 3));
      if (is_constructor(parent, element)) {
        function.kind = "constructor";
        function.key = std::exchange(holder, "");
      }
    }
  } else if (const Node target = parent.optional(Field::lhs);
             parent.is(Class::J2SAssig) && target.is(Class::J2SAccess)) {
    function.key = property_in(target).value_or("");
    holder = name_in(holder_of(target));
    if (holder == "this" || holder == "exports" || holder == "module") holder = "";
  } else {
    function.key = name_given_by(name_giver(parent, cursor.ancestor(up - 1)));
  }
  if (!parent.is(Class::J2SDeclFun) && node.flag(Field::decl) && holder.empty()) {
    function.name = node.text(Field::name);
    if (function.key.empty() || function.key == "exports") function.key = function.name;
  } else if (function.key.empty()) {
    function.anonymous = true;
    function.name = standing_of(parent, field, around);
  } else {
    function.name = holder.empty() ? function.key : shortened(holder) + "." + function.key;
  }
  function.name = valid_utf8(function.name);
  function.key = valid_utf8(function.key);
}

}  // namespace hopstage::trace
