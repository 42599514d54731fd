#include "schema/template/instance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/written.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage::templates {
namespace {

using enum Class;
using From = Plan::Setting::From;
using Role = Form::Role;
using Nodes = std::span<const Node>;

// Evaluating it twice does no harm, and it has no children to share.
bool is_leaf(Node node) {
  return node.is(J2SRef) || node.is(J2SUnresolvedRef) || node.is(J2SLiteralValue) ||
         node.is(J2SUndefined) || node.is(J2SNull);
}

Node copy_leaf(Node leaf) {
  Program& program = leaf.program();
  const Node copy = program.make(leaf.info());
  std::copy_n(program.slots(leaf.id()), leaf.info().fields.size(), program.slots(copy.id()));
  return copy;
}

bool is_one_name(std::string_view text) {
  Token token;
  Lexer(text, {}).next(token);
  return is_name(token.kind) && !token.needs_decoding && token.begin == 0 &&
         token.end == text.size();
}

bool can_take(Node target, Access access) {
  if (target.is(J2SPattern)) return access == Access::write;
  target = without_parentheses(target);
  if (target.is(J2SAccess)) return true;
  return name_spelled(target) != Value() && !spells(target, "this") && !spells(target, "super");
}

}  // namespace

Instance::Instance(const Form& form, Program& program, Surroundings& surroundings)
    : form_(form),
      plan_(form, program),
      program_(program),
      surroundings_(surroundings),
      made_(form.parts().size()) {}

void Instance::build(Value loc, Snippet::Fillings fillings) {
  loc_ = loc;
  fillings_ = fillings;
  items_.clear();
  if (fillings.size() < form_.hole_count()) {
    throw bad_template(fmt::format("the template has {} holes, but got {} fillings",
                                   form_.hole_count(), fillings.size()));
  }
  if (!form_.own_names().empty()) choose_names();
  // Every node exists before any is filled, so neither cycles nor depth need care.
  const std::vector<Form::Part>& parts = form_.parts();
  for (std::size_t index = 0; index < parts.size(); ++index) {
    made_[index] =
        is_copied(parts[index]) ? program_.make(*plan_.steps[index].info) : stand_in(index);
  }
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (is_copied(parts[index])) fill(made_[index], plan_.steps[index]);
  }
  for (const std::uint32_t index : plan_.around_holes) {
    if (made_[index]) complete(made_[index], parts[index].source);
  }
}

bool Instance::is_copied(const Form::Part& part) const {
  if (part.role == Role::member_hole)
    return !std::holds_alternative<Nodes>(fillings_[part.hole].held);
  return part.role == Role::copied ||
         (part.is_declared && std::holds_alternative<Name>(fillings_[part.hole].held));
}

void Instance::refuse(std::uint32_t hole, std::string_view complaint) const {
  throw bad_template(fmt::format("filling {} of the template {}", hole, complaint))
      .at(program_.place(loc_));
}

void Instance::choose_names() {
  for (const Filling& filling : fillings_) {
    if (const Name* given = std::get_if<Name>(&filling.held)) program_.symbol(given->text);
  }
  for (const Value own : form_.own_names()) {
    const std::string_view text = form_.program().text(own);
    plan_.names[own.payload()] =
        text.starts_with('%') ? program_.symbol(fmt::format("{}{}", text, program_.node_count()))
                              : fresh_name(program_, text);
  }
}

Node Instance::stand_in(std::size_t index) {
  const Form::Part& part = form_.parts()[index];
  if (part.role == Role::global) {
    return surroundings_.global(builder(), plan_.steps[index].global, part.access);
  }
  if (part.role == Role::unused) return {};
  const auto& held = fillings_[part.hole].held;
  if (const auto* given = std::get_if<Node>(&held)) return from_node(part, *given);
  if (std::holds_alternative<Nodes>(held)) return {};
  const Node made = from_constant(part);
  return part.role == Role::statement_hole ? builder().statement(made) : made;
}

Node Instance::from_constant(const Form::Part& part) const {
  const auto& held = fillings_[part.hole].held;
  if (const auto* name = std::get_if<Name>(&held)) {
    if (part.role == Role::key_hole || part.role == Role::shorthand_hole) {
      return builder().string(name->text);
    }
    return surroundings_.variable(builder(), given_name(part.hole), part.access);
  }
  if (part.access != Access::read) refuse(part.hole, "is a literal, which cannot be assigned to");
  if (part.is_declared || part.role == Role::shorthand_hole) refuse(part.hole, "must be a name");
  if (const auto* number = std::get_if<double>(&held)) return builder().number(*number);
  if (const auto* text = std::get_if<std::string_view>(&held)) return builder().string(*text);
  return builder().boolean(std::get<bool>(held));
}

Node Instance::from_node(const Form::Part& part, Node given) const {
  if (part.role == Role::shorthand_hole) {
    if (name_spelled(given) == Value()) refuse(part.hole, "must be a name");
    return builder().string(program_.text(name_spelled(given)));
  }
  if (part.role == Role::member_hole) {
    if (!given.is(J2SPropertyInit)) {
      refuse(part.hole, fmt::format("is {}, where a property belongs", describe(program_, given)));
    }
  } else if (part.role == Role::parameter_hole) {
    const bool declares = given.is(J2SDecl) || given.is(J2SDeclPattern);
    if (!declares || given.text(Field::binder) != "param") {
      refuse(part.hole, fmt::format("is {}, where a parameter belongs", describe(program_, given)));
    }
  } else if (part.role != Role::statement_hole) {
    return as_expression(part, given);
  } else if (!given.is(J2SStmt)) {
    return builder().statement(as_expression(part, given));
  }
  if (part.occurrence != Form::Occurrence::first) refuse(part.hole, "cannot stand in two places");
  return given;
}

Node Instance::as_expression(const Form::Part& part, Node given) const {
  if (given.is(J2SDecl)) return surroundings_.use(builder(), given);
  if (part.access != Access::read ? !can_take(given, part.access) : !given.is(J2SExpr)) {
    refuse(part.hole, fmt::format("is {}, {}", describe(program_, given),
                                  part.access != Access::read ? "which cannot be assigned to"
                                                              : "where an expression belongs"));
  }
  if (part.occurrence == Form::Occurrence::first) return given;
  if (is_leaf(given)) return copy_leaf(given);
  if (part.occurrence == Form::Occurrence::again) {
    refuse(part.hole, "would be evaluated twice: keep it in a variable");
  }
  return given;
}

// The fields that depend on what filled a node's holes.
void Instance::complete(Node node, Node source) const {
  if (node.is(J2SArray)) {
    const auto length = static_cast<std::int64_t>(node.list(Field::exprs).size());
    node.set(Field::len, program_.integer(length));
  } else if (node.has(Field::protocol)) {
    for (const Node argument : node.children(Field::args)) {
      if (argument.is(J2SSpread)) node.set(Field::protocol, program_.symbol("spread"));
    }
  } else if (const Node name = source.optional(Field::name)) {
    const Form::Part& key = form_.parts()[form_.part_of(name)];
    if (key.role != Role::key_hole) return;
    // Only a Name may set the prototype, or make a constructor.
    const auto& held = fillings_[key.hole].held;
    const auto* text = std::get_if<std::string_view>(&held);
    const bool is_plain = text != nullptr && *text != "__proto__" && *text != "constructor";
    if (!is_plain && !std::holds_alternative<Name>(held)) {
      node.set(Field::computed, Value::boolean(true));
    }
  }
}

Value Instance::given_name(std::uint32_t hole) const {
  const Name* const given = std::get_if<Name>(&fillings_[hole].held);
  if (given == nullptr) refuse(hole, "must be a name");
  if (!is_one_name(given->text)) {
    refuse(hole, fmt::format("is {}, which cannot name a variable", quoted_excerpt(given->text)));
  }
  return program_.symbol(given->text);
}

void Instance::fill(Node node, const Plan::Step& step) {
  for (const Plan::Setting& setting : plan_.settings_of(step)) {
    Value held = setting.value;
    if (setting.from == From::position) {
      held = loc_;
    } else if (setting.from == From::name) {
      const std::uint32_t hole = form_.hole_of(held);
      held = hole == Form::kNone ? plan_.names[held.payload()] : given_name(hole);
    } else if (setting.from == From::nodes) {
      held = value(held, !node.is(J2STemplate) && !node.is(J2STaggedTemplate));
    }
    program_.slots(node.id())[setting.slot] = held;
  }
}

Node Instance::node(Value source) {
  const std::uint32_t index = form_.part_of(source);
  if (made_[index]) return made_[index];
  const Form::Part& part = form_.parts()[index];
  if (part.role != Role::statement_hole) refuse(part.hole, "is a list, where one node belongs");
  std::vector<Node> statements;
  for (const Node given : std::get<Nodes>(fillings_[part.hole].held)) {
    statements.push_back(from_node(part, given));
  }
  return builder().block(statements);
}

std::vector<Node> Instance::nodes(Value sources) {
  std::vector<Node> result;
  for (const Value item : program_.item_span(value(sources, true))) {
    result.push_back(program_.node(item));
  }
  return result;
}

// Lists nest no deeper than the parser lets patterns nest.
Value Instance::value(Value source, bool may_splice) {
  if (source.is(Kind::node)) return node(source);
  if (!source.is(Kind::list)) return translate_constant(form_.program(), source, program_);
  const std::size_t first = items_.size();
  for (const Value item : form_.program().item_span(source)) {
    if (may_splice && item.is(Kind::node) && !made_[form_.part_of(item)]) {
      splice(form_.parts()[form_.part_of(item)]);
    } else {
      const Value made = value(item, false);
      items_.push_back(made);
    }
  }
  const Value list = program_.list(std::span<const Value>(items_).subspan(first));
  items_.resize(first);
  return list;
}

void Instance::splice(const Form::Part& part) {
  for (const Node given : std::get<Nodes>(fillings_[part.hole].held)) {
    items_.push_back(from_node(part, given));
  }
}

}  // namespace hopstage::templates
