#include "server/cli/run_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <thread>

#include "server/cli/basic_commands.hpp"
#include "server/cli/commands.hpp"
#include "server/cli/interruption.hpp"
#include "stages/findings/printing.hpp"

namespace hopstage {

namespace {

bool run_on_one_file(const RunOptions& options, StageSource& stages) {
  const Compiler compiler(options.compile, stages);
  const std::string& path = options.inputs.front();
  Job job = options.job();
  PackageTypes packages;
  const DiskFile input{path, packages};
  // Under another name, as when a failure is replayed, the folder says nothing about the program.
  if (job.file.empty() && path != "-") {
    job.file = path;
    job.on_disk = &input;
  }
  job.body_type = body_type_of(path);
  // A misspelt stage should show before the command waits for its standard input.
  compiler.check(job);

  Buffer body = read_input(path, options.max_body);
  const Outcome outcome = [&] {
    const Interruption interruption;
    job.deadline.cancelled = &Interruption::requested();
    return compiler.compile(body, job);
  }();
  std::string remarks;
  if (options.emit != "messages") {
    for (const Message& message : outcome.messages) remarks += message.line() + "\n";
  }
  if (options.emit.empty() && options.compile.reports_folder.empty() &&
      isatty(STDERR_FILENO) != 0) {
    for (const Report& report : outcome.reports) {
      remarks += fmt::format("{} has a report: --emit {}\n", report.stage, report.name);
    }
  }
  const bool lists_findings = findings_form(options.emit) == nullptr;
  if (lists_findings) remarks += findings_text(outcome.findings, shows_colour(STDERR_FILENO));
  fmt::print(stderr, "{}", remarks);
  if (!outcome.source_map.empty()) {
    write_file(options.output + std::string(kMapEnding), outcome.source_map);
  }
  options.output.empty() ? print(outcome.body.view())
                         : write_file(options.output, outcome.body.view());
  if (lists_findings) print_findings_summary(outcome.findings);
  return !has_error(outcome.findings);
}

bool is_for_one_file(const RunOptions& options) {
  std::error_code ignored;
  return options.inputs.size() == 1 && !options.write && options.out_dir.empty() &&
         (options.inputs.front() == "-" ||
          !std::filesystem::is_directory(options.inputs.front(), ignored));
}

void check_flags_for_files(const RunOptions& options) {
  const auto refuse_if = [](bool wrong, const char* flag, const char* reason) {
    if (wrong) throw CLI::ValidationError(flag, reason);
  };
  const bool stores = options.write || !options.out_dir.empty();
  const bool is_code = options.emit == "js" || options.emit == "formatted";
  refuse_if(std::ranges::count(options.inputs, "-") > 0, "-",
            "standard input goes alone, without --write or --out-dir");
  refuse_if(!options.file.empty(), "--file", "it names one input, without --write or --out-dir");
  refuse_if(stores && !options.emit.empty() && !is_code, "--emit",
            "--write and --out-dir take js or formatted");
  refuse_if(!options.source_map.empty() && options.out_dir.empty(), "--source-map",
            "it needs --out-dir, or one file without --write");
  refuse_if(!options.output.empty() && options.emit.empty(), "--output",
            "for a tree use --out-dir; for a patch add --emit diff");
}

}  // namespace

Job RunOptions::job() const {
  return {.pipeline = pipeline,
          .emit = emit,
          .tree = tree,
          .file = file,
          .type = type,
          .source_map = source_map,
          .output = output,
          .caller_shows_findings = true};
}

BodyType body_type_of(std::string_view path) {
  if (path.ends_with(".json") || path.ends_with(".request")) return BodyType::json;
  return has_javascript_extension(path) ? BodyType::javascript : BodyType::unknown;
}

const OutputForm* findings_form(std::string_view emit) {
  const OutputForm* form = find_output_form(emit);
  return form != nullptr && form->write_findings != nullptr ? form : nullptr;
}

void print_findings_summary(const std::vector<PlacedFinding>& findings) {
  if (!findings.empty()) fmt::print(stderr, "{}\n", findings_summary(findings));
}

// Further paths are extras: in a list of its own, CLI11 would read the folder `[id]` as `id`.
void add_paths(CLI::App& command, RunOptions& options, const std::string& help) {
  command.add_option("FILE_OR_DIR", options.inputs.emplace_back(), help)->required();
  command.allow_extras();
}

void take_more_paths(const CLI::App& command, RunOptions& options) {
  for (const std::string& word : command.remaining()) {
    if (word == "--") continue;
    if (word.starts_with('-') && word != "-") throw CLI::ExtrasError({word});
    options.inputs.push_back(word);
  }
}

void add_folder_options(CLI::App& command, RunOptions& options) {
  options.workers = std::max(1U, std::thread::hardware_concurrency());
  command.add_option("--include", options.include, "In folders, take only these files")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  command.add_option("--exclude", options.exclude, "In folders, leave these out")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  command.add_flag("--no-ignore", options.no_ignore, "Also take what .gitignore leaves out");
  command.add_option("--workers", options.workers, "Files at a time; one for each core")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void add_run_command(CLI::App& app, StageSource& stages) {
  CLI::App& command =
      *app.add_subcommand("run", "Run a pipeline on files or folders, with no server");
  const auto options = std::make_shared<RunOptions>();
  command.add_option("PIPELINE", options->pipeline, kPipelineHelp)->required();
  add_paths(command, *options, "JavaScript, a folder, a saved request, or - for standard input");
  command.footer(
      "More files and folders may follow. They give a diff, without --write or --out-dir.");
  command.add_option(
      "--emit", options->emit,
      "js, diff, map, json, outline, dot, messages, findings, sarif, or a report's name");
  command.add_option("--tree", options->tree, "What json, outline and dot show: written or hopc");
  command.add_option("--file", options->file, "The name that source goes by in messages");
  add_type_option(command, options->type);
  CLI::Option* const output =
      command.add_option("-o,--output", options->output, "Write there, not to standard output")
          ->type_name("FILE");
  CLI::Option* const write =
      command.add_flag("--write", options->write, "Replace the files that change")
          ->excludes(output);
  command.add_option("--out-dir", options->out_dir, "Write a mirror of the tree there")
      ->type_name("DIR")
      ->check([](const std::string& folder) { return folder.empty() ? "it is empty" : ""; })
      ->excludes(output, write);
  command
      .add_option("--source-map", options->source_map,
                  "Add a source map: inline, or file with -o or --out-dir")
      ->type_name("WHERE");
  add_folder_options(command, *options);
  add_stages_option(command, stages);
  add_inspect_option(command, stages, options->compile);
  add_compile_flags(command, options->compile, options->max_body);
  command.callback([options, &command, &stages] {
    take_more_paths(command, *options);
    if (stages.debugger_port) options->workers = 1;
    const bool is_one = is_for_one_file(*options);
    if (!is_one) check_flags_for_files(*options);
    if (!(is_one ? run_on_one_file : run_on_files)(*options, stages)) throw CLI::RuntimeError(1);
  });
}

}  // namespace hopstage
