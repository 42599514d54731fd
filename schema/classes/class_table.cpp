#include "schema/classes/class_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/embedded.hpp"
#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "schema/classes/corrections.hpp"

namespace hopstage {
namespace {

// Both lists are sorted.
#define HOPSTAGE_NAME(identifier, name) name,
constexpr std::string_view kClassNames[] = {HOPSTAGE_CLASSES(HOPSTAGE_NAME)};
constexpr std::string_view kFieldNames[] = {HOPSTAGE_FIELDS(HOPSTAGE_NAME)};
#undef HOPSTAGE_NAME

template <class Enum, std::size_t kCount>
Enum known_as(const std::string_view (&names)[kCount], std::string_view name) {
  const auto* found = std::ranges::lower_bound(names, name);
  return found != std::end(names) && *found == name ? static_cast<Enum>(found - names)
                                                    : Enum::Unknown;
}

[[noreturn]] void refuse(std::string_view reason) {
  throw Error(400, "bad-class-table", fmt::format("the class table is not usable: {}", reason));
}

// Names go into replies, pages and generated types, and hopc's are all plain.
void check_name(std::string_view name) {
  constexpr std::size_t kLongest = 100;
  const auto plain = [](char letter) {
    return letter > ' ' && letter < 0x7F && letter != '"' && letter != '\\';
  };
  if (name.empty() || name.size() > kLongest || !std::ranges::all_of(name, plain)) {
    refuse(fmt::format("{} cannot name a class or a field", quoted_excerpt(name)));
  }
}

bool has_mark(const FieldDeclaration& field, std::string_view mark) {
  return std::ranges::find(field.info, mark) != field.info.end();
}

void add_field(ClassInfo& info, const FieldDeclaration& declared) {
  check_name(declared.name);
  if (info.fields.size() == ClassInfo::kMostFields) {
    refuse(fmt::format("{} has more than {} fields", info.name, ClassInfo::kMostFields));
  }
  if (info.slot_named(declared.name) != ClassInfo::kNoSlot) {
    refuse(fmt::format("{} has two fields named {}", info.name, declared.name));
  }
  FieldInfo field{.name = declared.name,
                  .type = declared.type,
                  .owner = info.name,
                  .known = field_named(declared.name),
                  .role = has_mark(declared, "ast") ? Role::child : Role::plain,
                  .has_default = declared.has_default,
                  .sent_in_tree = !has_mark(declared, "nojson"),
                  .sent_as_key = has_mark(declared, "jsonref")};
  if (!has_mark(declared, "unwalked")) field.role = role_of(info, field, field.role == Role::child);
  field.default_value = has_mark(declared, "false") ? Value::boolean(false) : default_of(field);
  info.fields.push_back(field);
}

void index_fields(ClassInfo& info) {
  info.slots.fill(ClassInfo::kNoSlot);
  for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
    FieldInfo& field = info.fields[slot];
    if (field.role == Role::child) field.role = role_of(info, field, true);
    if (field.role != Role::plain) info.walked_slots.push_back(slot);
    if (field.known != Field::Unknown) info.slots[static_cast<std::size_t>(field.known)] = slot;
  }
  std::ranges::stable_sort(info.walked_slots, {},
                           [&](std::uint8_t slot) { return walk_rank(info, info.fields[slot]); });
}

std::shared_ptr<const ClassTable> read_table(std::string_view json) {
  return std::make_shared<const ClassTable>(ClassTable::read_declarations(json));
}

// Stages follow the children that they know by name, and only children are checked for cycles.
void check_children(const ClassInfo& info, const ClassTable& ours) {
  for (const ClassInfo* ancestor = &info; ancestor != nullptr; ancestor = ancestor->parent) {
    const ClassInfo* known = ours.find(ancestor->kind);
    if (known == nullptr) continue;
    for (const std::uint8_t walked : known->walked_slots) {
      const Field field = known->fields[walked].known;
      const std::uint8_t slot = info.slot_of(field);
      if (slot == ClassInfo::kNoSlot || info.fields[slot].role != Role::plain) continue;
      if (field == Field::expr && known->kind == Class::J2SCase && info.is(Class::J2SDefault))
        continue;
      refuse(fmt::format("it does not mark {}.{} as a child", info.name, name_of(field)));
    }
  }
}

}  // namespace

std::string_view name_of(Class known) {
  return known == Class::Unknown ? "?" : kClassNames[static_cast<std::size_t>(known)];
}

std::string_view name_of(Field known) {
  return known == Field::Unknown ? "?" : kFieldNames[static_cast<std::size_t>(known)];
}

Field field_named(std::string_view name) {
  const auto known = known_as<Field>(kFieldNames, name);
  if (known == Field::thisarg) return Field::thisargs;
  return known == Field::_usage ? Field::usage : known;
}

std::string_view name_of(TreeKind tree) { return tree == TreeKind::hopc ? "hopc" : "written"; }

std::string_view name_of(Release release) { return release == Release::hopc_3_3 ? "3.3" : "3.7"; }

std::uint8_t ClassInfo::slot_named(std::string_view field_name) const {
  for (std::size_t slot = 0; slot < fields.size(); ++slot) {
    if (fields[slot].name == field_name) return slot;
  }
  return kNoSlot;
}

std::vector<ClassDeclaration> ClassTable::read_declarations(std::string_view json) {
  constexpr std::size_t kLongest = 1 << 20;
  if (json.size() > kLongest) refuse("it is longer than 1 MiB");
  std::vector<ClassDeclaration> declarations;
  try {
    const auto classes = nlohmann::json::parse(json);
    for (const auto& entry : classes.get_ref<const nlohmann::json::array_t&>()) {
      ClassDeclaration& declared = declarations.emplace_back();
      entry.at("name").get_to(declared.name);
      entry.at("super").get_to(declared.super);
      for (const auto& member : entry.at("fields")) {
        FieldDeclaration& field = declared.fields.emplace_back();
        member.at("name").get_to(field.name);
        member.at("type").get_to(field.type);
        member.at("default").get_to(field.has_default);
        member.at("info").get_to(field.info);
      }
    }
  } catch (const nlohmann::json::exception& failure) {
    refuse(quoted_excerpt(failure.what()));
  }
  return declarations;
}

std::string_view ClassTable::text_of(Release release) {
  static const std::string_view old_table = embedded_file("schema/classes/hopc-3.3.json");
  static const std::string_view new_table = embedded_file("schema/classes/hopc-3.7.json");
  const std::string_view text = release == Release::hopc_3_3 ? old_table : new_table;
  return text.substr(0, text.rfind(']') + 1);
}

const std::shared_ptr<const ClassTable>& ClassTable::of(Release release) {
  if (release == Release::hopc_3_3) {
    static const auto old_table = read_table(text_of(release));
    return old_table;
  }
  static const auto new_table = read_table(text_of(release));
  return new_table;
}

std::shared_ptr<const ClassTable> ClassTable::parse(std::string_view json) {
  auto table = read_table(json);
  for (const ClassInfo& info : table->classes()) check_children(info, *of(table->release()));
  return table;
}

std::string ClassTable::to_json() const {
  auto classes = nlohmann::ordered_json::array();
  for (const ClassDeclaration& declared : declarations_) {
    auto& entry = classes.emplace_back();
    entry["name"] = declared.name;
    entry["super"] = declared.super;
    auto& fields = entry["fields"] = nlohmann::ordered_json::array();
    for (const FieldDeclaration& field : declared.fields) {
      auto& member = fields.emplace_back();
      member["name"] = field.name;
      member["type"] = field.type;
      member["default"] = field.has_default;
      member["info"] = field.info;
    }
  }
  return classes.dump();
}

ClassTable::ClassTable(std::vector<ClassDeclaration> declarations,
                       std::shared_ptr<const ClassTable> hopc)
    : hopc_(std::move(hopc)),
      declarations_(std::move(declarations)),
      classes_(declarations_.size()) {
  if (classes_.size() > kMostClasses) refuse(fmt::format("more than {} classes", kMostClasses));
  for (std::size_t index = 0; index < classes_.size(); ++index) {
    check_name(declarations_[index].name);
    classes_[index].name = declarations_[index].name;
    classes_[index].index = index;
    by_name_.push_back(&classes_[index]);
  }
  std::ranges::sort(by_name_, {}, &ClassInfo::name);
  const auto twice = std::ranges::adjacent_find(by_name_, {}, &ClassInfo::name);
  if (twice != by_name_.end()) refuse(fmt::format("{} is declared twice", (*twice)->name));

  for (ClassInfo& info : classes_) info.parent = find(declarations_[info.index].super);
  // A class is resolved after its parent, and a resolved class has the Unknown bit.
  std::vector<ClassInfo*> line;
  for (ClassInfo& info : classes_) {
    for (const ClassInfo* next = &info; next != nullptr && !next->is(Class::Unknown);
         next = next->parent) {
      if (line.size() == classes_.size()) refuse(fmt::format("{} inherits from itself", info.name));
      line.push_back(&classes_[next->index]);
    }
    for (; !line.empty(); line.pop_back()) resolve(*line.back());
  }

  const ClassInfo* call = find(Class::J2SCall);
  if (call != nullptr && call->slot_named("thisarg") != ClassInfo::kNoSlot) {
    release_ = Release::hopc_3_3;
  }
}

void ClassTable::resolve(ClassInfo& info) {
  if (info.parent != nullptr) {
    info.kind = info.parent->kind;
    info.ancestry = info.parent->ancestry;
    info.fields = info.parent->fields;
  }
  info.ancestry.set(static_cast<std::size_t>(Class::Unknown));
  if (const auto known = known_as<Class>(kClassNames, info.name); known != Class::Unknown) {
    info.kind = known;
    info.ancestry.set(static_cast<std::size_t>(known));
    known_[static_cast<std::size_t>(known)] = &info;
  }
  for (const FieldDeclaration& field : declarations_[info.index].fields) add_field(info, field);
  index_fields(info);
}

const ClassInfo* ClassTable::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(by_name_, name, {}, &ClassInfo::name);
  return found != by_name_.end() && (*found)->name == name ? *found : nullptr;
}

}  // namespace hopstage
