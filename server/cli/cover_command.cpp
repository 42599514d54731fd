// `hopstage cover report`: the command line of the coverage report.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "schema/base/text.hpp"
#include "server/cli/commands.hpp"
#include "server/cli/site_command.hpp"
#include "server/http/memory.hpp"
#include "server/project/covered_files.hpp"
#include "stages/cover/report/formats.hpp"
#include "stages/cover/report/html_report.hpp"

namespace hopstage {
namespace {

struct CoverReportOptions {
  std::string counts = ".nyc_output";
  std::string format = "text";
  std::string folder;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  double fail_under = 0;
};

// False if a file got no page.
bool write_coverage_site(const cover::Coverage& coverage, const std::string& folder) {
  return write_and_report_site(folder, [&](const highlight::SiteHost& host) {
    return cover::write_html_report(coverage, folder, host);
  });
}

void print_coverage(const cover::Coverage& coverage, std::string_view format) {
  const std::string text = format == "lcov"   ? cover::lcov_text(coverage)
                           : format == "json" ? cover::istanbul_json(coverage)
                                              : cover::text_table(coverage);
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return;
  }
  throw Error(500, "cannot-write",
              fmt::format("cannot write the report: {}", std::strerror(errno)));
}

void report_coverage(const CoverReportOptions& options) {
  if (options.format != "html" && !options.folder.empty()) {
    throw CLI::ValidationError("--output",
                               "it is for --format html; the others go to standard output");
  }
  keep_freed_memory();
  const cover::Coverage coverage = cover::gather_coverage(
      options.counts, covered_project(".", options.include, options.exclude));
  for (const Error& failure : coverage.left_out) fmt::print(stderr, "{}", failure.text());
  bool is_whole = true;
  if (options.format == "html") {
    is_whole = write_coverage_site(coverage, options.folder.empty() ? "coverage" : options.folder);
  } else {
    print_coverage(coverage, options.format);
  }
  const cover::Tally lines = cover::Summary(coverage).lines;
  const bool is_enough = lines.percent() >= options.fail_under;
  if (!is_enough) {
    fmt::print(stderr, "{}% of lines are covered ({} of {}), which is under {}%\n", lines.percent(),
               lines.covered, lines.total, options.fail_under);
  }
  if (!is_whole || !is_enough) throw CLI::RuntimeError(1);
}

}  // namespace

void add_cover_command(CLI::App& app, StageSource& /*stages*/) {
  const auto options = std::make_shared<CoverReportOptions>();
  CLI::App* command = app.add_subcommand("cover", "Read the counts that covered programs wrote")
                          ->require_subcommand(1)
                          ->add_subcommand("report", "Report the coverage of the current folder");
  command->add_option("--format", options->format, "The form of the report")
      ->check(CLI::IsMember({"text", "lcov", "html", "json"}))
      ->capture_default_str();
  command->add_option("-o,--output", options->folder, "The folder for html; by default, coverage")
      ->type_name("DIR");
  command
      ->add_option("--fail-under", options->fail_under,
                   "Exit with status 1 if less than this percentage of lines is covered")
      ->type_name("N")
      ->check([](const std::string& text) {
        // CLI11 refuses what is no number; its own range check would let NaN pass.
        const double percent = text.empty() ? -1 : std::strtod(text.c_str(), nullptr);
        return percent >= 0 && percent <= 100 ? "" : "it is not a number from 0 to 100";
      });
  command->add_option("--counts", options->counts, "The folder that holds the counts")
      ->type_name("DIR")
      ->envname("HOPSTAGE_COVERAGE")
      ->capture_default_str();
  command
      ->add_option("--include", options->include, "Report only files that match; may be repeated")
      ->type_name("GLOB");
  command->add_option("--exclude", options->exclude, "Leave out files that match; may be repeated")
      ->type_name("GLOB");
  command->callback([options] { report_coverage(*options); });
}

}  // namespace hopstage
