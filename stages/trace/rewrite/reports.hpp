// Builds the calls by which traced code reports to the recorder in stages/trace/runtime.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "schema/graph/builder.hpp"
#include "stages/instrument/runtime.hpp"
#include "stages/trace/rewrite/variable_plan.hpp"

namespace hopstage::trace {

// The variables that traced functions declare.
class Locals {
 public:
  Locals(Program& program, std::size_t function_count);

  // Hop reads a plain variable only after the operands that follow it. So an operand must not use
  // the temporary of the expression that it is in, and each depth of nesting has its own.
  std::string_view temporary(std::uint32_t function, std::uint32_t nesting);
  bool is_temporary(Node node, std::uint32_t nesting) const;
  // Holds the number of a function's call, for the functions within it.
  std::string_view call(std::uint32_t depth);
  // Those that have been asked for so far.
  std::vector<std::string_view> temporaries(std::uint32_t function) const;

  std::string_view frame;
  std::string_view outcome;
  std::string_view result;
  std::string_view error;

 private:
  Program* program_;
  std::map<std::uint32_t, std::string_view> names_;  // by nesting
  std::map<std::uint32_t, std::string_view> calls_;  // by depth
  std::vector<std::set<std::uint32_t>> used_;        // by function
};

// At one position, in one function.
class Reports : public Builder {
 public:
  Reports(Node at, const Runtime& runtime, Locals& locals, const Plan& plan,
          const VariablePlan& variables, Step step)
      : Builder(at),
        at_(at),
        runtime_(&runtime),
        locals_(&locals),
        plan_(&plan),
        variables_(&variables),
        step_(step) {}

  Reports at(Node other) const { return {other, *runtime_, *locals_, *plan_, *variables_, step_}; }

  const Locals& locals() const { return *locals_; }
  const PlannedFunction& function() const { return plan_->functions[step_.function]; }
  const PlannedIteration& iteration() const { return plan_->iterations.at(at_.id()); }
  const VariablePlan& variables() const { return *variables_; }
  bool is_framed() const { return step_.place == Place::framed; }
  bool is_owner() const { return variables_->functions[step_.function].is_owner; }
  std::string_view call_variable() const { return call_variable(step_.function); }
  std::string_view call_variable(std::uint32_t function) const {
    return locals_->call(variables_->functions[function].depth);
  }
  Program& program() const { return at_.program(); }

  // `first` if this may be the first report that its function makes.
  Node recorder(bool first = false) const {
    return runtime_->reference(at_.loc(), first && function().runs_early);
  }
  Node report(std::string_view what, const Nodes& arguments, bool first = false) const {
    return call(access(recorder(first), what), arguments);
  }

  // The frame of the running call. A coroutine's changes as it resumes.
  Node frame() const;
  Node temporary() const { return name(locals_->temporary(step_.function, step_.nesting)); }
  // Call it once the code that uses them has been rewritten.
  Nodes declare_temporaries(bool lexical = false) const;
  Node declare(std::string_view id, Node value, bool lexical = false) const;
  Node assign(std::string_view variable, Node value) const;
  bool is_temporary(Node node) const { return locals_->is_temporary(node, step_.nesting); }
  // `temporary = value`, which must not name an anonymous function.
  Node keep(Node value) const;
  // The value, which keeps the name that its place gives an anonymous function.
  Node named(Node value, std::string_view id) const;
  Node array(const Nodes& items) const;
  Node parenthesised(Node expression) const {
    return node(Class::J2SParen, {{Field::expr, expression}});
  }

 private:
  Node at_;
  const Runtime* runtime_;
  Locals* locals_;
  const Plan* plan_;
  const VariablePlan* variables_;
  Step step_;
};

}  // namespace hopstage::trace
