// How a field looks from JavaScript. The workers and the TypeScript declarations both follow it.
#pragma once

#include <string>
#include <string_view>

#include "schema/classes/class_table.hpp"

namespace hopstage {

// "position", "symbol", "string", "boolean", "number", "uint32", "list", "node" or "any".
std::string_view form_of(const ClassTable& table, const ClassInfo& holder, const FieldInfo& field);

// The table, as worker/classes.js reads it.
std::string classes_for_worker(const ClassTable& table);

// The name that reaches this field in either release: 3.3's `thisarg` is also `thisargs`.
inline std::string_view portable_name(const FieldInfo& field) {
  return field.known == Field::Unknown ? field.name : name_of(field.known);
}

}  // namespace hopstage
