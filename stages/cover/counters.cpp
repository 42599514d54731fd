#include "stages/cover/counters.hpp"

#include <fmt/core.h>

#include "schema/bindings/fresh_name.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage::cover {

Counters::Counters(Program& program, const Runtime& runtime)
    : program_(program), runtime_(runtime), plus_plus_(program.symbol("++")) {
  const Value level = program.config(":optim");
  if (!level.is(Kind::integer) && !runtime.for_hopc()) return;
  // In a cycle of imports, a variable could count before it is set to 0.
  const bool optimised = level.is(Kind::integer) && program.integer_of(level) > 0;
  shape_ = optimised && !runtime.may_be_in_cycle() ? Shape::variable : Shape::call;
  if (shape_ != Shape::call) return;
  function_ = program.text(fresh_name(program, fmt::format("{}_hit", runtime.name())));
}

std::string_view Counters::variable(Counter counter) {
  while (variables_.size() <= counter) {
    const std::string hint = fmt::format("{}_{}", runtime_.name(), variables_.size());
    variables_.push_back(program_.text(fresh_name(program_, hint)));
  }
  return variables_[counter];
}

Node Counters::postfix(Node target, Value loc) {
  return program_.make(Class::J2SPostfix,
                       {{Field::loc, loc}, {Field::op, plus_plus_}, {Field::lhs, target}});
}

// Built by hand, as there is one for every few nodes of the program.
Node Counters::increment(Counter counter, Value loc, bool early) {
  const Builder build(program_, loc);
  if (shape_ == Shape::variable) return postfix(build.name(variable(counter)), loc);
  const Node index =
      program_.make(Class::J2SNumber, {{Field::loc, loc}, {Field::val, program_.integer(counter)}});
  if (shape_ == Shape::call) return build.call(build.name(function_), {index});
  const Node counters = early ? runtime_.started(loc) : runtime_.reference(loc);
  return postfix(program_.make(Class::J2SAccess,
                               {{Field::loc, loc}, {Field::obj, counters}, {Field::field, index}}),
                 loc);
}

Node Counters::reader(Counter count) {
  static const Template kReader("function () { return [$0]; }");
  const Value loc = program_.position(0);
  const Builder build(program_, loc);
  if (shape_ != Shape::variable) return build.boolean(false);
  std::vector<Node> uses;
  for (Counter counter = 0; counter < count; ++counter)
    uses.push_back(build.name(variable(counter)));
  return Snippet(kReader, program_, Placement::top_level).expression(loc, {uses});
}

void Counters::declare() {
  static const Template kHit("function $0(counter) { $1[counter]++; }");
  const Value loc = program_.position(0);
  const Builder build(program_, loc);
  if (shape_ == Shape::call) {
    const Node counters =
        runtime_.may_be_in_cycle() ? runtime_.started(loc) : runtime_.reference(loc);
    insert_first(
        program_.root(),
        Snippet(kHit, program_, Placement::top_level).statement(loc, {Name{function_}, counters}));
  }
  if (variables_.empty()) return;
  std::vector<Node> declarations;
  declarations.reserve(variables_.size());
  for (const std::string_view name : variables_) {
    declarations.push_back(build.variable(name, build.number(0)).children(Field::decls)[0]);
  }
  insert_first(program_.root(),
               build.node(Class::J2SVarDecls, {{Field::decls, program_.list(declarations)}}));
}

}  // namespace hopstage::cover
