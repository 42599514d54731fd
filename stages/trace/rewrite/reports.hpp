// Builds the calls by which traced code reports to the recorder in stages/trace/runtime.
#pragma once

#include <string_view>
#include <vector>

#include "schema/graph/builder.hpp"
#include "stages/instrument/runtime.hpp"
#include "stages/trace/rewrite/plan.hpp"

namespace hopstage::trace {

// Every traced function declares these. One temporary is enough, as each is read at once.
struct Locals {
  explicit Locals(Program& program);

  std::string_view frame;
  std::string_view outcome;
  std::string_view result;
  std::string_view temporary;
  std::string_view error;
};

// At one position, in one function.
class Reports : public Builder {
 public:
  Reports(Node at, const Runtime& runtime, const Locals& locals, const PlannedFunction& function)
      : Builder(at), at_(at), runtime_(&runtime), locals_(&locals), function_(&function) {}

  Reports at(Node other) const { return {other, *runtime_, *locals_, *function_}; }

  const Locals& locals() const { return *locals_; }
  const PlannedFunction& function() const { return *function_; }
  Program& program() const { return at_.program(); }

  // `first` if this may be the first report that its function makes.
  Node recorder(bool first = false) const {
    return runtime_->reference(at_.loc(), first && function_->runs_early);
  }
  Node report(std::string_view what, const Nodes& arguments, bool first = false) const {
    return call(access(recorder(first), what), arguments);
  }

  // The frame of the running call. A coroutine's changes as it resumes.
  Node frame() const;
  Node temporary() const { return name(locals_->temporary); }
  Node declare(std::string_view id, Node value, bool lexical = false) const;
  Node assign(std::string_view variable, Node value) const;
  // `temporary = value`, which must not name an anonymous function.
  Node keep(Node value) const;
  Node array(const Nodes& items) const;
  Node parenthesised(Node expression) const {
    return node(Class::J2SParen, {{Field::expr, expression}});
  }

 private:
  Node at_;
  const Runtime* runtime_;
  const Locals* locals_;
  const PlannedFunction* function_;
};

}  // namespace hopstage::trace
