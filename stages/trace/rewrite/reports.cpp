#include "stages/trace/rewrite/reports.hpp"

#include <fmt/core.h>

#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/written.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage::trace {

Locals::Locals(Program& program, std::size_t function_count)
    : frame(program.text(fresh_name(program, "$frame"))),
      outcome(program.text(fresh_name(program, "$outcome"))),
      result(program.text(fresh_name(program, "$result"))),
      error(program.text(fresh_name(program, "$error"))),
      program_(&program),
      used_(function_count) {}

std::string_view Locals::temporary(std::uint32_t function, std::uint32_t nesting) {
  std::string_view& name = names_[nesting];
  if (name.empty()) name = program_->text(fresh_name(*program_, fmt::format("$value{}", nesting)));
  used_[function].insert(nesting);
  return name;
}

std::string_view Locals::call(std::uint32_t depth) {
  std::string_view& name = calls_[depth];
  if (name.empty()) name = program_->text(fresh_name(*program_, fmt::format("$call{}", depth)));
  return name;
}

bool Locals::is_temporary(Node node, std::uint32_t nesting) const {
  const auto found = names_.find(nesting);
  return found != names_.end() && name_in(node) == found->second;
}

std::vector<std::string_view> Locals::temporaries(std::uint32_t function) const {
  std::vector<std::string_view> names;
  for (const std::uint32_t nesting : used_[function]) names.push_back(names_.at(nesting));
  return names;
}

Builder::Nodes Reports::declare_temporaries(bool lexical) const {
  Nodes statements;
  for (const std::string_view id : locals_->temporaries(step_.function)) {
    statements.push_back(declare(id, undefined(), lexical));
  }
  return statements;
}

Node Reports::frame() const {
  return function().pauses ? report("at", {name(locals_->frame)}) : name(locals_->frame);
}

Node Reports::declare(std::string_view id, Node value, bool lexical) const {
  const Node statement = variable(id, value);
  // hopc takes no `var` in a "use hopscript" function.
  const Node holder = function().node;
  if (lexical || (runtime_->for_hopc() && holder.is(Class::J2SFun) &&
                  holder.text(Field::mode) == "hopscript")) {
    statement.children(Field::decls).front().set(Field::binder, program().symbol("let"));
  }
  return statement;
}

Node Reports::assign(std::string_view variable, Node value) const {
  return node(Class::J2SAssig, {{Field::lhs, name(variable)}, {Field::rhs, value}});
}

Node Reports::keep(Node value) const {
  const bool takes_name = is_anonymous_function(value);
  return assign(locals_->temporary(step_.function, step_.nesting),
                takes_name ? sequence({number(0), value}) : value);
}

Node Reports::named(Node value, std::string_view id) const {
  // hopc names a function by its position.
  return is_anonymous_function(value) && !runtime_->for_hopc() ? before_value(number(0), value, id)
                                                               : value;
}

Node Reports::array(const Nodes& items) const {
  return node(Class::J2SArray,
              {{Field::len, program().integer(static_cast<std::int64_t>(items.size()))},
               {Field::exprs, program().list(items)}});
}

}  // namespace hopstage::trace
