#include "schema/classes/corrections.hpp"

#include <algorithm>

namespace hopstage {
namespace {

template <class Fact>
struct Correction {
  std::string_view owner;
  std::string_view field;
  Fact fact;
};

constexpr Correction<Role> kRoles[] = {
    {"J2SFun", "params", Role::child},         {"J2SSvc", "init", Role::child},
    {"J2SSpread", "expr", Role::child},        {"J2SPrecache", "accesses", Role::child},
    {"J2SImport", "dollarpath", Role::child},  {"J2SImportDynamic", "path", Role::child},
    {"J2SExportDefault", "expr", Role::child}, {"J2SExportVars", "refs", Role::child},
    {"J2SFun", "thisp", Role::owned},          {"J2SFun", "argumentsp", Role::owned},
    {"J2SCatch", "param", Role::owned},        {"J2SKont", "param", Role::owned},
    {"J2SKont", "exn", Role::owned},           {"J2STilde", "stmt", Role::owned},
    {"J2SProgram", "globals", Role::plain},    {"J2SProgram", "types", Role::plain},
    {"J2SDeclClass", "val", Role::plain},  // only 3.3's DeclClass declares `val` itself
};

constexpr Value integer(int number) { return {Kind::integer, static_cast<std::uint32_t>(number)}; }
constexpr Value kTrue = Value::boolean(true);
constexpr Value kUnspecified = Value::unspecified();
constexpr Value kComputed;

// Any default not listed here is its type's zero: false, 0 or the empty list.
constexpr Correction<Value> kDefaults[] = {
    {"J2SAccess", "cspecs", Value::empty_list()},
    {"J2SAssigOp", "cspecs", Value::empty_list()},
    {"J2SBindExit", "utype", known_symbol("unknown")},
    {"J2SCall", "cspecs", Value::empty_list()},
    {"J2SCall", "profid", integer(-1)},
    {"J2SCall", "protocol", known_symbol("direct")},
    {"J2SClass", "methods", kUnspecified},
    {"J2SClass", "src", kTrue},
    {"J2SClassElement", "index", integer(-1)},
    {"J2SClassElement", "type", known_symbol("any")},
    {"J2SCmap", "ctor", kTrue},
    {"J2SDecl", "_usage", kComputed},
    {"J2SDecl", "binder", known_symbol("var")},
    {"J2SDecl", "ctype", known_symbol("any")},
    {"J2SDecl", "irange", kUnspecified},
    {"J2SDecl", "itype", known_symbol("unknown")},
    {"J2SDecl", "key", kComputed},
    {"J2SDecl", "mtype", known_symbol("unknown")},
    {"J2SDecl", "scope", known_symbol("local")},
    {"J2SDecl", "utype", known_symbol("unknown")},
    {"J2SDecl", "vrange", kUnspecified},
    {"J2SDecl", "vtype", known_symbol("unknown")},
    {"J2SDecl", "writable", kTrue},
    {"J2SDeclExtern", "configurable", kTrue},
    {"J2SDeclExtern", "hidden-class", kTrue},
    {"J2SDeclExtern", "sweepable", known_symbol("scheme")},
    {"J2SDeclPattern", "writable", kTrue},
    {"J2SDeclRest", "alloc-policy", known_symbol("heap")},
    {"J2SExport", "index", kComputed},
    {"J2SExpr", "range", kUnspecified},
    {"J2SExpr", "type", known_symbol("unknown")},
    {"J2SForIn", "op", known_symbol("in")},
    {"J2SFun", "constrsize", integer(3)},
    {"J2SFun", "idthis", known_symbol("this")},
    {"J2SFun", "mode", known_symbol("normal")},
    {"J2SFun", "optimize", kTrue},
    {"J2SFun", "rrange", kUnspecified},
    {"J2SFun", "rtype", known_symbol("unknown")},
    {"J2SFun", "rutype", known_symbol("unknown")},
    {"J2SFun", "src", kTrue},
    {"J2SHopRef", "rtype", known_symbol("any")},
    {"J2SIdStmt", "id", kUnspecified},
    {"J2SIdStmt", "need-bind-exit-break", kTrue},
    {"J2SImport", "reindex", integer(-1)},
    {"J2SImportDynamic", "promise", kTrue},
    {"J2SImportPath", "index", kComputed},
    {"J2SLetBlock", "mode", known_symbol("normal")},
    {"J2SLetBlock", "rec", kTrue},
    {"J2SLoop", "need-bind-exit-continue", kTrue},
    {"J2SMeta", "meta", kUnspecified},
    {"J2SNew", "caches", Value::empty_list()},
    {"J2SNew", "protocol", known_symbol("direct")},
    {"J2SPostfix", "cspecs", Value::empty_list()},
    {"J2SPragma", "lang", known_symbol("scheme")},
    {"J2SPrefix", "cspecs", Value::empty_list()},
    {"J2SProgram", "direct-eval", kTrue},
    {"J2SProgram", "mode", known_symbol("normal")},
    {"J2SProgram", "version", integer(1)},
    {"J2SReturn", "from", kUnspecified},
    {"J2SReturn", "tail", kTrue},
    {"J2SSuper", "clazz", kUnspecified},
    {"J2SSuper", "context", known_symbol("plain")},
    {"J2SSvc", "register", kTrue},
    {"J2SYield", "await", kTrue},
};

template <class Fact, std::size_t kCount>
const Fact* find(const Correction<Fact> (&corrections)[kCount], const FieldInfo& field) {
  for (const Correction<Fact>& correction : corrections) {
    if (correction.field == field.name && correction.owner == field.owner) return &correction.fact;
  }
  return nullptr;
}

}  // namespace

Role role_of(const ClassInfo& holder, const FieldInfo& field, bool marked_as_child) {
  if (holder.is(Class::J2SDefault) && field.known == Field::expr) return Role::plain;
  if (const Role* role = find(kRoles, field)) return *role;
  return marked_as_child ? Role::child : Role::plain;
}

int walk_rank(const ClassInfo& holder, const FieldInfo& field) {
  if (field.known == Field::headers) return -2;
  if (field.known == Field::decls) return -1;
  // Directives are declared last, but come before the statements.
  const bool has_directives = holder.slot_of(Field::directives) != ClassInfo::kNoSlot;
  const bool is_last = holder.is(Class::J2SLoop) || has_directives;
  return is_last && (field.known == Field::body || field.known == Field::nodes) ? 1 : 0;
}

Value default_of(const FieldInfo& field) {
  if (!field.has_default || field.known == Field::Unknown) return kComputed;
  if (const Value* value = find(kDefaults, field)) return *value;
  if (field.known == Field::new_target && field.type == "symbol") return known_symbol("unknown");
  if (field.type == "bool" || field.type == "obj") return Value::boolean(false);
  if (field.type == "pair-nil") return Value::empty_list();
  if (field.type == "long" || field.type == "int") return integer(0);
  if (field.type == "uint32") return {Kind::u32, 0};
  return kComputed;
}

}  // namespace hopstage
