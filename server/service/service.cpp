#include "server/service/service.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "schema/base/embedded.hpp"
#include "schema/base/memory_account.hpp"
#include "server/bridge/bridge.hpp"
#include "server/http/access.hpp"
#include "server/http/memory_budget.hpp"
#include "server/http/peer_user.hpp"
#include "server/http/refusals.hpp"
#include "server/http/url.hpp"
#include "server/page/page_files.hpp"
#include "server/service/json_text.hpp"
#include "stages/user/script/declarations.hpp"

namespace hopstage {

namespace {

constexpr const char* kJsonType = "application/json";
constexpr const char* kTextType = "text/plain; charset=utf-8";

constexpr std::size_t kMostPageRuns = 64;

// A path as its route, such as `/hop`, and what follows the next slash.
struct Route {
  std::string_view name;
  std::string_view rest;
};

Route find_route(std::string_view path) {
  for (const std::string_view name : {"/hop", "/bridge", "/runs", "/page"}) {
    if (!path.starts_with(name)) continue;
    if (path.size() == name.size()) return {name, {}};
    if (path[name.size()] == '/') return {name, path.substr(name.size() + 1)};
  }
  for (const std::string_view name : {"/", "/healthz", "/readyz", "/metrics", "/server", "/stages",
                                      "/schema", "/hopstage.d.ts"}) {
    if (path == name) return {name, {}};
  }
  return {"other", {}};
}

HttpResponse wrong_method(const HttpRequest& request, const char* allowed) {
  HttpResponse response = error_response(
      request, Error(405, "method-not-allowed",
                     fmt::format("{} takes only {}", quoted_excerpt(request.path), allowed)));
  response.headers.push_back({"Allow", allowed});
  return response;
}

BodyType body_type_of(const HttpRequest& request) {
  const std::string type = request.media_type();
  if (type == kJsonType) return BodyType::json;
  if (type == "application/x-www-form-urlencoded") return BodyType::form;
  if (type == "multipart/form-data") {
    throw Error(415, "unsupported-media-type", "the body is a form, and not a program")
        .hint("With curl, use --data-binary @FILE in place of -F.");
  }
  return type.ends_with("javascript") ? BodyType::javascript : BodyType::unknown;
}

HttpResponse schema_response() {
  HttpResponse response;
  response.content_type = "application/schema+json";
  response.body = embedded_file("stages/user/command/graph.schema.json");

  return response;
}

std::string server_timing(const std::vector<Timing>& timings) {
  std::string header;
  for (const Timing& timing : timings) {
    const auto micro = std::chrono::duration_cast<std::chrono::microseconds>(timing.time).count();
    header += fmt::format("{}{};dur={}.{:03}", header.empty() ? "" : ", ",
                          percent_encode(timing.name), micro / 1000, micro % 1000);
  }
  return header;
}

std::vector<std::string> logged_messages(const KeptRun& run) {
  constexpr std::size_t kMostLines = 1000;
  constexpr std::size_t kMostBytes = std::size_t{256} << 10U;
  std::vector<std::string> lines;
  if (run.error) lines.push_back(run.error->message.substr(0, kMostBytes));
  std::size_t left = run.outcome.messages.size();
  std::size_t bytes = 0;
  for (const Message& message : run.outcome.messages) {
    bytes += message.text.size() + (message.place ? message.place->file.size() : 0);
    if (lines.size() == kMostLines || bytes > kMostBytes) break;
    lines.push_back(message.line());
    --left;
  }
  if (left > 0) lines.push_back(fmt::format("and {} more messages", left));
  return lines;
}

HttpResponse readiness(const HttpLoad& load) {
  const char* const reason = load.stopping     ? "the server is stopping"
                             : !load.has_place ? "the queue is full (--max-queued)"
                             : !load.has_room  ? "there is no room for a request (--max-memory)"
                                               : nullptr;
  if (reason != nullptr) throw Error(503, "not-ready", reason);
  return text_response(kTextType, "ready\n");
}

CompileSettings filtered(CompileSettings settings, const TokenFilter& filter) {
  settings.filter = filter;
  return settings;
}

std::size_t room_for_runs(const ServiceOptions& options) {
  return std::min(options.runs.bytes, MemoryBudget(options.listener.limits.memory).kept_runs());
}

StageSource& logging_to(const Log& log, StageSource& stages) {
  stages.log = [log](const std::string& text) { log.notice(text); };
  return stages;
}

}  // namespace

Service::Service(const ServiceOptions& options, StageSource& stages)
    : token_(options.listener.token),
      filter_(token_),
      goes_by_user_(token_.empty() && options.listener.public_url.empty()),
      run_prefix_(options.replica.empty() ? "" : options.replica + "-"),
      reports_note_(options.reports_note),
      log_(options.log_format, filter_),
      stages_(logging_to(log_, stages)),
      compiler_(filtered(options.compile, filter_), stages),
      runs_({options.runs.count, room_for_runs(options)}),
      page_runs_({std::min(options.runs.count, kMostPageRuns), room_for_runs(options) / 4}) {}

std::optional<HttpResponse> Service::answer_at_once(const HttpRequest& request,
                                                    const HttpLoad& load) {
  const auto [route, rest] = find_route(request.path);
  if (route == "/hop") {
    if (request.method != "POST") return wrong_method(request, "POST");
    // A client that asks before it sends can be spared sending for a misspelt stage. Users' stages
    // are left to the workers, as finding them reads the disk.
    if (!request.header("Expect").empty() && stages_.folder.empty()) {
      compiler_.check({.pipeline = rest,
                       .emit = query_value(request.query, "emit").value_or(""),
                       .tree = query_value(request.query, "tree").value_or(""),
                       .type = query_value(request.query, "type").value_or(""),
                       .source_map = query_value(request.query, "source-map").value_or("")});
    }
    return std::nullopt;
  }
  if (route == "other") {
    throw Error(404, "not-found", "there is nothing at " + quoted_excerpt(request.path))
        .hint("Programs go to POST /hop/PIPELINE, and GET /stages lists the stages.");
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return wrong_method(request, "GET, HEAD");
  }
  if (route == "/healthz") return text_response(kTextType, "ok\n");
  if (route == "/readyz") return readiness(load);
  if (route == "/metrics") {
    return text_response("text/plain; version=0.0.4; charset=utf-8",
                         metrics_.text(load, runs_.bytes() + page_runs_.bytes(), log_.dropped()));
  }
  if (route == "/") return page_response("explorer/index.html");
  if (route == "/page") return page_response(rest);
  if (route == "/server") {
    return text_response(kJsonType,
                         server_json(request.base_url, !token_.empty(), may_list_runs(request)));
  }
  if (route == "/schema") return schema_response();
  return std::nullopt;
}

HttpResponse Service::answer(HttpRequest& request) {
  const auto [route, rest] = find_route(request.path);
  if (route == "/hop") return compile(request, rest);
  if (route == "/hopstage.d.ts") return text_response(kTextType, typescript_declarations());
  if (route == "/runs") return rest.empty() ? list_runs(request) : show_run(request, rest);
  if (route == "/bridge") return bridge(request, rest);
  return text_response(kJsonType, stages_json(*stages_.current()));
}

HttpResponse Service::compile(HttpRequest& request, std::string_view pipeline) {
  const auto started = std::chrono::steady_clock::now();
  const auto run = std::make_shared<KeptRun>();
  run->id = run_prefix_ + random_name();
  run->time = std::chrono::system_clock::now();
  run->pipeline = pipeline;
  run->emit = query_value(request.query, "emit").value_or("");
  run->from_page = !request.header("Origin").empty();

  const std::string tree = query_value(request.query, "tree").value_or("");
  const std::string file = query_value(request.query, "file").value_or("");
  const std::string type = query_value(request.query, "type").value_or("");
  const std::string source_map = query_value(request.query, "source-map").value_or("");
  const std::string run_url = request.base_url + "/runs/" + run->id;
  std::string bridge_url = request.base_url + "/bridge/" + percent_encode_pipeline(pipeline);
  if (!token_.empty()) bridge_url.insert(bridge_url.find("//") + 2, "hopc:YOUR-TOKEN@");
  const std::string reports_note = "reports: " + (reports_note_.empty() ? run_url : reports_note_);
  const Job job{.pipeline = pipeline,
                .emit = run->emit,
                .tree = tree,
                .file = file,
                .type = type,
                .source_map = source_map,
                .body_type = body_type_of(request),
                .deadline = {.cancelled = &request.cancelled},
                .bridge_url = bridge_url,
                .reports_note = reports_note,
                .takes_pieces = true};

  HttpResponse response;
  try {
    compiler_.compile(request.body, job, run->from_page ? Saving::nothing : Saving::as_set,
                      run->outcome);
    const auto reply = std::make_shared<const Buffer>(std::move(run->outcome.body));
    response.content_type = run->outcome.content_type;
    response.body = reply->view();
    response.body_owner = reply;
    response.pieces = std::exchange(run->outcome.pieces, {});
    response.headers.reserve(3);
    response.headers.push_back({"Server-Timing", server_timing(run->outcome.timings)});
    sandbox_report(response);
  } catch (...) {
    MemoryAccount::stop_refusing();
    run->error = current_error();
    if (run->error->code == kGivesWay) throw;
    // The rest may be half made.
    run->outcome.body = Buffer();
    run->outcome.pieces = {};
    run->outcome.reports.clear();
    run->outcome.findings = std::vector<PlacedFinding>();
    run->outcome.file = failed_file(request.body, job);
    response = error_response(request, *run->error);
  }
  run->duration = std::chrono::steady_clock::now() - started;
  run->request_bytes = request.body.size();
  run->reply_bytes = response.size();
  run->request_is_tree = is_request(request.body, job.body_type);
  run->request = std::move(request.body);
  if (run->from_page) {
    // The page has its own text, and a report that it asked for by name is in this reply.
    run->request = Buffer();
    if (!run->emit.empty()) run->outcome.reports.clear();
  }
  // Asking costs a small compile a twentieth of its time, and most runs have nothing to look at.
  const bool will_be_read = run->from_page || run->error || !run->outcome.reports.empty();
  if (goes_by_user_ && request.from_loopback && will_be_read)
    run->sender = peer_user(request.socket);
  (run->from_page ? page_runs_ : runs_).keep(run);

  response.headers.push_back({"Hopstage-Run", run->id});
  response.headers.push_back({"Link", "<" + run_url + ">; rel=\"describedby\""});
  response.note = run;
  return response;
}

HttpResponse Service::bridge(const HttpRequest& request, std::string_view pipeline) const {
  compiler_.check({.pipeline = pipeline});
  return text_response(kTextType, bridge_text(request.base_url, pipeline, token_));
}

// With a token, every client that gets this far has shown it.
bool Service::may_list_runs(const HttpRequest& request) const {
  return !token_.empty() || (request.local && peer_user(request.socket) == geteuid());
}

// From another machine, knowing the id is enough. On this one, ids show in others' command lines.
bool Service::may_read(const HttpRequest& request, const KeptRun& run) const {
  if (!goes_by_user_ || !request.from_loopback) return true;
  const std::optional<uid_t> user = peer_user(request.socket);
  return user && (user == geteuid() || user == run.sender);
}

HttpResponse Service::list_runs(const HttpRequest& request) const {
  if (!may_list_runs(request)) {
    throw Error(403, "runs-not-listed", "runs hold users' source, so this client may not list them")
        .hint("Ask as the user who started the server, on its machine, or start it with --token.");
  }
  return text_response(kJsonType,
                       filter_.without(runs_json(runs_.newest_first(), request.base_url)));
}

HttpResponse Service::show_run(const HttpRequest& request, std::string_view path) const {
  const std::string_view id = path.substr(0, path.find('/'));
  const std::string part = percent_decode(path.substr(std::min(path.size(), id.size() + 1)));
  std::shared_ptr<const KeptRun> run = runs_.find(id);
  if (!run) run = page_runs_.find(id);
  if (!run) {
    throw Error(404, "unknown-run", "there is no such run, or no longer")
        .hint("Runs are kept within --max-runs and --max-run-bytes; --reports DIR saves reports.");
  }
  if (!may_read(request, *run)) {
    throw Error(403, "foreign-run", "runs hold users' source, and this one is another user's")
        .hint("To share runs among users, start the server with --token.");
  }
  if (part.empty()) {
    return text_response(kJsonType, filter_.without(run_json(*run, request.base_url)));
  }

  HttpResponse response;
  const auto shown = std::make_shared<Buffer>();
  if (part == "request") {
    if (run->request.size() != run->request_bytes) {
      throw Error(404, "request-not-kept",
                  "this request was not kept: the page sent it, or it was past --max-run-bytes");
    }
    if (run->request_is_tree) response.content_type = kJsonType;
    shown->append(run->request.view());
  } else {
    const auto& reports = run->outcome.reports;
    const auto report = std::ranges::find(reports, part, &Report::name);
    if (report == reports.end()) {
      throw Error(404, "unknown-report", "this run has no report " + quoted_excerpt(part));
    }
    response.content_type = report->content_type;
    report->append_to(*shown);
    sandbox_report(response);
  }
  // Here and not when the run is kept, so that no compile pays for the search.
  filter_.remove_from({shown->data(), shown->size()});
  response.body = shown->view();
  response.body_owner = shown;
  return response;
}

void Service::finished(const HttpRequest& request, const HttpResponse& response) {
  const std::chrono::duration<double, std::milli> time =
      std::chrono::steady_clock::now() - request.started;
  LoggedRequest entry{.peer = request.peer,
                      .method = request.method,
                      .path = request.path,
                      .status = response.status,
                      .error_code = response.error_code,
                      .reply_bytes = response.size(),
                      .milliseconds = time.count()};
  if (const auto* noted = std::any_cast<std::shared_ptr<KeptRun>>(&response.note)) {
    const KeptRun& run = **noted;
    entry.request_bytes = run.request_bytes;
    entry.file = run.outcome.file;
    entry.run_url = request.base_url + "/runs/" + run.id;
    if (!run.from_page) entry.messages = logged_messages(run);
    for (const Timing& timing : run.outcome.timings) metrics_.count_stage(timing.name, timing.time);
  }
  metrics_.count_request(find_route(request.path).name, entry);
  // An open explorer asks this every few seconds.
  const bool is_watch = request.path == "/stages" && request.query == "watch";
  if (!is_watch || response.status != 200) log_.request(entry);
}

}  // namespace hopstage
