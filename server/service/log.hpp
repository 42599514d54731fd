// The server's log, on standard error: one line for each request, as text or JSON.
// Writing never waits. What the reader is too slow for is dropped, and the log then says so.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/service/token_filter.hpp"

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
  Log(LogFormat format, TokenFilter filter);

  void request(const LoggedRequest& request) const;
  void notice(std::string_view text) const;
  [[nodiscard]] std::uint64_t dropped() const;

 private:
  class Sink;

  LogFormat format_;
  std::shared_ptr<Sink> sink_;  // Null if the log is off.
};

}  // namespace hopstage
