#include "schema/template/surroundings.hpp"

#include <fmt/core.h>

#include "schema/bindings/bindings.hpp"
#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/walker.hpp"
#include "schema/template/form.hpp"

namespace hopstage::templates {
namespace {

using enum Class;

// The graph does not say which stages have run, but only `symbol` makes these nodes.
bool is_after_symbol(Program& program) {
  if (program.root().list(Field::headers).empty()) return false;
  for (Cursor cursor(program.root()); cursor.next();) {
    const Node node = cursor.node();
    if (program.is_new(node)) continue;
    if (node.is(J2SVarDecls)) return false;
    const bool uses_header = node.is(J2SRef) && node.optional(Field::decl).is(J2SDeclExtern);
    const bool hoisted = node.is(J2SDeclFun) && cursor.field() == Field::decls;
    if (uses_header || hoisted || node.is(J2SGlobalRef) || node.is(J2SInit)) return true;
  }
  return false;
}

// Unset if the node declares nothing. hopc's own declarations of globals do not count.
Value declared_name(Node node) {
  if (node.is(J2SDecl)) {
    const bool of_global = node.is(J2SDeclExtern) || node.text(Field::scope) == "unbound";
    return of_global ? Value() : node.get(Field::id);
  }
  if (node.is(J2SImportName)) return node.get(Field::alias);
  return node.is(J2SClass) || node.is(J2SFun) ? node.get(Field::name) : Value();
}

// The host gives each module its own, so the global object does not have them.
bool belongs_to_module(std::string_view name) {
  return name == "require" || name == "module" || name == "exports" || name == "__filename" ||
         name == "__dirname";
}

}  // namespace

Surroundings::Surroundings(Program& program, Placement placement)
    : program_(&program), placement_(placement), after_symbol_(is_after_symbol(program)) {}

void Surroundings::find_declared_names() {
  std::vector<bool>& declared = declared_.emplace(program_->symbol_count());
  for (Cursor cursor(program_->root()); cursor.next();) {
    if (!cursor.entering()) continue;
    const Node node = cursor.node();
    if (placement_ == Placement::top_level && node.is(J2SFun)) {
      cursor.skip_children();
    } else if (const Value name = declared_name(node); name.is(Kind::symbol)) {
      declared[name.payload()] = true;
    }
  }
}

bool Surroundings::is_hidden(Value name) {
  if (!declared_) find_declared_names();
  return name.payload() < declared_->size() && (*declared_)[name.payload()];
}

void Surroundings::rename_hiders(Value name) {
  const std::string_view text = program_->text(name);
  Bindings bindings(*program_);
  std::vector<Node> hiders;
  for (const Binding& binding : bindings.table()->bindings()) {
    if (binding.name != text || binding.kind == BindingKind::global) continue;
    const bool at_top = binding.scope->kind == ScopeKind::program;
    // A script's own `var module` is the host's variable, not another.
    const bool is_hosts = at_top && binding.kind == BindingKind::var && belongs_to_module(text);
    const bool hides = !is_hosts && (at_top || placement_ == Placement::anywhere);
    if (hides) hiders.push_back(binding.declaration());
  }
  for (const Node hider : hiders)
    bindings.rename(hider, program_->text(fresh_name(*program_, text)));
  if (declared_) (*declared_)[name.payload()] = false;
}

Node Surroundings::find_among(Field field, Value name) const {
  for (const Node declaration : program_->root().children(field)) {
    if (declaration.is(J2SDecl) && declaration.get(Field::id) == name) return declaration;
  }
  return {};
}

Node Surroundings::plain_global(const Builder& build, Value name) {
  if (!after_symbol_) return build.node(J2SUnresolvedRef, {{Field::id, name}});
  const std::string_view text = program_->text(name);
  return text == "undefined" ? build.undefined() : build.global(text);
}

Node Surroundings::global(const Builder& build, Value name) {
  if (!is_hidden(name)) return plain_global(build, name);
  const std::string_view text = program_->text(name);
  if (text == "undefined") {
    return build.node(J2SUnary,
                      {{Field::op, program_->symbol("void")}, {Field::expr, build.number(0)}});
  }
  // Hop 3.3 has no `globalThis`.
  const Value object =
      program_->symbol(program_->release() == Release::hopc_3_3 ? "global" : "globalThis");
  const Value needed = belongs_to_module(text) ? name : object;
  if (is_hidden(needed)) rename_hiders(needed);
  const Node reached = plain_global(build, needed);
  return needed == name ? reached : build.access(reached, text);
}

Node Surroundings::variable(const Builder& build, Value name) {
  if (!after_symbol_) return build.node(J2SUnresolvedRef, {{Field::id, name}});
  Node& declaration = top_level_[name.payload()];
  if (!declaration) declaration = find_among(Field::decls, name);
  if (declaration) return build.use(declaration);
  if (is_hidden(name)) {
    throw bad_template(
        fmt::format("after hopc's `symbol`, the name {} does not say which variable is meant",
                    quoted_excerpt(program_->text(name))))
        .hint("Fill the hole with the variable's declaration.");
  }
  return plain_global(build, name);
}

// `symbol` merges the declarations of one `var`, so until then only the name is safe.
Node Surroundings::use(const Builder& build, Node declaration) const {
  return after_symbol_ ? build.use(declaration) : build.name(declaration.text(Field::id));
}

}  // namespace hopstage::templates
