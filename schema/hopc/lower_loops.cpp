// Loops and labels. After `symbol`, what a loop's head declares stands in a block around it.

#include <fmt/core.h>

#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

void Lowerer::open_target(Node written, Node parent) {
  const Node node = counterpart(written);
  function().targets.push_back(node);
  if (function().links_jumps && !written.is(J2SLabel)) {
    store(node, Field::id, parent.is(J2SLabel) ? parent.get(Field::id) : kFalse);
    // Each jump sets the one that it needs.
    if (graph_.is_new(node))
      put(node, node.kind(), {},
          {{Field::need_bind_exit_break, kFalse}, {Field::need_bind_exit_continue, kFalse}});
  }
  if (!written.is(J2SLoop)) return;
  open_scope(written);
  loops_.push_back({written, functions_.size()});
}

// For `for ... in` and `of`: what is to be the loop's `lhs`.
Node Lowerer::lower_loop_variable(Loop& loop, Node head) {
  const Node written = head.children(Field::decls).front();
  const bool is_variable = written.is(J2SDeclPattern) || says(written, Field::binder, "var");
  const Node old = counterpart(loop.written).optional(Field::lhs);
  Node variable;
  Nodes declared;
  if (written.is(J2SDeclPattern)) {
    variable = carrier_of(written, "var");
    declare({variable}, written.loc(), false, declared);
  } else if (is_variable) {
    lower_declarator(written, head.loc(), false, declared);
    variable = counterpart(written);
  } else {
    variable = counterpart(written, J2SDeclInit);
    if (!variable.optional(Field::val))
      variable.set(Field::val,
                   resolved() ? make(J2SUndefined, written.loc()) : undefined(written.loc()));
    if (resolved()) {
      put(variable, J2SDeclInit, {},
          {{Field::binder, symbol(traits_.each_binder)},
           {Field::writable, kTrue},
           {Field::_scmid, graph_.is_new(variable)
                               ? symbol(fmt::format("%I{}", written.text(Field::id)))
                               : variable.get(Field::_scmid)}});
      name(variable, scopes_.back().number);
      found_by_name_[written.id()] = true;
      scopes_.back().lexicals.push_back(variable);
      loop.is_constant = !written.flag(Field::writable);
    } else {
      declared.push_back(variable);
    }
  }
  const Node statement = site(origin(head), head.loc(), declared);
  if (!resolved()) return statement;
  loop.site = statement;
  return use(old, is_variable ? head.loc() : written.loc(), variable);
}

void Lowerer::open_loop_body(Node written) {
  Loop& loop = loops_.back();
  const Node node = counterpart(written);
  const Node head = written.optional(written.is(J2SFor) ? Field::init : Field::lhs);
  if (written.is(J2SForIn)) {
    store(node, Field::lhs, head.is(J2SVarDecls) ? lower_loop_variable(loop, head) : result(head));
  } else if (head.is(J2SVarDecls) && resolved()) {
    loop.site = result(head);
    store(node, Field::init,
          put(part(written, Part::statement) ? node.optional(Field::init) : Node(), J2SNop,
              head.loc()));
    for (const Node variable : scopes_.back().lexicals) {
      if (says(variable, Field::_scmid, "")) {
        variable.set(Field::_scmid, symbol(fmt::format("{}{}", traits_.loop_variable_prefix,
                                                       variable.text(Field::id))));
      }
      store(variable, Field::scope, symbol("loop"));
    }
  } else if (head) {
    store(node, Field::init, result(head));
  }
  loop.variables = scopes_.back().lexicals;
  loop.opened = true;
  open_scope(written);
  const Node pattern = written.is(J2SForIn) ? item_of(head, Field::decls, 0) : Node();
  if (pattern.is(J2SDeclPattern)) {
    const Node lhs = node.child(Field::lhs);
    open_carried_pattern(pattern, resolved() ? used_by(lhs) : item_of(lhs, Field::decls, 0),
                         written.loc());
  }
}

//   BODY   becomes   { let copy = i; BODY; i = copy; },   so that each turn has its own variable.
Node Lowerer::with_copies(const Loop& loop, Node body) {
  const Node old = part(loop.written, Part::copies);
  const bool counts = loop.written.is(J2SFor);
  if (loop.variables.empty() ||
      (counts && !old && !loop.captured && !traits_.copies_every_loop_variable))
    return body;
  const Value loc = counts ? loop.site.loc() : loop.variables.front().loc();
  const Node old_updates = item_of(old, Field::nodes, 2);
  Nodes copies;
  Nodes updates;
  for (const Node variable : loop.variables) {
    const Value at = variable.loc();
    const Node old_copy = item_of(old, Field::decls, copies.size());
    const Node old_update = item_of(old_updates, Field::nodes, copies.size());
    const Node old_store = old_update.optional(Field::expr);
    const Node copy =
        copies.emplace_back(put(old_copy, J2SDeclInit, at,
                                {{Field::id, variable.get(Field::id)},
                                 {Field::binder, symbol("let-opt")},
                                 {Field::writable, Value::boolean(!loop.is_constant)},
                                 {Field::val, use(old_copy.optional(Field::val), at, variable)}}));
    name(copy, scopes_.back().number);
    if (!counts) continue;
    const Node assignment = put(old_store, J2SAssig, at,
                                {{Field::lhs, use(old_store.optional(Field::lhs), at, variable)},
                                 {Field::rhs, use(old_store.optional(Field::rhs), at, copy)}});
    updates.push_back(put(old_update, J2SStmtExpr, at, {{Field::expr, assignment}}));
  }
  Nodes statements{put(item_of(old, Field::nodes, 0), J2SNop, loc), body};
  if (counts)
    statements.push_back(put(old_updates, J2SSeq, loc, {{Field::nodes, graph_.list(updates)}}));
  return put(old, J2SLetBlock, loc,
             {{Field::endloc, loc},
              {Field::decls, graph_.list(copies)},
              {Field::nodes, graph_.list(statements)}});
}

Node Lowerer::lower_loop(Node written, Node parent) {
  if (!loops_.back().opened) open_loop_body(written);
  const Loop loop = std::move(loops_.back());
  loops_.pop_back();
  function().targets.pop_back();
  const Node node = counterpart(written);
  Node body = result(written, Field::body);
  if (const Node pattern = item_of(written.optional(Field::lhs), Field::decls, 0);
      pattern.is(J2SDeclPattern)) {
    body = close_block(part(pattern, Part::block), written.loc(), written.loc(), {body});
  }
  store(node, Field::body, with_copies(loop, body));
  scopes_.pop_back();
  scopes_.pop_back();
  for (const Field field : {Field::test, Field::incr, Field::obj})
    store(node, field, result(written, field));
  if (says(written, Field::op, "of")) store(node, Field::op, symbol(traits_.of_operator));
  if (!loop.site) return node;

  // A label stays on its loop, inside the block.
  const Node old = part(written, Part::statement);
  const Node label = parent.is(J2SLabel) ? counterpart(parent) : Node();
  const Value loc = written.is(J2SForIn) && !loop.variables.empty() ? loop.variables.front().loc()
                                                                    : loop.site.loc();
  Nodes statements{loop.site, node};
  if (label && loop.variables.empty()) {
    store(label, Field::body, std::exchange(statements.back(), label));
  } else if (label) {
    const Node old_inner = count_of(old, Field::nodes) == 1
                               ? item_of(old, Field::nodes, 0).optional(Field::body)
                               : Node();
    store(label, Field::body,
          put(old_inner, J2SBlock, label.loc(),
              {{Field::endloc, loc}, {Field::nodes, graph_.list(statements)}}));
    statements = {label};
  }
  const Node wrapper = put(old, loop.variables.empty() ? J2SBlock : J2SLetBlock,
                           label && loop.variables.empty() ? label.loc() : loc,
                           {{Field::endloc, loc},
                            {Field::nodes, graph_.list(statements)},
                            {Field::decls, graph_.list(loop.variables)}});
  if (label) results_[parent.id()] = wrapper, function().targets.pop_back();
  return wrapper;
}

}  // namespace hopstage::hopc
