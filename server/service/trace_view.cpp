// Each route hands its query to one of the viewers in stages/trace/viewers, and sends their JSON.

#include "server/service/trace_view.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

#include "server/http/access.hpp"
#include "server/http/listener.hpp"
#include "server/http/url.hpp"
#include "server/page/page_files.hpp"
#include "server/service/compiler.hpp"
#include "stages/trace/viewers/viewers.hpp"

namespace hopstage {
namespace {

using trace::Detector;
using trace::Json;

constexpr std::string_view kPageFolder = "/page/";
constexpr const char* kViewType = "application/json";
// A row of the tree has one line; the selected call can take several.
constexpr trace::View kRow{.width = 60, .limit = 200};
constexpr trace::View kSelected{.width = 200};
// What went wrong is shown by its innermost call and its outermost.
constexpr trace::View kEnding{.width = 200, .limit = 2};

// 0 if the query lacks it.
std::uint64_t number_in(const HttpRequest& request, std::string_view name) {
  const std::string text = query_value(request.query, name).value_or("0");
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure == std::errc() && *end == '\0') return number;
  throw Error(400, "bad-query",
              fmt::format("`{}` is a whole number, not {}", name, quoted_excerpt(text)));
}

// Tells one run's file from the next; empty if there is no file.
std::string edition_of(const std::string& path) {
  std::error_code failure;
  const auto written = std::filesystem::last_write_time(path, failure).time_since_epoch().count();
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  return failure ? "" : fmt::format("{:x}-{:x}", static_cast<std::uint64_t>(written), size);
}

// The file as it was at one time, and the routes that show it.
class TraceEdition {
 public:
  TraceEdition(const std::string& path, const Compiler& compiler)
      : path_(path),
        edition_(edition_of(path)),
        trace_(trace::TraceFile::open(path)),
        compiler_(compiler) {}

  const std::string& edition() const { return edition_; }

  HttpResponse answer(const HttpRequest& request) const {
    const std::string& path = request.path;
    if (path == "/source") return text_response("application/octet-stream", source(request));
    if (path == "/tokens") return tokens(request);
    return text_response(kViewType,
                         view(request).dump(-1, ' ', false, Json::error_handler_t::replace));
  }

 private:
  Json view(const HttpRequest& request) const {
    const std::string& path = request.path;
    if (path == "/summary") return summary();
    if (path == "/call-ends") return call_ends(request);
    if (path == "/calls") {
      return trace::call_tree(trace_, number_in(request, "parent"), number_in(request, "from"),
                              kRow);
    }
    if (path == "/path") return trace::call_path(trace_, number_in(request, "call"));
    if (path == "/call") return trace::show_call(trace_, number_in(request, "call"), kSelected);
    if (path == "/part") {
      return trace::open_part(trace_, number_in(request, "call"),
                              query_value(request.query, "path").value_or(""), kSelected);
    }
    if (path == "/observe") {
      return trace::observe(trace_, query_value(request.query, "query").value_or(""), {},
                            number_in(request, "outermost") != 0);
    }
    if (path == "/detect") return detect(request);
    throw Error(404, "not-found", "there is nothing at " + quoted_excerpt(path));
  }

  // Positions count bytes, so each source goes by itself, as the bytes that it is.
  Json summary() const {
    Json json = trace::summary(trace_);
    for (Json& module : json["modules"]) module.erase("source");
    json["file"] = path_;
    json["page"] = kRow.limit;
    json["edition"] = edition_;
    json["isGone"] = edition_of(path_).empty();
    json["stack"] = trace::stack(trace_, kEnding);
    json["nonterm"] = trace::nonterm(trace_, kEnding);
    return json;
  }

  std::string source(const HttpRequest& request) const {
    const std::uint64_t module = number_in(request, "module");
    const auto& modules = trace_.tables().modules;
    if (module < modules.size()) return std::string(modules[module].source);
    throw Error(404, "no-such-module", fmt::format("the trace has no module {}", module));
  }

  HttpResponse tokens(const HttpRequest& request) const {
    Buffer text(source(request));
    const Job job{.pipeline = "highlight", .emit = "tokens", .body_type = BodyType::javascript};
    return text_response(kViewType, std::string(compiler_.compile(text, job).body.view()));
  }

  // A trace may place a call at its `(`, and the page then marks it from there to its end.
  Json call_ends(const HttpRequest& request) const {
    Buffer text(source(request));
    Program program;
    intern(program, text, BodyType::javascript);
    Json ends = Json::array();
    walk(program, [&](J2SCall call) {
      const std::optional<Span> span = source_record(program).span(call);
      if (span) ends.push_back({program.position_of(call.loc()).offset, span->end});
    });
    return ends;
  }

  // The page keeps the answers and sends them all each time, so the server keeps nothing.
  Json detect(const HttpRequest& request) const {
    using Answer = Detector::Answer;
    static const std::map<std::string, Answer> kAnswers = {{"right", Answer::right},
                                                           {"wrong", Answer::wrong},
                                                           {"skip", Answer::skip},
                                                           {"trust", Answer::trust}};
    Detector detector(trace_, number_in(request, "root"));
    const Json answers = Json::parse(request.body.view(), nullptr, false);
    const auto refusal = [] {
      return Error(400, "bad-answers", R"(the body is not a list such as [[12, "right"]])")
          .hint("An answer is right, wrong, skip or trust.");
    };
    if (!answers.is_array()) throw refusal();
    for (const Json& given : answers) {
      const bool is_pair = given.is_array() && given.size() == 2 && given[0].is_number_unsigned() &&
                           given[1].is_string();
      const auto answer = is_pair ? kAnswers.find(given[1].get<std::string>()) : kAnswers.end();
      if (answer == kAnswers.end()) throw refusal();
      detector.answer(given[0].get<std::uint64_t>(), answer->second);
    }
    return detector.next();
  }

  std::string path_;
  std::string edition_;
  trace::TraceFile trace_;
  const Compiler& compiler_;
};

// Only the file's owner may read a trace, and any user can reach a port. So all is served under a
// secret path, which only the terminal is told.
class TraceService : public HttpHandler {
 public:
  TraceService(std::string path, StageSource& stages)
      : path_(std::move(path)),
        compiler_({}, stages),
        latest_(std::make_shared<TraceEdition>(path_, compiler_)) {}

  void listening(const std::string& url) override {
    std::cout << "The trace is at " << url << folder_ << " (Ctrl-C stops)\n" << std::flush;
  }

  std::optional<HttpResponse> answer_at_once(const HttpRequest& request,
                                             const HttpLoad& /*load*/) override {
    if (same_secret(std::string_view(request.path).substr(0, folder_.size()), folder_))
      return std::nullopt;
    throw Error(403, "needs-secret", "this is not the trace's address")
        .hint("Open the whole address that `hopstage trace view` printed, with its last slash.");
  }

  HttpResponse answer(HttpRequest& request) override {
    const std::string& path = request.path.erase(0, folder_.size() - 1);
    if (path == "/") return page_response("trace/trace.html");
    if (path.starts_with(kPageFolder)) return page_response(path.substr(kPageFolder.size()));
    const std::shared_ptr<const TraceEdition> shown = latest(path == "/summary");
    if (query_value(request.query, "edition").value_or(shown->edition()) != shown->edition()) {
      throw Error(409, "trace-changed", "the program has run again since this page was loaded")
          .hint("Reload the page.");
    }
    return shown->answer(request);
  }

 private:
  // The file is read again only as a page loads, so that a call's number keeps its meaning.
  std::shared_ptr<const TraceEdition> latest(bool is_loading) {
    const std::lock_guard lock(mutex_);
    const std::string edition = is_loading ? edition_of(path_) : "";
    if (!edition.empty() && edition != latest_->edition()) {
      latest_ = std::make_shared<TraceEdition>(path_, compiler_);
    }
    return latest_;
  }

  std::string folder_ = "/" + random_name() + "/";
  std::string path_;
  Compiler compiler_;
  std::mutex mutex_;
  std::shared_ptr<const TraceEdition> latest_;
};

}  // namespace

void add_trace_view_command(CLI::App& trace, StageSource& stages) {
  CLI::App& command = *trace.add_subcommand("view", "Explore a trace in a browser, on loopback");
  const CLI::Option* file =
      command.add_option("FILE")->description("The trace, such as program.hat")->required();
  const auto port = std::make_shared<std::uint16_t>(0);
  command.add_option("--port", *port, "By default, any free port")->type_name("N");
  command.callback([file, port, &stages] {
    TraceService service(file->as<std::string>(), stages);
    serve_http({.port = *port, .limits = {.body = std::size_t{1} << 20U}}, service);
  });
}

}  // namespace hopstage
