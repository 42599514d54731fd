// `hopstage site`: the command line of the site writer.

#include "server/cli/site_command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <memory>

#include "schema/base/files.hpp"
#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"
#include "server/cli/commands.hpp"
#include "server/cli/progress_line.hpp"
#include "server/http/memory.hpp"
#include "server/project/file_walk.hpp"
#include "server/service/saved_files.hpp"
#include "stages/highlight/site/seal.hpp"

namespace hopstage {
namespace {

struct SiteInputs {
  std::vector<std::string> paths;
  bool only_named = false;
  bool no_ignore = false;
};

std::vector<std::string> with_imports(std::vector<std::string> paths, FileKind asked) {
  std::set<std::filesystem::path> roots;
  for (const std::filesystem::path path : paths) {
    std::error_code ignored;
    if (!is_file(path)) continue;
    roots.insert(canonical(absolute(path).parent_path(), ignored) / path.filename());
  }
  std::ranges::move(highlight::files_imported_from({roots.begin(), roots.end()}, asked),
                    std::back_inserter(paths));
  return paths;
}

highlight::SourceFiles site_sources(const SiteInputs& inputs, FileKind asked) {
  const FoundFiles found =
      find_files(inputs.only_named ? inputs.paths : with_imports(inputs.paths, asked),
                 {.obey_gitignore = !inputs.no_ignore, .lists_others = true});
  if (!found.failures.empty()) throw Error(found.failures.front());
  // An earlier site may lie among the sources.
  highlight::SourceFiles sources{found.root};
  for (const FoundFile& file : found.files) {
    const bool may_be_ours =
        std::filesystem::path(file.name).stem().native().starts_with("hopstage");
    if (!may_be_ours || !highlight::is_written_by_site(file.path))
      sources.names.push_back(file.name);
  }
  for (const FoundFile& file : found.others) {
    if (!literate::has_markdown_extension(file.name) || highlight::is_written_by_site(file.path))
      continue;
    sources.names.push_back(file.name);
    sources.unasked.insert(file.name);
  }
  if (sources.names.empty()) {
    throw Error(400, "no-sources",
                "there is no .js, .mjs or .cjs file in what was named, and no Markdown")
        .hint(fmt::format("{} See also --no-ignore.", kPassedOver));
  }
  std::ranges::sort(sources.names);
  return sources;
}

// They would be published with the rest, though their files may have been removed on purpose.
void name_earlier_pages(const std::string& folder, const std::set<std::filesystem::path>& written) {
  std::vector<std::string> pages;
  for (const FoundFile& file :
       find_files({folder}, {.obey_gitignore = false, .lists_others = true}).others) {
    const bool may_be_page =
        file.name.ends_with(".html") || literate::has_markdown_extension(file.name);
    if (may_be_page && !written.contains(std::filesystem::path(folder) / file.name) &&
        highlight::is_written_by_site(file.path)) {
      pages.push_back(file.path);
    }
  }
  if (pages.empty()) return;
  fmt::print(stderr, "Still there from an earlier site: {}{}\n", printable(pages.front()),
             pages.size() > 1 ? " and " + counted(pages.size() - 1, "other page") : "");
}

}  // namespace

bool write_and_report_site(
    const std::string& folder,
    const std::function<highlight::SiteResult(const highlight::SiteHost&)>& write) {
  constexpr std::size_t kMostRemarks = 10;
  keep_freed_memory();
  std::set<std::filesystem::path> written;
  const highlight::SiteResult result = [&] {
    const ProgressLine line;
    return write({[&](auto... progress) { line.show(progress...); },
                  [&](const std::filesystem::path& path, std::string_view text) {
                    write_atomically(prepare_folder(path.parent_path(), "--output"),
                                     path.filename(), text, 0666);
                    written.insert(path);
                  }});
  }();
  for (const Error& failure : result.failures) fmt::print(stderr, "{}", failure.text());
  const std::size_t shown = std::min(result.remarks.size(), kMostRemarks);
  for (const std::string& remark : std::span(result.remarks).first(shown))
    fmt::print(stderr, "{}\n", remark);
  if (shown < result.remarks.size()) {
    fmt::print(stderr, "The index names {} more\n", result.remarks.size() - shown);
  }
  name_earlier_pages(folder, written);
  fmt::print("Wrote {} and {}/index.html\n", counted(result.pages, "page"), printable(folder));
  if (result.failures.empty()) return true;
  fmt::print(stderr, "Left out {} that could not be read\n",
             counted(result.failures.size(), "file"));
  return false;
}

void add_site_command(CLI::App& app, StageSource& /*stages*/) {
  const auto options = std::make_shared<highlight::SiteOptions>();
  const auto inputs = std::make_shared<SiteInputs>();
  CLI::App* command =
      app.add_subcommand("site", "Write linked, highlighted pages for JavaScript and Markdown");
  command->add_option("FILE_OR_DIR", inputs->paths, "Files, with all that they import, or folders")
      ->required();
  command->add_option("-o,--output", options->folder, "The folder to write the site in")
      ->type_name("DIR")
      ->check([](const std::string& folder) { return folder.empty() ? "it is empty" : ""; })
      ->required();
  command->add_option("--css", options->css, "A style sheet, in place of the built-in one")
      ->type_name("URL");
  command->add_flag("--only-named", inputs->only_named, "Leave out what the named files import");
  command->add_flag("--no-ignore", inputs->no_ignore, "Also take what .gitignore leaves out");
  command->add_flag("--keep-markdown", options->keeps_markdown,
                    "Write documents as Markdown, for another generator");
  add_type_option(*command, options->type);
  command->callback([options, inputs] {
    options->sources = site_sources(*inputs, kind_named(options->type));
    const auto write = [&](const highlight::SiteHost& host) { return write_site(*options, host); };
    if (!write_and_report_site(options->folder, write)) throw CLI::RuntimeError(1);
  });
}

}  // namespace hopstage
