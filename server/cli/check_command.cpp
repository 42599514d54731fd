#include <CLI/CLI.hpp>

#include "schema/base/text.hpp"
#include "schema/literate/document.hpp"
#include "server/cli/basic_commands.hpp"
#include "server/cli/commands.hpp"
#include "server/cli/interruption.hpp"
#include "stages/user/process/behaviour.hpp"

namespace hopstage {
namespace {

struct CheckOptions {
  std::string pipeline;
  std::vector<std::string> files;
  CompileSettings compile;
  double run_seconds = 30;
};

Verdict check_file(const CheckOptions& options, const DiskFile& input, StageSource& stages) {
  const std::string& file = input.path.native();
  const Buffer source = read_input(file, HttpLimits().body);
  // The user's folder may have an `identity` of its own.
  StageSource built_in(StageTable::built_in());
  const auto transform = [&](std::string_view pipeline) {
    Buffer body(source.view());
    const Job job{.pipeline = pipeline.empty() ? "identity" : pipeline,
                  .emit = "js",
                  .file = file,
                  .on_disk = &input,
                  .body_type = BodyType::javascript,
                  .deadline = {.cancelled = &Interruption::requested()}};
    return Compiler(options.compile, pipeline.empty() ? built_in : stages).compile(body, job).body;
  };
  BehaviourCheck check{file,
                       source.view(),
                       options.pipeline,
                       transform,
                       Seconds(options.run_seconds),
                       &Interruption::requested()};
  if (!literate::has_markdown_extension(file)) return check_behaviour(check);
  Program program;
  literate::Document(source.view()).read_program(program, file, {.on_disk = &input});
  check.source = program.source().value_or("");
  check.format = program.kind() == FileKind::module ? "module" : "commonjs";
  if (check.source.find_first_not_of(" \t\r\n") != std::string_view::npos)
    return check_behaviour(check);
  return {false, "cannot be checked, as it has no `js` block\n"};
}

void check_files(const CheckOptions& options, StageSource& stages) {
  Compiler(options.compile, stages).check({.pipeline = options.pipeline});
  const Interruption interruption;
  PackageTypes packages;
  std::size_t same = 0;
  for (const std::string& file : options.files) {
    Verdict verdict{};
    try {
      verdict = check_file(options, {file, packages}, stages);
    } catch (const Error& error) {
      if (error.code == "cancelled") throw;
      verdict = {false, error.text()};
    }
    print(printable(file) + ": " + verdict.text);
    same += verdict.same ? 1 : 0;
  }
  print(std::to_string(same) + " of " + std::to_string(options.files.size()) +
        " behave the same\n");
  if (same < options.files.size()) throw CLI::RuntimeError(1);
}

}  // namespace

void add_check_command(CLI::App& app, StageSource& stages) {
  CLI::App& command = *app.add_subcommand(
      "check", "Run programs in Node before and after a pipeline, and report any change");
  const auto options = std::make_shared<CheckOptions>();
  command.add_option("PIPELINE", options->pipeline, "Stages and their options")->required();
  command.add_option("FILE", options->files, "JavaScript programs, which are run")->required();
  command.add_option("--run-timeout", options->run_seconds, "Time for one run of a program")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 1e7).description(""));
  add_stages_option(command, stages);
  add_limit_options(command, options->compile);
  command.callback([options, &stages] { check_files(*options, stages); });
}

}  // namespace hopstage
