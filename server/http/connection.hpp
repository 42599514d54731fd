// Takes one client through its requests, one at a time:
//
//   header -> body (waiting for room) -> working -> reply -> header again, or lingering

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "schema/base/error.hpp"
#include "server/http/access.hpp"
#include "server/http/capacity.hpp"
#include "server/http/channel.hpp"
#include "server/http/listener.hpp"
#include "server/http/request_parser.hpp"

namespace hopstage {

// What the connections of one listener share.
struct ConnectionHost {
  const HttpLimits limits;
  HttpHandler& handler;
  Access access;
  Capacity capacity;
  std::size_t served = 0;  // Connections that count against the limit.
  bool stopping = false;
};

// What others are waiting for, which a stalled client must then give up.
struct Shortage {
  bool of_room;
  bool of_connections;
};

// One request and its response.
struct Exchange {
  HttpRequest request;
  RequestParser parser{request};
  Framing framing;
  bool body_read = false;
  Seconds body_time_left{};
  Turn turn;
  bool gave_way = false;
  HttpResponse response;
  std::size_t response_bytes = 0;  // All the memory that answering has left behind.
};

// Its owner keeps it until `on_closed`, which never comes while a worker has its request.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;

  Connection(ConnectionHost& host, std::unique_ptr<Channel> channel, std::string peer,
             bool peer_is_loopback, std::function<void()> on_closed);

  static std::size_t input_capacity(const HttpLimits& limits);

  void start();
  // Called many times a second. One sweep costs less than arming a timer for each step.
  void check(Clock::time_point now, Shortage shortage);
  void begin_shutdown();
  // Ends a request that the shutdown has no more time for.
  void give_up();

 private:
  enum class Phase { header, waiting, body, working, reply, lingering, closed };

  using Step = void (Connection::*)();

  void enter(Phase phase, Seconds allowed);
  void note_progress(std::size_t bytes);
  // Runs a step of reading, and answers with whatever it throws.
  void attempt(Step step);
  [[nodiscard]] std::string_view input() const;
  void read_input(Step then);

  void await_request();
  void read_header();
  void admit();
  void check_body_size(std::uint64_t size) const;
  // False if the request must wait for it, and then `next_step_` follows.
  bool take_room(std::size_t bytes, std::size_t whole);
  void release_room() { host_.capacity.hold(held_, {}); }
  void read_body();
  void read_chunks();
  void input_ended();

  void submit();
  void queue_for_worker();
  [[nodiscard]] std::size_t memory_share() const;
  std::size_t allow_memory(std::size_t bytes, std::size_t share);
  void work();
  void work_done();
  bool client_left();
  // False if it is too late, because a worker has the request.
  bool leave_queue();
  void time_out();
  bool reply_has_moved();
  void make_way(Shortage shortage);
  void refuse_for_shutdown();

  void refuse(const Error& error);
  void respond(HttpResponse response);
  void write(std::string head, std::string_view body);
  void write_rest();
  void replied();
  void linger();
  void discard_input();
  void abandon(int status, std::string code);
  void end_exchange();
  void stop_counting();
  void close();

  ConnectionHost& host_;
  std::unique_ptr<Channel> channel_;
  std::string peer_;
  bool peer_is_loopback_;
  std::function<void()> on_closed_;

  Phase phase_ = Phase::header;
  Clock::time_point deadline_;
  Clock::time_point idle_deadline_ = Clock::time_point::max();
  Clock::time_point stall_deadline_;
  std::size_t moved_bytes_ = 0;  // Since that was set.
  Step next_step_ = nullptr;
  bool counted_ = false;
  bool reused_ = false;
  bool keep_alive_ = false;

  std::size_t input_capacity_;
  std::unique_ptr<char[]> input_;  // NOLINT(*-avoid-c-arrays): left uninitialised on purpose.
  std::size_t input_begin_ = 0;
  std::size_t input_end_ = 0;
  std::size_t header_searched_ = 0;

  std::optional<Exchange> exchange_;
  Holding held_;

  std::string head_;
  std::string_view unsent_head_;
  std::string_view unsent_body_;
  Pieces unsent_pieces_;
  std::size_t undelivered_ = 0;  // When the reply was last suspected of stalling.
  bool first_byte_sent_ = false;
};

}  // namespace hopstage
