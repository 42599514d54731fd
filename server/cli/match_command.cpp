// `hopstage match`: a run on files, whose one stage is made from the arguments.

#include <CLI/CLI.hpp>

#include "server/cli/commands.hpp"
#include "server/cli/run_command.hpp"
#include "stages/match.hpp"

namespace hopstage {
namespace {

struct MatchOptions {
  std::string pattern;
  std::string fix;
  bool is_unsafe = false;
  RunOptions run{.pipeline = "match", .lists_matches = true};
};

bool match_files(const MatchOptions& options, bool has_fix) {
  const Rulebook rules = Rulebook::of_pattern(
      options.pattern, has_fix ? std::optional<std::string_view>(options.fix) : std::nullopt,
      options.is_unsafe);
  StageTable table;
  table.add({.name = options.run.pipeline,
             .run = [&](Program& program, Context& context) { rules.apply(program, context); }});
  StageSource stages(std::move(table));
  RunOptions run = options.run;
  // With nothing to fix, no program is printed.
  if (!has_fix && run.emit.empty()) run.emit = "messages";
  return run_on_files(run, stages);
}

}  // namespace

void add_match_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("match", "Find code by example, and fix it");
  const auto options = std::make_shared<MatchOptions>();
  RunOptions& run = options->run;
  command.add_option("PATTERN", options->pattern, "JavaScript with holes: $A, $_ and $$$REST")
      ->required();
  add_paths(command, run, "JavaScript, or a folder");
  command.footer(
      "More files and folders may follow. Put a pattern in single quotes, and after `--`\n"
      "if it begins with a dash.");
  CLI::Option* const fix =
      command.add_option("--fix", options->fix, "Show the diff that writes this in its place")
          ->type_name("CODE");
  command.add_flag("--unsafe", options->is_unsafe, "Also fix where a hole's effects could change")
      ->needs(fix);
  CLI::Option* const write =
      command.add_flag("--write", run.write, "Replace the files that change")->needs(fix);
  command.add_option("--emit", run.emit, "findings or sarif, in place of the list or the diff")
      ->check(CLI::IsMember({"findings", "sarif"}).description(""))
      ->excludes(write);
  add_type_option(command, run.type);
  add_folder_options(command, run);
  add_limit_options(command, run.compile);
  command.callback([options, fix, &command] {
    take_more_paths(command, options->run);
    // `--write` is also JavaScript.
    if (options->fix.starts_with("--") && command.get_option_no_throw(options->fix) != nullptr) {
      throw CLI::ValidationError("--fix", "it needs code, or '' to remove the match");
    }
    if (std::ranges::count(options->run.inputs, "-") > 0) {
      throw CLI::ValidationError(
          "-", "match takes files; `run 'match;pattern=...' -` reads standard input");
    }
    if (!match_files(*options, fix->count() > 0)) throw CLI::RuntimeError(1);
  });
}

}  // namespace hopstage
