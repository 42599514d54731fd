#include "schema/bindings/mentions.hpp"

#include <deque>

#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"

namespace hopstage {
namespace {

// What a parent knows about a child that the walk has yet to reach.
enum class Part : std::uint8_t {
  plain,
  written,
  updated,
  initialised,
  exported,
  callee,
  body,  // of a function or a `catch`
  case_body,
  switch_key,
  with_body,
  field_value,
};

using By = UseMention::By;

class Collector {
 public:
  explicit Collector(Program& program) : program_(program), parts_(program.node_count()) {
    found_.scope_by_node.resize(program.node_count());
    found_.walked.reserve(program.node_count());
    found_.declarations.reserve(program.node_count() / 4);
    found_.uses.reserve(program.node_count() / 2);
  }

  Mentions run() && {
    Cursor cursor(program_.root());
    while (cursor.next()) {
      if (cursor.entering()) {
        depth_ = cursor.depth();
        enter(cursor.node(), cursor);
      } else if (!saved_.empty() && saved_.back().depth == cursor.depth()) {
        here_ = saved_.back().place;
        saved_.pop_back();
      }
    }
    return std::move(found_);
  }

 private:
  struct Place {
    Scope* scope = nullptr;
    Scope* variables = nullptr;  // where `var` declares
    bool strict = false;
    const Place* server = nullptr;  // around Hop's `~{ }`, whose names belong to the browser
  };
  struct Saved {
    std::size_t depth;
    Place place;
  };

  // The place, to be changed until the walk leaves the current node.
  Place& change() {
    if (saved_.empty() || saved_.back().depth != depth_) saved_.push_back({depth_, here_});
    return here_;
  }

  Scope* writable(const Scope* scope) { return &found_.scopes[scope->index]; }

  void open(ScopeKind kind, Node node) {
    Scope& scope = found_.scopes.emplace_back(Scope{kind, here_.strict, false, node, here_.scope});
    scope.index = found_.scopes.size() - 1;
    const bool is_function =
        kind == ScopeKind::parameters || kind == ScopeKind::program || kind == ScopeKind::client;
    scope.function = is_function ? &scope : scope.parent->function;
    change().scope = &scope;
    if (is_function || kind == ScopeKind::body) here_.variables = &scope;
  }

  void mark(Node parent, Field field, Part part) {
    const Value held = parent.get(field);
    if (held.is(Kind::node)) parts_[held.payload()] = part;
    if (!held.is(Kind::list)) return;
    for (const Value item : program_.item_span(held)) {
      if (item.is(Kind::node)) parts_[item.payload()] = part;
    }
  }

  void enter(Node node, Cursor& cursor) {
    const ClassInfo& info = node.info();
    if (info.kind == Class::J2SDeclExtern) return cursor.skip_children();
    const Part part = parts_[node.id()];
    if (part == Part::switch_key && here_.scope->parent != nullptr) {
      change().scope = writable(here_.scope->parent);
    }
    if (part == Part::with_body) open(ScopeKind::with, cursor.parent());
    if (part == Part::field_value) open(ScopeKind::parameters, cursor.parent());
    if (depth_ == 0) enter_program(node);
    found_.scope_by_node[node.id()] = here_.scope;
    found_.walked.push_back({node.id(), static_cast<std::uint32_t>(depth_)});

    if (info.is(Class::J2SExpr)) {
      enter_expression(node, info, part, cursor);
    } else if (info.is(Class::J2SDecl)) {
      enter_declaration(node, part, cursor.parent());
    } else if (info.is(Class::J2SBlock)) {
      if (depth_ != 0 && part != Part::case_body) enter_block(node, part);
    } else {
      enter_other(node, info, part);
    }
  }

  void enter_program(Node root) {
    here_.strict = root.get(Field::mode) != normal_ || says_strict(root);
    open(ScopeKind::program, root);
    if (program_.tree() == TreeKind::written) return;
    for (const Value item : root.list(Field::exports)) {
      if (program_.node(item).kind() == Class::J2SExport) use_export(program_.node(item));
    }
  }

  // In the written tree `mode` will not do: it calls every arrow and async function strict.
  bool says_strict(Node holder) const {
    if (!holder.has(Field::directives)) return holder.get(Field::mode) != normal_;
    return has_directive(holder, "use strict") || has_directive(holder, "use hopscript");
  }

  void enter_block(Node block, Part part) {
    Scope* const outer = here_.scope;
    const bool of_function = part == Part::body && outer->kind == ScopeKind::parameters;
    open(of_function ? ScopeKind::body : ScopeKind::block, block);
    if (part != Part::body) return;
    here_.scope->partner = outer;
    outer->partner = here_.scope;
  }

  void enter_other(Node node, const ClassInfo& info, Part part) {
    switch (info.kind) {
      case Class::J2SVarDecls:
        if (part == Part::written) mark(node, Field::decls, Part::initialised);
        return;
      case Class::J2SDeclPattern:
        note_expression(node.flag(Field::val));
        return mark(node, Field::pattern, Part::initialised);
      case Class::J2SArrayPattern:
      case Class::J2SObjectPattern:
        return mark(node, Field::items, part);
      case Class::J2SPatternItem:
        note_expression(node.flag(Field::default_) || node.flag(Field::computed));
        return mark(node, Field::target, part);
      case Class::J2SForIn:
        mark(node, Field::lhs, Part::written);
        [[fallthrough]];
      case Class::J2SFor:
        return open(ScopeKind::block, node);
      case Class::J2SSwitch:
        mark(node, Field::key, Part::switch_key);
        return open(ScopeKind::block, node);
      case Class::J2SCase:
      case Class::J2SDefault:
        return mark(node, Field::body, Part::case_body);
      case Class::J2SCatch:
        mark(node, Field::body, Part::body);
        return open(ScopeKind::caught, node);
      case Class::J2SWith:
        return mark(node, Field::block, Part::with_body);
      case Class::J2SClassElement: {
        const Node property = node.optional(Field::prop);
        const Node value = property.optional(Field::val);
        if (!value || value.is(Class::J2SFun) || node.flag(Field::static_)) return;
        return mark(property, Field::val, Part::field_value);
      }
      case Class::J2SStaticBlock:
        open(ScopeKind::parameters, node);
        return mark(node, Field::body, Part::body);
      case Class::J2SImport:
        if (!node.get(Field::names).is(Kind::list)) return;
        for (const Value item : node.list(Field::names)) {
          const Node name = program_.node(item);
          if (name.is(Class::J2SImportName)) declare(name, BindingKind::import, here_.variables);
        }
        return;
      case Class::J2SExportList:
        if (!node.flag(Field::path)) mark(node, Field::names, Part::exported);
        return;
      case Class::J2SExport:
        if (part == Part::exported) use_export(node);
        return;
      default:
        return;
    }
  }

  void note_expression(bool found) {
    if (found && here_.scope->kind == ScopeKind::parameters) here_.scope->has_expressions = true;
  }

  void enter_expression(Node node, const ClassInfo& info, Part part, Cursor& cursor) {
    if (info.is(Class::J2SUnresolvedRef)) {
      use_name(node, node.get(Field::id), part, here_.server != nullptr ? By::name : unresolved_);
    } else if (info.is(Class::J2SRef)) {
      const Node declaration = node.optional(Field::decl);
      if (!declaration.is(Class::J2SDecl) || info.is(Class::J2SSuper)) return;
      use_name(node, declaration.get(Field::id), part, By::declaration);
    } else if (info.is(Class::J2SCall)) {
      if (!is_optional_link(node)) mark(node, Field::fun, Part::callee);
    } else if (info.is(Class::J2SAssig) || info.is(Class::J2SUpdate)) {
      const Part plain = info.is(Class::J2SInit) ? Part::initialised : Part::written;
      mark(node, Field::lhs, node.has(Field::op) ? Part::updated : plain);
    } else if (info.is(Class::J2SParen) || info.is(Class::J2SCast)) {
      if (part <= Part::callee) mark(node, Field::expr, part);
    } else if (info.is(Class::J2SFun)) {
      enter_function(node, cursor.parent());
    } else if (info.is(Class::J2SClass)) {
      enter_class(node, cursor.parent());
    } else if (info.is(Class::J2SWithRef)) {
      use_name(node, node.get(Field::id), part, By::name);
      cursor.skip_children();
    } else if (info.is(Class::J2STilde)) {
      enter_client(node, cursor.parent());
    } else if (info.is(Class::J2SDollar) && here_.server != nullptr) {
      change() = *here_.server;
    }
  }

  // A page's scripts share their names, and an attribute's code runs as a function.
  void enter_client(Node code, Node parent) {
    change() = {.scope = page_, .variables = page_, .server = &servers_.emplace_back(here_)};
    if (page_ == nullptr) {
      open(ScopeKind::client, code);
      page_ = here_.scope;
    }
    if (parent.is(Class::J2SAttribute)) open(ScopeKind::client, code);
  }

  void enter_function(Node function, Node parent) {
    change().strict |= function.is(Class::J2SSvc) || says_strict(function);
    const Node own_name = function.optional(Field::decl);
    if (own_name.is(Class::J2SDeclFun) && own_name != parent && own_name.flag(Field::expression)) {
      open(ScopeKind::own_name, function);
      declare(own_name, BindingKind::function, here_.scope);
    }
    open(ScopeKind::parameters, function);
    mark(function, Field::body, Part::body);
  }

  void enter_class(Node node, Node parent) {
    change().strict = true;
    const Node declaration = node.optional(Field::decl);
    const bool is_declared = parent.is(Class::J2SDeclClass) ||
                             (declaration && found_.scope_by_node[declaration.id()] != nullptr);
    if (is_declared || !node.get(Field::name).is(Kind::symbol)) return;
    open(ScopeKind::own_name, node);
    declare(node, BindingKind::class_, here_.scope);
  }

  BindingKind kind_of(Node declaration) const {
    if (declaration.is(Class::J2SDeclArguments)) return BindingKind::arguments;
    if (here_.scope->kind == ScopeKind::parameters) return BindingKind::parameter;
    if (here_.scope->kind == ScopeKind::caught) return BindingKind::caught;
    if (declaration.is(Class::J2SDeclSvc)) return BindingKind::service;
    if (declaration.is(Class::J2SDeclFun)) return BindingKind::function;
    if (declaration.is(Class::J2SDeclImport)) return BindingKind::import;
    if (declaration.is(Class::J2SDeclClass)) return BindingKind::class_;
    if (declaration.get(Field::binder) == var_) return BindingKind::var;
    return declaration.flag(Field::writable) ? BindingKind::let : BindingKind::constant;
  }

  void enter_declaration(Node declaration, Part part, Node parent) {
    const Value name = declaration.get(Field::id);
    if (name == this_) return;
    const BindingKind kind = kind_of(declaration);
    const bool is_function = kind == BindingKind::function || kind == BindingKind::service;
    if (is_function && parent.is(Class::J2SIf)) open(ScopeKind::block, declaration);
    if (!declare(declaration, kind, kind == BindingKind::var ? here_.variables : here_.scope)) {
      return;
    }
    const Node value = declaration.optional(Field::val);
    if (is_function && here_.scope != here_.variables && !here_.strict && is_plain(value)) {
      found_.declarations.back().hoists_to = here_.variables;
    }
    const Node exported = declaration.optional(Field::export_);
    if (exported && program_.tree() == TreeKind::written) use_export(exported);

    const bool is_argument = kind == BindingKind::parameter || kind == BindingKind::caught;
    note_expression(static_cast<bool>(value));
    if (is_argument || part == Part::initialised || (value && !value.is(Class::J2SUndefined))) {
      use(declaration, name, Access::initialise, By::name);
      if (!is_argument) found_.uses.back().initial_value = value;
    }
  }

  // Generators and async functions stay in their block.
  static bool is_plain(Node function) {
    return function.is(Class::J2SFun) && !function.flag(Field::generator) &&
           !(function.has(Field::async) && function.flag(Field::async));
  }

  bool declare(Node node, BindingKind kind, const Scope* scope) {
    const Value name = node.get(name_field(node));
    if (!name.is(Kind::symbol)) return false;
    found_.declarations.push_back({node.id(), name, scope, nullptr, kind});
    // Text that we do not read as code, and other files, can use a page's names too.
    found_.declarations.back().entangled = scope == page_;
    // The walk does not reach a function's own name.
    if (!node.is(Class::J2SClass)) found_.scope_by_node[node.id()] = here_.scope;
    return true;
  }

  void use(Node node, Value name, Access access, By by) {
    if (!name.is(Kind::symbol)) return;
    const Value loc = node.has(Field::loc) ? node.loc() : Value();
    found_.uses.push_back({node.id(), name, loc, Value(), access, by, here_.scope});
  }

  void use_export(Node entry) {
    found_.scope_by_node[entry.id()] = here_.scope;
    use(entry, entry.get(Field::id), Access::exported, By::name);
  }

  void use_name(Node node, Value name, Part part, By by) {
    if (name == this_ || name == super_) return;
    const Access access = part == Part::written       ? Access::write
                          : part == Part::updated     ? Access::update
                          : part == Part::initialised ? Access::initialise
                                                      : Access::read;
    use(node, name, access, by);
    if (part == Part::callee && name == eval_) note_direct_eval();
  }

  void note_direct_eval() {
    if (!here_.strict) found_.grown_by_eval.push_back(here_.variables);
    for (const Scope* scope = here_.scope; scope != nullptr && !scope->seen_by_eval;) {
      writable(scope)->seen_by_eval = true;
      scope = scope->parent;
    }
  }

  Program& program_;
  Mentions found_;
  std::vector<Part> parts_;
  Place here_;
  std::vector<Saved> saved_;
  std::deque<Place> servers_;
  Scope* page_ = nullptr;
  std::size_t depth_ = 0;

  const By unresolved_ = program_.phase() == Phase::syntax ? By::name : By::global;
  const Value eval_ = program_.find_symbol("eval");
  const Value normal_ = program_.find_symbol("normal");
  const Value super_ = program_.find_symbol("super");
  const Value this_ = program_.find_symbol("this");
  const Value var_ = program_.find_symbol("var");
};

}  // namespace

Mentions collect_mentions(Program& program) { return Collector(program).run(); }

Field name_field(Node declaration) {
  if (declaration.is(Class::J2SImportName)) return Field::alias;
  return declaration.is(Class::J2SClass) ? Field::name : Field::id;
}

}  // namespace hopstage
