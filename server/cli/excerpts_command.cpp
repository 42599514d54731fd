// `hopstage excerpts`: keeps the code that documents quote the same as its source.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "schema/base/files.hpp"
#include "schema/base/plural.hpp"
#include "schema/print/diff.hpp"
#include "server/cli/basic_commands.hpp"
#include "server/cli/commands.hpp"
#include "server/project/replace_file.hpp"
#include "stages/highlight/site/quotations.hpp"

namespace hopstage {
namespace {

struct ExcerptsOptions {
  std::vector<std::string> files;
  bool check = false;
};

// False if a document failed, or is left stale.
bool fill_documents(const ExcerptsOptions& options) {
  std::size_t excerpts = 0;
  std::size_t stale = 0;
  bool failed = false;
  for (const std::string& file : options.files) {
    try {
      const literate::Document document(read_file(file).view());
      const highlight::FilledDocument filled = highlight::fill_excerpts(document, file);
      if (!filled.stale.empty() && !options.check) replace_file(file, document.text(), filled.text);
      for (const std::string& block : filled.stale) {
        fmt::print(stderr, "{} {}\n", block, options.check ? "is stale" : "was filled");
      }
      if (options.check) print(file_patch(document.text(), filled.text, file));
      excerpts += filled.excerpts;
      stale += filled.stale.size();
    } catch (const Error& error) {
      fmt::print(stderr, "{}", error.text());
      failed = true;
    }
  }
  fmt::print(stderr, "{} {} of {}\n", options.check ? "Stale:" : "Filled", stale,
             counted(excerpts, "excerpt"));
  return !failed && !(options.check && stale > 0);
}

}  // namespace

void add_excerpts_command(CLI::App& app) {
  const auto options = std::make_shared<ExcerptsOptions>();
  CLI::App& command =
      *app.add_subcommand("excerpts", "Fill the marked blocks of Markdown files from the source");
  command.add_option("FILE", options->files, "Documents with blocks marked excerpt=FILE#NAME")
      ->required();
  command.add_flag("--check", options->check,
                   "Change nothing; print a diff and fail if one is stale");
  command.callback([options] {
    if (!fill_documents(*options)) throw CLI::RuntimeError(1);
  });
}

}  // namespace hopstage
