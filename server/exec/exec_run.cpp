#include "server/exec/exec_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <nlohmann/json.hpp>

#include "schema/base/embedded.hpp"
#include "schema/base/text.hpp"
#include "server/exec/module_channels.hpp"
#include "server/exec/project_modules.hpp"
#include "server/http/memory.hpp"
#include "server/http/refusals.hpp"
#include "server/project/covered_files.hpp"
#include "server/project/foreground.hpp"
#include "server/project/shared_runtimes.hpp"
#include "server/project/temporary_folder.hpp"
#include "server/project/user_cache.hpp"
#include "server/service/saved_files.hpp"
#include "stages/pipeline/pipeline_text.hpp"

namespace hopstage {

namespace {

// The command has the standard output to itself.
void tell_user(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

// In the cache, since a process that outlives the command still has it in its NODE_OPTIONS.
std::string preload_path(const std::string& spare_folder, const Deadline& deadline) {
  constexpr std::string_view kFolder = "server/exec/preload/";
  std::vector<EmbeddedFile> files;
  std::string key;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with(kFolder)) continue;
    files.push_back({file.path.substr(kFolder.size()), file.text});
    key += file.text;
  }
  const auto write_into = [&](const std::string& folder) {
    for (const auto& [name, text] : files) write_atomically(folder, std::string(name), text, 0600);
  };
  try {
    return cached_file("preload.cjs", key, deadline, write_into);
  } catch (const Error& error) {
    if (error.code == "cancelled") throw;
    write_into(spare_folder);
    return spare_folder + "/preload.cjs";
  }
}

// Ours goes first, so that it also sees what the user's options preload.
std::string node_options_with(std::string preload) {
  boost::replace_all(preload, "\\", "\\\\");
  boost::replace_all(preload, "\"", "\\\"");
  const char* const earlier = std::getenv("NODE_OPTIONS");
  return fmt::format(R"(NODE_OPTIONS=--require "{}" {})", preload,
                     earlier == nullptr ? "" : earlier);
}

// True if all went well.
bool conclude_command(const ProjectModules& modules, const ProjectFiles& files,
                      const std::vector<CommandPart>& parts, const cover::Project& project) {
  bool went_well = modules.failures().empty();
  for (const CommandPart& part : parts) {
    try {
      if (modules.any_loaded()) tell_user(part.conclude(project));
    } catch (...) {
      tell_user(current_error().text());
      went_well = false;
    }
  }
  for (const auto& [path, failure] : modules.failures()) {
    tell_user(fmt::format("hopstage: the pipeline failed on {}\n{}", printable(files.name_of(path)),
                          failure));
  }
  if (modules.any_loaded() || !went_well) return went_well;
  tell_user(Error(422, "no-modules", "the command loaded no module of the project")
                .hint(fmt::format("Node must load it from under {}, with NODE_OPTIONS and "
                                  "HOPSTAGE_EXEC kept.\nChoose other files with --include.",
                                  printable(files.root())))
                .text());
  return false;
}

}  // namespace

int run_exec(const ExecRun& run, StageSource& stages) {
  keep_freed_memory();
  const Foreground foreground;
  const Compiler compiler(run.compile, stages);
  const std::shared_ptr<const StageTable> table = stages.current();
  const std::vector<Step> steps = parse_pipeline(run.pipeline, *table, run.compile.limits);

  Command command{.words = run.command};
  std::vector<CommandPart> parts;
  for (const Step& step : steps) {
    if (!step.stage->before_command) continue;
    parts.push_back(step.stage->before_command());
    std::ranges::copy(parts.back().variables, std::back_inserter(command.variables));
  }
  const ProjectFiles files(run.include, run.exclude,
                           std::ranges::any_of(parts, &CommandPart::skips_tests));

  // No tool transforms what is in a folder of this name, and nor do we.
  const TemporaryFolder folder;
  const std::string ours = prepare_folder(folder.path() + "/node_modules", "TMPDIR");
  const auto write_runtime = [&](const Stage& stage) {
    return folder.write("node_modules/" + stage.name + ".cjs", stage.runtime());
  };
  ProjectModules modules(
      compiler, with_shared_runtimes(run.pipeline, *table, run.compile.limits, write_runtime),
      files);
  const nlohmann::json setting = {{"folder", folder.path()}, {"root", files.root()}};
  command.variables.push_back("HOPSTAGE_EXEC=" + setting.dump());
  command.variables.push_back(node_options_with(preload_path(ours, foreground.until_signal())));

  // While Node starts. A user's stage may have effects, so it sees only what is loaded.
  const bool is_built_in =
      std::ranges::all_of(steps, [](const Step& step) { return step.stage->origin.empty(); });
  const std::future<void> ahead = std::async(std::launch::async, [&] {
    if (is_built_in) modules.compile_ahead(files.list());
  });

  int status = 0;
  {
    const ModuleChannels channels(folder.path(),
                                  std::bind_front(&ProjectModules::answer, &modules));
    status = foreground.run(command);
    modules.cancel();
  }
  const bool went_well = conclude_command(modules, files, parts,
                                          covered_project(files.root(), run.include, run.exclude));
  return status == 0 && !went_well ? 1 : status;
}

}  // namespace hopstage
