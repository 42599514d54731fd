// Gives a program a stage's runtime: in its own tree, or by `require` with `runtime=PATH`.
//
//   var hopstage$cover = hopstage$cover_start();
//   ...the program...
//   function hopstage$cover_start() { return RUNTIME(DESCRIPTION); }
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/template/template.hpp"
#include "stages/instrument/bundle.hpp"
#include "stages/stage.hpp"

namespace hopstage {

// Raises 422, with the driver line to use, unless the tree is from just after `syntax`.
void require_syntax_tree(Program& program, std::string_view stage);

// The global that holds `Shared`. The number changes when `Shared` does, as modules of two
// releases can meet in one process.
inline constexpr std::string_view kSharedKey = "hopstage$shared2";

// The options that Runtime reads, after a stage's own.
std::vector<Option> with_runtime_options(std::vector<Option> own);

// A stage's runtime, bundled. Keep it in a static.
//
// The first export of the file `entry` is a function `(shared, fs, description)`, which each module
// calls once. shared_runtime.js describes `shared`; `fs` is undefined if the host has none.
class RuntimeSource {
 public:
  RuntimeSource(std::string_view stage, const std::string& entry, std::vector<Constant> constants);

  // The CommonJS file that `runtime=PATH` names.
  std::string file() const;

 private:
  friend class Runtime;
  std::string stage_;
  std::string expression_;  // takes `require`, and gives a function that takes the description
  std::string version_;
  Template template_;
};

class Runtime {
 public:
  Runtime(Program& program, const Context& context, std::string_view stage);

  // True for the statements that an earlier `install` added, and for counting in its variable.
  // A stage skips them, so that it does not instrument another's work.
  bool is_earlier_work(Node node) const { return follows_another_ && has_runtime_form(node); }
  bool follows_another() const { return follows_another_; }

  // True for a statement of the program whose code can run before the first statement does: a
  // function declaration, which another module may call when imports form a cycle.
  bool may_run_early(Node statement) const;

  // The variable that holds what the runtime's function returned.
  std::string_view name() const { return name_; }
  // A use of it. With `early`, the use starts the runtime if need be.
  Node reference(Value loc, bool early = false) const;

  // A call that starts the runtime if need be, and gives it. Only for code that may run early.
  Node started(Value loc) const;
  bool may_be_in_cycle() const { return may_be_in_cycle_; }

  // Call it last, once.
  void install(const RuntimeSource& source, Node description) const;
  bool for_hopc() const { return for_hopc_; }

 private:
  static bool has_runtime_form(Node node);

  Program* program_;
  bool follows_another_;
  std::string_view name_;
  std::string_view start_name_;
  Value symbol_;  // of name_
  std::string path_;
  bool for_hopc_;
  bool imports_require_;
  bool may_be_in_cycle_ = false;
};

}  // namespace hopstage
