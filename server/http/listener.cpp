// The only file that knows Asio: sockets, accepting, the sweep, and signals.

#include "server/http/listener.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <list>
#include <system_error>
#include <thread>
#include <utility>

#include "schema/base/error.hpp"
#include "server/http/connection.hpp"
#include "server/http/memory_budget.hpp"

namespace hopstage {

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = Connection::Clock;
using Connections = std::list<std::unique_ptr<Connection>>;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;

constexpr std::chrono::milliseconds kSweepInterval{50};
// After the shutdown's deadline, for cancelled stages to end and their 503s to leave.
constexpr std::chrono::seconds kLastWait{2};
// `timeout` and the like signal both a process and its group, which is one request to stop.
constexpr std::chrono::milliseconds kSameSignal{500};
// Connections beyond the limit that may be open only to be refused, or to linger.
constexpr std::size_t kSpareConnections = 1024;

class SocketChannel : public Channel {
 public:
  explicit SocketChannel(Socket socket)
      : executor_(socket.get_executor()), socket_(std::move(socket)) {}

  void read_some(std::span<char> into, Moved done) override {
    socket_.async_read_some(asio::buffer(into.data(), into.size()), completion(std::move(done)));
  }

  void write_some(std::string_view first, std::string_view second, Moved done) override {
    const std::array<asio::const_buffer, 2> parts{asio::buffer(first), asio::buffer(second)};
    socket_.async_write_some(parts, completion(std::move(done)));
  }

  void defer(std::function<void()> task) override {
    asio::post(executor_, [turn = turn_, began = *turn_, task = std::move(task)] {
      if (*turn == began) task();
    });
  }

  void interrupt() override {
    ++*turn_;
    error_code ignored;
    socket_.cancel(ignored);
  }

  void end_output() override {
    error_code ignored;
    socket_.shutdown(Socket::shutdown_send, ignored);
  }

  void close() override {
    ++*turn_;
    error_code ignored;
    socket_.close(ignored);
  }

  void post(std::function<void()> task) override {
    // By copy, since the task may destroy this channel before Asio returns.
    asio::post(Executor(executor_), std::move(task));
  }

  int descriptor() override { return socket_.native_handle(); }

 private:
  // Asio still calls back for an operation that was cancelled, even after the channel is gone.
  struct Completion {
    std::shared_ptr<const std::size_t> turn;
    std::size_t began;
    Moved done;

    void operator()(const error_code& error, std::size_t size) const {
      if (*turn == began) done(error ? 0 : size);
    }
  };

  Completion completion(Moved done) { return {turn_, *turn_, std::move(done)}; }

  Executor executor_;
  Socket socket_;
  std::shared_ptr<std::size_t> turn_ = std::make_shared<std::size_t>(0);
};

bool is_loopback(const asio::ip::address& address) {
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).is_loopback();
  }
  return address.is_loopback();
}

// IPv4 comes first where a name has both, as hopc looks for nothing else.
asio::ip::address find_address(const std::string& host) {
  asio::io_context io;
  error_code error;
  const auto found = tcp::resolver(io).resolve(host, "0", tcp::resolver::numeric_service, error);
  if (error || found.empty()) {
    throw Error(500, "cannot-listen", "--host " + host + ": " + error.message());
  }
  for (const auto& entry : found) {
    if (entry.endpoint().address().is_v4()) return entry.endpoint().address();
  }
  return found.begin()->endpoint().address();
}

tcp::acceptor open_acceptor(asio::io_context& io, const ListenerOptions& options) {
  const tcp::endpoint endpoint(find_address(options.host), options.port);
  try {
    tcp::acceptor acceptor(io, endpoint);
    fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    acceptor.set_option(tcp::no_delay(true));  // Accepted sockets inherit it.
    acceptor.non_blocking(true);
    return acceptor;
  } catch (const boost::system::system_error& failure) {
    throw Error(500, "cannot-listen",
                "cannot listen on " + options.host + " port " + std::to_string(options.port) +
                    ": " + failure.code().message() + "; choose another --host or --port");
  }
}

Authority authority_of(const tcp::endpoint& endpoint) {
  return {endpoint.address().to_string(), endpoint.port(), is_loopback(endpoint.address())};
}

// Asio gives them back their default action, which would turn an exit with 0 into a death.
void block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

class Listener {
 public:
  Listener(const ListenerOptions& options, HttpHandler& handler)
      : acceptor_(open_acceptor(io_, options)),
        own_(authority_of(acceptor_.local_endpoint())),
        host_{options.limits.fitted(), handler, Access(options, own_),
              Capacity(host_.limits, options.workers)},
        most_open_(std::min(host_.limits.connections + kSpareConnections,
                            MemoryBudget(host_.limits.memory).connections() /
                                    Connection::input_capacity(host_.limits) +
                                1)) {}

  std::string url() const { return "http://" + own_.text(); }

  void run_until_signal() {
    signals_.emplace(io_, SIGINT, SIGTERM);
    await_signal();
    run();
    block_stop_signals();
  }

  // From any thread.
  void stop() {
    asio::post(io_, [this] { begin_shutdown(); });
  }

  void run() {
    await_clients();
    host_.handler.listening(url());
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception& failure) {
        // Memory ran out even for an error's reply. That connection's deadline will close it.
        host_.handler.notice(std::string("a connection failed: ") + failure.what());
        keep_sweeping();
      }
    }
  }

 private:
  void await_clients() {
    accepting_ = true;
    acceptor_.async_wait(tcp::acceptor::wait_read, [this](const error_code& error) {
      accepting_ = false;
      if (error || host_.stopping) return;
      if (accept_all()) await_clients();
      keep_sweeping();
    });
  }

  // False if clients are left in the backlog, for the sweep to try again.
  bool accept_all() {
    while (connections_.size() < most_open_) {
      tcp::endpoint peer;
      auto size = static_cast<socklen_t>(peer.capacity());
      // Asio's accept leaves a moment in which a stage's child process would inherit the socket.
      const int descriptor =
          accept4(acceptor_.native_handle(), peer.data(), &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
      if (descriptor >= 0) {
        adopt(descriptor, peer);
      } else if (errno == EAGAIN) {
        starved_ = false;
        return true;
      } else if (errno != ECONNABORTED && errno != EINTR) {
        const std::string cause = std::generic_category().message(errno);
        if (!std::exchange(starved_, true)) host_.handler.notice("accepting is paused: " + cause);
        return false;
      }
    }
    return false;
  }

  void adopt(int descriptor, const tcp::endpoint& peer) {
    Socket socket(io_.get_executor());
    error_code error;
    socket.assign(peer.protocol(), descriptor, error);
    if (error) {
      close(descriptor);
      return;
    }
    Connections added(1);
    const auto place = added.begin();
    *place = std::make_unique<Connection>(host_, std::make_unique<SocketChannel>(std::move(socket)),
                                          peer.address().to_string(), is_loopback(peer.address()),
                                          [this, place] { forget(place); });
    connections_.splice(connections_.end(), added);
    (*place)->start();
  }

  void forget(Connections::iterator place) {
    connections_.erase(place);
    if (host_.stopping && connections_.empty()) io_.stop();
  }

  void keep_sweeping() {
    if (std::exchange(sweeping_, true)) return;
    sweep_timer_.expires_after(kSweepInterval);
    sweep_timer_.async_wait([this](const error_code& /*error*/) {
      sweeping_ = false;
      sweep();
      const bool is_untidy = host_.capacity.tidy(Clock::now());
      if (is_untidy || !connections_.empty() || !accepting_) keep_sweeping();
    });
  }

  void sweep() {
    const Clock::time_point now = Clock::now();
    const Shortage shortage{.of_room = host_.capacity.is_short(),
                            .of_connections = host_.served >= host_.limits.connections ||
                                              (!accepting_ && !host_.stopping)};
    for (const auto& connection : connections_) connection->check(now, shortage);
    if (!host_.stopping) {
      if (!accepting_ && accept_all()) await_clients();
    } else if (now >= shutdown_deadline_ + kLastWait) {
      // A stage that ignores cancellation holds its thread, and would block an orderly exit.
      // In the background, the process and its status are not ours to end.
      if (host_.capacity.load(0).working == 0) return io_.stop();
      if (signals_) std::_Exit(EXIT_SUCCESS);
    } else if (now >= shutdown_deadline_) {
      for (const auto& connection : connections_) connection->give_up();
    }
  }

  void await_signal() {
    signals_->async_wait([this](const error_code& error, int /*signal*/) {
      if (error) return;
      if (!host_.stopping) {
        first_signal_ = Clock::now();
        begin_shutdown();
      } else if (Clock::now() - first_signal_ > kSameSignal) {
        shutdown_deadline_ = std::min(shutdown_deadline_, Clock::now());
      }
      await_signal();
    });
  }

  void begin_shutdown() {
    // Clients in the backlog believe themselves connected, and closing would reset them.
    accept_all();
    acceptor_.close();
    host_.stopping = true;
    host_.handler.notice("stopping once the requests in flight are done");
    shutdown_deadline_ =
        Clock::now() + std::chrono::duration_cast<Clock::duration>(host_.limits.shutdown_time);
    for (const auto& connection : connections_) connection->begin_shutdown();
    if (connections_.empty()) io_.stop();
    keep_sweeping();
  }

  asio::io_context io_{1};
  std::optional<asio::signal_set> signals_;
  asio::steady_timer sweep_timer_{io_};
  tcp::acceptor acceptor_;
  Authority own_;
  Connections connections_;
  ConnectionHost host_;  // After the connections, so that its workers end before they do.
  std::size_t most_open_;
  bool accepting_ = false;
  bool starved_ = false;
  bool sweeping_ = false;
  Clock::time_point first_signal_;
  Clock::time_point shutdown_deadline_;
};

namespace {

// The usual soft limit of 1,024 descriptors is below the default limit of connections.
void allow_all_descriptors() {
  rlimit descriptors{};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) != 0) return;
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
}

// A log whose reader has gone must not end the server. Unlike SIG_IGN, no child inherits this.
void survive_broken_pipes() {
  static_cast<void>(std::signal(SIGPIPE, [](int /*signal*/) {}));
}

}  // namespace

HttpLimits HttpLimits::fitted() const {
  const MemoryBudget budget(memory);
  HttpLimits limits = *this;
  limits.memory = budget.total;
  limits.bytes_in_flight = std::min(bytes_in_flight, budget.in_flight());
  return limits;
}

bool is_loopback_host(const std::string& host) { return is_loopback(find_address(host)); }

void serve_http(const ListenerOptions& options, HttpHandler& handler) {
  allow_all_descriptors();
  survive_broken_pipes();
  Listener(options, handler).run_until_signal();
}

struct BackgroundListener::Running {
  Running(ListenerOptions given, HttpHandler& handler)
      : options(std::move(given)), listener(options, handler), thread([this] { listener.run(); }) {}

  ListenerOptions options;
  Listener listener;
  std::thread thread;
};

BackgroundListener::BackgroundListener(const ListenerOptions& options, HttpHandler& handler)
    : running_(std::make_unique<Running>(options, handler)) {
  survive_broken_pipes();
}

// NOLINTNEXTLINE(bugprone-exception-escape): without memory the thread cannot be stopped.
BackgroundListener::~BackgroundListener() {
  running_->listener.stop();
  running_->thread.join();
}

std::string BackgroundListener::url() const { return running_->listener.url(); }

}  // namespace hopstage
