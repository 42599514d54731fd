#include "server/exec/module_channels.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cstdio>
#include <future>
#include <list>
#include <system_error>

#include "schema/base/error.hpp"
#include "server/http/refusals.hpp"

namespace hopstage {

namespace {

constexpr std::size_t kNumberSize = 4;

std::string number_bytes(std::size_t number) {
  std::string bytes(kNumberSize, '\0');
  boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(bytes.data()), number);
  return bytes;
}

bool is_whole_request(const std::string& bytes) {
  return bytes.size() >= kNumberSize &&
         bytes.size() - kNumberSize >=
             boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(bytes.data()));
}

std::string_view take_field(std::string_view& request) {
  const std::string_view field = request.substr(0, request.find('\0'));
  request.remove_prefix(std::min(field.size() + 1, request.size()));
  return field;
}

}  // namespace

ModuleChannels::ModuleChannels(std::string folder, Answer answer)
    : folder_(std::move(folder)),
      answer_(std::move(answer)),
      door_(make_pipe("door", O_RDWR)),
      tickets_(make_pipe("tickets", O_RDWR)),
      doorkeeper_([this] { admit(); }) {}

ModuleChannels::~ModuleChannels() {
  ending_.theirs = Descriptor();
  doorkeeper_.join();
}

// Open for both reading and writing, a pipe neither waits for its other end nor raises SIGPIPE.
Descriptor ModuleChannels::make_pipe(const std::string& name, int access) const {
  const std::string path = folder_ + "/" + name;
  const int number =
      mkfifo(path.c_str(), 0600) == 0 ? open(path.c_str(), access | O_NONBLOCK | O_CLOEXEC) : -1;
  if (number >= 0) return Descriptor(number);
  const std::string cause = std::generic_category().message(errno);
  throw Error(500, "cannot-write", "cannot make the pipe " + path + ": " + cause);
}

void ModuleChannels::admit() {
  std::list<std::future<void>> clients;
  try {
    for (std::size_t count = 0; wait_to_read(door_); ++count) {
      char knock = 0;
      if (read(door_.number(), &knock, 1) != 1) continue;
      clients.remove_if([](const std::future<void>& client) {
        return client.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      const std::string stem = std::to_string(count);
      clients.push_back(std::async(
          std::launch::async,
          // The pipes close as soon as it returns, so that a client never waits in vain.
          [this](Descriptor requests, Descriptor replies) {  // NOLINT(performance-*)
            serve(requests, replies);
          },
          make_pipe(stem + ".in", O_RDONLY), make_pipe(stem + ".out", O_RDWR)));
      send(number_bytes(count), tickets_, door_);
    }
  } catch (...) {
    static_cast<void>(std::fputs(current_error().text().c_str(), stderr));
  }
  door_ = Descriptor();
  tickets_ = Descriptor();
}

void ModuleChannels::serve(const Descriptor& requests, const Descriptor& replies) const {
  std::string bytes;
  std::array<char, 1 << 16> piece;
  while (wait_to_read(requests)) {
    const ssize_t size = read(requests.number(), piece.data(), piece.size());
    if (size <= 0) return;
    bytes.append(piece.data(), size);
    if (!is_whole_request(bytes)) continue;
    std::string_view request = std::string_view(bytes).substr(kNumberSize);
    const std::string_view verb = take_field(request);
    const std::string path(take_field(request));
    const std::string reply = answer_(verb, path, request);
    if (!send(number_bytes(reply.size()) + reply, replies, requests)) return;
    bytes.clear();
  }
}

bool ModuleChannels::wait_to_read(const Descriptor& pipe) const {
  std::array<pollfd, 2> watched{{{pipe.number(), POLLIN, 0}, {ending_.ours.number(), POLLIN, 0}}};
  TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1));
  return (watched[0].revents & POLLIN) != 0 && watched[1].revents == 0;
}

bool ModuleChannels::send(std::string_view bytes, const Descriptor& replies,
                          const Descriptor& requests) const {
  while (true) {
    const ssize_t size = write(replies.number(), bytes.data(), bytes.size());
    if (size > 0) bytes.remove_prefix(size);
    if (bytes.empty()) return true;
    std::array<pollfd, 3> watched{{{replies.number(), POLLOUT, 0},
                                   {requests.number(), 0, 0},
                                   {ending_.ours.number(), POLLIN, 0}}};
    TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1));
    if (watched[1].revents != 0 || watched[2].revents != 0) return false;
  }
}

}  // namespace hopstage
