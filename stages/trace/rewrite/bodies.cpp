#include "stages/trace/rewrite/bodies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/hopc/traits.hpp"
#include "stages/instrument/insertion.hpp"
#include "stages/trace/rewrite/table.hpp"

namespace hopstage::trace {
namespace {

using Nodes = Builder::Nodes;

constexpr double kThrew = 1;
constexpr int kDeepestPattern = 16;

double outcome_of(std::size_t leaf, bool is_literal) {
  return static_cast<double>(2 * (leaf + 1) + (is_literal ? 1 : 0));
}

// hopc 3.7 turns each `return` under the `finally` of a function that pauses into a `throw`, which
// the program's own `catch` would take.
bool has_finally(const Reports& build) {
  const PlannedFunction& function = build.function();
  return function.kind != "module" &&
         (!function.pauses || build.program().dialect() == Dialect::source);
}

// Most top levels have no `return`, and so only one way to end.
bool has_outcome(const Reports& build) {
  return build.function().kind != "module" || !build.function().leaves.empty();
}

bool has_catch(const Reports& build) {
  return !build.function().pauses || traits_of(build.program().release()).pauses_within_try;
}

void append(Nodes& statements, const Nodes& more) {
  statements.insert(statements.end(), more.begin(), more.end());
}

Node leave(const Reports& build) {
  const Locals& locals = build.locals();
  return build.report("leave",
                      {build.name(locals.outcome), build.name(locals.result), build.frame()});
}

Node definition(const Reports& build, std::uint32_t number) {
  return build.binary("+", build.access(build.recorder(), "base"), build.number(number));
}

// A value with the parts that a pattern took, made from the variables that hold them.
Node rebuilt(const Reports& build, Node target, int room = kDeepestPattern) {
  if (target.is(Class::J2SDecl)) return build.name(target.text(Field::id));
  if (!target.is(Class::J2SPattern) || room == 0) return build.access(build.recorder(), "unknown");
  const bool is_array = target.is(Class::J2SArrayPattern);
  Nodes parts;
  Node rest;
  for (const Node item : target.children(Field::items)) {
    const Node value = rebuilt(build, item.optional(Field::target), room - 1);
    if (item.is(Class::J2SPatternItem) && item.flag(Field::rest)) {
      rest = value;
      continue;
    }
    if (!is_array) {
      const Node key = item.optional(Field::name);
      const bool is_number = key.is(Class::J2SNumber) && key.get(Field::val).is(Kind::integer);
      parts.push_back(is_number ? build.node(Class::J2SNumber, {{Field::val, key.get(Field::val)}})
                      : key.is(Class::J2SString)
                          ? build.string(key.text(Field::val))
                          : build.string(fmt::format("[{}]", name_in(item.child(Field::target)))));
    }
    parts.push_back(value);
  }
  Nodes told = {build.array(parts)};
  if (rest) told.push_back(rest);
  return is_array && !rest ? told[0] : build.report(is_array ? "elements" : "properties", told);
}

// What a function that no traced site called can tell of its arguments.
Nodes entry_report(const Reports& build, std::uint32_t number, Node self) {
  const PlannedFunction& function = build.function();
  Nodes named;
  Node rest;
  const bool has_arguments = function.has_arguments();
  if (has_arguments && function.uses_arguments)
    return {definition(build, number), self, build.name("arguments")};
  for (const Node parameter : function.node.children(Field::params)) {
    const Node pattern = parameter.optional(Field::pattern);
    if (pattern.is(Class::J2SArrayPattern) && parameter.flag(Field::rest)) {
      rest = rebuilt(build, pattern);
    } else if (pattern) {
      const Node index = build.number(static_cast<double>(named.size()));
      named.push_back(has_arguments
                          ? build.node(Class::J2SAccess, {{Field::obj, build.name("arguments")},
                                                          {Field::field, index}})
                          : rebuilt(build, pattern));
    } else if (parameter.is(Class::J2SDeclRest)) {
      rest = build.name(parameter.text(Field::id));
    } else {
      named.push_back(build.name(parameter.text(Field::id)));
    }
  }
  Nodes told = {definition(build, number), self, build.array(named)};
  if (rest) told.push_back(rest);
  return told;
}

Node entry(const Reports& build, std::uint32_t number) {
  const PlannedFunction& function = build.function();
  // A derived class has no `this` until `super` returns.
  const bool has_this = !function.node.is(Class::J2SArrow) && function.kind != "constructor";
  const auto self = [&] { return has_this ? build.name("this") : build.undefined(); };
  const Nodes told = entry_report(build, number, self());
  if (function.is_generator()) return build.report("start", told, true);
  const Node frame =
      build.binary("OR", build.report("claim", {definition(build, number), self()}, true),
                   build.report("enter", told));
  return function.pauses ? build.report("adopt", {frame}, true) : frame;
}

Nodes declare_locals(const Reports& build, Node frame) {
  const Locals& locals = build.locals();
  Nodes statements = {build.declare(locals.frame, frame)};
  if (has_outcome(build)) {
    statements.push_back(build.declare(locals.outcome, build.number(0)));
    statements.push_back(build.declare(locals.result, build.undefined()));
  }
  if (build.is_owner()) {
    statements.push_back(
        build.declare(build.call_variable(), build.access(build.name(locals.frame), "number")));
  }
  append(statements, build.declare_temporaries());
  return statements;
}

void add_ending(const Reports& build, Nodes& statements) {
  const PlannedFunction& function = build.function();
  const bool gives_this = function.kind == "constructor";
  const Node outcome = build.number(outcome_of(function.leaves.size(), !gives_this));
  if (!has_outcome(build)) {
    statements.push_back(
        build.statement(build.report("leave", {outcome, build.undefined(), build.frame()})));
    return;
  }
  if (gives_this)
    statements.push_back(build.statement(build.assign(build.locals().result, build.name("this"))));
  statements.push_back(build.statement(build.assign(build.locals().outcome, outcome)));
  if (!has_finally(build)) statements.push_back(build.statement(leave(build)));
}

// In a `try`, hopc hides the block's `let` from a function declaration, or refuses it.
Nodes with_functions_as_variables(const Reports& build, const Nodes& statements) {
  Nodes functions;
  Nodes others;
  for (const Node statement : statements) {
    Node inner = statement;
    while (inner.is(Class::J2SLabel)) inner = inner.child(Field::body);
    if (inner.kind() == Class::J2SDeclFun) {
      functions.push_back(build.at(inner).declare(inner.text(Field::id), inner.child(Field::val)));
    } else {
      others.push_back(statement);
    }
  }
  functions.insert(functions.end(), others.begin(), others.end());
  return functions;
}

Node guarded(const Reports& build, const Nodes& statements) {
  const Locals& locals = build.locals();
  const Node guard = build.try_finally(with_functions_as_variables(build, statements),
                                       {build.statement(leave(build))});
  if (!has_finally(build)) guard.set(Field::finally, build.node(Class::J2SNop));
  Nodes notes = {build.assign(locals.outcome, build.number(kThrew)),
                 build.assign(locals.result, build.name(locals.error))};
  if (!has_finally(build)) notes.push_back(leave(build));
  Node noted = build.sequence(notes);
  if (build.function().pauses) {
    noted = build.binary(
        "&&", build.report("threw", {build.name(locals.error), build.name(locals.frame)}), noted);
  }
  const Node handler =
      build.block({build.statement(noted),
                   build.node(Class::J2SThrow, {{Field::expr, build.name(locals.error)}})});
  guard.set(Field::catch_,
            build.node(Class::J2SCatch,
                       {{Field::param, build.parameter(locals.error)}, {Field::body, handler}}));
  return guard;
}

}  // namespace

void rewrite_function(const Reports& build, std::uint32_t number, std::string_view module_id) {
  const PlannedFunction& function = build.function();
  const J2SBlock body(function.node.child(Field::body));
  Nodes own = body.nodes().to_vector();
  Nodes statements;
  if (function.trusted) {
    statements.push_back(
        build.statement(build.report("trusted", {definition(build, number)}, true)));
  } else {
    append(statements, declare_locals(build, entry(build, number)));
    add_ending(build, own);
    if (has_catch(build)) own = {guarded(build, own)};
  }
  statements.push_back(
      build.statement(build.string(fmt::format("{}{}:{};", kMarker, module_id, number))));
  append(statements, own);
  body.set_nodes(statements);
}

void rewrite_top_level(const Reports& build) {
  const J2SProgram root(build.program().root());
  Node frame = build.report("enter", {definition(build, 0), build.undefined(), build.array({})});
  if (build.function().pauses) frame = build.report("adopt", {frame});
  Nodes statements = declare_locals(build, frame);
  append(statements, root.nodes().to_vector());
  add_ending(build, statements);
  root.set_nodes(statements);
}

Node rewrite_return(const Reports& build, const BindingTable& bindings, Node statement, Step step) {
  const PlannedFunction& function = build.function();
  const Locals& locals = build.locals();
  const auto mark = [&](std::size_t leaf) {
    const bool is_literal = is_static(bindings, function.leaves[leaf].value);
    return build.assign(locals.outcome, build.number(outcome_of(leaf, is_literal)));
  };
  // An async generator awaits what it returns. Giving a bare `return` a value would add a turn.
  const bool awaits = function.is_async() && function.is_generator();
  if (awaits && statement.child(Field::expr).is(Class::J2SUndefined)) {
    return build.block({build.statement(mark(step.number)), statement});
  }
  for (std::size_t number = step.number; number < step.number + step.count; ++number) {
    const Leaf& leaf = function.leaves[number];
    leaf.holder.set(leaf.field, build.sequence({mark(number), leaf.holder.child(leaf.field)}));
  }
  Node value = build.assign(locals.result, statement.child(Field::expr));
  if (awaits) value = build.report("pauses", {value, build.name(locals.frame)});
  if (function.pauses) value = build.report("returns", {value, build.name(locals.frame)});
  if (!has_finally(build)) value = build.sequence({value, leave(build), build.name(locals.result)});
  statement.set(Field::expr, value);
  return statement;
}

void rewrite_finally(const Reports& build, Node statement) {
  if (has_finally(build) || build.function().leaves.empty()) return;
  // A `return` has left the call already, and a report from this block resumes it.
  const Node returning = build.access(build.name(build.locals().frame), "returning");
  const J2SBlock block(statement.child(Field::finally));
  Nodes statements = block.nodes().to_vector();
  statements.push_back(build.statement(build.binary("&&", returning, leave(build))));
  block.set_nodes(statements);
}

void put_first(const Reports& build, Node holder, Node statement) {
  const Node body = holder.child(Field::body);
  if (body.kind() == Class::J2SBlock) return insert_first(body, statement);
  holder.set(Field::body, build.block({statement, body}));
}

}  // namespace hopstage::trace
