#include "server/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <thread>
#include <utility>

#include "schema/base/text.hpp"
#include "server/cli/basic_commands.hpp"
#include "server/cli/commands.hpp"
#include "server/hopc/hopc_run.hpp"
#include "server/http/refusals.hpp"
#include "server/http/url.hpp"

namespace hopstage {

namespace {

constexpr int kFailure = 1;
constexpr int kWrongUse = 2;
constexpr std::size_t kLargestSize = std::size_t{1} << 50U;
constexpr const char* kTokenVariable = "HOPSTAGE_TOKEN";

// `--max-body` can also be given as HOPSTAGE_MAX_BODY.
CLI::Option* with_variable(CLI::Option* option) {
  std::string name = "HOPSTAGE_" + option->get_lnames().front();
  for (char& letter : name) letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return option->envname(name);
}

template <class Test>
CLI::Validator must_be(const std::string& what, Test test) {
  return {[=](const std::string& text) {
            return test(text) ? std::string() : "`" + text + "` is not " + what;
          },
          ""};
}

CLI::Validator number_between(double least, double most, const std::string& what) {
  return must_be(what, [=](const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    return !text.empty() && *end == '\0' && number >= least && number <= most;
  });
}

std::string size_text(std::size_t bytes) {
  for (const char* unit : {"", "K", "M"}) {
    if (bytes % 1024 != 0) return std::to_string(bytes) + unit;
    bytes /= 1024;
  }
  return std::to_string(bytes) + "G";
}

// Adds the flags of one group of the help text.
struct Flags {
  CLI::App& command;
  std::string group;

  CLI::Option* text(const std::string& flag, std::string& value, const std::string& type,
                    const std::string& help) const {
    return described(command.add_option(flag, value, help), type, value);
  }

  void size(const std::string& flag, std::size_t& value, const std::string& help,
            std::size_t most = kLargestSize, std::size_t least = 1) const {
    described(command.add_option(flag, value, help), "SIZE", value == 0 ? "" : size_text(value))
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(number_between(least, most,
                               "a size from " + size_text(least) + " to " + size_text(most)));
  }

  void count(const std::string& flag, std::size_t& value, const std::string& help,
             std::size_t least = 1, std::size_t most = 1'000'000'000) const {
    const std::string what =
        "a number from " + std::to_string(least) + " to " + std::to_string(most);
    described(command.add_option(flag, value, help), "N", std::to_string(value))
        ->check(number_between(least, most, what));
  }

  void time(const std::string& flag, Seconds& value, const std::string& help) const {
    const auto store = [&value](const double& seconds) { value = Seconds(seconds); };
    described(command.add_option_function<double>(flag, store, help), "SECONDS",
              std::to_string(static_cast<int>(value.count())))
        ->check(number_between(0.001, 1e7, "a number of seconds above 0"));
  }

  CLI::Option* described(CLI::Option* option, const std::string& type,
                         const std::string& preset) const {
    return with_variable(option)->group(group)->type_name(type)->default_str(preset);
  }
};

CLI::Validator base_url() {
  return must_be("an address like http://HOST:PORT",
                 [](const std::string& text) { return parse_base_url(text).has_value(); });
}

void add_token_option(CLI::App& command, std::string& token, const std::string& help) {
  const CLI::Validator not_empty(
      [](const std::string& text) { return text.empty() ? "it is empty" : ""; }, "");
  command.add_option("--token", token, help + " (Env:" + kTokenVariable + ")")->check(not_empty);
}

// A stray line end, as from a file saved on Windows, would lock every client out.
void check_token(const std::string& token) {
  if (printable(token) == token) return;
  throw CLI::ValidationError("--token or HOPSTAGE_TOKEN", "it holds a control character");
}

void add_http_limit_flags(CLI::App& command, ServiceOptions& options) {
  HttpLimits& http = options.listener.limits;
  const Flags limits{command, "Limits"};
  limits.size("--max-memory", http.memory,
              "All of the server's memory; else a share of the machine's", kLargestSize, 16 << 20);
  limits.count("--max-growth", http.growth, "Bytes of memory for each of a request; 0 for any", 0,
               1'000'000);
  limits.size("--max-header", http.header, "Bytes of one header", 1 << 24);
  limits.size("--max-bytes-in-flight", http.bytes_in_flight, "Bytes of all bodies and replies");
  limits.count("--max-connections", http.connections, "Open connections");
  limits.count("--max-queued", http.queued, "Requests that wait for room or a worker", 0);
  limits.count("--max-runs", options.runs.count, "Runs kept in memory", 0);
  limits.size("--max-run-bytes", options.runs.bytes, "Bytes of all kept runs");
  limits.time("--header-timeout", http.header_time, "Time for a header, or an idle connection");
  limits.time("--body-timeout", http.body_time, "Time for a body");
  limits.time("--queue-timeout", http.queue_time, "Time in the queue");
  limits.time("--reply-timeout", http.reply_time, "Time for a client to take its reply");
  limits.time("--stall-timeout", http.stall_time, "Time that a stalled client may hold others up");
  limits.time("--shutdown-timeout", http.shutdown_time, "Time to finish after SIGTERM");
}

// Moves the token out of the environment and the arguments, where a stage's process could read it.
std::string take_token_variable() {
  char* const value = std::getenv(kTokenVariable);
  if (value == nullptr) return {};
  std::string token = value;
  std::memset(value, 'x', token.size());
  unsetenv(kTokenVariable);
  return token;
}

void hide_token_argument(int argc, char** argv) {
  constexpr std::string_view kJoined = "--token=";
  for (int index = 1; index < argc; ++index) {
    char* value = nullptr;
    if (std::string_view(argv[index - 1]) == "--token") value = argv[index];
    if (std::string_view(argv[index]).starts_with(kJoined)) value = argv[index] + kJoined.size();
    if (value != nullptr) std::memset(value, 'x', std::strlen(value));
  }
}

void add_serve_command(CLI::App& app, StageSource& stages, const std::string& token) {
  CLI::App& command = *app.add_subcommand("serve", "Serve the stages over HTTP");
  const auto options = std::make_shared<ServiceOptions>();
  const auto log = std::make_shared<std::string>("text");
  const auto no_token = std::make_shared<bool>(false);
  ListenerOptions& listener = options->listener;
  listener.token = token;
  listener.workers = std::max(2U, std::thread::hardware_concurrency());

  const Flags flags{command, "Options"};
  flags.text("--host", listener.host, "ADDRESS", "Where to listen");
  flags
      .described(command.add_option("--port", listener.port, "0 takes any free port"), "N", "8888")
      ->check(number_between(0, 65535, "a port from 0 to 65535"));
  add_stages_option(command, stages);
  flags.count("--workers", listener.workers, "Threads that run stages", 1, 1024);
  add_token_option(command, listener.token, "Require this password or Bearer token");
  with_variable(command.add_flag("--no-token", *no_token, "Make no token, even beyond loopback"));
  flags.text("--public-url", listener.public_url, "URL", "The address of a proxy in front")
      ->check(base_url());
  flags.text("--replica", options->replica, "NAME", "Start the ids of runs with this name")
      ->check(must_be("a name of letters and digits", [](const std::string& text) {
        return std::ranges::all_of(text, [](unsigned char one) { return std::isalnum(one) != 0; });
      }));
  flags.text("--log", *log, "FORMAT", "text, json or off")
      ->check(must_be("text, json or off", [](const std::string& text) {
        return text == "text" || text == "json" || text == "off";
      }));
  add_compile_flags(command, options->compile, listener.limits.body);
  add_http_limit_flags(command, *options);

  command.callback([options, log, no_token, &stages] {
    check_token(options->listener.token);
    if (*no_token && !options->listener.token.empty()) {
      throw CLI::ValidationError("--no-token", "there is also a --token or HOPSTAGE_TOKEN");
    }
    if (*log != "text") options->log_format = *log == "json" ? LogFormat::json : LogFormat::off;
    serve(*options, *no_token, stages);
  });
}

void add_stages_command(CLI::App& app, StageSource& stages) {
  CLI::App& command = *app.add_subcommand("stages", "List the stages and their options");
  const CLI::Option* json = command.add_flag("--json")->description("As GET /stages does");
  add_stages_option(command, stages);
  command.callback([json, &stages] { print_stages(json->count() > 0, stages); });
}

void add_bridge_command(CLI::App& app, StageSource& stages, const std::string& token) {
  CLI::App& command =
      *app.add_subcommand("bridge", "Print the file that connects hopc to a server");
  const auto options = std::make_shared<BridgeOptions>();
  options->token = token;
  command.add_option("PIPELINE", options->pipeline, kPipelineHelp)->required();
  Flags{command, "Options"}
      .text("--url", options->url, "URL", "The server's address")
      ->check(base_url());
  add_token_option(command, options->token, "The server's token");
  add_stages_option(command, stages);
  command.callback([options, &stages] {
    check_token(options->token);
    print_bridge(*options, stages);
  });
}

// What follows `--` is another program's. CLI11 would read a second `--`, or `[a,b]`, as its own.
PassedOn take_passed_on(std::vector<std::string>& arguments) {
  const auto mark = std::ranges::find(arguments, "--");
  if (mark == arguments.end()) return std::nullopt;
  if (arguments.front() != "hopc" && arguments.front() != "exec") return std::nullopt;
  std::vector<std::string> passed_on(mark + 1, arguments.end());
  arguments.erase(mark, arguments.end());
  return passed_on;
}

void add_hopc_command(CLI::App& app, StageSource& stages, const std::string& token,
                      const PassedOn& passed_on) {
  CLI::App& command = *app.add_subcommand("hopc", "Run hopc with a pipeline in its driver");
  command.footer("hopc's own arguments follow `--`:\n  hopstage hopc cover -- -Ox program.js");
  command.allow_extras();
  const auto options = std::make_shared<HopcRun>();
  options->token = token;
  command.add_option("PIPELINE", options->pipeline, kPipelineHelp)->required();
  const Flags flags{command, "Options"};
  flags.text("--after", options->after, "STAGE", "The stage of hopc that the pipeline follows");
  flags.text("--hopc", options->hopc, "FILE", "The compiler, if it is not `hopc` in PATH");
  flags.text("--url", options->url, "URL", "Use this server, and start none")->check(base_url());
  add_token_option(command, options->token, "That server's token");
  add_stages_option(command, stages);
  add_compile_flags(command, options->service.compile, options->service.listener.limits.body);
  command.callback([options, &command, &stages, &passed_on] {
    if (command.remaining_size() > 0) {
      throw CLI::ValidationError(command.remaining().front(), "hopc's arguments must follow `--`");
    }
    if (!passed_on) throw CLI::RequiredError("`--`, followed by hopc's arguments,");
    check_token(options->token);
    for (const char* flag : {"--stages", "--reports", "--keep-failures"}) {
      const CLI::Option& option = *command.get_option(flag);
      if (options->url.empty() || option.count() == 0) continue;
      // A variable may be meant for the server itself.
      if (std::getenv(option.get_envname().c_str()) != nullptr) continue;
      throw CLI::ValidationError(flag, "give it to the server that --url names");
    }
    options->arguments = *passed_on;
    throw CLI::RuntimeError(run_hopc(*options, stages));
  });
}

// CLI11 reads the variables of every command, so another's would override this one's flags.
void keep_only_command(CLI::App& app, const std::string& name) {
  const auto others = app.get_subcommands([&](CLI::App* each) { return !each->check_name(name); });
  if (others.size() == app.get_subcommands({}).size()) return;
  for (CLI::App* other : others) app.remove_subcommand(other);
}

int complain(const std::string& text, int status) {
  static_cast<void>(std::fputs(text.c_str(), stderr));
  return status;
}

}  // namespace

void add_stages_option(CLI::App& command, StageSource& stages) {
  Flags{command, "Options"}
      .text("--stages", stages.folder, "DIR", "A folder of your own stages")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
}

void add_type_option(CLI::App& command, std::string& type) {
  command.add_option("--type", type, "Read source as module, commonjs or script")
      ->type_name("TYPE");
}

void add_compile_flags(CLI::App& command, CompileSettings& settings, std::size_t& max_body) {
  const Flags files{command, "Options"};
  files.text("--reports", settings.reports_folder, "DIR", "Also write reports as files there");
  files.text("--keep-failures", settings.failures_folder, "DIR", "Save failing requests there");
  Flags{command, "Limits"}.size("--max-body", max_body, "Bytes of one request");
  add_limit_options(command, settings);
}

void add_limit_options(CLI::App& command, CompileSettings& settings) {
  const Flags limits{command, "Limits"};
  limits.size("--max-reply", settings.limits.max_reply, "Bytes of one reply or report");
  limits.count("--max-nesting", settings.limits.max_nesting, "Nodes within nodes");
  limits.count("--max-nodes", settings.limits.max_nodes, "Nodes of one program");
  limits.count("--max-pipeline", settings.limits.max_pipeline, "Stages of one pipeline");
  limits.time("--stage-timeout", settings.stage_time, "Time for one pipeline");
}

int run_command_line(int argc, char** argv, StageTable stages) {
  StageSource source(std::move(stages));
  source.log = [](const std::string& text) { complain(printable(text) + "\n", 0); };
  const std::string token = take_token_variable();
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const PassedOn passed_on = take_passed_on(arguments);
  // CLI11 would take the next word for the value, though an empty fix means removal.
  if (const auto empty = std::ranges::find(arguments, "--fix="); empty != arguments.end()) {
    arguments.insert(arguments.erase(empty), {"--fix", ""});
  }
  std::reverse(arguments.begin(), arguments.end());  // CLI11 takes them from the back.
  hide_token_argument(argc, argv);

  CLI::App app("Compiler stages for hopc, over HTTP or from the command line", "hopstage");
  app.set_version_flag("--version", "hopstage " HOPSTAGE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(50);
  try {
    add_serve_command(app, source, token);
    add_run_command(app, source);
    add_match_command(app);
    add_exec_command(app, source, passed_on);
    add_hopc_command(app, source, token, passed_on);
    add_stages_command(app, source);
    add_bridge_command(app, source, token);
    add_check_command(app, source);
    add_test_command(app, source);
    add_site_command(app, source);
    add_excerpts_command(app);
    add_trace_command(app, source);
    add_cover_command(app, source);
    add_runtime_command(app, source);
    add_types_command(app, source);
    if (!arguments.empty()) keep_only_command(app, arguments.back());
    app.parse(arguments);
    return app.get_subcommands().empty() ? complain(app.help(), kWrongUse) : 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::RuntimeError& failure) {
    return failure.get_exit_code();
  } catch (const CLI::ParseError& wrong) {
    return complain("hopstage: " + printable(wrong.what()) + " (see --help)\n", kWrongUse);
  } catch (...) {
    return complain(current_error().text(), kFailure);
  }
}

}  // namespace hopstage
