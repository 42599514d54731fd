// Blocks and what they declare. After `symbol`:
//
//   { let a = 1; var b = 2; function f() {} }
//   becomes   LetBlock{decls: [a], nodes: [Seq[a = 1], Seq[b = 2], Nop]},   and b and f are
//   hoisted.

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

Lowerer::Scope& Lowerer::open_scope(Node written) {
  outer_scopes_.push_back(scopes_.empty() ? 0 : scopes_.back().number);
  return scopes_.emplace_back(Scope{static_cast<std::uint32_t>(outer_scopes_.size() - 1), written});
}

// `written` is null for a block that hopc makes up.
void Lowerer::open_block(Node written, Node old) {
  const bool in_hopscript = function().mode == Mode::hopscript && functions_.size() > 1 &&
                            traits_.nests_hopscript_declarations;
  Scope& scope = open_scope(written);
  // A statement put into a run of declarations would split it, and they would lose sight of each
  // other. Such a block becomes an ordinary one.
  const bool was_nested = old && origins_ != nullptr && origins_->part(old, Part::nested) &&
                          !(written && changes_.edited(written));
  scope.nests = origins_ != nullptr ? was_nested : in_hopscript;
  // hopc hoists a function out of its block, where it loses sight of the block's `let`.
  scope.hoists_functions =
      !scope.nests &&
      (in_hopscript || (written && (is_made(written) || part(written, Part::body))));
}

Lowerer::Nodes Lowerer::statements_of(Node written) {
  Nodes statements;
  statements.reserve(count_of(written, Field::nodes));
  for (const Node each : written.children(Field::nodes)) {
    const Node statement = result(each);
    if (each.kind() == J2SSeq && is_made(each)) {
      // hopc does not look into one for `let`.
      for (const Node inner : statement.children(Field::nodes)) statements.push_back(inner);
    } else if (statement) {
      statements.push_back(statement);
    }
    if (const Node semicolon = part(each, Part::semicolon)) {
      statements.push_back(semicolon);
    } else if (origins_ == nullptr && leaves_semicolon(each)) {
      const std::int64_t end = extent(each).second;
      if (end > 0 && tree_.source().value_or("").substr(end - 1).starts_with(';'))
        statements.push_back(make(J2SNop, graph_.position(end - 1)));
    }
  }
  return statements;
}

Node Lowerer::lower_block(Node written) {
  const Node block = close_block(origin(written), written.loc(), written.get(Field::endloc),
                                 statements_of(written));
  selves_[written.id()] = block;
  return block;
}

Node Lowerer::close_block(Node old, Value loc, Value end, const Nodes& statements) {
  Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  Nodes& all = scope.opening;
  all.insert(all.end(), statements.begin(), statements.end());
  if (scope.nests) return nest(old, loc, end, all);
  const Node block = put(old, scope.lexicals.empty() ? J2SBlock : J2SLetBlock, loc,
                         {{Field::endloc, end}, {Field::nodes, graph_.list(all)}});
  if (!scope.lexicals.empty()) store(block, Field::decls, graph_.list(scope.lexicals));
  return block;
}

// In a hopscript function, each run of declarations opens a block that holds all that follows.
Node Lowerer::nest(Node old, Value loc, Value end, const Nodes& statements) {
  struct Run {
    Node old;
    Nodes declarations;
    Nodes statements;
  };
  std::vector<Run> runs{{old}};
  for (const Node statement : statements) {
    if (!statement.is(J2SVarDecls) && !statement.is(J2SDeclFun)) {
      runs.back().statements.push_back(statement);
      continue;
    }
    if (!runs.back().statements.empty()) runs.push_back({last_of(runs.back().old, Field::nodes)});
    Nodes& declarations = runs.back().declarations;
    if (statement.is(J2SDeclFun)) declarations.push_back(statement);
    for (std::size_t index = 0; index < count_of(statement, Field::decls); ++index)
      declarations.push_back(item_of(statement, Field::decls, index));
  }
  Node block;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    Nodes& declarations = run->declarations;
    if (block) run->statements.push_back(block);
    if (declarations.empty())
      return put(run->old, J2SBlock, loc,
                 {{Field::endloc, end}, {Field::nodes, graph_.list(run->statements)}});
    std::stable_partition(declarations.begin(), declarations.end(),
                          [](Node each) { return each.is(J2SDeclFun); });
    const Value at = declarations.front().loc();
    if (run->statements.empty()) {
      const Node filler = item_of(run->old, Field::nodes, 0);
      const bool is_filler =
          filler.is(J2SStmtExpr) && filler.optional(Field::expr).is(J2SUndefined);
      run->statements.push_back(is_filler ? filler
                                          : make(J2SStmtExpr, at, {{Field::expr, undefined(at)}}));
    }
    block = put(run->old, J2SLetBlock, at,
                {{Field::endloc, at},
                 {Field::decls, graph_.list(declarations)},
                 {Field::nodes, graph_.list(run->statements)}});
  }
  return block;
}

// After `symbol`, all the declarations of a variable are one node, which holds no value.
Node Lowerer::declaration_for(Node written, bool is_variable, bool has_value) {
  if (!resolved() || !is_variable)
    return counterpart(written, has_value || !is_variable ? J2SDeclInit : J2SDecl);
  const Node known = find_in(function().scope, written.get(Field::id));
  if (!known) return counterpart(written, J2SDecl);
  selves_[written.id()] = known;
  return known;
}

Node Lowerer::hoist(Node declaration) {
  Function& current = function();
  const Node known = find_in(current.scope, declaration.get(Field::id));
  if (known && !(declaration.is(J2SDeclFun) && says(known, Field::binder, "param"))) return known;
  set_level(declaration, functions_.size() == 1 ? "%scope" : "inner");
  name(declaration, current.scope);
  return current.hoisted.emplace_back(declaration);
}

// hopc has other names too for the top level, which stay.
void Lowerer::set_level(Node declaration, std::string_view level) {
  const std::string_view old = text_of(declaration, Field::scope);
  const bool was_inside =
      old == "local" || old == "inner" || old == "fun" || old == "loop" || old == "letblock";
  const bool is_inside = level != "%scope" && level != "global";
  if (was_inside || is_inside) store(declaration, Field::scope, symbol(level));
}

// Adds to `out` what the step's statement is to list. `held` keeps the value in the declaration.
void Lowerer::declare(const Step& step, Value loc, bool held, Nodes& out) {
  const Node declaration = step.declaration;
  Scope& scope = scopes_.back();
  held = held || (scope.nests && resolved());
  if (held || says(declaration, Field::binder, "let-opt"))
    store(declaration, Field::binder, symbol(held ? "let-opt" : "let"));
  if (scope.nests || !resolved()) {
    if (scope.nests || says(declaration, Field::scope, "letblock"))
      store(declaration, Field::scope, symbol(scope.nests ? "letblock" : "local"));
    if (step.value) store(declaration, Field::val, step.value);
    name(declaration, scope.number);
    return out.push_back(declaration);
  }
  if (is_hoisted(declaration) || says(declaration, Field::binder, "param") ||
      declaration.is(J2SDeclFun)) {
    hoist(declaration);
  } else {
    set_level(declaration, scope.level);
    name(declaration, scope.number);
    scope.lexicals.push_back(declaration);
    const Node old = declaration.optional(Field::val);
    store(declaration, Field::val,
          held ? step.value : put(old != step.value ? old : Node(), J2SUndefined, loc));
    if (held) return;
  }
  if (!step.value) return;
  if (step.value.is(J2SFun) && says(step.value, Field::name, ""))
    step.value.set(Field::name, declaration.get(Field::id));
  out.push_back(initialisation(step.statement, loc,
                               look_up(scope.number, declaration.get(Field::id)), step.value));
}

Node Lowerer::initialisation(Node old, Value loc, Node declaration, Node value) {
  const Node old_init = old.optional(Field::expr);
  const Node old_name = old_init.optional(Field::lhs);
  const bool in_with = old_name.is(J2SWithRef);
  Node target = use(in_with ? old_name.optional(Field::expr) : old_name, loc, declaration);
  if (in_with)
    target = put(old_name, J2SWithRef, loc,
                 {{Field::id, declaration.get(Field::id)}, {Field::expr, target}});
  return put(
      old, J2SStmtExpr, loc,
      {{Field::expr, put(old_init, J2SInit, loc, {{Field::lhs, target}, {Field::rhs, value}})}});
}

// The statement for what `declare` has listed.
Node Lowerer::site(Node old, Value loc, const Nodes& declared) {
  if (!resolved() || scopes_.back().nests)
    return put(old, J2SVarDecls, loc, {{Field::decls, graph_.list(declared)}});
  return declared.empty() ? put(old, J2SNop, loc)
                          : put(old, J2SSeq, loc, {{Field::nodes, graph_.list(declared)}});
}

Node Lowerer::lower_declarations(Node written, bool in_loop_head) {
  if (const Node exported = declared_class(written); exported && is_default_export(exported)) {
    return lower_default_export(written, result(exported, Field::val));
  }
  Nodes declared;
  for (const Node each : written.children(Field::decls))
    lower_declarator(each, written.loc(), in_loop_head && resolved(), declared);
  return site(origin(written), written.loc(), declared);
}

void Lowerer::lower_declarator(Node written, Value statement_loc, bool in_loop_head, Nodes& out) {
  Node value = result(written, Field::val);
  if (written.is(J2SDeclPattern)) return declare_pattern(written, value, in_loop_head, out);
  const bool is_second_class = written.is(J2SDeclClass) && traits_.declares_class_twice;
  const bool is_variable = says(written, Field::binder, "var") || is_second_class;
  if (!value && !is_variable) value = undefined(written.loc());
  const bool is_class = written.is(J2SDeclClass) && !is_second_class;
  const Node declaration =
      is_class ? counterpart(written) : declaration_for(written, is_variable, bool{value});
  if (is_class && value.is(J2SClass)) store(value, Field::decl, declaration);
  if (is_second_class)
    put(declaration, declaration.kind(), {},
        {{Field::loc, statement_loc}, {Field::binder, symbol("class")}});
  if (in_loop_head && !is_variable) found_by_name_[written.id()] = true;
  declare({declaration, value, part(written, Part::statement)},
          is_second_class ? statement_loc : written.loc(),
          (in_loop_head && !is_variable) || value.is(J2SRecord), out);
}

Node Lowerer::lower_function_declaration(Node written, Node parent) {
  const Value loc = written.loc();
  const Node value = result(written, Field::val);
  if (is_default_export(written)) return lower_default_export(written, value);
  Scope& scope = scopes_.back();
  const bool is_inner =
      scope.written != function().written.optional(Field::body) && scopes_.size() > 1;
  if (parent.is(J2SSeq) && scope.written.kind() == J2SBlock && !scope.nests &&
      !written.is(J2SDeclSvc) && (scope.hoists_functions || (is_inner && is_made(written)))) {
    const bool is_variable = function().mode == Mode::normal;
    const Node declaration = declaration_for(written, is_variable, true);
    if (graph_.is_new(declaration))
      store(declaration, Field::binder, symbol(is_variable ? "var" : "let"));
    Nodes declared;
    declare({declaration, value}, loc, false, declared);
    scope.opening.push_back(site({}, loc, declared));
    return {};
  }
  const Node declaration = plain(written);
  if (written.is(J2SDeclSvc)) store(value, Field::decl, declaration);
  if (scope.nests) {
    Nodes listed;
    declare({declaration}, loc, false, listed);
  }
  if (!resolved() || scope.nests) return declaration;
  if (const Node known = hoist(declaration); known != declaration) {
    selves_[written.id()] = known;
    const Node assignment =
        make(J2SAssig, loc, {{Field::lhs, use({}, loc, known)}, {Field::rhs, value}});
    function().assignments.push_back(make(J2SStmtExpr, loc, {{Field::expr, assignment}}));
  }
  return put(part(written, Part::statement), J2SNop, loc);
}

}  // namespace hopstage::hopc
