// `hopstage trace VIEW FILE`: the command line of the viewers in stages/trace/viewers.

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "server/cli/commands.hpp"
#include "server/service/trace_view.hpp"
#include "stages/trace/viewers/text.hpp"

namespace hopstage {
namespace {

using trace::Detector;
using trace::Json;
using trace::TraceFile;

struct Settings {
  std::string file;
  bool json = false;
  trace::View view;
  std::string query;
  std::vector<std::string> parts;
  std::uint64_t output = 0;
  std::uint64_t call = 0;
  bool error = false;
};

constexpr std::string_view kAnswers =
    "Answer y (right), n (wrong), s (skip), t (trust this function), u (undo) or q (quit).\n";

void print_json(const Json& result) {
  std::cout << result.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
}

void print_notices(const Json& result) {
  for (const Json& notice : result["notices"]) {
    std::cerr << "Note: " << notice.get<std::string>() << '\n';
  }
}

void print(const Settings& settings, const Json& result, std::string (*as_text)(const Json&)) {
  if (settings.json) return print_json(result);
  std::cout << as_text(result) << std::flush;
  print_notices(result);
}

// False if the user has stopped answering.
bool read_answer(Detector& detector, std::uint64_t call) {
  using Answer = Detector::Answer;
  static const std::map<std::string, Answer> kByWord = {
      {"y", Answer::right}, {"yes", Answer::right}, {"n", Answer::wrong}, {"no", Answer::wrong},
      {"s", Answer::skip},  {"skip", Answer::skip}, {"t", Answer::trust}, {"trust", Answer::trust}};
  for (std::string word; std::cin >> word;) {
    word = CLI::detail::to_lower(word.substr(word.starts_with(kByteOrderMark) ? 3 : 0));
    if (word == "q" || word == "quit") break;
    if (const auto found = kByWord.find(word); found != kByWord.end()) {
      detector.answer(call, found->second);
      return true;
    }
    if (word != "u" && word != "undo") {
      std::cerr << kAnswers;
    } else if (detector.undo()) {
      return true;
    } else {
      std::cerr << "There is no answer to undo.\n";
    }
  }
  return false;
}

void detect(const TraceFile& file, const Settings& settings) {
  Detector detector(file, settings.call, settings.view);
  Json step = detector.next();
  if (!settings.json) print_notices(step);
  if (!settings.json && step.contains("question")) std::cout << kAnswers;
  for (; step.contains("question"); step = detector.next()) {
    if (settings.json) {
      print_json(step);
    } else {
      std::cout << '\n' << trace::question_text(step) << std::flush;
    }
    if (!read_answer(detector, step["question"]["id"].get<std::uint64_t>())) {
      std::cerr << "\nStopped before the fault was found.\n";
      throw CLI::RuntimeError(1);
    }
  }
  if (settings.json) return print_json(step);
  std::cout << '\n' << trace::verdict_text(step);
}

void observe(const TraceFile& file, const Settings& settings) {
  print(settings, trace::observe(file, settings.query, settings.view), trace::observe_text);
}

void trail(const TraceFile& file, const Settings& settings) {
  using From = trace::TrailStart::From;
  trace::TrailStart start;
  if (settings.error) start = {From::error};
  if (settings.output != 0) start = {From::output, settings.output};
  if (settings.call != 0) start = {From::call, settings.call};
  print(settings, trace::trail(file, start, settings.parts, settings.view), trace::trail_text);
}

void stack(const TraceFile& file, const Settings& settings) {
  print(settings, trace::stack(file, settings.view), trace::stack_text);
}

void check(const TraceFile& file, const Settings& settings) {
  print(settings, trace::check(file), trace::check_text);
}

}  // namespace

void add_trace_command(CLI::App& app, StageSource& stages) {
  CLI::App& command = *app.add_subcommand("trace", "Debug a run that the `trace` stage recorded");
  command.require_subcommand(1);
  const auto settings = std::make_shared<Settings>();
  const CLI::Range positive(std::uint64_t{1}, std::uint64_t{UINT32_MAX}, "POSITIVE");
  const auto add_view = [&](const char* name, const char* summary, auto show) -> CLI::App& {
    CLI::App& view = *command.add_subcommand(name, summary);
    view.add_option("FILE", settings->file, "The trace, such as program.hat")->required();
    view.add_flag("--json", settings->json, "Print JSON");
    view.callback([settings, show] { show(TraceFile::open(settings->file), *settings); });
    if (show == check) return view;
    view.add_option("--width", settings->view.width, "About how many characters a value may take")
        ->check(positive)
        ->capture_default_str();
    if (show == detect) return view;
    view.add_option("--limit", settings->view.limit, "How many calls or parts to show")
        ->check(positive)
        ->capture_default_str();
    return view;
  };

  add_view("observe", "List the functions, or the distinct calls that match a query", observe)
      .add_option("QUERY", settings->query, "Such as 'insert(_, [2, ...]) = [1, _] in sort'");

  CLI::App& steps = add_view("trail", "Step back from an output, an error or a call", trail);
  steps.add_option("PART", settings->parts,
                   "What to follow at each step: 1, 2, ..., this, result or caller, "
                   "or a member such as result[0].name");
  CLI::Option* error = steps.add_flag("--error", settings->error, "Start at the uncaught error");
  CLI::Option* output = steps.add_option("--output", settings->output, "Start at this output");
  output->check(positive)->excludes(error);
  steps.add_option("--call", settings->call, "Start at this call")
      ->check(positive)
      ->excludes(error, output);

  add_view("detect", "Find the faulty function by asking whether calls are right", detect)
      .add_option("--call", settings->call, "Start from this call, which is wrong")
      ->check(positive);
  add_view("stack", "Show the calls behind an uncaught error or a kill", stack);
  add_view("check", "Validate a trace, and count its nodes and bytes", check);
  add_trace_view_command(command, stages);
}

}  // namespace hopstage
