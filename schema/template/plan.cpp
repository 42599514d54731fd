#include "schema/template/plan.hpp"

#include <fmt/core.h>

#include "schema/graph/reachable.hpp"
#include "schema/graph/written.hpp"

namespace hopstage::templates {
namespace {

using enum Class;
using From = Plan::Setting::From;

// 3.3 has fewer classes.
const ClassInfo& nearest_class(const ClassInfo& wanted, const Program& program) {
  for (const ClassInfo* info = &wanted; info != nullptr; info = info->parent) {
    if (const ClassInfo* found = program.classes().find(info->kind)) return *found;
  }
  throw bad_template(fmt::format("this hopc has no class {}", wanted.name));
}

// A hopscript function would need the rewriting that only hopc's parser does.
Value mode_in(Program& program, Node node) {
  const bool strict =
      node.text(Field::mode) != "normal" || program.root().text(Field::mode) != "normal";
  return program.symbol(strict ? "strict" : "normal");
}

bool depends_on_fillings(Node node, const Program& program) {
  const bool lists_arguments = node.is(J2SCall) || node.is(J2SNew);
  return node.is(J2SArray) || node.has(Field::computed) ||
         (lists_arguments && program.tree() == TreeKind::hopc);
}

bool holds_nodes(const Program& program, Value value) {
  bool found = false;
  for_each_node(program, value, [&](NodeId) { found = true; });
  return found;
}

Plan::Step plan_copy(const Form& form, Node node, Program& program,
                     std::vector<Plan::Setting>& settings) {
  Plan::Step step{&nearest_class(node.info(), program),
                  static_cast<std::uint32_t>(settings.size())};
  const std::vector<FieldInfo>& fields = node.info().fields;
  const Value* const values = node.program().slots(node.id());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const Value value = values[index];
    if (value == Value()) continue;
    const Field field = fields[index].known;
    const std::uint8_t slot = step.info->slot_of(field);
    if (slot == ClassInfo::kNoSlot) continue;
    Plan::Setting setting{From::constant, slot, value};
    if (value.is(Kind::position)) {
      setting.from = From::position;
    } else if (value.is(Kind::symbol) && Form::holds_name(node.info(), field)) {
      setting.from = From::name;
    } else if (holds_nodes(form.program(), value)) {
      setting.from = From::nodes;
    } else {
      setting.value = field == Field::mode && (node.is(J2SFun) || node.is(J2SLetBlock))
                          ? mode_in(program, node)
                          : translate_constant(form.program(), value, program);
    }
    settings.push_back(setting);
    ++step.setting_count;
  }
  return step;
}

}  // namespace

Value translate_constant(const Program& from, Value value, Program& to) {
  switch (value.kind()) {
    case Kind::symbol:
      return value.payload() < kKnownSymbols.size() ? value : to.symbol(from.text(value));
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

Plan::Plan(const Form& source, Program& program) : names(source.program().symbol_count()) {
  std::vector<bool> is_own(names.size());
  for (const Value name : source.own_names()) is_own[name.payload()] = true;
  // Making these symbols now also keeps fresh names clear of them.
  const auto keep = [&](Value name) {
    if (is_own[name.payload()] || names[name.payload()] != Value() ||
        source.hole_of(name) != Form::kNone)
      return;
    names[name.payload()] = translate_constant(source.program(), name, program);
  };
  constexpr std::size_t kUsualSettings = 3;
  steps.reserve(source.parts().size());
  settings.reserve(kUsualSettings * steps.capacity());
  for (const Form::Part& part : source.parts()) {
    const bool is_copied = part.role == Form::Role::copied || part.role == Form::Role::member_hole;
    if (is_copied && source.hole_count() != 0 && depends_on_fillings(part.source, program)) {
      around_holes.push_back(steps.size());
    }
    steps.push_back(
        is_copied || part.is_declared ? plan_copy(source, part.source, program, settings) : Step());
    for (const Setting& setting : settings_of(steps.back())) {
      if (setting.from == From::name) keep(setting.value);
    }
    if (part.role == Form::Role::global) {
      steps.back().global =
          translate_constant(source.program(), name_spelled(part.source), program);
    }
  }
}

}  // namespace hopstage::templates
