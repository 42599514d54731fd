#include "server/service/metrics.hpp"

#include <fmt/core.h>

#include "server/http/url.hpp"

namespace hopstage {

namespace {

// Users' stages can be renamed without end, and can raise codes of their own.
template <class Value>
Value& bounded_entry(std::map<std::string, Value>& series, const std::string& label) {
  constexpr std::size_t kMostLabels = 200;
  return series[series.size() < kMostLabels || series.contains(label) ? label : "other"];
}

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP hopstage_{0} {2}\n# TYPE hopstage_{0} {1}\n", name, type, help);
}

std::string single(std::string_view name, std::string_view type, std::string_view help,
                   std::uint64_t value) {
  return heading(name, type, help) + fmt::format("hopstage_{} {}\n", name, value);
}

}  // namespace

void Metrics::count_request(std::string_view route, const LoggedRequest& request) {
  ++requests_[{route, request.status}];
  if (!request.error_code.empty()) ++bounded_entry(errors_, std::string(request.error_code));
  received_bytes_ += request.request_bytes;
  sent_bytes_ += request.reply_bytes;
  if (route != "/hop") return;
  const double seconds = request.milliseconds / 1000;
  ++compiles_.count;
  compiles_.seconds += seconds;
  for (std::size_t index = 0; index < kBuckets.size(); ++index) {
    if (seconds <= kBuckets[index]) ++compiles_within_[index];
  }
}

void Metrics::count_stage(const std::string& stage, Seconds time) {
  Total& total = bounded_entry(stages_, stage);
  ++total.count;
  total.seconds += time.count();
}

std::string Metrics::text(const HttpLoad& load, std::size_t run_bytes,
                          std::uint64_t dropped_entries) const {
  std::string text = heading("requests_total", "counter", "Requests answered.");
  for (const auto& [labels, count] : requests_) {
    text += fmt::format("hopstage_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", labels.first,
                        labels.second, count);
  }
  text += heading("errors_total", "counter", "Requests that failed, by error code.");
  for (const auto& [code, count] : errors_) {
    text += fmt::format("hopstage_errors_total{{code=\"{}\"}} {}\n", percent_encode(code), count);
  }
  text += heading("compile_seconds", "histogram", "From a compile's first byte to its last.");
  for (std::size_t index = 0; index < kBuckets.size(); ++index) {
    text += fmt::format("hopstage_compile_seconds_bucket{{le=\"{}\"}} {}\n", kBuckets[index],
                        compiles_within_[index]);
  }
  text += fmt::format(
      "hopstage_compile_seconds_bucket{{le=\"+Inf\"}} {0}\n"
      "hopstage_compile_seconds_sum {1}\nhopstage_compile_seconds_count {0}\n",
      compiles_.count, compiles_.seconds);
  text += heading("stage_seconds", "summary", "Time in each stage, and in intern and extern.");
  for (const auto& [stage, total] : stages_) {
    text += fmt::format(
        "hopstage_stage_seconds_sum{{stage=\"{0}\"}} {1}\n"
        "hopstage_stage_seconds_count{{stage=\"{0}\"}} {2}\n",
        percent_encode(stage), total.seconds, total.count);
  }
  return text + single("received_bytes_total", "counter", "Bytes of programs.", received_bytes_) +
         single("sent_bytes_total", "counter", "Bytes of replies.", sent_bytes_) +
         single("dropped_log_entries_total", "counter", "Entries that the log had no room for.",
                dropped_entries) +
         single("connections", "gauge", "Open connections.", load.connections) +
         single("bytes_in_flight", "gauge", "Bytes of bodies and replies.", load.bytes_in_flight) +
         single("queued_requests", "gauge", "Requests waiting their turn.", load.queued) +
         single("busy_workers", "gauge", "Workers that have a request.", load.working) +
         single("kept_run_bytes", "gauge", "Memory that kept runs hold.", run_bytes);
}

}  // namespace hopstage
