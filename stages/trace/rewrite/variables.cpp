#include "stages/trace/rewrite/variables.hpp"

#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

const PlannedVariable& variable_of(const Reports& build, const Touch& touch) {
  return build.variables().variables[touch.variable];
}

Node report_access(const Reports& build, std::string_view what, std::uint32_t number,
                   const Touch& touch, Node value) {
  Node owner = build.number(0);
  if (touch.owner == Touch::Owner::outer_call) {
    owner = build.name(build.call_variable(variable_of(build, touch).function));
  }
  const Node frame = build.is_framed() ? build.frame() : build.report("running", {}, true);
  return build.report(what, {build.number(number), build.number(touch.bit), owner, value, frame},
                      !build.is_framed());
}

Node report_write(const Reports& build, const Touch& touch, Node value) {
  if (touch.owner != Touch::Owner::running_call) {
    return report_access(build, "writes", touch.assignment, touch, value);
  }
  return build.report("assigns", {build.number(touch.assignment), value, build.frame()});
}

// For after the variables have their values.
Node report_each(const Reports& build, const std::vector<Touch>& writes) {
  Builder::Nodes reports;
  for (const Touch& touch : writes) {
    const bool is_local = touch.owner == Touch::Owner::running_call;
    reports.push_back(report_write(
        build, touch, is_local ? build.number(0) : build.name(variable_of(build, touch).name)));
  }
  return reports.size() == 1 ? reports[0] : build.sequence(reports);
}

Node rewrite_writes(const Reports& build, Node node, Node rewritten,
                    const std::vector<Touch>& writes) {
  if (node.is(Class::J2SForIn)) {
    // Outside the body, which may declare the same name.
    node.set(Field::body,
             build.block({build.statement(report_each(build, writes)), node.child(Field::body)}));
  } else if (node.is(Class::J2SDeclInit) || node.is(Class::J2SDeclPattern)) {
    for (const Touch& touch : writes)
      node.set(Field::val, report_write(build, touch, node.child(Field::val)));
  } else if (node.is(Class::J2SAssigOp) && is_choice(node)) {
    const Node value = build.named(node.child(Field::rhs), variable_of(build, writes[0]).name);
    node.set(Field::rhs, report_write(build, writes[0], value));
  } else {
    const bool gives_value =
        !node.is(Class::J2SPostfix) && !node.child(Field::lhs).is(Class::J2SPattern);
    const bool needs_value = writes.size() > 1 || writes[0].owner != Touch::Owner::running_call;
    if (needs_value && may_append(node)) {
      // Hop would read a plain variable only after the assignment.
      const Node before = build.report("first", {build.name(variable_of(build, writes[0]).name)});
      rewritten = build.report("appended", {before, rewritten});
    }
    if (gives_value || !needs_value) return report_write(build, writes[0], rewritten);
    return build.report("first", {rewritten, report_each(build, writes)}, !build.is_framed());
  }
  return rewritten;
}

}  // namespace

Node rewrite_touches(const Reports& build, Node node, Node rewritten) {
  const auto found = build.variables().touches.find(node.id());
  if (found == build.variables().touches.end()) return rewritten;
  const auto& [read, writes] = found->second;
  if (!writes.empty()) rewritten = rewrite_writes(build, node, rewritten, writes);
  if (!read) return rewritten;
  if (node.is(Class::J2SUnresolvedRef) || node.is(Class::J2SAccess) || node.is(Class::J2SNewTarget))
    return report_access(build, "read", read->variable, *read, node);
  const Node variable = build.name(variable_of(build, *read).name);
  return build.sequence({report_access(build, "read", read->variable, *read, variable), rewritten});
}

}  // namespace hopstage::trace
