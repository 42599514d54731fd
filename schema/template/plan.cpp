#include "schema/template/plan.hpp"

#include <fmt/core.h>

#include "schema/graph/reachable.hpp"

namespace hopstage::templates {
namespace {

using enum Class;
using From = Plan::Setting::From;

bool has_op(Node node, std::string_view op) {
  return node.has(Field::op) && node.text(Field::op) == op;
}

// Shapes that our parser makes where hopc's has none, or a wrong one. Empty for any other.
std::string_view beyond_hopc(Node node) {
  if (node.is(J2SAssigOp) && (has_op(node, "&&") || has_op(node, "OR") || has_op(node, "??"))) {
    return "`&&=`, `||=` or `?\?=`";
  }
  if (node.is(J2SForIn)) {
    if (has_op(node, "await-of")) return "`for await`";
    const Node variable = node.child(Field::lhs);
    if (variable.is(J2SAccess) || variable.is(J2SParen)) return "a property as a loop's variable";
  }
  if (node.is(J2SPragma)) {
    if (node.get(Field::expr).is(Kind::list)) return "`...` in an object pattern";
    if (node.text(Field::expr) == "debugger") return "`debugger`";
  }
  if (node.is(J2SFun) && node.flag(Field::generator)) {
    const NodeList body = node.child(Field::body).children(Field::nodes);
    const Node callee =
        body.empty() ? Node() : body.front().optional(Field::expr).optional(Field::fun);
    if (callee.is(J2SHopRef)) return "an async generator";
  }
  return {};
}

std::string_view beyond_hopc_3_3(Node node) {
  if (has_op(node, "?.") || has_op(node, "??")) return "`?.` or `??`";
  if (node.is(J2SNumber) && node.get(Field::val).is(Kind::big)) return "a BigInt";
  // 3.3 has these two, but in shapes of its own.
  if (is_pattern_step(node)) return "a pattern";
  return node.is(J2SClass) ? "a class" : "";
}

void require_compilable(Node node, const Program& program) {
  if (program.dialect() != Dialect::url && program.dialect() != Dialect::graph) return;
  std::string_view syntax = beyond_hopc(node);
  if (syntax.empty() && program.release() == Release::hopc_3_3) syntax = beyond_hopc_3_3(node);
  if (syntax.empty()) return;
  throw bad_template(
      fmt::format("a template for hopc {} cannot hold {}", name_of(program.release()), syntax));
}

// 3.3 spells J2SIfArgDefVal as J2SIf, for one.
const ClassInfo& nearest_class(const ClassInfo& wanted, const Program& program) {
  for (const ClassInfo* info = &wanted; info != nullptr; info = info->parent) {
    if (const ClassInfo* found = program.classes().find(info->kind)) return *found;
  }
  throw bad_template(fmt::format("this hopc has no class {}", wanted.name));
}

// Unset where the form's value stands.
Value adapted_value(Node node, Field field, Program& program) {
  if (field == Field::mode) {
    // A hopscript function would need the rewriting that only hopc's parser does.
    const bool strict =
        node.text(field) != "normal" || program.root().text(Field::mode) != "normal";
    return program.symbol(strict ? "strict" : "normal");
  }
  if (field != Field::op || program.release() != Release::hopc_3_3) return {};
  if (has_op(node, "of")) return program.symbol("ID");
  const bool steps = node.is(J2SBinary) && (has_op(node, "++") || has_op(node, "--"));
  return steps ? program.symbol(node.text(Field::op).substr(1)) : Value();
}

bool holds_nodes(const Program& program, Value value) {
  bool found = false;
  for_each_node(program, value, [&](NodeId) { found = true; });
  return found;
}

Plan::Step plan_copy(const Form& form, Node node, Program& program) {
  require_compilable(node, program);
  Plan::Step step{&nearest_class(node.info(), program)};
  const std::vector<FieldInfo>& fields = node.info().fields;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const Field field = fields[index].known;
    const std::uint8_t slot = step.info->slot_of(field);
    const Value value = node.program().slots(node.id())[index];
    if (slot == ClassInfo::kNoSlot || value == Value()) continue;
    Plan::Setting setting{From::constant, slot, value};
    if (value.is(Kind::position)) {
      setting.from = From::position;
    } else if (value.is(Kind::symbol) && Form::holds_name(node.info(), field)) {
      setting.from = From::name;
    } else if (holds_nodes(form.program(), value)) {
      setting.from = From::nodes;
    } else {
      const Value adapted = adapted_value(node, field, program);
      setting.value =
          adapted != Value() ? adapted : translate_constant(form.program(), value, program);
    }
    step.settings.push_back(setting);
  }
  return step;
}

}  // namespace

Value translate_constant(const Program& from, Value value, Program& to) {
  switch (value.kind()) {
    case Kind::symbol:
      return to.symbol(from.text(value));
    case Kind::string:
      return to.string(from.text(value));
    case Kind::big:
      return to.big(from.text(value));
    case Kind::real:
      return to.real(from.number_of(value));
    case Kind::integer:
      return to.integer(from.integer_of(value));
    case Kind::u32:
      return to.tagged(Kind::u32, from.integer_of(value));
    case Kind::list: {
      std::vector<Value> items;
      for (const Value item : from.item_span(value))
        items.push_back(translate_constant(from, item, to));
      return to.list(items);
    }
    default:
      return value;
  }
}

Plan::Plan(const Form& source, Program& program)
    : form(&source), names(source.program().symbol_count()) {
  std::vector<bool> is_own(names.size());
  for (const Value name : source.own_names()) is_own[name.payload()] = true;
  // Making these symbols now also keeps fresh names clear of them.
  const auto keep = [&](Value name) {
    if (is_own[name.payload()] || source.hole_of(name) != Form::kNone) return;
    names[name.payload()] = translate_constant(source.program(), name, program);
  };
  for (const Form::Part& part : source.parts()) {
    steps.push_back(part.role == Form::Role::copied ? plan_copy(source, part.source, program)
                                                    : Step());
    for (const Setting& setting : steps.back().settings) {
      if (setting.from == From::name) keep(setting.value);
    }
    if (part.role == Form::Role::global) {
      steps.back().global =
          translate_constant(source.program(), part.source.get(Field::id), program);
    }
  }
}

}  // namespace hopstage::templates
