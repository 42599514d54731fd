// Puts a stage's runtime into the program, as Hop does not compile code that it loads later.
//
//   var hopstage$cover = hopstage$cover_start();
//   ...the program...
//   function hopstage$cover_start() { return coverRuntime(sharedRuntime(), require("fs"), ARGS); }
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/template/template.hpp"
#include "stages/stage.hpp"

namespace hopstage {

// Raises 422, with the driver line to use, unless the tree is from just after `syntax`.
void require_syntax_tree(Program& program, std::string_view stage);

// True for the statements that Runtime::install adds, and for counting in a runtime's variable.
// A stage skips them, so that it does not instrument another's work.
bool is_runtime(Node node);

// The text of one ES5 function `(shared, fs, ...)`, where `shared` is described in
// shared_runtime.js. A last line `module.exports = ...` is left out. Keep it in a static.
class RuntimeSource {
 public:
  explicit RuntimeSource(std::string_view text);

 private:
  friend class Runtime;
  std::string expression_;
  Template template_;
};

class Runtime {
 public:
  Runtime(Program& program, const Context& context, std::string_view stage);

  // True for a statement of the program whose code can run before the first statement does: a
  // function declaration, which another module may call when imports form a cycle.
  bool may_run_early(Node statement) const;

  // The variable that holds what the runtime's function returned.
  std::string_view name() const { return name_; }
  // A use of it. With `early`, the use starts the runtime if need be.
  Node reference(Value loc, bool early = false) const;

  // Call it last, once.
  void install(const RuntimeSource& source, const std::vector<Node>& arguments) const;
  bool for_hopc() const { return for_hopc_; }

 private:
  Program* program_;
  std::string_view name_;
  std::string_view start_name_;
  Value symbol_;  // of name_
  bool for_hopc_;
  bool is_module_;
  bool may_be_in_cycle_ = false;
};

}  // namespace hopstage
