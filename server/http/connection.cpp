#include "server/http/connection.hpp"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "schema/base/limits.hpp"
#include "schema/base/memory_account.hpp"
#include "server/http/memory.hpp"
#include "server/http/refusals.hpp"
#include "server/http/response_head.hpp"

namespace hopstage {

namespace {

// Long enough for a client that sends a whole refused body before it reads, as hopc does.
constexpr Seconds kLingerTime{30};
// During a shutdown: for a request that is already on its way, or a last reply to be read.
constexpr Seconds kShutdownGrace{1};
constexpr std::size_t kSmallestInput = std::size_t{64} << 10U;
// A client that moves less than this within --stall-timeout has stalled.
constexpr std::size_t kLeastProgress = std::size_t{64} << 10U;
// What the shortest request may take, whatever --max-growth is.
constexpr std::size_t kLeastShare = std::size_t{64} << 20U;
// nginx's status for a client that left. It is logged, never sent.
constexpr int kClientLeft = 499;

Connection::Clock::time_point after(Seconds allowed) {
  return Connection::Clock::now() +
         std::chrono::duration_cast<Connection::Clock::duration>(allowed);
}

}  // namespace

Connection::Connection(ConnectionHost& host, std::unique_ptr<Channel> channel, std::string peer,
                       bool peer_is_loopback, std::function<void()> on_closed)
    : host_(host),
      channel_(std::move(channel)),
      peer_(std::move(peer)),
      peer_is_loopback_(peer_is_loopback),
      on_closed_(std::move(on_closed)),
      input_capacity_(input_capacity(host.limits)),
      input_(new char[input_capacity_]) {}

std::size_t Connection::input_capacity(const HttpLimits& limits) {
  return std::max(limits.header, kSmallestInput);
}

void Connection::start() {
  counted_ = host_.served < host_.limits.connections;
  if (counted_) ++host_.served;
  await_request();
  // One too many gets just long enough to say how it wants to be refused.
  if (!counted_) deadline_ = std::min(deadline_, after(Seconds{1}));
}

void Connection::enter(Phase phase, Seconds allowed) {
  phase_ = phase;
  deadline_ = after(allowed);
  note_progress(kLeastProgress);
}

void Connection::note_progress(std::size_t bytes) {
  moved_bytes_ += bytes;
  if (moved_bytes_ < kLeastProgress) return;
  moved_bytes_ = 0;
  stall_deadline_ = after(host_.limits.stall_time);
}

void Connection::attempt(Step step) {
  try {
    (this->*step)();
  } catch (...) {
    refuse(current_error());
  }
}

std::string_view Connection::input() const {
  return {input_.get() + input_begin_, input_end_ - input_begin_};
}

void Connection::read_input(Step then) {
  std::memmove(input_.get(), input().data(), input().size());
  input_end_ -= std::exchange(input_begin_, 0);
  next_step_ = then;
  const std::span<char> free(input_.get() + input_end_, input_capacity_ - input_end_);
  channel_->read_some(free, [this](std::size_t size) {
    if (size == 0) return input_ended();
    input_end_ += size;
    note_progress(size);
    attempt(next_step_);
  });
}

void Connection::await_request() {
  exchange_.emplace();
  exchange_->request.peer = peer_;
  exchange_->request.from_loopback = peer_is_loopback_;
  exchange_->request.socket = channel_->descriptor();
  exchange_->request.started = Clock::now();
  header_searched_ = 0;
  enter(Phase::header, host_.limits.header_time);
  attempt(&Connection::read_header);
}

void Connection::read_header() {
  // Some clients end a body with a line break that is not part of it.
  while (input().starts_with('\r') || input().starts_with('\n')) ++input_begin_;
  if (input().empty()) return read_input(&Connection::read_header);
  if (header_searched_ == 0) exchange_->request.started = Clock::now();

  const std::string_view allowed = input().substr(0, host_.limits.header);
  const std::size_t from = std::exchange(header_searched_, allowed.size());
  const std::size_t blank_line = allowed.find("\r\n\r\n", from - std::min<std::size_t>(from, 3));
  if (blank_line == std::string_view::npos) {
    if (allowed.size() == host_.limits.header) throw header_too_large(host_.limits);
    // Neither a TLS greeting nor a header with bare line feeds will ever bring that blank line.
    if (allowed.front() < ' ' || allowed.ends_with("\n\n")) throw not_http();
    return read_input(&Connection::read_header);
  }
  const std::string_view header = allowed.substr(0, blank_line + 4);
  input_begin_ += header.size();
  exchange_->framing = exchange_->parser.read_header(header);
  exchange_->body_read = !exchange_->framing.has_body();
  admit();
}

void Connection::admit() {
  if (!counted_) throw too_many_connections(host_.limits);
  HttpRequest& request = exchange_->request;
  host_.access.admit(request);
  HttpLoad load = host_.capacity.load(host_.served);
  load.stopping = host_.stopping;
  if (auto response = host_.handler.answer_at_once(request, load)) {
    return respond(std::move(*response));
  }

  const Framing& framing = exchange_->framing;
  check_body_size(framing.content_length);
  held_.large = framing.content_length > Capacity::kLargestSmallBody;
  enter(Phase::body, host_.limits.body_time);
  next_step_ = framing.chunked ? &Connection::read_chunks : &Connection::read_body;
  if (framing.expects_continue && framing.has_body()) {
    if (!host_.capacity.has_place_for_work(held_.large)) throw queue_full(host_.limits, true);
    return write("HTTP/1.1 100 Continue\r\n\r\n", {});
  }
  (this->*next_step_)();
}

void Connection::check_body_size(std::uint64_t size) const {
  if (size > std::min(host_.limits.body, host_.limits.bytes_in_flight)) {
    throw body_too_large(host_.limits, size);
  }
}

bool Connection::take_room(std::size_t bytes, std::size_t whole) {
  Capacity& capacity = host_.capacity;
  // One that has come in a single read is in memory already, in the connection's share.
  const bool is_here = held_.bytes == 0 && input().size() >= whole;
  if (is_here || capacity.has_room(held_, whole)) {
    capacity.hold(held_, {bytes, held_.large});
    return true;
  }
  if (!capacity.has_place_in_queue()) throw queue_full(host_.limits, false);
  capacity.wait(held_, bytes, whole, [this] {
    enter(Phase::body, exchange_->body_time_left);
    channel_->defer([this] { attempt(next_step_); });
  });
  exchange_->body_time_left = deadline_ - Clock::now();
  enter(Phase::waiting, host_.limits.queue_time);
  return false;
}

void Connection::read_body() {
  Buffer& body = exchange_->request.body;
  const std::size_t whole = exchange_->framing.content_length;
  const std::string_view arrived = input().substr(0, whole - body.size());
  if (const std::size_t needed = body.size() + arrived.size(); needed > held_.bytes) {
    if (!take_room(host_.capacity.next_size(needed, whole), whole)) return;
  }
  if (!arrived.empty()) {
    held_.bytes == whole ? reserve_for_reading(body, whole) : body.reserve(held_.bytes + 1);
    body.append(arrived);
    input_begin_ += arrived.size();
  }
  if (body.size() == whole) return submit();
  const std::size_t room = held_.bytes - body.size();
  // More room is taken only once there are bytes for it.
  if (room == 0) return read_input(&Connection::read_body);
  channel_->read_some({body.prepare(room), room}, [this](std::size_t size) {
    if (size == 0) return input_ended();
    exchange_->request.body.commit(size);
    note_progress(size);
    attempt(&Connection::read_body);
  });
}

void Connection::read_chunks() {
  if (input().empty()) return read_input(&Connection::read_chunks);
  // Its size is unknown, so it can wait only at its start: for room for any small body.
  if (held_.bytes == 0) {
    const std::size_t whole = std::min(Capacity::kLargestSmallBody, host_.limits.bytes_in_flight);
    if (!take_room(1, whole)) return;
  }
  RequestParser& parser = exchange_->parser;
  input_begin_ += parser.read_chunks(input());
  check_body_size(parser.announced_size());
  if (const std::size_t size = exchange_->request.body.size(); size > held_.bytes) {
    const bool is_large = size > Capacity::kLargestSmallBody;
    if (!host_.capacity.has_room({held_.bytes, is_large}, size)) {
      throw no_room_for_chunks(host_.limits);
    }
    host_.capacity.hold(held_, {size, is_large});
  }
  if (parser.chunks_ended()) return submit();
  if (input().size() >= host_.limits.header) throw header_too_large(host_.limits);
  read_input(&Connection::read_chunks);
}

void Connection::input_ended() {
  if (phase_ == Phase::header && input().empty()) return close();
  refuse(cut_short());
}

void Connection::submit() {
  exchange_->body_read = true;
  if (!host_.capacity.has_place_for_work(held_.large)) throw queue_full(host_.limits, true);
  exchange_->turn.large = held_.large;
  queue_for_worker();
}

void Connection::queue_for_worker() {
  host_.capacity.pool().submit({this, &exchange_->turn, [this] { work(); },
                                [this] { channel_->post([this] { work_done(); }); }});
  enter(Phase::working, host_.limits.queue_time);
}

std::size_t Connection::memory_share() const {
  const std::size_t most = MemoryBudget(host_.limits.memory).large_work();
  // What is asked for without a body, such as a report, has no size to be in proportion to.
  if (host_.limits.growth == 0 || !exchange_->framing.has_body()) return most;
  return std::min(most, kLeastShare + host_.limits.growth * exchange_->request.body.size());
}

std::size_t Connection::allow_memory(std::size_t bytes, std::size_t share) {
  // Code that grows comes by here, even if it never looks at its deadline.
  Deadline{.cancelled = &exchange_->request.cancelled}.check();
  if (bytes > share) throw too_much_memory(host_.limits, share);
  constexpr std::size_t kStep = WorkerPool::kMemoryStep;
  const std::size_t allowance = std::min(share, bytes + kStep - bytes % kStep);
  if (host_.capacity.pool().grow(exchange_->turn, allowance)) return allowance;
  throw Error(503, std::string(kGivesWay), "other requests have the memory");
}

void Connection::work() {
  Exchange& exchange = *exchange_;
  try {
    MemoryAccount account(
        [this, share = memory_share()](std::size_t bytes) { return allow_memory(bytes, share); });
    exchange.response = host_.handler.answer(exchange.request);
    MemoryAccount::check();
    exchange.response_bytes = account.held();
  } catch (...) {
    const Error error = current_error();
    exchange.gave_way = error.code == kGivesWay;
    exchange.response = error_response(exchange.request, error);
  }
}

void Connection::work_done() {
  Exchange& exchange = *exchange_;
  if (exchange.request.cancelled) {
    return host_.stopping ? refuse_for_shutdown() : abandon(kClientLeft, "client-left");
  }
  if (std::exchange(exchange.gave_way, false)) {
    // With its whole share set aside, a large request cannot be stopped a second time.
    exchange.turn = {true, exchange.turn.large ? memory_share() : 0};
    host_.capacity.hold(held_, {held_.bytes, true});
    return attempt(&Connection::queue_for_worker);
  }
  exchange.request.body = Buffer();
  const std::size_t bytes = std::max(exchange.response.body.size(), exchange.response_bytes);
  host_.capacity.hold(held_, {bytes, exchange.turn.large, true});
  respond(std::move(exchange.response));
}

// A client that has only finished sending looks just like one that has gone, until something is
// sent to it. Every reply starts with the same letter, so that letter goes ahead as the probe.
bool Connection::client_left() {
  pollfd watched{channel_->descriptor(), POLLRDHUP, 0};
  if (poll(&watched, 1, 0) <= 0) return false;
  if (watched.revents != POLLRDHUP) return true;
  if (first_byte_sent_) return false;
  first_byte_sent_ = send(watched.fd, "H", 1, MSG_NOSIGNAL) == 1;
  // On loopback, the answer is there already.
  return poll(&watched, 1, 0) > 0 && watched.revents != POLLRDHUP;
}

void Connection::check(Clock::time_point now, Shortage shortage) {
  if ((phase_ == Phase::waiting || phase_ == Phase::working) && client_left()) {
    exchange_->request.cancelled = true;
    if (leave_queue()) abandon(kClientLeft, "client-left");
  } else if (now >= idle_deadline_ && phase_ == Phase::header && input().empty()) {
    close();
  } else if (now >= deadline_) {
    time_out();
  } else if (now >= stall_deadline_) {
    make_way(shortage);
  }
}

// A socket holds megabytes, so writes can pause for long while a slow client does read.
bool Connection::reply_has_moved() {
  int in_socket = 0;
  ioctl(channel_->descriptor(), SIOCOUTQ, &in_socket);
  const std::size_t left = unsent_body_.size() + unsent_pieces_.size + in_socket;
  return std::exchange(undelivered_, left) >= left + kLeastProgress;
}

void Connection::make_way(Shortage shortage) {
  if (!shortage.of_connections && !(shortage.of_room && held_.bytes > 0)) return;
  if (phase_ == Phase::reply) {
    return reply_has_moved() ? note_progress(kLeastProgress) : abandon(408, "stalled");
  }
  if (phase_ == Phase::lingering || (phase_ == Phase::header && input().empty())) return close();
  if (phase_ == Phase::header || phase_ == Phase::body) refuse(stalled(host_.limits));
}

bool Connection::leave_queue() {
  if (phase_ == Phase::waiting) {
    host_.capacity.stop_waiting(held_);
    return true;
  }
  deadline_ = Clock::time_point::max();  // On a worker, the handler keeps the time.
  return host_.capacity.pool().withdraw(this);
}

void Connection::time_out() {
  const HttpLimits& limits = host_.limits;
  switch (phase_) {
    case Phase::header:
      if (!counted_) return refuse(too_many_connections(limits));
      return input().empty() ? close() : refuse(header_timeout(limits));
    case Phase::body:
      return refuse(body_timeout(limits));
    case Phase::waiting:
    case Phase::working:
      if (leave_queue()) refuse(queue_timeout(limits));
      return;
    case Phase::reply:
      return abandon(408, "reply-timeout");
    case Phase::lingering:
      return close();
    case Phase::closed:
      return;
  }
}

void Connection::begin_shutdown() {
  if (phase_ == Phase::lingering) deadline_ = std::min(deadline_, after(kShutdownGrace));
  // A client must expect an idle connection to close, but not one that it has just opened.
  idle_deadline_ = reused_ ? Clock::now() : after(kShutdownGrace);
}

void Connection::give_up() {
  if (phase_ == Phase::waiting || phase_ == Phase::working) {
    exchange_->request.cancelled = true;
    if (leave_queue()) refuse_for_shutdown();
  } else if (phase_ == Phase::header) {
    close();
  } else if (phase_ == Phase::body) {
    refuse_for_shutdown();
  }
}

// A proxy takes a request to another replica if it gets no answer. It cannot tell this 503 from
// those that any replica would give.
void Connection::refuse_for_shutdown() {
  const Error error = shutting_down(host_.limits);
  exchange_->request.proxied ? abandon(error.status, error.code) : refuse(error);
}

void Connection::refuse(const Error& error) {
  channel_->interrupt();
  exchange_->request.body = Buffer();
  release_room();
  respond(error_response(exchange_->request, error));
}

void Connection::respond(HttpResponse response) {
  Exchange& exchange = *exchange_;
  exchange.response = std::move(response);
  keep_alive_ = exchange.framing.keep_alive && exchange.body_read && counted_ && !host_.stopping;
  enter(Phase::reply, host_.limits.reply_time);
  std::string head = response_head(exchange.response, keep_alive_);
  if (exchange.request.method == "HEAD") return write(std::move(head), {});
  unsent_pieces_ = {exchange.response.pieces.size, std::move(exchange.response.pieces.make)};
  write(std::move(head), exchange.response.body);
}

void Connection::write(std::string head, std::string_view body) {
  head_ = std::move(head);
  unsent_head_ = std::string_view(head_).substr(std::exchange(first_byte_sent_, false) ? 1 : 0);
  unsent_body_ = body;
  undelivered_ = body.size() + unsent_pieces_.size;
  write_rest();
}

void Connection::write_rest() {
  try {
    if (unsent_body_.empty() && unsent_pieces_.size != 0) unsent_body_ = unsent_pieces_.take();
  } catch (const std::bad_alloc&) {
    return abandon(503, "out-of-memory");
  }
  channel_->write_some(unsent_head_, unsent_body_, [this](std::size_t size) {
    if (size == 0) return abandon(kClientLeft, "client-left");
    note_progress(size);
    const std::size_t of_head = std::min(size, unsent_head_.size());
    unsent_head_.remove_prefix(of_head);
    unsent_body_.remove_prefix(size - of_head);
    if (!unsent_head_.empty() || !unsent_body_.empty() || unsent_pieces_.size != 0)
      return write_rest();
    if (phase_ == Phase::reply) return replied();
    attempt(next_step_);
  });
}

void Connection::replied() {
  end_exchange();
  reused_ = true;
  if (!keep_alive_) return linger();
  await_request();
}

// Closing with input unread would reset the connection, and that can destroy the reply.
void Connection::linger() {
  stop_counting();
  channel_->end_output();
  enter(Phase::lingering, host_.stopping ? kShutdownGrace : kLingerTime);
  discard_input();
}

void Connection::discard_input() {
  channel_->read_some({input_.get(), input_capacity_},
                      [this](std::size_t size) { size == 0 ? close() : discard_input(); });
}

void Connection::abandon(int status, std::string code) {
  channel_->interrupt();
  exchange_->response.status = status;
  exchange_->response.error_code = std::move(code);
  end_exchange();
  close();
}

void Connection::end_exchange() {
  host_.handler.finished(exchange_->request, exchange_->response);
  exchange_.reset();
  unsent_pieces_ = {};
  release_room();
}

void Connection::stop_counting() {
  if (std::exchange(counted_, false)) --host_.served;
}

void Connection::close() {
  stop_counting();
  phase_ = Phase::closed;
  channel_->close();
  channel_->post(std::move(on_closed_));
}

}  // namespace hopstage
