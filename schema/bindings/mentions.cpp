#include "schema/bindings/mentions.hpp"

#include <algorithm>

#include "schema/graph/walker.hpp"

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
  default_value,
  copy,
  skipped,
  parameter,
  caught,
  body,
  inner_body,  // a block that hopc has wrapped, but that is the body in the source
  async_body,  // the generator that hopc makes of an async function's body
  catch_body,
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
    bool top = true;             // in no block of the source within its function
    bool strict = false;
    bool in_copy = false;
    bool in_client = false;  // Hop's `~{ }`, whose names belong to the browser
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
    const bool is_function = kind == ScopeKind::parameters || kind == ScopeKind::program;
    scope.function = is_function ? &scope : scope.parent->function;
    scope.head = &scope;
    change().scope = &scope;
    here_.top = is_function || kind == ScopeKind::body;
    if (here_.top) here_.variables = &scope;
  }

  void mark(Node child, Part part) {
    if (child) parts_[child.id()] = part;
  }

  void mark_all(Node parent, Field field, Part part) {
    for (const Value item : items(parent, field)) mark(program_.node(item), part);
  }

  std::span<const Value> items(Node node, Field field) {
    if (!node.has(field) || !node.get(field).is(Kind::list)) return {};
    return program_.item_span(node.get(field));
  }

  static bool is_word(Node node, Field field, Value word) {
    return node.has(field) && node.get(field) == word;
  }

  void enter(Node node, Cursor& cursor) {
    const Part part = parts_[node.id()];
    if (part == Part::skipped) return cursor.skip_children();
    if (part == Part::copy) change().in_copy = true;
    if (part == Part::switch_key && here_.scope->parent != nullptr) {
      change().scope = writable(here_.scope->parent);
    }
    if (part == Part::with_body) open(ScopeKind::with, cursor.parent());
    if (part == Part::field_value) open(ScopeKind::parameters, cursor.parent());
    if (depth_ == 0) enter_program(node);
    found_.scope_by_node[node.id()] = here_.scope;
    found_.walked.push_back({node.id(), static_cast<std::uint32_t>(depth_)});

    const ClassInfo& info = node.info();
    if (info.is(Class::J2SExpr)) {
      enter_expression(node, info, part, cursor);
    } else if (info.is(Class::J2SDecl)) {
      enter_declaration(node, part);
    } else if (info.is(Class::J2SBlock)) {
      if (depth_ != 0) enter_block(node, part);
    } else {
      enter_statement(node, info);
    }
  }

  void enter_program(Node root) {
    here_.strict = root.has(Field::mode) && root.get(Field::mode) != normal_;
    open(ScopeKind::program, root);
    mark_all(root, Field::headers, Part::skipped);
    found_.resolved = !items(root, Field::decls).empty();
    for (const Value item : items(root, Field::exports)) {
      const Node exported = program_.node(item);
      if (exported.kind() == Class::J2SExportDefault) found_.resolved = true;
      if (exported.kind() != Class::J2SExport) continue;
      found_.scope_by_node[exported.id()] = here_.scope;
      use(exported, exported.get(Field::id), Access::exported, By::name);
    }
  }

  void enter_statement(Node node, const ClassInfo& info) {
    switch (info.kind) {
      case Class::J2SVarDecls:
        return enter_variables(node);
      case Class::J2SForIn:
        enter_for_in(node);
        return open(ScopeKind::block, node);
      case Class::J2SFor:
        return open(ScopeKind::block, node);
      case Class::J2SSwitch:
        mark(node.optional(Field::key), Part::switch_key);
        return open(ScopeKind::block, node);
      case Class::J2SCase:
      case Class::J2SDefault:
        return mark(node.optional(Field::body), Part::case_body);
      case Class::J2SCatch:
        mark(node.optional(Field::param), Part::caught);
        mark(node.optional(Field::body), Part::catch_body);
        return open(ScopeKind::caught, node);
      case Class::J2SWith:
        return mark(node.optional(Field::block), Part::with_body);
      case Class::J2SClassElement: {
        const Node value = node.optional(Field::prop).optional(Field::val);
        if (!value.is(Class::J2SFun) && !node.flag(Field::static_)) mark(value, Part::field_value);
        return;
      }
      case Class::J2SImport:
        for (const Value item : items(node, Field::names)) {
          const Node name = program_.node(item);
          if (!name.is(Class::J2SImportName)) continue;
          declare(name, BindingKind::import, &found_.scopes.front());
        }
        return;
      case Class::J2SExportVars:
        return mark_all(node, Field::refs, Part::exported);
      default:
        return;
    }
  }

  // `symbol` lifts the declaration of `for (var k in o)` into a block, and leaves a use there.
  void enter_for_in(Node loop) {
    const Node target = loop.optional(Field::lhs);
    if (!target || target.is(Class::J2SVarDecls)) return;
    const bool lifted = target.is(Class::J2SRef) && here_.scope->kind == ScopeKind::block &&
                        here_.scope->node.loc() == target.loc() && loop.loc() != target.loc();
    mark(target, lifted ? Part::copy : Part::written);
  }

  // The parameter whose pattern a statement takes apart; null if it does no such thing.
  Node parameter_of(Node statement) {
    if (!statement.is(Class::J2SVarDecls)) return {};
    for (const Value item : items(statement, Field::decls)) {
      const Node root = pattern_root(program_.node(item).optional(Field::val));
      if (root && is_word(root, Field::binder, param_)) return root;
    }
    return {};
  }

  // The names in such a pattern are declared in the body, but belong with the parameter.
  void enter_variables(Node statement) {
    const Node parameter = parameter_of(statement);
    const Scope* home = parameter ? found_.scope_by_node[parameter.id()] : nullptr;
    if (home == nullptr || home->function != here_.scope->function) return;
    change().scope = writable(home);
    mark_all(statement, Field::decls, parts_[parameter.id()]);
  }

  void enter_block(Node block, Part part) {
    if (part == Part::case_body) return;
    open(part == Part::body ? ScopeKind::body : ScopeKind::block, block);
    if (part != Part::body && part != Part::inner_body && part != Part::catch_body) return;
    // Nodes that a stage made all have one position, so a block of its own can look like a wrapper.
    if (part != Part::inner_body || !declares_names(here_.scope->parent)) {
      here_.scope->head = here_.scope->parent->head;
    }
    const std::span<const Value> statements = items(block, Field::nodes);
    if (part == Part::catch_body) {
      if (statements.size() == 2 && parameter_of(program_.node(statements.front()))) {
        mark(program_.node(statements.back()), Part::catch_body);
      }
      return;
    }
    here_.top = true;
    for (const Value item : statements) {
      const Node statement = program_.node(item);
      if (is_default_value_test(statement)) {
        mark(statement, Part::copy);
        continue;
      }
      if (statement.is(Class::J2SDecl)) continue;  // hoisted by `symbol`
      const Node directive = statement.optional(Field::expr);
      if (!statement.is(Class::J2SStmtExpr) || !directive.is(Class::J2SString)) break;
      const std::string_view text = directive.text(Field::val);
      if (text == "use strict" || text == "use hopscript")
        here_.scope->strict = here_.strict = true;
    }
    const Node last = statements.empty() ? Node() : program_.node(statements.back());
    if (last.is(Class::J2SBlock) && last.get(Field::endloc) == block.get(Field::endloc)) {
      mark(last, Part::inner_body);
    }
  }

  bool declares_names(const Scope* block) {
    return block->node.is(Class::J2SLetBlock) ||
           std::ranges::any_of(items(block->node, Field::nodes), [&](Value item) {
             const Node statement = program_.node(item);
             return statement.is(Class::J2SVarDecls) && !parameter_of(statement);
           });
  }

  // `if (p === undefined) p = value`, which repeats what the parameter holds.
  bool is_default_value_test(Node statement) const {
    if (!statement.is(Class::J2SIf)) return false;
    const Node tested = statement.optional(Field::test).optional(Field::lhs).optional(Field::decl);
    return tested.is(Class::J2SDeclInit) && is_word(tested, Field::binder, param_) &&
           tested.loc() == statement.loc();
  }

  void enter_expression(Node node, const ClassInfo& info, Part part, const Cursor& cursor) {
    if (info.is(Class::J2SUnresolvedRef)) {
      // `symbol` leaves a parameter's own copy of its default value unresolved.
      use_name(node, node.get(Field::id), part,
               part == Part::default_value ? By::name : By::name_unless_resolved, cursor);
    } else if (info.is(Class::J2SRef)) {
      const Node declaration = node.optional(Field::decl);
      if (!declaration.is(Class::J2SDecl)) return;
      use_name(node, declaration.get(Field::id), part, By::declaration, cursor);
    } else if (info.is(Class::J2SCall)) {
      const Node callee = node.optional(Field::fun);
      if (callee.is(Class::J2SHopRef) && callee.get(Field::id) == spawn_) {
        mark_all(node, Field::args, Part::async_body);
      }
      mark(callee, Part::callee);
    } else if (info.is(Class::J2SAssig)) {
      enter_assignment(node, info);
    } else if (info.is(Class::J2SParen) || info.is(Class::J2SWithRef) || info.is(Class::J2SCast)) {
      if (part <= Part::default_value) mark(node.optional(Field::expr), part);
    } else if (info.is(Class::J2SFun)) {
      enter_function(node, part, cursor.parent());
    } else if (info.is(Class::J2SClass)) {
      enter_class(node, cursor.parent());
    } else if (info.is(Class::J2STilde) || info.is(Class::J2SDollar)) {
      change().in_client = info.is(Class::J2STilde);
    }
  }

  void enter_assignment(Node assignment, const ClassInfo& info) {
    const Node target = assignment.optional(Field::lhs);
    const Node value = assignment.optional(Field::rhs);
    if (info.is(Class::J2SPrefix) || info.is(Class::J2SPostfix)) {
      mark(value, Part::copy);
      mark(target, Part::updated);
    } else if (info.is(Class::J2SAssigOp)) {
      mark(target, Part::updated);
    } else if (info.is(Class::J2SInit)) {
      mark(target, is_missing(value, assignment) ? Part::copy : Part::initialised);
    } else if (target.is(Class::J2SRef) && is_loop_copy(value.optional(Field::decl)) &&
               target.loc() == value.loc()) {
      change().in_copy = true;
    } else {
      mark(target, Part::written);
    }
  }

  // The `undefined` that hopc makes up where a declaration has no value.
  static bool is_missing(Node value, Node holder) {
    return !value || (value.is(Class::J2SUndefined) && value.loc() == holder.loc());
  }

  // `symbol` gives each turn of a `for (let ...)` its own variable by declaring it again.
  bool is_loop_copy(Node declaration) const {
    const Node value = declaration.optional(Field::val);
    if (!value.is(Class::J2SRef) || !is_word(declaration, Field::binder, let_opt_)) return false;
    const Node original = value.optional(Field::decl);
    return original.is(Class::J2SDecl) && original != declaration &&
           original.get(Field::id) == declaration.get(Field::id) &&
           original.loc() == declaration.loc();
  }

  // The declaration that a value initialises, before or after `symbol`.
  static Node declared_by(Node parent) {
    if (parent.is(Class::J2SDecl)) return parent;
    return parent.is(Class::J2SInit) ? parent.optional(Field::lhs).optional(Field::decl) : Node();
  }

  void declare_own_name(Node declaration, BindingKind kind, Node value, Node parent) {
    // hopc reads `export default function f() {}` as an expression, but `f` is the module's.
    const bool exported = is_word(declared_by(parent), Field::id, default_);
    if (!exported) open(ScopeKind::own_name, value);
    declare(declaration, kind, here_.scope);
    if (exported)
      use(declaration, declaration.get(name_field(declaration)), Access::exported, By::name);
  }

  void enter_function(Node function, Part part, Node parent) {
    mark(function.optional(Field::thisp), Part::skipped);
    if (part == Part::async_body) return mark(function.optional(Field::body), Part::inner_body);
    const Node own_name = function.optional(Field::decl);
    if (own_name.is(Class::J2SDeclFun) && own_name != parent && own_name.flag(Field::expression)) {
      declare_own_name(own_name, BindingKind::function, function, parent);
    }
    open(ScopeKind::parameters, function);
    mark_all(function, Field::params, Part::parameter);
    mark(function.optional(Field::body), Part::body);
  }

  void enter_class(Node node, Node parent) {
    change().strict = true;
    const Node outer = declared_by(parent);
    const Node inner = node.optional(Field::decl);
    if (inner && inner == outer) return;
    if (inner.is(Class::J2SDecl) && is_word(outer, Field::binder, class_)) {
      declare(inner, BindingKind::class_, here_.scope, true);  // 3.3 declares a class twice
    } else if (inner.is(Class::J2SDecl) || node.get(Field::name).is(Kind::symbol)) {
      declare_own_name(inner.is(Class::J2SDecl) ? inner : node, BindingKind::class_, node, parent);
    }
  }

  BindingKind kind_of(Node declaration, Part part) const {
    const Node value = declaration.optional(Field::val);
    if (part == Part::parameter) return BindingKind::parameter;
    if (part == Part::caught) return BindingKind::caught;
    if (declaration.is(Class::J2SDeclArguments)) return BindingKind::arguments;
    if (declaration.is(Class::J2SDeclSvc)) return BindingKind::service;
    if (declaration.is(Class::J2SDeclFun)) return BindingKind::function;
    if (declaration.is(Class::J2SDeclImport) || value.is(Class::J2SImportNamespace) ||
        value.is(Class::J2SImportExpr)) {
      return BindingKind::import;
    }
    const Value binder = declaration.get(Field::binder);
    if (declaration.is(Class::J2SDeclClass) || binder == class_) return BindingKind::class_;
    if (binder == var_) return BindingKind::var;
    return declaration.flag(Field::writable) ? BindingKind::let : BindingKind::constant;
  }

  void enter_declaration(Node declaration, Part part) {
    if (declaration.get(Field::scope) == unbound_ || here_.in_client) return;
    const BindingKind kind = kind_of(declaration, part);
    const bool is_function = kind == BindingKind::function || kind == BindingKind::service;
    const bool hoisted = kind == BindingKind::var || (is_function && here_.top);
    const bool is_copy = is_loop_copy(declaration);
    const Node value = declaration.optional(Field::val);
    if (!declare(declaration, kind, hoisted ? here_.variables : here_.scope, is_copy)) return;
    if (is_function && !hoisted && !here_.strict && is_plain_function(value)) {
      found_.declarations.back().hoists_to = here_.variables;
    }
    if (is_copy) return mark(value, Part::copy);

    const bool is_argument = kind == BindingKind::parameter || kind == BindingKind::caught;
    if (is_argument) mark(value, Part::default_value);
    if (!is_argument && is_missing(value, declaration)) return;
    if (use(declaration, declaration.get(Field::id), Access::initialise, By::name)) {
      found_.uses.back().initial_value = is_argument ? Node() : value;
    }
  }

  // Generators and async functions stay in their block.
  bool is_plain_function(Node function) {
    if (!function.is(Class::J2SFun) || function.flag(Field::generator)) return false;
    const std::span<const Value> body = items(function.optional(Field::body), Field::nodes);
    const Node result = body.empty() ? Node() : program_.node(body.back()).optional(Field::expr);
    const Node callee = result.optional(Field::fun);
    return !callee.is(Class::J2SHopRef) || callee.get(Field::id) != spawn_;
  }

  bool declare(Node node, BindingKind kind, const Scope* scope, bool is_copy = false) {
    const Value name = node.get(name_field(node));
    if (!name.is(Kind::symbol) || here_.in_client) return false;
    found_.declarations.push_back({node.id(), name, scope, nullptr, kind, is_copy});
    // The walk reaches neither an imported name nor a function's own.
    if (!node.is(Class::J2SClass)) found_.scope_by_node[node.id()] = here_.scope;
    return true;
  }

  bool use(Node node, Value name, Access access, By by) {
    if (!name.is(Kind::symbol) || here_.in_client) return false;
    const Value loc = node.has(Field::loc) ? node.loc() : Value();
    found_.uses.push_back(
        {node.id(), name, loc, Value(), here_.in_copy ? Access::copy : access, by, here_.scope});
    return true;
  }

  void use_name(Node node, Value name, Part part, By by, const Cursor& cursor) {
    if (name == this_ || name == super_) return;
    const Access access = part == Part::written       ? Access::write
                          : part == Part::updated     ? Access::update
                          : part == Part::initialised ? Access::initialise
                          : part == Part::exported    ? Access::exported
                                                      : Access::read;
    if (!use(node, name, access, by)) return;
    if (access == Access::initialise) {
      found_.uses.back().initial_value = cursor.parent().optional(Field::rhs);
    }
    if (part == Part::callee && name == eval_) note_direct_eval();
  }

  void note_direct_eval() {
    if (!here_.strict) found_.grown_by_eval.push_back(here_.variables);
    for (const Scope* scope = here_.scope; scope != nullptr && !scope->seen_by_eval;) {
      writable(scope)->seen_by_eval = true;
      scope = scope->parent;
    }
  }

  // A word that the program lacks gets a value that no field holds.
  Value word(std::string_view text) const {
    const Value symbol = program_.find_symbol(text);
    return symbol != Value() ? symbol : Value(Kind::symbol, Value::kPayloadLimit - 1);
  }

  Program& program_;
  Mentions found_;
  std::vector<Part> parts_;
  Place here_;
  std::vector<Saved> saved_;
  std::size_t depth_ = 0;

  const Value class_ = word("class");
  const Value default_ = word("default");
  const Value eval_ = word("eval");
  const Value let_opt_ = word("let-opt");
  const Value normal_ = word("normal");
  const Value param_ = word("param");
  const Value spawn_ = word("js-spawn");
  const Value super_ = word("super");
  const Value this_ = word("this");
  const Value unbound_ = word("unbound");
  const Value var_ = word("var");
};

}  // namespace

Mentions collect_mentions(Program& program) { return Collector(program).run(); }

Node pattern_root(Node value) {
  const Node root = value.is(Class::J2SDConsumer) ? value.optional(Field::decl) : Node();
  if (!root.is(Class::J2SDecl)) return {};
  // The root of a `catch`'s pattern may only pass on the exception, which has a made-up name.
  const Node source = root.optional(Field::val).optional(Field::expr).optional(Field::decl);
  const bool is_exception = source.is(Class::J2SDecl) && source.loc() == root.loc() &&
                            source.text(Field::binder) == "param";
  return is_exception && source.text(Field::id).starts_with('%') ? source : root;
}

Field name_field(Node declaration) {
  if (declaration.is(Class::J2SImportName)) return Field::alias;
  return declaration.is(Class::J2SClass) ? Field::name : Field::id;
}

}  // namespace hopstage
