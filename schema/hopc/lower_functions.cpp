// Puts around a function's body what hopc puts there. lift_functions.cpp shows the layers.

#include <fmt/core.h>

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

// hopc goes by `mode` alone, which its parser finds from the directives. Only that parser can
// prepare a hopscript function, so a new one is strict.
void Lowerer::settle_mode(Node node) {
  Function& current = function();
  const Function* const outer =
      functions_.size() > 1 ? &functions_[functions_.size() - 2] : nullptr;
  const bool is_fresh = is_made(current.written);
  const bool inherits =
      outer != nullptr && outer->mode != Mode::normal && (is_fresh || outer->mode_rose);
  const bool says_strict = origins_ != nullptr && differs(current.written, Field::directives) &&
                           (has_directive(current.written, "use strict") ||
                            has_directive(current.written, "use hopscript"));
  const bool is_normal = says(node, Field::mode, "normal");
  current.mode_rose =
      (is_normal && (inherits || says_strict)) || (outer != nullptr && outer->mode_rose);
  if ((is_normal && current.mode_rose) || (is_fresh && says(node, Field::mode, "hopscript")))
    node.set(Field::mode, symbol("strict"));
  if (says(node, Field::mode, "hopscript") &&
      !(current.written.has(Field::async) && current.written.flag(Field::async))) {
    current.mode = Mode::hopscript;
  } else if (!says(node, Field::mode, "normal")) {
    current.mode = Mode::strict;
  }
}

void Lowerer::open_function(Node written) {
  const Node node = counterpart(written);
  Function opened{
      .written = written, .resolved = resolved(), .links_jumps = function().links_jumps};
  if (written.is(J2SArrow)) {
    opened.receiver = function().receiver;
    opened.arguments = function().arguments;
    if (graph_.is_new(node)) node.set(Field::idthis, symbol("%"));
  } else {
    const Node own = written.optional(Field::thisp);
    opened.receiver = own ? referent(own)
                          : make(J2SDecl, written.loc(),
                                 {{Field::id, symbol("this")},
                                  {Field::_scmid, symbol("this")},
                                  {Field::binder, symbol(traits_.this_binder)}});
    if (own || graph_.is_new(node)) store(node, Field::thisp, opened.receiver);
    if (const Node arguments = written.optional(Field::argumentsp)) {
      opened.arguments = referent(arguments);
      store(opened.arguments, Field::fun, node);
    }
  }
  if (const Node own_name = written.optional(Field::decl);
      own_name.is(J2SDeclFun) && own_name.flag(Field::expression)) {
    store(referent(own_name), Field::val, node);
  }
  opened.scope = open_scope(written).number;
  functions_.push_back(std::move(opened));
  settle_mode(node);
}

// `symbol` leaves client code as it is, but for what `${}` holds.
void Lowerer::open_tier(Node written) {
  Function opened{.written = written,
                  .resolved = written.is(J2SDollar) && functions_.front().resolved};
  opened.receiver = function().receiver;
  opened.scope = function().scope;
  open_scope(written);
  opened.mode = std::min(function().mode, Mode::strict);
  functions_.push_back(std::move(opened));
}

Node Lowerer::close_tier(Node written) {
  functions_.pop_back();
  scopes_.pop_back();
  return plain(written);
}

Node Lowerer::lower_parameter(Node written, std::size_t index) {
  const Node fallback = result(written, Field::val);
  Node parameter;
  if (written.is(J2SDeclPattern)) {
    const Value id = symbol(fmt::format("%{}", index));
    parameter =
        put(part(written, Part::carrier), fallback ? J2SDeclInitDestructure : J2SDeclDestructure,
            written.loc(), {{Field::id, id}, {Field::_scmid, id}});
  } else if (const Node old = origin(written); says(old, Field::binder, "param")) {
    parameter = counterpart(written, old.info(), old);
  } else {
    parameter = counterpart(written);
    if (written.is(J2SDeclRest)) parameter.set(Field::usage, graph_.tagged(Kind::u32, kRest));
  }
  store(parameter, Field::binder, symbol("param"));
  if (fallback && (graph_.is_new(parameter) || !is_clean(written)))
    parameter.set(Field::val, fallback);
  name(parameter, function().scope);
  return parameter;
}

//   a = 1   becomes   if (a === undefined) a = 1;
Node Lowerer::lower_fallback(Node written, Node parameter) {
  const Value loc = written.loc();
  const Node old = part(written, Part::fallback);
  const Node old_test = old.optional(Field::test);
  const Node old_store = old.optional(Field::then).optional(Field::expr);
  const Node test = put(old_test, J2SBinary, loc,
                        {{Field::op, symbol("===")},
                         {Field::lhs, use(old_test.optional(Field::lhs), loc, parameter)},
                         {Field::rhs, put(old_test.optional(Field::rhs), J2SUndefined, loc)}});
  const Node assignment = put(old_store, J2SAssig, loc,
                              {{Field::lhs, use(old_store.optional(Field::lhs), loc, parameter)},
                               {Field::rhs, result(written, Field::val)}});
  return put(
      old, J2SIfArgDefVal, loc,
      {{Field::test, test},
       {Field::then, put(old.optional(Field::then), J2SStmtExpr, loc, {{Field::expr, assignment}})},
       {Field::else_, put(old.optional(Field::else_), J2SNop, loc)}});
}

void Lowerer::open_body(Node written) {
  const Node body = written.child(Field::body);
  const NodeList list = written.children(Field::params);
  Function& current = function();
  current.opened = true;
  Nodes parameters;
  bool unpacks = false;  // hopc unpacks parameters only if one of them is an object
  for (const Node each : list) {
    parameters.push_back(lower_parameter(each, parameters.size()));
    unpacks = unpacks || (each.is(J2SDeclPattern) &&
                          without_parentheses(each.child(Field::pattern)).is(J2SObjectPattern));
    const Node fallback = result(each, Field::val);
    if (fallback && (!is_undefined(fallback) || part(each, Part::fallback)))
      current.fallbacks.push_back(lower_fallback(each, parameters.back()));
  }
  const Node node = counterpart(written);
  store(node, Field::params, graph_.list(parameters));
  const bool has_rest = !list.empty() && list.back().is(J2SDeclRest);
  if (has_rest || says(node, Field::vararg, "rest"))
    store(node, Field::vararg, has_rest ? symbol("rest") : kFalse);

  open_block(body, origin(body));
  Scope& scope = scopes_.back();
  scope.hoists_functions =
      current.mode == Mode::hopscript && traits_.nests_hopscript_declarations && !scope.nests;
  if (current.fallbacks.empty() || !traits_.defaults_have_own_block) scope.level = "fun";
  Nodes declared;
  for (std::size_t index = 0; index < list.size(); ++index) {
    if (!list[index].is(J2SDeclPattern)) continue;
    for (const Step& step : unpack_parameter(list[index], parameters[index], unpacks)) {
      declare(step, step.declaration.loc(), false, declared);
    }
  }
  if (unpacks) scope.opening.push_back(site(part(written, Part::unpacking), body.loc(), declared));
  if (!traits_.defaults_have_own_block) {
    for (const Node fallback : std::exchange(current.fallbacks, {}))
      scope.opening.push_back(fallback);
  }
  for (const Node directive : written.children(Field::directives))
    scope.opening.push_back(result(directive));
}

Node Lowerer::lower_directive(Node written) {
  const Node old = origin(written);
  const Node text =
      put(old.optional(Field::expr), J2SString, written.loc(),
          {{Field::val, written.get(Field::val)}, {Field::escape, written.get(Field::escape)}});
  return put(old, J2SStmtExpr, written.loc(), {{Field::expr, text}});
}

Node Lowerer::lower_function(Node written) {
  Function& current = function();
  if (!current.opened) refuse(written, "a body that two functions share");
  const Node node = counterpart(written);
  Node body = result(written, Field::body);
  const Value loc = written.child(Field::body).loc();
  const Value end = written.child(Field::body).get(Field::endloc);
  const auto wrap = [&](Part layer, Value at, Nodes statements) {
    statements.push_back(body);
    body = put(part(written, layer), J2SBlock, at,
               {{Field::endloc, end}, {Field::nodes, graph_.list(statements)}});
  };
  const bool is_async = written.flag(Field::async);
  if (!current.fallbacks.empty()) wrap(Part::defaults, loc, current.fallbacks);
  if (!current.hoisted.empty()) {
    current.hoisted.insert(current.hoisted.end(), current.assignments.begin(),
                           current.assignments.end());
    wrap(Part::hoisting, is_async ? loc : written.loc(), current.hoisted);
  }
  if (is_async) {
    body = spawn(written, node, body);
    wrap(Part::spawn, loc, {});
  }
  store(node, Field::body, body);
  if (written.is(J2SSvc)) store(node, Field::init, result(written, Field::init));
  functions_.pop_back();
  scopes_.pop_back();
  return node;
}

//   return js-spawn(function* () BODY, this, %this);
Node Lowerer::spawn(Node written, Node node, Node body) {
  const Value loc = written.child(Field::body).loc();
  const Node old = item_of(part(written, Part::spawn), Field::nodes, 0);
  const Node old_call = old.optional(Field::expr);
  const Node old_steps = item_of(old_call, Field::args, 0);
  const Node steps = put(old_steps, J2SFun, loc, {{Field::body, body}});
  if (steps != old_steps) {
    put(steps, J2SFun, loc,
        {{Field::name,
          symbol(fmt::format("{}*", written.is(J2SArrow) ? "" : text_of(written, Field::name)))},
         {Field::mode, symbol("strict")},
         {Field::generator, kTrue},
         {Field::thisp, node.get(Field::thisp)}});
  }
  Node receiver = item_of(old_call, Field::args, 1);
  if (resolved() && (function().receiver || !receiver))
    receiver = put(receiver, J2SThis, loc, {{Field::decl, this_declaration()}});
  if (!receiver) receiver = make(J2SUnresolvedRef, loc, {{Field::id, symbol("this")}});
  const Node statement =
      put(old, J2SReturn, loc,
          {{Field::expr, runtime_call(old_call, loc, "js-spawn", {steps, receiver})}});
  if (statement != old) statement.set(Field::from, kFalse);
  return statement;
}

}  // namespace hopstage::hopc
