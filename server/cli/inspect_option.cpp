#include <CLI/CLI.hpp>

#include "server/cli/commands.hpp"
#include "stages/user/script/node_pool.hpp"

namespace hopstage {

void add_inspect_option(CLI::App& command, StageSource& stages, CompileSettings& settings) {
  const CLI::Option* const inspect =
      command.add_flag("--inspect{9229}")
          ->description("Wait for a debugger in each script, with no time limit; takes =PORT")
          ->check(CLI::Range(0, 65535).description(""));
  command.parse_complete_callback([inspect, &stages, &settings] {
    constexpr Seconds kYears{1e8};
    if (inspect->count() > 0) stages.debugger_port = std::stoi(inspect->results().back());
    if (stages.debugger_port || node_waits_for_debugger()) settings.stage_time = kYears;
  });
}

}  // namespace hopstage
