// Gives a loop back the declarations that `symbol` took from its head.
//
//   { let i = 0; for (; i < n; i++) { let copy = i; BODY; i = copy; } }
//   becomes   for (let i = 0; i < n; i++) BODY

#include <algorithm>

#include "schema/hopc/lifter.hpp"

namespace hopstage::hopc {

using enum Class;

// The loop or its label, if the block is one that `symbol` made.
Node Lifter::unwrap_loop(Node block) {
  Node label;
  Node inner = block;
  if (block.kind() == J2SLetBlock && count_of(block, Field::nodes) == 1) {
    label = item_of(block, Field::nodes, 0);
    inner = label.is(J2SLabel) ? label.optional(Field::body) : Node();
  }
  if (!inner.is(J2SBlock) || count_of(inner, Field::nodes) != 2) return {};
  const Node site = item_of(inner, Field::nodes, 0);
  Node loop = item_of(inner, Field::nodes, 1);
  if (loop.is(J2SLabel) && !label) loop = (label = loop).optional(Field::body);
  if (site.kind() != J2SNop && site.kind() != J2SSeq) return {};
  const bool lifted = loop.is(J2SFor) ? lift_for_head(block, site, loop)
                                      : loop.is(J2SForIn) && lift_for_each_head(block, site, loop);
  if (!lifted) return {};
  origins_.note(loop, Part::statement, block);
  if (label) label.set(Field::body, loop);
  return label ? label : loop;
}

bool Lifter::lift_for_head(Node wrapper, Node site, Node loop) {
  const Node init = loop.optional(Field::init);
  if (!init.is(J2SNop) || offset_of(init) != offset_of(site)) return false;
  Entry head{site};
  if (wrapper.kind() == J2SLetBlock) {
    for (const Node variable : wrapper.children(Field::decls)) {
      if (!says(variable, Field::scope, "loop") || !site.is(J2SNop)) return false;
      head.steps.push_back({variable, variable.optional(Field::val)});
    }
    drop_copies(loop, wrapper);
  } else if (site.is(J2SNop)) {
    frames_.back().sites.push_back(site);
  } else if (head.steps = steps_of(site); head.steps.empty()) {
    return false;
  }
  loop.set(Field::init, lift_statement(head, false));
  return true;
}

bool Lifter::lift_for_each_head(Node wrapper, Node site, Node loop) {
  const Node use = loop.optional(Field::lhs);
  Node variable = used_by(use);
  if (wrapper.kind() == J2SLetBlock) {
    if (count_of(wrapper, Field::decls) != 1 || item_of(wrapper, Field::decls, 0) != variable ||
        !says(variable, Field::binder, traits_.each_binder) || !site.is(J2SNop)) {
      return false;
    }
    const Node copy = drop_copies(loop, wrapper);
    recast(variable, J2SDecl, {{Field::binder, tree_.symbol("let")}});
    if (copy) variable.set(Field::writable, copy.get(Field::writable));
  } else if (!variable || offset_of(use) != offset_of(site)) {
    return false;
  } else if (!site.is(J2SNop)) {
    // `for (var a = 0 in b)`
    const Entry head{site, steps_of(site)};
    if (head.steps.size() != 1 || head.steps[0].declaration != variable) return false;
    variable = lift_declarators(head.steps).front();
  } else if (marked(variable, Mark::waiting) && offset_of(variable) >= offset_of(site)) {
    mark(variable, Mark::waiting, false);
  } else if (!is_named(variable, "%i")) {
    variable = make(J2SDecl, site.loc(), {{Field::id, variable.get(Field::id)}});
  }
  loop.set(Field::lhs, recast(site, J2SVarDecls, {{Field::decls, tree_.list({variable})}}));
  return true;
}

// Returns the first copy, if the body has them.
Node Lifter::drop_copies(Node loop, Node wrapper) {
  const Node block = loop.optional(Field::body);
  const std::size_t count = count_of(wrapper, Field::decls);
  if (block.kind() != J2SLetBlock || count_of(block, Field::decls) != count ||
      count_of(block, Field::nodes) != (loop.is(J2SFor) ? 3 : 2) ||
      !item_of(block, Field::nodes, 0).is(J2SNop)) {
    return {};
  }
  const NodeList copies = block.children(Field::decls);
  const auto copies_it = [](Node copy, Node variable) {
    return used_by(copy.optional(Field::val)) == variable;
  };
  if (!std::ranges::equal(copies, wrapper.children(Field::decls), copies_it)) return {};
  for (const Node copy : copies) originals_[copy.id()] = used_by(copy.child(Field::val));
  origins_.note(loop, Part::copies, block);
  loop.set(Field::body, item_of(block, Field::nodes, 1));
  return item_of(block, Field::decls, 0);
}

void Lifter::lift_for_each(Node loop) {
  if (says(loop, Field::op, traits_.of_operator)) loop.set(Field::op, tree_.symbol("of"));
  const Node head = loop.optional(Field::lhs);
  const Node variable = head.is(J2SVarDecls) ? item_of(head, Field::decls, 0) : Node();
  if (const Node pattern = lift_carried_pattern(loop, variable, {})) {
    head.set(Field::decls, tree_.list({pattern}));
  } else if (variable.kind() == J2SDeclInit && says(variable, Field::binder, "let")) {
    recast(variable, J2SDecl);
  }
}

}  // namespace hopstage::hopc
