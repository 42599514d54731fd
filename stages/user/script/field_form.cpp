#include "stages/user/script/field_form.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace hopstage {
namespace {

// A constructor takes the same arguments in both trees, though the written one has more defaults.
bool is_positional(const ClassTable& table, const ClassInfo& holder, const FieldInfo& field) {
  if (!field.has_default) return true;
  const ClassInfo* hopcs = table.hopc() ? table.hopc()->find(holder.name) : nullptr;
  const std::uint8_t slot = hopcs != nullptr ? hopcs->slot_named(field.name) : ClassInfo::kNoSlot;
  return slot != ClassInfo::kNoSlot && !hopcs->fields[slot].has_default;
}

// Hop's own constructors take these after `loc`.
std::vector<std::string_view> hop_order(const ClassTable& table, const ClassInfo& holder) {
  const ClassInfo* hopcs = table.hopc() ? table.hopc()->find(holder.name) : nullptr;
  std::vector<std::string_view> names;
  for (const FieldInfo& field : (hopcs != nullptr ? *hopcs : holder).fields) {
    if (field.sent_in_tree && field.known != Field::loc) names.push_back(field.name);
  }
  return names;
}

}  // namespace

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

std::string classes_for_worker(const ClassTable& table) {
  nlohmann::json classes;
  for (const ClassInfo& info : table.classes()) {
    auto fields = nlohmann::json::array();
    for (const FieldInfo& field : info.fields) {
      fields.push_back({{"name", field.name},
                        {"alias", portable_name(field)},
                        {"form", form_of(table, info, field)},
                        {"child", field.role != Role::plain},
                        {"required", !field.has_default},
                        {"positional", is_positional(table, info, field)}});
    }
    classes.push_back(
        {{"name", info.name},
         {"parent", info.parent != nullptr ? static_cast<int>(info.parent->index) : -1},
         {"fields", std::move(fields)},
         {"hopOrder", hop_order(table, info)},
         {"walked", info.walked_slots}});
  }
  return classes.dump();
}

}  // namespace hopstage
