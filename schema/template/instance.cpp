#include "schema/template/instance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/bindings/fresh_name.hpp"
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

void require_assignable(Node target) {
  while (target.is(J2SParen)) target = target.child(Field::expr);
  const bool is_name = target.is(J2SRef) || target.is(J2SUnresolvedRef) || target.is(J2SWithRef);
  if (is_name || target.is(J2SAccess) || target.is(J2SVarDecls)) return;
  throw bad_template(
      fmt::format("the template would assign to {}", describe(target.program(), target)))
      .at(target.program().place(target));
}

// What depends on the fillings, and the one field that 3.3 never leaves empty.
void complete(Node node) {
  Program& program = node.program();
  if (node.is(J2SAssig) || node.is(J2SForIn)) {
    require_assignable(node.child(Field::lhs));
  } else if (node.is(J2SArray)) {
    node.set(Field::len,
             program.integer(static_cast<std::int64_t>(node.list(Field::exprs).size())));
  } else if (node.is(J2SCall) || node.is(J2SNew)) {
    if (program.release() == Release::hopc_3_3 && node.optional(Field::fun).is(J2SHopRef)) {
      node.set(Field::thisargs, program.list({Builder(node).undefined()}));
    }
    for (const Node argument : node.children(Field::args)) {
      if (argument.is(J2SSpread)) node.set(Field::protocol, program.symbol("spread"));
    }
  }
}

}  // namespace

Instance::Instance(Plan& plan, Program& program, Surroundings& surroundings, Value loc,
                   Snippet::Fillings fillings, std::vector<Node>& made)
    : plan_(plan),
      form_(*plan.form),
      program_(program),
      surroundings_(surroundings),
      build_(program, loc),
      loc_(loc),
      fillings_(fillings),
      made_(made) {
  if (fillings.size() < form_.hole_count()) {
    throw bad_template(fmt::format("the template has {} holes, but got {} fillings",
                                   form_.hole_count(), fillings.size()));
  }
  if (!form_.own_names().empty()) choose_names();
  // Every node exists before any is filled, so neither cycles nor depth need care.
  made_.resize(plan.steps.size());
  for (std::size_t index = 0; index < made_.size(); ++index) made_[index] = make(index);
  for (std::size_t index = 0; index < made_.size(); ++index) {
    if (plan.steps[index].info != nullptr) fill(made_[index], plan.steps[index]);
  }
  for (std::size_t index = 0; index < made_.size(); ++index) {
    if (plan.steps[index].info != nullptr) complete(made_[index]);
  }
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

Node Instance::make(std::size_t index) {
  const Form::Part& part = form_.parts()[index];
  if (part.role == Role::copied) return program_.make(*plan_.steps[index].info);
  if (part.role == Role::global) return surroundings_.global(build_, plan_.steps[index].global);
  if (part.role == Role::unused || std::holds_alternative<Nodes>(fillings_[part.hole].held))
    return {};
  if (part.role != Role::statement_hole) return expression_for(part);
  const Node* const given = std::get_if<Node>(&fillings_[part.hole].held);
  return given != nullptr ? as_statement(part, *given) : build_.statement(expression_for(part));
}

Node Instance::expression_for(const Form::Part& part) const {
  const auto& held = fillings_[part.hole].held;
  if (const auto* given = std::get_if<Node>(&held)) return as_expression(part, *given);
  if (const auto* number = std::get_if<double>(&held)) return build_.number(*number);
  if (const auto* text = std::get_if<std::string_view>(&held)) return build_.string(*text);
  if (const auto* flag = std::get_if<bool>(&held)) return build_.boolean(*flag);
  if (part.role == Role::key_hole) return build_.string(std::get<Name>(held).text);
  return surroundings_.variable(build_, given_name(part.hole));
}

Node Instance::as_expression(const Form::Part& part, Node given) const {
  if (given.is(J2SDecl)) return surroundings_.use(build_, given);
  if (!given.is(J2SExpr)) {
    refuse(part.hole, fmt::format("is {}, where an expression belongs", describe(program_, given)));
  }
  if (part.occurrence == Form::Occurrence::first) return given;
  if (is_leaf(given)) return copy_leaf(given);
  if (part.occurrence == Form::Occurrence::again) {
    refuse(part.hole, "would be evaluated twice: keep it in a variable");
  }
  return given;
}

Node Instance::as_statement(const Form::Part& part, Node given) const {
  if (!given.is(J2SStmt)) return build_.statement(as_expression(part, given));
  if (part.occurrence != Form::Occurrence::first) refuse(part.hole, "cannot stand in two places");
  return given;
}

Value Instance::given_name(std::uint32_t hole) const {
  const Name* const given = std::get_if<Name>(&fillings_[hole].held);
  if (given == nullptr) refuse(hole, "must be a name");
  if (!is_one_name(given->text)) {
    refuse(hole, fmt::format("is {}, which cannot name a variable", quoted_excerpt(given->text)));
  }
  return program_.symbol(given->text);
}

void Instance::fill(Node node, const Plan::Step& step) const {
  for (const Plan::Setting& setting : step.settings) {
    Value held = setting.value;
    if (setting.from == From::position) {
      held = loc_;
    } else if (setting.from == From::name) {
      const std::uint32_t hole = form_.hole_of(held);
      held = hole == Form::kNone ? plan_.names[held.payload()] : given_name(hole);
    } else if (setting.from == From::nodes) {
      held = value(held, !node.is(J2STemplate));
    }
    program_.slots(node.id())[setting.slot] = held;
  }
}

Node Instance::node(Value source) const {
  const std::uint32_t index = form_.part_of(source);
  if (made_[index]) return made_[index];
  const Form::Part& part = form_.parts()[index];
  if (part.role != Role::statement_hole) refuse(part.hole, "is a list, where one node belongs");
  std::vector<Value> statements;
  splice(part, statements);
  return build_.node(J2SBlock, {{Field::nodes, program_.list(statements)}});
}

std::vector<Node> Instance::nodes(Value sources) const {
  std::vector<Node> result;
  for (const Value item : program_.items(value(sources, true)))
    result.push_back(program_.node(item));
  return result;
}

// Lists nest only in the paths of patterns, as deep as the parser lets those nest.
Value Instance::value(Value source, bool may_splice) const {
  if (source.is(Kind::node)) return node(source);
  if (!source.is(Kind::list)) return translate_constant(form_.program(), source, program_);
  std::vector<Value> items;
  for (const Value item : form_.program().item_span(source)) {
    if (may_splice && item.is(Kind::node) && !made_[form_.part_of(item)]) {
      splice(form_.parts()[form_.part_of(item)], items);
    } else {
      items.push_back(value(item, false));
    }
  }
  return program_.list(items);
}

void Instance::splice(const Form::Part& part, std::vector<Value>& out) const {
  for (const Node given : std::get<Nodes>(fillings_[part.hole].held)) {
    out.push_back(part.role == Role::statement_hole ? as_statement(part, given)
                                                    : as_expression(part, given));
  }
}

}  // namespace hopstage::templates
