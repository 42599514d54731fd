// The server's log, on standard error: one line for each request, as text or JSON.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace spdlog {
class logger;
}

namespace hopstage {

enum class LogFormat : std::uint8_t { text, json, off };

struct LoggedRequest {
  std::string_view peer;
  std::string_view method;
  std::string_view path;
  int status = 0;
  std::string_view error_code;
  std::size_t request_bytes = 0;
  std::size_t reply_bytes = 0;
  double milliseconds = 0;
  std::string_view file;
  std::string run_url;
  std::vector<std::string> messages;
};

// Safe for any thread.
class Log {
 public:
  explicit Log(LogFormat format);

  // Requests that end together share one write, so these lines wait for `flush`.
  void request(const LoggedRequest& request) const;
  void flush() const;
  void notice(std::string_view text) const;

 private:
  LogFormat format_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace hopstage
