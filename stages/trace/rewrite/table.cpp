#include "stages/trace/rewrite/table.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "schema/base/memory_account.hpp"
#include "schema/base/text.hpp"
#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

using Json = nlohmann::json;

constexpr int kLongestAliasChain = 8;

std::string_view name_of(Form form) {
  constexpr std::array<std::string_view, 6> kNames = {"call",         "method", "computed",
                                                      "super-method", "new",    "super"};
  return kNames[static_cast<std::size_t>(form)];
}

class TableWriter {
 public:
  TableWriter(Program& program, const Plan& plan, const VariablePlan& variables,
              const BindingTable& bindings)
      : program_(program),
        plan_(plan),
        variables_(variables),
        bindings_(bindings),
        writes_(variables.variables.size()) {
    for (const PlannedAssignment& each : variables.assignments) {
      Writes& writes = writes_[each.variable];
      writes.positions.insert(position_of(each.target));
      writes.from_within =
          writes.from_within || each.function != variables.variables[each.variable].function;
    }
  }

  Json definition(std::uint32_t number) {
    MemoryAccount::check();
    current_ = number;
    const PlannedFunction& function = plan_.functions[number];
    Json json = {{"name", function.name}, {"key", function.key}, {"kind", function.kind}};
    if (number != 0) describe_parameters(function.node, json);
    if (function.anonymous) json["anonymous"] = true;
    if (function.is_generator()) json["generator"] = true;
    if (function.is_async()) json["async"] = true;
    if (function.uses_this && number != 0) json["this"] = true;
    if (function.trusted) {
      json["trusted"] = true;
      return json;
    }
    const Span extent = span_of(function);
    json["at"] = json["start"] = extent.begin;
    json["end"] = extent.end;
    if (number != 0) {
      const FunctionState& state = variables_.functions[number];
      for (const std::string_view name : state.members) json["members"].push_back(valid_utf8(name));
      for (const std::string& name : state.hidden) json["hidden"].push_back(valid_utf8(name));
    }
    for (const PlannedSite& site : function.sites) json["sites"].push_back(describe(site));
    for (const Leaf& leaf : function.leaves) {
      json["results"].push_back(occurrence(leaf.value, function.has_finally ? extent.end : 0));
    }
    const std::uint32_t last =
        number == 0 ? 0 : position_of(function.node.child(Field::body), Field::endloc);
    Json end = {last, function.kind == "constructor" ? "this" : "literal"};
    json["results"].push_back(std::move(end));
    return json;
  }

  Json variable(const PlannedVariable& variable) {
    MemoryAccount::check();
    current_ = variable.function;
    Json json = {
        {"name", valid_utf8(variable.name)}, {"function", variable.function}, {"at", variable.at}};
    if (variable.once) json["once"] = true;
    if (variable.fixed) json["fixed"] = true;
    const auto index =
        variable.binding != nullptr ? parameter_index(*variable.binding) : std::nullopt;
    if (index) json["parameter"] = *index;
    return json;
  }

  Json assignment(const PlannedAssignment& assignment) {
    MemoryAccount::check();
    current_ = assignment.function;
    const std::uint32_t at = extent_of(assignment.target).begin;
    return {assignment.variable, at,
            assignment.value ? occurrence(assignment.value) : Json::array({at})};
  }

  auto spans() const {
    decltype(Table::spans) all;
    const auto add = [&](Span span, Container outer) {
      all.push_back(
          {span.begin, span.end, outer.index + (outer.is_class ? plan_.functions.size() : 0)});
    };
    for (const PlannedFunction& function : plan_.functions) add(span_of(function), function.outer);
    for (const PlannedClass& each : plan_.classes) add(extent_of(each.node), each.outer);
    return all;
  }

 private:
  struct Writes {
    std::set<std::uint32_t> positions;
    bool from_within = false;
  };

  // Whether the code from this use up to `until` can assign the variable.
  bool may_change(std::uint32_t variable, Node use, std::uint32_t until) const {
    if (until <= position_of(use) || variables_.variables[variable].fixed) return false;
    const Writes& writes = writes_[variable];
    const auto next = writes.positions.upper_bound(position_of(use));
    return writes.from_within || variables_.variables[variable].function != current_ ||
           (next != writes.positions.end() && *next <= until);
  }

  // Where the last argument that can run code ends; 0 if none can.
  static std::uint32_t end_of_effects(Node call) {
    std::uint32_t end = 0;
    for (const Node argument : call.children(Field::args)) {
      const bool is_inert = is_static_literal(argument) || argument.is(Class::J2SUnresolvedRef) ||
                            argument.is(Class::J2SFun);
      if (!is_inert) end = extent_of(argument).end;
    }
    return end;
  }

  Span span_of(const PlannedFunction& function) const {
    if (function.node != program_.root())
      return extent_of(function.member ? function.member : function.node);
    return {0, static_cast<std::uint32_t>(program_.source().value_or("").size())};
  }

  static void describe_parameters(Node function, Json& json) {
    std::size_t arity = 0;
    Json& names = json["parameters"] = Json::array();
    for (const Node parameter : function.children(Field::params)) {
      const bool is_rest = parameter.is(Class::J2SDeclRest) ||
                           (parameter.is(Class::J2SDeclPattern) && parameter.flag(Field::rest));
      if (!is_rest && !parameter.optional(Field::val) && arity == names.size()) ++arity;
      names.push_back(is_rest ? "" : valid_utf8(name_in(parameter)));
    }
    json["arity"] = arity;
  }

  Json literal(std::uint32_t at, Node node) const {
    if (node.is(Class::J2SString)) return {at, "literal", node.text(Field::val)};
    if (node.is(Class::J2SBool)) return {at, "literal", node.flag(Field::val)};
    if (node.is(Class::J2SNull)) return {at, "literal", nullptr};
    if (!node.is(Class::J2SNumber)) return {at, "literal"};
    const Value number = node.get(Field::val);
    if (number.is(Kind::integer)) return {at, "literal", program_.integer_of(number)};
    return {at, "literal", program_.number_of(number)};
  }

  std::optional<std::size_t> parameter_index(const Binding& binding) const {
    const PlannedFunction& function = plan_.functions[current_];
    // Through `arguments`, a parameter can change unseen.
    if (binding.kind != BindingKind::parameter || current_ == 0 || function.uses_arguments) {
      return std::nullopt;
    }
    const NodeList parameters = function.node.children(Field::params);
    for (std::size_t index = 0; index < parameters.size() && index < 64; ++index) {
      if (parameters[index] == binding.declaration()) {
        return parameters[index].is(Class::J2SDeclRest) ? std::nullopt : std::optional(index);
      }
    }
    return std::nullopt;
  }

  // The code up to `until` runs before the value is recorded.
  Json occurrence(Node written, std::uint32_t until = 0) {
    MemoryAccount::check();
    const std::uint32_t at = extent_of(written).begin;
    if (is_static(bindings_, written)) return literal(at, written);
    // A variable that is given one value stands for that value.
    Node node = written;
    for (int step = 0; step < kLongestAliasChain && node; ++step) {
      node = without_parentheses(node);
      const Step& planned = plan_.steps[node.id()];
      if (is_call(planned.action) && planned.function == current_)
        return {at, "call", planned.number};
      if (name_in(node) == "this") {
        return {at, plan_.functions[current_].node.is(Class::J2SArrow) ? "read" : "this"};
      }
      if (node.is(Class::J2SYield) && node.flag(Field::await)) {
        node = node.child(Field::expr);
        continue;
      }
      const Binding* binding =
          node.is(Class::J2SUnresolvedRef) ? bindings_.binding_of(node) : nullptr;
      if (binding == nullptr || binding->reassigned || binding->dynamic) break;
      if (const auto index = parameter_index(*binding)) return {at, "parameter", *index};
      node = binding->initial_value;
    }
    Node plain = without_parentheses(written);
    if (plain.is(Class::J2SUnresolvedRef)) {
      const auto followed = variables_.followed.find(bindings_.binding_of(plain));
      if (followed != variables_.followed.end() && !may_change(followed->second, plain, until)) {
        return {at, "variable", followed->second};
      }
    }
    if (plain.is(Class::J2SOptionalChain)) plain = plain.child(Field::expr);
    if (plain.is(Class::J2SAccess) || plain.is(Class::J2SUnresolvedRef)) return {at, "read"};
    return Json::array({at});
  }

  Json describe(const PlannedSite& site) {
    MemoryAccount::check();
    const bool is_member = site.callee.is(Class::J2SAccess);
    const std::string_view name =
        is_member ? property_in(site.callee).value_or("") : name_in(site.callee);
    const Node named = is_member ? site.callee.child(Field::field) : site.callee;
    const bool points_at_name = !name.empty() && site.form != Form::new_;
    Json json = {{"at", position_of(points_at_name ? named : site.call)},
                 {"form", name_of(site.form)},
                 {"name", valid_utf8(name)}};
    const std::uint32_t until = end_of_effects(site.call);
    Node first_name = site.callee;
    if (is_member && site.form != Form::new_) {
      first_name = site.callee.child(Field::obj);
      json["receiver"] = occurrence(first_name, until);
      const std::string_view on = name_in(first_name);
      if (!on.empty() && on != "this" && on != "super") json["on"] = valid_utf8(on);
    }
    if (is_global(bindings_, first_name)) json["global"] = true;
    if (site.spreads) {
      json["spread"] = true;
      return json;
    }
    for (const Node argument : site.call.children(Field::args)) {
      json["arguments"].push_back(occurrence(argument, until));
    }
    return json;
  }

  Program& program_;
  const Plan& plan_;
  const VariablePlan& variables_;
  const BindingTable& bindings_;
  std::vector<Writes> writes_;  // by variable
  std::uint32_t current_ = 0;
};

const Binding* binding_used(const BindingTable& bindings, Node node) {
  return node.is(Class::J2SUnresolvedRef) ? bindings.binding_of(node) : nullptr;
}

// Past the limit it assumes so, which keeps the stage linear.
bool is_under_with(const BindingTable& bindings, Node node) {
  constexpr int kMostScopes = 200;
  const Scope* scope = bindings.scope_of(node);
  for (int step = 0; step < kMostScopes && scope != nullptr; ++step, scope = scope->parent) {
    if (scope->kind == ScopeKind::with) break;
  }
  return scope != nullptr;
}

}  // namespace

Table write_table(Program& program, const Plan& plan, const VariablePlan& variables,
                  const BindingTable& bindings, bool records_objects) {
  TableWriter writer(program, plan, variables, bindings);
  Json table = {{"file", valid_utf8(program.file())}, {"objects", records_objects}};
  for (std::uint32_t number = 0; number < plan.functions.size(); ++number) {
    table["functions"].push_back(writer.definition(number));
  }
  for (const PlannedVariable& each : variables.variables)
    table["variables"].push_back(writer.variable(each));
  for (const PlannedAssignment& each : variables.assignments)
    table["assignments"].push_back(writer.assignment(each));
  for (const PlannedField& field : plan.fields) {
    table["fields"].push_back(Json::array({valid_utf8(field.name), field.followed}));
  }
  for (const PlannedLoop& loop : plan.loops) {
    const Span extent = extent_of(loop.node);
    table["loops"].push_back({loop.function, extent.begin, extent.end});
  }
  return {table.dump(-1, ' ', true), writer.spans()};
}

bool is_global(const BindingTable& bindings, Node node) {
  const Binding* binding = binding_used(bindings, node);
  return binding != nullptr && binding->kind == BindingKind::global && !binding->dynamic;
}

bool is_variable(const BindingTable& bindings, Node node) {
  const Binding* binding = binding_used(bindings, node);
  if (binding == nullptr) return name_in(node) == "this";
  return binding->kind != BindingKind::global &&
         !(binding->dynamic && is_under_with(bindings, node));
}

bool is_static(const BindingTable& bindings, Node node) {
  return is_static_literal(node) || (name_in(node) == "undefined" && is_global(bindings, node));
}

}  // namespace hopstage::trace
