#include "stages/user/script/field_form.hpp"

#include <utility>

namespace hopstage {

std::string_view form_of(const ClassTable& table, const ClassInfo& holder, const FieldInfo& field) {
  if (field.known == Field::loc || field.known == Field::endloc) return "position";
  if (table.find(field.type) != nullptr) return "node";
  constexpr std::pair<std::string_view, std::string_view> kByType[] = {
      {"symbol", "symbol"}, {"bstring", "string"}, {"bool", "boolean"}, {"long", "number"},
      {"int", "number"},    {"uint32", "uint32"},  {"pair", "list"},    {"pair-nil", "list"}};
  for (const auto& [type, form] : kByType) {
    if (field.type == type) return form;
  }
  // The rest are declared as `obj`, but a string in place of a symbol would crash hopc.
  if (field.default_value.is(Kind::symbol) || field.known == Field::id ||
      field.known == Field::lbl || field.known == Field::_scmid ||
      (field.known == Field::name && holder.is(Class::J2SClass))) {
    return "symbol";
  }
  if (field.known == Field::val) {
    if (holder.is(Class::J2SString) || holder.is(Class::J2SRegExp)) return "string";
    if (holder.is(Class::J2SBool)) return "boolean";
  }
  return field.role != Role::plain && field.known != Field::Unknown ? "node" : "any";
}

}  // namespace hopstage
