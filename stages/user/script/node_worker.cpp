#include "stages/user/script/node_worker.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/embedded.hpp"
#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "schema/classes/class_table.hpp"
#include "stages/user/process/transcript.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kWorkerFolder = "stages/user/script/worker/";
// For a process that is sure to end, but may have to wait its turn on a busy machine.
constexpr int kGraceMilliseconds = 3000;

// What worker/bootstrap.js reads from its standard input.
std::string setup_for(const std::string& script, std::optional<int> debugger_port) {
  nlohmann::json setup{{"script", valid_utf8(script)}};
  if (debugger_port) setup["debuggerPort"] = *debugger_port;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with(kWorkerFolder)) {
      setup["sources"][std::string(file.path.substr(kWorkerFolder.size()))] = file.text;
    }
  }
  for (std::size_t known = 0; known < static_cast<std::size_t>(Class::Unknown); ++known) {
    setup["classNames"].push_back(name_of(static_cast<Class>(known)));
  }
  return setup.dump();
}

// Handlers in Hop's style recurse, and V8's default uses only an eighth of the usual stack.
std::string stack_size_flag() {
  constexpr rlim_t kUsual = 8 << 20;
  rlimit stack{kUsual, kUsual};
  getrlimit(RLIMIT_STACK, &stack);
  return "--stack-size=" + std::to_string(std::min(stack.rlim_cur, 8 * kUsual) / 1024 * 3 / 4);
}

}  // namespace

NodeWorker::NodeWorker(const std::string& script, std::optional<int> debugger_port) {
  files_[script] = FileStamp::of(script);
  const Descriptor setup = Descriptor::holding(setup_for(script, debugger_port));
  Descriptor::Ends output = Descriptor::pipe();
  Descriptor::Ends doorbell = Descriptor::sockets();
  Descriptor::Ends channel = Descriptor::sockets();
  const std::string bootstrap(embedded_file("stages/user/script/worker/bootstrap.js"));
  process_.emplace(
      Command{{"node", "--trace-sigint", "--experimental-vm-modules", stack_size_flag(), "--eval",
               bootstrap}},
      std::initializer_list<int>{setup.number(), output.theirs.number(), output.theirs.number(),
                                 doorbell.theirs.number(), channel.theirs.number()});
  output_ = std::move(output.ours);
  doorbell_ = std::move(doorbell.ours);
  channel_ = std::move(channel.ours);
}

void NodeWorker::start_job(std::string_view packet, const Watch& watch) {
  if (TEMP_FAILURE_RETRY(::send(doorbell_.number(), "!", 1, MSG_NOSIGNAL)) != 1) report_exit(watch);
  send(packet, watch);
}

void NodeWorker::send(std::string_view packet, const Watch& watch) {
  while (!packet.empty()) {
    const ssize_t count = ::send(channel_.number(), packet.data(), packet.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      packet.remove_prefix(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      wait_for(POLLOUT, watch);
    } else {
      report_exit(watch);
    }
  }
}

void NodeWorker::receive(Buffer& packet, std::size_t limit, const Watch& watch) {
  std::uint32_t words = 0;
  packet.truncate(0);
  wait_for(POLLIN, watch);
  read_exactly(packet, sizeof words, watch);
  std::memcpy(&words, packet.data(), sizeof words);
  if (words * sizeof words > limit) throw too_much_output("bytes at once (--max-reply)", limit);
  if (words > 1) read_exactly(packet, (words - 1) * sizeof words, watch);
}

void NodeWorker::read_exactly(Buffer& packet, std::size_t count, const Watch& watch) {
  while (count > 0) {
    const ssize_t got = read(channel_.number(), packet.prepare(count), count);
    if (got > 0) {
      packet.commit(got);
      count -= got;
    } else if (got < 0 && (errno == EAGAIN || errno == EINTR)) {
      wait_for(POLLIN, watch);
    } else {
      report_exit(watch);
    }
  }
}

void NodeWorker::wait_for(short event, const Watch& watch) {
  for (;;) {
    watch.deadline.check();
    std::array<pollfd, 2> waiting{{{channel_.number(), event}, {output_.number(), POLLIN}}};
    poll(waiting.data(), waiting.size(), kWatchMilliseconds);
    if (waiting[1].revents != 0) output_.read_into(watch.output);
    if (waiting[0].revents != 0) return;
    if (process_->status()) report_exit(watch);
  }
}

void NodeWorker::report_exit(const Watch& watch) {
  const std::optional<ExitStatus> status = process_->status(kGraceMilliseconds);
  process_->kill_group();
  while (output_.read_into(watch.output)) watch.deadline.check();
  throw Error(500, "stage-crashed",
              "the stage's Node process " + (status ? status->text() : "closed its connection"));
}

bool NodeWorker::took_job() {
  return doorbell_.read_into([](std::string_view) {});
}

std::string NodeWorker::stack_of_hang() {
  constexpr std::size_t kLongest = 1 << 20;
  discard_output();
  process_->interrupt();
  process_->status(kGraceMilliseconds);
  std::string printed;
  const auto keep = [&](std::string_view bytes) { printed += bytes; };
  while (printed.size() < kLongest && output_.read_into(keep)) {
  }
  const std::size_t start = printed.rfind("KEYBOARD_INTERRUPT");
  return start != std::string::npos ? printed.substr(start) : "";
}

void NodeWorker::depend_on(const std::string& file) {
  // One that changed after the worker started may have been read either before or after.
  FileStamp stamp = FileStamp::of(file);
  if (stamp.changed > started_) stamp.changed = 0;
  files_.emplace(file, stamp);
}

bool NodeWorker::is_current() const {
  const auto unchanged = [](const auto& file) { return FileStamp::of(file.first) == file.second; };
  return !process_->status() && std::ranges::all_of(files_, unchanged);
}

void NodeWorker::discard_output() {
  // One read empties a pipe of the usual size.
  output_.read_into([](std::string_view) {});
}

void NodeWorker::dismiss() { doorbell_ = {}; }

void NodeWorker::await_exit() const { process_->status(kGraceMilliseconds); }

}  // namespace hopstage
