// The commands that have files of their own. Each adds a subcommand whose callback does the work.
// A callback fails by throwing `Error`, which is printed, or `CLI::RuntimeError(status)`.

#pragma once

#include "server/service/compiler.hpp"
#include "server/service/stage_source.hpp"

namespace CLI {
class App;
}

namespace hopstage {

// What follows `--`, for a command that runs another.
using PassedOn = std::optional<std::vector<std::string>>;

void add_check_command(CLI::App& app, StageSource& stages);
void add_cover_command(CLI::App& app, StageSource& stages);
void add_match_command(CLI::App& app);
void add_excerpts_command(CLI::App& app);
void add_run_command(CLI::App& app, StageSource& stages);
void add_exec_command(CLI::App& app, StageSource& stages, const PassedOn& passed_on);
void add_runtime_command(CLI::App& app, StageSource& stages);
void add_site_command(CLI::App& app, StageSource& stages);
void add_test_command(CLI::App& app, StageSource& stages);
void add_trace_command(CLI::App& app, StageSource& stages);
void add_types_command(CLI::App& app, StageSource& stages);

inline constexpr const char* kPipelineHelp =
    "Stages and their options, as in 'stage;option=value+stage'";

// Gives a command the option `--stages DIR`.
void add_stages_option(CLI::App& command, StageSource& stages);
// Gives it `--inspect[=PORT]`. Under a debugger, the settings lose their time limit.
void add_inspect_option(CLI::App& command, StageSource& stages, CompileSettings& settings);
// Gives it the limits of one compile, such as `--stage-timeout`, for a `Compiler`.
void add_type_option(CLI::App& command, std::string& type);
void add_limit_options(CLI::App& command, CompileSettings& settings);
// Those, and `--max-body`, `--reports` and `--keep-failures`.
void add_compile_flags(CLI::App& command, CompileSettings& settings, std::size_t& max_body);

}  // namespace hopstage
