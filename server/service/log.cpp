#include "server/service/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <cstdio>
#include <mutex>

#include "schema/base/text.hpp"
#include "server/service/json_text.hpp"

namespace hopstage {

namespace {

class BatchingSink : public spdlog::sinks::base_sink<std::mutex> {
 public:
  ~BatchingSink() override { write_lines(); }

 private:
  void sink_it_(const spdlog::details::log_msg& line) override { formatter_->format(line, lines_); }
  void flush_() override { write_lines(); }

  void write_lines() {
    static_cast<void>(std::fwrite(lines_.data(), 1, lines_.size(), stderr));
    lines_.clear();
  }

  spdlog::memory_buf_t lines_;
};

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

}  // namespace

Log::Log(LogFormat format)
    : format_(format),
      logger_(std::make_shared<spdlog::logger>("hopstage", std::make_shared<BatchingSink>())) {
  // In JSON, the pattern opens the object and each line brings the rest of it.
  logger_->set_pattern(
      format == LogFormat::json ? R"({"time":"%Y-%m-%dT%T.%eZ",%v)" : "%Y-%m-%dT%T.%eZ %v",
      spdlog::pattern_time_type::utc);
}

void Log::request(const LoggedRequest& request) const {
  if (format_ == LogFormat::off) return;
  const std::string line =
      format_ == LogFormat::json ? logged_request_json(request).substr(1) : text_line(request);
  logger_->log(spdlog::level::info, spdlog::string_view_t(line));
}

void Log::notice(std::string_view text) const {
  if (format_ == LogFormat::off) return;
  const std::string line =
      format_ == LogFormat::json ? logged_notice_json(text).substr(1) : printable(text);
  logger_->log(spdlog::level::info, spdlog::string_view_t(line));
  flush();
}

void Log::flush() const { logger_->flush(); }

}  // namespace hopstage
