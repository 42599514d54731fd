#include "server/service/log.hpp"

#include <spdlog/pattern_formatter.h>
#include <unistd.h>

#include <mutex>
#include <utility>

#include "schema/base/text.hpp"
#include "server/service/json_text.hpp"
#include "server/service/queued_output.hpp"

namespace hopstage {

namespace {

std::string_view or_dash(std::string_view text) { return text.empty() ? "-" : text; }

// What a client chose is made printable, so that it cannot forge a line or steer a terminal.
std::string text_line(const LoggedRequest& request) {
  std::string line =
      fmt::format("{} {} {} {} in={} out={} ms={:.2f}", request.peer, or_dash(request.method),
                  printable(or_dash(request.path)), request.status, request.request_bytes,
                  request.reply_bytes, request.milliseconds);
  if (!request.error_code.empty()) line.append(" error=").append(request.error_code);
  if (!request.run_url.empty()) line.append(" run=").append(request.run_url);
  if (!request.file.empty()) line.append(" file=").append(printable(request.file));
  for (const std::string& message : request.messages)
    line.append("\n  ").append(printable(message));
  return line;
}

std::string notice_entry(LogFormat format, std::string_view text) {
  return format == LogFormat::json ? logged_notice_json(text).substr(1) : printable(text);
}

}  // namespace

class Log::Sink {
 public:
  Sink(LogFormat format, TokenFilter filter)
      : format_(format),
        filter_(std::move(filter)),
        // In JSON, the pattern opens the object and each entry brings the rest of it.
        stamp_(format == LogFormat::json ? R"({"time":"%Y-%m-%dT%T.%eZ",%v)" : "%Y-%m-%dT%T.%eZ %v",
               spdlog::pattern_time_type::utc) {}

  void write(std::string entry) {
    filter_.remove_from(entry);
    const std::lock_guard lock(mutex_);
    lines_.clear();
    if (unsaid_ > 0) {
      stamp(notice_entry(format_, fmt::format("{} entries were dropped, as nobody read the log "
                                              "in time",
                                              unsaid_)));
    }
    stamp(entry);
    if (output_.write({lines_.data(), lines_.size()})) {
      unsaid_ = 0;
    } else {
      ++unsaid_;
      ++dropped_;
    }
  }

  std::uint64_t dropped() {
    const std::lock_guard lock(mutex_);
    return dropped_;
  }

 private:
  void stamp(const std::string& entry) { stamp_.format({"", spdlog::level::info, entry}, lines_); }

  LogFormat format_;
  TokenFilter filter_;
  std::mutex mutex_;
  spdlog::pattern_formatter stamp_;
  spdlog::memory_buf_t lines_;
  std::uint64_t dropped_ = 0;
  std::uint64_t unsaid_ = 0;
  QueuedOutput output_{STDERR_FILENO};
};

Log::Log(LogFormat format, TokenFilter filter) : format_(format) {
  if (format != LogFormat::off) sink_ = std::make_shared<Sink>(format, std::move(filter));
}

void Log::request(const LoggedRequest& request) const {
  if (!sink_) return;
  sink_->write(format_ == LogFormat::json ? logged_request_json(request).substr(1)
                                          : text_line(request));
}

void Log::notice(std::string_view text) const {
  if (sink_) sink_->write(notice_entry(format_, text));
}

std::uint64_t Log::dropped() const { return sink_ ? sink_->dropped() : 0; }

}  // namespace hopstage
