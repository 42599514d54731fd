#include "schema/wire/url/url_novelties.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/error.hpp"

namespace hopstage::wire {

std::string_view Novelties::add_class(std::string_view name) {
  auto found = fields_.find(name);
  if (found == fields_.end()) found = fields_.emplace(name, decltype(fields_)::mapped_type()).first;
  if (fields_.size() > ClassTable::kMostClasses) {
    throw Error(400, "bad-class-table",
                fmt::format("the request has over {} classes", ClassTable::kMostClasses));
  }
  return found->first;
}

void Novelties::add_field(std::string_view class_name, std::string_view field_name,
                          bool holds_key) {
  auto& fields = fields_.find(add_class(class_name))->second;
  fields[std::string(field_name)] |= holds_key;
  if (fields.size() > ClassInfo::kMostFields) {
    throw Error(
        400, "bad-class-table",
        fmt::format("{} has over {} fields", quoted_excerpt(class_name), ClassInfo::kMostFields));
  }
}

std::shared_ptr<const ClassTable> Novelties::extend(const ClassTable& table) const {
  std::vector<ClassDeclaration> classes = table.declarations();
  for (const auto& [name, fields] : fields_) {
    if (table.find(name) == nullptr) classes.push_back({name, "J2SNode", {}});
  }
  for (ClassDeclaration& declared : classes) {
    const auto novel = fields_.find(declared.name);
    if (novel == fields_.end()) continue;
    const ClassInfo* known = table.find(declared.name);
    for (const auto& [field, holds_key] : novel->second) {
      // A field that a superclass has gained too is inherited from there.
      bool inherited = known == nullptr && field == "loc";
      for (const ClassInfo* above = table.find(declared.super); above != nullptr;
           above = above->parent) {
        const auto gained = fields_.find(above->name);
        inherited |= gained != fields_.end() && gained->second.contains(field);
      }
      // Whatever the tree holds in place is a child, as far as anyone can tell.
      if (!inherited)
        declared.fields.push_back({field, "obj", true, {holds_key ? "jsonref" : "ast"}});
    }
  }
  return std::make_shared<const ClassTable>(std::move(classes));
}

}  // namespace hopstage::wire
