#include <CLI/CLI.hpp>

#include "server/cli/commands.hpp"
#include "server/exec/exec_run.hpp"

namespace hopstage {

void add_exec_command(CLI::App& app, StageSource& stages, const PassedOn& passed_on) {
  CLI::App& command =
      *app.add_subcommand("exec", "Run a command whose Node modules go through a pipeline");
  command.footer("The command follows `--`:\n  hopstage exec cover -- npm test");
  command.allow_extras();
  const auto run = std::make_shared<ExecRun>();
  command.add_option("PIPELINE", run->pipeline, "Stages and their options")->required();
  command.add_option("--include", run->include, "Take only these files")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  command.add_option("--exclude", run->exclude, "Leave these files as they are")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  add_stages_option(command, stages);
  add_limit_options(command, run->compile);
  command.callback([run, &command, &stages, &passed_on] {
    if (command.remaining_size() > 0) {
      throw CLI::ValidationError(command.remaining().front(), "the command must follow `--`");
    }
    if (!passed_on || passed_on->empty()) throw CLI::RequiredError("`--`, followed by a command,");
    run->command = *passed_on;
    throw CLI::RuntimeError(run_exec(*run, stages));
  });
}

}  // namespace hopstage
