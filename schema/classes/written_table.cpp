// The classes of the written tree: hopc's, with written.json's laid over them.

#include <algorithm>

#include "schema/base/embedded.hpp"
#include "schema/classes/class_table.hpp"

namespace hopstage {
namespace {

// A class that keeps its parent keeps its fields too. Classes keep their numbers.
void lay_over(std::vector<ClassDeclaration>& classes, const ClassDeclaration& added) {
  const auto known = std::ranges::find(classes, added.name, &ClassDeclaration::name);
  if (known == classes.end()) return classes.push_back(added);
  if (known->super != added.super) {
    *known = added;
    return;
  }
  for (const FieldDeclaration& field : added.fields) {
    // 3.3 gives only J2SDeclImport an `export`.
    for (ClassDeclaration& below : classes) {
      if (below.super != added.name || field.name != "export") continue;
      std::erase_if(below.fields,
                    [&](const FieldDeclaration& own) { return own.name == field.name; });
    }
    const auto same = std::ranges::find_if(known->fields, [&](const FieldDeclaration& each) {
      return field_named(each.name) == field_named(field.name);
    });
    if (same == known->fields.end()) {
      known->fields.push_back(field);
    } else {
      *same = {same->name, field.type, field.has_default, field.info};
    }
  }
}

std::shared_ptr<const ClassTable> make_written(const std::shared_ptr<const ClassTable>& hopc) {
  static const std::vector<ClassDeclaration> additions =
      ClassTable::read_declarations(embedded_file("schema/classes/written.json"));
  std::vector<ClassDeclaration> classes = hopc->declarations();
  for (const ClassDeclaration& added : additions) lay_over(classes, added);
  return std::make_shared<const ClassTable>(std::move(classes), hopc);
}

}  // namespace

std::shared_ptr<const ClassTable> ClassTable::written(
    const std::shared_ptr<const ClassTable>& hopc) {
  if (hopc != of(hopc->release())) return make_written(hopc);
  if (hopc->release() == Release::hopc_3_3) {
    static const auto old_table = make_written(hopc);
    return old_table;
  }
  static const auto new_table = make_written(hopc);
  return new_table;
}

}  // namespace hopstage
