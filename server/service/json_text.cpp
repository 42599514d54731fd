#include "server/service/json_text.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "schema/base/memory_account.hpp"
#include "server/http/json_documents.hpp"
#include "server/http/request_parser.hpp"
#include "server/service/log.hpp"
#include "server/service/runs.hpp"

namespace hopstage {

namespace {

double milliseconds(std::chrono::steady_clock::duration time) {
  return std::round(std::chrono::duration<double, std::micro>(time).count()) / 1000;
}

Json describe(const Stage& stage) {
  Json options = Json::array();
  for (const Option& option : stage.options) {
    options.push_back({{"name", option.name},
                       {"default", option.default_value},
                       {"summary", option.summary},
                       {"choices", option.choices}});
  }
  std::error_code no_file;
  const auto written = std::filesystem::last_write_time(stage.origin, no_file);
  return {{"name", stage.name},
          {"summary", stage.summary},
          {"options", std::move(options)},
          {"reports", stage.reports},
          {"open_ended", stage.open_ended},
          {"revision", no_file ? "" : std::to_string(written.time_since_epoch().count())},
          {"built_in", stage.origin.empty()}};
}

const char* dialect_name(Dialect dialect) {
  if (dialect == Dialect::url) return "url";
  if (dialect == Dialect::graph) return "graph";
  return dialect == Dialect::json ? "json" : "source";
}

Json summarise(const KeptRun& run, const std::string& base_url) {
  const std::string url = base_url + "/runs/" + run.id;
  const std::tm time = fmt::gmtime(std::chrono::system_clock::to_time_t(run.time));
  Json json = {{"id", run.id},
               {"url", url},
               {"time", fmt::format("{:%FT%TZ}", time)},
               {"pipeline", run.pipeline},
               {"emit", run.emit},
               {"file", run.outcome.file},
               {"dialect", run.error ? Json() : Json(dialect_name(run.outcome.dialect))},
               {"from_page", run.from_page},
               {"status", run.error ? run.error->status : 200},
               {"request_bytes", run.request_bytes},
               {"reply_bytes", run.reply_bytes},
               {"request_kept", run.request.size() == run.request_bytes},
               {"nodes", run.outcome.node_count},
               {"milliseconds", milliseconds(run.duration)},
               {"message_count", run.outcome.messages.size()},
               {"timings", Json::array()},
               {"reports", Json::array()}};
  for (const Timing& timing : run.outcome.timings) {
    json["timings"].push_back({{"name", timing.name}, {"milliseconds", milliseconds(timing.time)}});
  }
  for (const Report& report : run.outcome.reports) {
    json["reports"].push_back({{"name", report.name},
                               {"stage", report.stage},
                               {"content_type", report.content_type},
                               {"url", url + "/" + report.name}});
  }
  if (run.error) json["error"] = problem(*run.error);
  return json;
}

}  // namespace

std::string server_json(const std::string& base_url, bool needs_token, bool lists_runs) {
  return document({{"version", HOPSTAGE_VERSION},
                   {"url", base_url},
                   {"token", needs_token},
                   {"lists_runs", lists_runs}});
}

std::string stages_json(const StageTable& stages) {
  Json listed = Json::array();
  for (const Stage& stage : stages.stages()) listed.push_back(describe(stage));
  return document({{"stages", std::move(listed)}, {"emit", emit_forms()}});
}

std::string run_json(const KeptRun& run, const std::string& base_url) {
  Json messages = Json::array();
  for (const Message& message : run.outcome.messages) {
    MemoryAccount::check();
    Json entry = {{"stage", message.stage}, {"text", message.text}};
    add_place(entry, message.place);
    messages.push_back(std::move(entry));
  }
  Json json = summarise(run, base_url);
  json["messages"] = std::move(messages);
  return document(json);
}

std::string runs_json(const std::vector<std::shared_ptr<const KeptRun>>& runs,
                      const std::string& base_url) {
  Json listed = Json::array();
  for (const auto& run : runs) listed.push_back(summarise(*run, base_url));
  return document({{"runs", std::move(listed)}});
}

std::string logged_request_json(const LoggedRequest& request) {
  Json json = {{"peer", request.peer},
               {"method", request.method},
               {"path", request.path},
               {"status", request.status},
               {"request_bytes", request.request_bytes},
               {"reply_bytes", request.reply_bytes},
               {"milliseconds", std::round(request.milliseconds * 1000) / 1000}};
  if (!request.error_code.empty()) json["error"] = request.error_code;
  if (!request.run_url.empty()) json["run"] = request.run_url;
  if (!request.file.empty()) json["file"] = request.file;
  if (!request.messages.empty()) json["messages"] = request.messages;
  return dump(json, -1);
}

std::string logged_notice_json(std::string_view text) { return dump({{"notice", text}}, -1); }

}  // namespace hopstage
