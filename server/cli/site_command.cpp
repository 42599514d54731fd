// `hopstage site`: the command line of the site writer.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>

#include "schema/base/text.hpp"
#include "server/cli/commands.hpp"
#include "server/cli/progress_line.hpp"
#include "server/http/memory.hpp"
#include "server/project/file_walk.hpp"
#include "stages/highlight/reports/html.hpp"
#include "stages/highlight/site/site.hpp"

namespace hopstage {
namespace {

highlight::SourceFiles site_sources(const std::vector<std::string>& inputs,
                                    const std::filesystem::path& folder) {
  FoundFiles found =
      find_files(inputs, {.obey_gitignore = false, .except = folder / "hopstage.js"});
  if (!found.failures.empty()) throw Error(found.failures.front());
  if (found.files.empty()) {
    throw Error(400, "no-sources", "there is no .js, .mjs or .cjs file in what was named")
        .hint("Within a folder, `node_modules` and names that start with a dot are passed over.");
  }
  highlight::SourceFiles sources{found.root};
  for (FoundFile& file : found.files) sources.names.push_back(std::move(file.name));
  return sources;
}

void write_site(const highlight::SiteOptions& options) {
  keep_freed_memory();
  const highlight::SiteResult result = [&] {
    const ProgressLine line;
    return highlight::write_site(options, [&](auto... progress) { line.show(progress...); });
  }();
  for (const Error& failure : result.failures) fmt::print(stderr, "{}", failure.text());
  fmt::print("Wrote {} and {}/index.html\n", highlight::counted(result.pages, "page"),
             printable(options.folder));
  if (result.failures.empty()) return;
  fmt::print(stderr, "Left out {} that could not be read\n",
             highlight::counted(result.failures.size(), "file"));
  throw CLI::RuntimeError(1);
}

}  // namespace

void add_site_command(CLI::App& app, StageSource& /*stages*/) {
  const auto options = std::make_shared<highlight::SiteOptions>();
  const auto inputs = std::make_shared<std::vector<std::string>>();
  CLI::App* command =
      app.add_subcommand("site", "Write linked, highlighted pages for JavaScript files");
  command->add_option("FILE_OR_DIR", *inputs, "Source files, or folders to search")->required();
  command->add_option("-o,--output", options->folder, "The folder to write the site in")
      ->type_name("DIR")
      ->check([](const std::string& folder) { return folder.empty() ? "it is empty" : ""; })
      ->required();
  command->add_option("--css", options->css, "A style sheet, in place of the built-in one")
      ->type_name("URL");
  add_type_option(*command, options->type);
  command->callback([options, inputs] {
    options->sources = site_sources(*inputs, options->folder);
    write_site(*options);
  });
}

}  // namespace hopstage
