// `hopstage test`: runs each case, and compares what it gives with the files beside its input.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>

#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"
#include "schema/print/diff.hpp"
#include "server/cases/case_folder.hpp"
#include "server/cli/basic_commands.hpp"
#include "server/cli/commands.hpp"
#include "server/cli/interruption.hpp"
#include "server/cli/run_command.hpp"
#include "stages/findings/printing.hpp"
#include "stages/pipeline/pipeline_text.hpp"

namespace hopstage {
namespace {

struct TestOptions {
  std::vector<std::string> wanted;
  bool update = false;
  CompileSettings compile;
};

// One thing that a case gave, and the file that says what it should be.
struct CaseResult {
  std::filesystem::path file;
  std::string text;
  std::optional<std::string> implied;  // what is expected if there is no such file
};

std::optional<std::string> text_of_case_file(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return std::nullopt;
  return std::string(read_input(file, HttpLimits().body).view());
}

// Without what editors and checkouts change unasked.
std::string comparable(std::string_view saved) {
  std::string text(without_byte_order_mark(saved));
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  text.erase(text.find_last_not_of('\n') + 1);
  return text.empty() ? text : text + "\n";
}

class CaseRun {
 public:
  CaseRun(const TestOptions& options, StageSource& stages, const StageCase& tested)
      : options_(options), stages_(stages), case_(tested) {}

  // Raises an error that the case does not expect.
  std::vector<CaseResult> results() {
    const std::string pipeline = checked_pipeline();
    // Only a file that is there already takes an error, so that no update accepts a new one.
    const std::filesystem::path error_file = case_.file(StageCase::kError);
    const bool must_fail = text_of_case_file(error_file).has_value();
    Outcome outcome;
    try {
      outcome = compile(stages_, pipeline, "js");
    } catch (const Error& error) {
      if (!must_fail || error.code == "cancelled") throw;
      return {{error_file, valid_utf8(fmt::format("error[{}]: {}\n", error.code, error.message))}};
    }
    if (must_fail) {
      throw Error(422, "no-failure",
                  fmt::format("the stage succeeded, but {} expects an error",
                              printable(error_file.native())));
    }
    std::string messages;
    for (const Message& message : outcome.messages) messages += message.line() + "\n";
    std::vector<CaseResult> results{
        {case_.output_file(), std::string(outcome.body.view()), unchanged_program()},
        {case_.file(StageCase::kFindings), findings_text(outcome.findings), ""},
        {case_.file(StageCase::kMessages), messages, ""}};
    for (const std::string& report : case_.reports) {
      results.push_back(
          {case_.report_file(report), std::string(compile(stages_, pipeline, report).body.view())});
    }
    return results;
  }

 private:
  std::string checked_pipeline() const {
    const std::filesystem::path file = case_.file(StageCase::kPipeline);
    const std::string pipeline =
        boost::trim_copy(comparable(text_of_case_file(file).value_or(case_.stage)));
    const auto table = stages_.current();
    const auto is_tested = [&](const Step& step) { return step.stage->name == case_.stage; };
    if (std::ranges::any_of(parse_pipeline(pipeline, *table, options_.compile.limits), is_tested)) {
      return pipeline;
    }
    throw Error(400, "bad-cases",
                fmt::format("{} does not name the stage {}", printable(file.native()),
                            printable(case_.stage)));
  }

  // The program goes by its bare name, so that no result depends on where the folder is.
  Outcome compile(StageSource& stages, std::string_view pipeline, std::string_view emit) {
    const std::string name = case_.input.filename();
    const DiskFile input{case_.input, packages_};
    Buffer body = read_input(case_.input, HttpLimits().body);
    return Compiler(options_.compile, stages)
        .compile(body, {.pipeline = pipeline,
                        .emit = emit,
                        .file = name,
                        .on_disk = &input,
                        .body_type = body_type_of(name),
                        .deadline = {.cancelled = &Interruption::requested()},
                        .caller_shows_findings = true});
  }

  std::string unchanged_program() {
    // The user's folder may have an `identity` of its own.
    StageSource built_in(StageTable::built_in());
    return std::string(compile(built_in, "identity", "js").body.view());
  }

  const TestOptions& options_;
  StageSource& stages_;
  const StageCase& case_;
  PackageTypes packages_;
};

// Empty if the result is as expected.
std::string difference_in(const CaseResult& result) {
  const std::optional<std::string> written = text_of_case_file(result.file);
  const std::string name = printable(result.file.native());
  return unified_diff(comparable(written.value_or(result.implied.value_or(""))),
                      comparable(result.text), name + (written ? "\texpected" : "\tabsent"),
                      name + "\tactual");
}

void accept_result(const CaseResult& result) {
  if (!result.implied || comparable(*result.implied) != comparable(result.text)) {
    return write_file(result.file, result.text);
  }
  std::error_code failure;
  std::filesystem::remove(result.file, failure);
  if (failure) {
    throw Error(500, "cannot-write",
                "cannot remove " + printable(result.file.native()) + ": " + failure.message());
  }
}

void run_cases(const TestOptions& options, StageSource& stages) {
  const std::vector<StageCase> cases = find_cases(stages.folder, options.wanted);
  const Interruption interruption;
  std::size_t failed = 0;
  std::size_t updated = 0;
  for (const StageCase& tested : cases) {
    std::string details;
    bool fails = !options.update;
    try {
      for (const CaseResult& result : CaseRun(options, stages, tested).results()) {
        const std::string difference = difference_in(result);
        if (options.update && !difference.empty()) accept_result(result);
        details += difference;
      }
    } catch (const Error& error) {
      if (error.code == "cancelled") throw;
      details += error.text();
      fails = true;
    }
    if (!details.empty()) ++(fails ? failed : updated);
    const char* const verdict = details.empty() ? "ok" : fails ? "FAILED" : "updated";
    print(fmt::format("{:<7} {}\n{}", verdict, printable(tested.title()), details));
  }
  print(fmt::format("{} passed, {}{} failed\n", cases.size() - failed - updated,
                    options.update ? fmt::format("{} updated, ", updated) : "", failed));
  if (failed > 0) throw CLI::RuntimeError(1);
}

}  // namespace

void add_test_command(CLI::App& app, StageSource& stages) {
  CLI::App& command = *app.add_subcommand("test", "Run the cases in each stage's NAME.cases/");
  const auto options = std::make_shared<TestOptions>();
  command.add_option("NAME", options->wanted, "Only this stage's cases, or only NAME/CASE");
  command.add_flag("--update", options->update, "Write what the cases give as what they expect");
  command.footer("Without --stages, the folder is ./stages if there is one, or else this one.");
  add_stages_option(command, stages);
  add_inspect_option(command, stages, options->compile);
  add_limit_options(command, options->compile);
  command.callback([options, &stages] {
    std::error_code ignored;
    if (stages.folder.empty()) {
      stages.folder = std::filesystem::is_directory("stages", ignored) ? "stages" : ".";
    }
    run_cases(*options, stages);
  });
}

}  // namespace hopstage
