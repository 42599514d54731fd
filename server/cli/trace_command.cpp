// `hopstage trace VIEW FILE`: the command line of the viewers in stages/trace/viewers.

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"
#include "server/cli/basic_commands.hpp"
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
  bool hides_recursive = false;
  std::string bad_file;
  bool ignores_source = false;
};

constexpr std::string_view kAnswers =
    "Answer y (right), n (wrong), s (skip), t (trust this function), u (undo) or q (quit).\n"
    "First, v views the source, and o PART opens a value, as in: o 1[0], o this, o result.name\n";

void print_json(const Json& result) {
  print(result.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

void print_notices(const Json& result) {
  for (const Json& notice : result.value("notices", Json::array())) {
    std::cerr << "Note: " << notice.get<std::string>() << '\n';
  }
}

void print_view(const Settings& settings, const Json& result, std::string (*as_text)(const Json&)) {
  if (settings.json) return print_json(result);
  print(as_text(result));
  print_notices(result);
}

void print_part(const TraceFile& file, std::uint64_t call, const std::string& part,
                const Settings& settings) {
  print_view(settings, trace::open_part(file, call, part, settings.view), trace::part_text);
}

// A look at the call that leaves the question open. False if the word asks for none.
bool look_closer(const TraceFile& file, const Json& call, const std::string& word,
                 const Settings& settings) {
  if (word == "v" || word == "view") {
    if (!settings.json)
      print(call.contains("source") ? trace::source_text(call)
                                    : "The trace has no source for it.\n");
    return true;
  }
  if (word != "o" && word != "open") return false;
  std::string part;
  std::getline(std::cin, part);
  try {
    print_part(file, call["id"].get<std::uint64_t>(), CLI::detail::trim(part), settings);
  } catch (const Error& error) {
    if (error.code != "bad-part") throw;
    std::cerr << error.text();
  }
  return true;
}

// False if the user has stopped answering.
bool read_answer(const TraceFile& file, Detector& detector, const Json& call,
                 const Settings& settings) {
  using Answer = Detector::Answer;
  static const std::map<std::string, Answer> kByWord = {
      {"y", Answer::right}, {"yes", Answer::right}, {"n", Answer::wrong}, {"no", Answer::wrong},
      {"s", Answer::skip},  {"skip", Answer::skip}, {"t", Answer::trust}, {"trust", Answer::trust}};
  for (std::string word; std::cin >> word;) {
    word = CLI::detail::to_lower(std::string(without_byte_order_mark(word)));
    if (word == "q" || word == "quit") break;
    if (const auto found = kByWord.find(word); found != kByWord.end()) {
      detector.answer(call["id"].get<std::uint64_t>(), found->second);
      return true;
    }
    if (look_closer(file, call, word, settings)) {
      if (!settings.json) print("  Is the equation right? ");
    } else if (word != "u" && word != "undo") {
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
  if (!settings.json && step.contains("question")) print(kAnswers);
  for (; step.contains("question"); step = detector.next()) {
    if (settings.json) {
      print_json(step);
    } else {
      print('\n' + trace::question_text(step));
    }
    if (!read_answer(file, detector, step["question"], settings)) {
      std::cerr << "\nStopped before the fault was found.\n";
      throw CLI::RuntimeError(1);
    }
  }
  if (settings.json) return print_json(step);
  print('\n' + trace::verdict_text(step));
}

void show(const TraceFile& file, const Settings& settings) {
  for (const std::string& part : settings.parts) print_part(file, settings.call, part, settings);
  if (!settings.parts.empty()) return;
  print_view(settings, trace::show_call(file, settings.call, settings.view), trace::show_call_text);
}

void diff(const TraceFile& good, const Settings& settings) {
  const TraceFile bad = TraceFile::open(settings.bad_file);
  print_view(settings, trace::diff(good, bad, !settings.ignores_source, settings.view),
             trace::diff_text);
}

void nonterm(const TraceFile& file, const Settings& settings) {
  print_view(settings, trace::nonterm(file, settings.view), trace::nonterm_text);
}

void observe(const TraceFile& file, const Settings& settings) {
  print_view(settings,
             trace::observe(file, settings.query, settings.view, settings.hides_recursive),
             trace::observe_text);
}

void trail(const TraceFile& file, const Settings& settings) {
  using From = trace::TrailStart::From;
  trace::TrailStart start;
  if (settings.error) start = {From::error};
  if (settings.output != 0) start = {From::output, settings.output};
  if (settings.call != 0) start = {From::call, settings.call};
  print_view(settings, trace::trail(file, start, settings.parts, settings.view), trace::trail_text);
}

void stack(const TraceFile& file, const Settings& settings) {
  print_view(settings, trace::stack(file, settings.view), trace::stack_text);
}

void check(const TraceFile& file, const Settings& settings) {
  print_view(settings, trace::check(file), trace::check_text);
}

}  // namespace

void add_trace_command(CLI::App& app, StageSource& stages) {
  CLI::App& command = *app.add_subcommand("trace", "Debug a run that the `trace` stage recorded");
  command.require_subcommand(1);
  const auto settings = std::make_shared<Settings>();
  const CLI::Range positive(std::uint64_t{1}, std::uint64_t{UINT32_MAX}, "POSITIVE");
  const auto add_view = [&](const char* name, const char* summary, auto viewer) -> CLI::App& {
    CLI::App& view = *command.add_subcommand(name, summary);
    view.add_option(
            viewer == diff ? "GOOD" : "FILE", settings->file,
            viewer == diff ? "The trace of a run that works" : "The trace, such as program.hat")
        ->required();
    view.add_flag("--json", settings->json, "Print JSON");
    view.callback([settings, viewer] { viewer(TraceFile::open(settings->file), *settings); });
    if (viewer == check) return view;
    view.add_option("--width", settings->view.width, "About how many characters a value may take")
        ->check(positive)
        ->capture_default_str();
    if (viewer == detect || viewer == show) return view;
    view.add_option("--limit", settings->view.limit, "How many calls or parts to show")
        ->check(positive)
        ->capture_default_str();
    return view;
  };

  CLI::App& calls =
      add_view("observe", "List the functions, or the distinct calls that match a query", observe);
  calls.add_option("QUERY", settings->query, "Such as 'insert(_, [2, ...]) = [1, _] in sort'");
  calls.add_flag("--no-recursive", settings->hides_recursive,
                 "Hide calls under another call of the same function");

  CLI::App& one = add_view("show", "Show one call, or open a part of its values", show);
  one.add_option("CALL", settings->call, "Its number")->required()->check(positive);
  one.add_option("PART", settings->parts, "Such as this, 1[0] or result.name");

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
  CLI::App& runs = add_view(
      "diff", "Find the call that was given the same in two runs, and did something else", diff);
  runs.add_option("BAD", settings->bad_file, "The trace of a run that does not")->required();
  runs.add_flag("--ignore-source", settings->ignores_source,
                "Do not put functions whose text differs first");
  add_view("nonterm", "Show the cycle of calls, or the loop, that did not end", nonterm);
  add_view("stack", "Show the calls behind an uncaught error or a kill", stack);
  add_view("check", "Validate a trace, and count its nodes and bytes", check);
  add_trace_view_command(command, stages);
}

}  // namespace hopstage
