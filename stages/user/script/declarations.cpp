#include "stages/user/script/declarations.hpp"

#include <fmt/core.h>

#include "schema/base/embedded.hpp"
#include "schema/graph/verifier.hpp"
#include "stages/user/script/field_form.hpp"

namespace hopstage {
namespace {

// The rest are hopc's internal records, and classes whose names JavaScript cannot spell.
bool is_declared(const ClassInfo& info) {
  return info.is(Class::J2SNode) && !info.name.starts_with('%');
}

std::string_view class_held(const ClassTable& table, const ClassInfo& info,
                            const FieldInfo& field) {
  if (table.find(field.type) != nullptr) return field.type;
  if (field.known == Field::val && info.is(Class::J2SDeclFun)) return "J2SFun";
  if (field.known == Field::items && info.is(Class::J2SPattern)) {
    return info.is(Class::J2SObjectPattern) ? "J2SPatternItem"
                                            : "(J2SPatternItem | J2SArrayAbsent)";
  }
  const Class held = class_of_items(info, field);
  if (held == Class::J2SDecl && table.tree() == TreeKind::written)
    return "(J2SDecl | J2SDeclPattern)";
  return name_of(held);
}

std::string type_of(const ClassTable& table, const ClassInfo& info, const FieldInfo& field) {
  const std::string_view form = form_of(table, info, field);
  const std::string held(class_held(table, info, field));
  if (form == "position") return "string";
  if (form == "uint32") return "number";
  if (form == "symbol")
    return field.type == "symbol" || field.default_value.is(Kind::symbol) ? "Sym"
                                                                          : "Sym | false | null";
  if (form == "list") return field.role == Role::plain ? "any[]" : held + "[]";
  if (form == "node") return field.has_default ? held + " | false" : held;
  if (field.known == Field::val && info.is(Class::J2SNumber)) return "number | bigint";
  return std::string(form);
}

std::string declaration_of(const ClassTable& table, const ClassInfo& info) {
  std::string members;
  std::string arguments;
  for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
    const FieldInfo& field = info.fields[slot];
    const std::string type = type_of(table, info, field);
    const std::string given = type.starts_with("Sym") ? type + " | string" : type;
    const bool filled_in = field.has_default || field.known == Field::loc ||
                           field.known == Field::endloc || field.known == Field::thisargs;
    arguments += fmt::format(" \"{}\"{}: {};", field.name, filled_in ? "?" : "", given);
    if (field.owner != info.name && type == type_of(table, *info.parent, field)) continue;
    members += fmt::format("    get \"{0}\"(): {1};\n    set \"{0}\"(value: {2});\n", field.name,
                           type, given);
  }
  return fmt::format(
      "  export class {}{} {{\n"
      "    constructor(loc: string | J2SNode, fields{}: {{{} }});\n"
      "    constructor(fields: {{{} }} & {{ loc: string }});\n"
      "    constructor(loc: string | J2SNode, first: Positional, ...rest: unknown[]);\n"
      "    private is{}: true;\n{}{}  }}\n",
      info.name, info.parent != nullptr ? fmt::format(" extends {}", info.parent->name) : "",
      arguments.find("\":") == std::string::npos ? "?" : "", arguments, arguments, info.name,
      info.parent != nullptr
          ? ""
          : "    readonly __node__: string;\n    duplicate(fields?: object): this;\n",
      members);
}

}  // namespace

std::string typescript_declarations(Release release, TreeKind tree) {
  const auto& hopc = ClassTable::of(release);
  const ClassTable& table = tree == TreeKind::hopc ? *hopc : *ClassTable::written(hopc);
  std::string classes;
  std::string names;
  for (const ClassInfo& info : table.classes()) {
    if (!is_declared(info)) continue;
    classes += declaration_of(table, info);
    names += fmt::format("    {0}: {0};\n", info.name);
  }
  return fmt::format(
      "{}\n"
      "// The classes of {} hopc {}.\n"
      "declare module \"hopc/ast\" {{\n"
      "  import type {{ Sym }} from \"hopc\";\n"
      "  type Positional = J2SNode | Sym | string | number | boolean | unknown[] | null | "
      "undefined;\n"
      "{}  export interface Classes {{\n{}  }}\n}}\n",
      embedded_file("stages/user/script/hopc.d.ts"),
      tree == TreeKind::hopc ? "the graph of" : "the written tree, for", name_of(release), classes,
      names);
}

}  // namespace hopstage
