#include "schema/template/surroundings.hpp"

#include <fmt/core.h>

#include "schema/bindings/bindings.hpp"
#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/walker.hpp"
#include "schema/hopc/traits.hpp"
#include "schema/template/form.hpp"

namespace hopstage::templates {
namespace {

using enum Class;

// Unknown if the class declares nothing. hopc's own declarations of globals do not count.
Field naming_field(const ClassInfo& info) {
  if (info.is(J2SDecl)) return info.is(J2SDeclExtern) ? Field::Unknown : Field::id;
  if (info.is(J2SImportName)) return Field::alias;
  return info.is(J2SClass) || info.is(J2SFun) ? Field::name : Field::Unknown;
}

// The host gives each module its own, so the global object does not have them.
bool belongs_to_module(std::string_view name) {
  return name == "require" || name == "module" || name == "exports" || name == "__filename" ||
         name == "__dirname";
}

// A literal can stand for the global `undefined` only where nothing assigns to it.
bool reads_undefined(std::string_view name, Access access) {
  return name == "undefined" && access == Access::read;
}

}  // namespace

Surroundings::Surroundings(Program& program, Placement placement)
    : program_(&program),
      placement_(placement),
      after_symbol_(program.phase() != Phase::syntax),
      first_unread_(program.original_count()) {}

void Surroundings::find_declared_names() {
  std::vector<bool>& declared = declared_.emplace(program_->symbol_count());
  const auto stops_for = [](const ClassInfo& info) {
    return Cursor::Stops{naming_field(info) != Field::Unknown || info.is(J2SStaticBlock), false};
  };
  for (Cursor cursor(program_->root(), stops_for); cursor.next();) {
    const Node node = cursor.node();
    const Field field = naming_field(node.info());
    if (placement_ == Placement::top_level && (node.is(J2SFun) || node.is(J2SStaticBlock))) {
      cursor.skip_children();
    } else if (field != Field::Unknown && node.get(field).is(Kind::symbol)) {
      declared[node.get(field).payload()] = true;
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

Node Surroundings::find_top_level(Value name) {
  if (!top_level_) {
    top_level_.emplace();
    const BindingTable table(*program_);
    for (const Binding& binding : table.bindings()) {
      if (binding.scope != &table.scopes().front() || !binding.declaration().is(J2SDecl)) continue;
      top_level_->emplace(binding.declaration().get(Field::id).payload(), binding.declaration());
    }
    // That of an import is only here.
    for (const Node outside : program_->root().children(Field::decls)) {
      if (outside.is(J2SDeclImport)) top_level_->emplace(outside.get(Field::id).payload(), outside);
    }
  }
  const auto found = top_level_->find(name.payload());
  return found != top_level_->end() ? found->second : Node();
}

// An earlier template's declaration counts even before it has been put in the tree.
Node Surroundings::find_new(Value name) {
  for (; first_unread_ < program_->node_count(); ++first_unread_) {
    const Node node(*program_, first_unread_);
    if (!node.is(J2SDecl) || !node.get(Field::id).is(Kind::symbol)) continue;
    const auto [entry, is_first] = new_declarations_.emplace(node.get(Field::id).payload(), node);
    if (!is_first) entry->second = Node();
  }
  const auto found = new_declarations_.find(name.payload());
  return found != new_declarations_.end() ? found->second : Node();
}

Node Surroundings::plain_global(const Builder& build, Value name, Access access) {
  if (!after_symbol_) return build.node(J2SUnresolvedRef, {{Field::id, name}});
  const std::string_view text = program_->text(name);
  return reads_undefined(text, access) ? build.undefined() : build.global(text);
}

Node Surroundings::global(const Builder& build, Value name, Access access) {
  if (!is_hidden(name)) return plain_global(build, name, access);
  const std::string_view text = program_->text(name);
  if (reads_undefined(text, access)) {
    return build.node(J2SUnary,
                      {{Field::op, program_->symbol("void")}, {Field::expr, build.number(0)}});
  }
  const Value object = program_->symbol(traits_of(program_->release()).global_object);
  const Value needed = belongs_to_module(text) ? name : object;
  if (is_hidden(needed)) rename_hiders(needed);
  const Node reached = plain_global(build, needed);
  return needed == name ? reached : build.access(reached, text);
}

Node Surroundings::variable(const Builder& build, Value name, Access access) {
  if (!after_symbol_) return build.node(J2SUnresolvedRef, {{Field::id, name}});
  if (const Node declaration = find_top_level(name)) return build.use(declaration);
  if (const Node declaration = find_new(name)) return build.use(declaration);
  if (is_hidden(name) || new_declarations_.contains(name.payload())) {
    throw bad_template(
        fmt::format("after hopc's `symbol`, the name {} does not say which variable is meant",
                    quoted_excerpt(program_->text(name))))
        .hint("Fill the hole with the variable's declaration.");
  }
  return plain_global(build, name, access);
}

// `symbol` merges the declarations of one `var`, so until then only the name is safe.
Node Surroundings::use(const Builder& build, Node declaration) const {
  return after_symbol_ ? build.use(declaration) : build.name(declaration.text(Field::id));
}

}  // namespace hopstage::templates
