// `hopstage site`: the command line of the site writer.

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>

#include "schema/base/text.hpp"
#include "server/cli/commands.hpp"
#include "server/http/memory.hpp"
#include "stages/highlight/reports/html.hpp"
#include "stages/highlight/site/site.hpp"

namespace hopstage {
namespace {

// One line that rewrites itself, on a terminal only.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (on_terminal_) std::fputs("\r\x1B[K", stderr);
  }

  void show(std::string_view verb, std::size_t number, std::size_t total,
            std::string_view file) const {
    constexpr std::size_t kShown = 50;  // a line that wraps could not be rewritten
    if (!on_terminal_) return;
    file.remove_prefix(file.size() - std::min(file.size(), kShown));
    fmt::print(stderr, "\r\x1B[K{} {}/{} {}", verb, number, total, printable(file));
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
};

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
  CLI::App* command =
      app.add_subcommand("site", "Write linked, highlighted pages for JavaScript files");
  command->add_option("FILE_OR_DIR", options->inputs, "Source files, or folders to search")
      ->required();
  command->add_option("-o,--output", options->folder, "The folder to write the site in")
      ->type_name("DIR")
      ->check([](const std::string& folder) { return folder.empty() ? "it is empty" : ""; })
      ->required();
  command->add_option("--css", options->css, "A style sheet, in place of the built-in one")
      ->type_name("URL");
  add_type_option(*command, options->type);
  command->callback([options] { write_site(*options); });
}

}  // namespace hopstage
