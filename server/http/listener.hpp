// An HTTP/1.1 server with limits and access checks, for any handler.
//
// One I/O thread moves all bytes and owns all accounts, so they need no locks. Whatever can take
// long runs on a pool of workers.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "server/http/message.hpp"

namespace hopstage {

using Seconds = std::chrono::duration<double>;

struct HttpLimits {
  // With a size for `memory`, and no more bytes in flight than that has room for.
  [[nodiscard]] HttpLimits fitted() const;

  std::size_t memory = 0;    // 0 for MemoryBudget's default.
  std::size_t growth = 256;  // Bytes of memory for each byte of a body; 0 for any number.
  std::size_t body = std::size_t{256} << 20U;
  std::size_t header = std::size_t{64} << 10U;
  std::size_t bytes_in_flight = std::size_t{1} << 30U;
  std::size_t connections = 2048;
  std::size_t queued = 1024;
  Seconds header_time{30};
  Seconds body_time{120};
  Seconds queue_time{600};
  Seconds reply_time{120};
  Seconds stall_time{5};
  Seconds shutdown_time{25};
};

struct ListenerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 8888;  // 0 takes any free port.
  std::size_t workers = 2;
  std::string token;       // If not empty, required everywhere but at /healthz and /readyz.
  std::string public_url;  // The address of a proxy in front, if there is one.
  HttpLimits limits;
};

// What the listener is holding right now.
struct HttpLoad {
  std::size_t connections = 0;
  std::size_t bytes_in_flight = 0;
  std::size_t queued = 0;
  std::size_t working = 0;
  bool has_room = true;   // for a small request
  bool has_place = true;  // with a worker, or in the queue
  bool stopping = false;
};

// Both `answer` functions may throw `Error`, which becomes the response. They see only requests
// that passed the access checks. HEAD arrives as it is, and the listener leaves the body out.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // Called on the I/O thread before the body is read, so it must be quick. With no response from
  // here, the request waits its turn for `answer`.
  virtual std::optional<HttpResponse> answer_at_once(const HttpRequest& /*request*/,
                                                     const HttpLoad& /*load*/) {
    return std::nullopt;
  }

  // Called on several workers at a time, under a MemoryAccount. After a MemoryRefused it may be
  // called again, so it may take the request's body only once the account has stopped refusing.
  virtual HttpResponse answer(HttpRequest& request) = 0;

  // The rest are called on the I/O thread.
  virtual void listening(const std::string& /*url*/) {}
  virtual void finished(const HttpRequest& /*request*/, const HttpResponse& /*response*/) {}
  virtual void notice(const std::string& /*text*/) {}
};

// Whether only this machine can reach a listener on `host`. Throws if there is no such host.
bool is_loopback_host(const std::string& host);

// Serves until SIGTERM or SIGINT, and then until the requests in flight are done. Throws `Error`
// if it cannot listen.
void serve_http(const ListenerOptions& options, HttpHandler& handler);

// Serves on a thread of its own for as long as it lives, and leaves SIGTERM and SIGINT to the
// caller. Throws `Error` if it cannot listen.
class BackgroundListener {
 public:
  BackgroundListener(const ListenerOptions& options, HttpHandler& handler);
  ~BackgroundListener();  // NOLINT(bugprone-exception-escape)

  std::string url() const;

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

}  // namespace hopstage
