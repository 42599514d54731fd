#include "stages/user/process/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"

namespace hopstage {
namespace {

Error not_started(std::string_view what, int cause) {
  return {500, "stage-not-started",
          fmt::format("cannot {}: {}", what, std::generic_category().message(cause))};
}

Descriptor::Ends ends_of(int result, const std::array<int, 2>& numbers) {
  if (result != 0) throw not_started("connect to a child process", errno);
  Descriptor::Ends ends{Descriptor(numbers[0]), Descriptor(numbers[1])};
  fcntl(numbers[0], F_SETFL, O_NONBLOCK);
  return ends;
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(std::vector<std::string> variables) {
  const std::size_t added = variables.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    const auto overrides = [&](const std::string& ours) { return ours.starts_with(name); };
    if (name != "HOPSTAGE_TOKEN=" &&
        std::none_of(variables.begin(), variables.begin() + added, overrides)) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

// We hold both ends of the pipe and never use it. However we end, the kernel closes one of them
// first, and reports that to the other's owner with the signal of our choice.
void kill_on_close(const Descriptor::Ends& pipe, pid_t group) {
  for (const int end : {pipe.ours.number(), pipe.theirs.number()}) {
    fcntl(end, F_SETOWN, -group);
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) throw not_started("connect to a child process", errno);
}

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

Descriptor Descriptor::holding(std::string_view bytes) {
  Descriptor file(memfd_create("hopstage-input", MFD_CLOEXEC));
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(file.number(), bytes.data() + done, bytes.size() - done, done));
    if (count < 0) throw not_started("hold a child process's input", errno);
    done += count;
  }
  return file;
}

Descriptor::Ends Descriptor::pipe() {
  std::array<int, 2> numbers{};
  return ends_of(pipe2(numbers.data(), O_CLOEXEC), numbers);
}

Descriptor::Ends Descriptor::sockets() {
  std::array<int, 2> numbers{};
  return ends_of(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data()), numbers);
}

bool Descriptor::read_into(const Sink& sink) {
  if (!is_open()) return false;
  std::array<char, 64 << 10> bytes;
  const ssize_t count = TEMP_FAILURE_RETRY(read(number_, bytes.data(), bytes.size()));
  if (count > 0) {
    sink({bytes.data(), static_cast<std::size_t>(count)});
  } else if (count == 0 || errno != EAGAIN) {
    *this = Descriptor();
  }
  return count > 0;
}

std::string ExitStatus::text() const {
  if (!signalled) return fmt::format("exited with status {}", number);
  const char* const name = sigabbrev_np(number);
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", number);
}

int spawn_command(pid_t& id, const Command& command, const posix_spawn_file_actions_t* actions,
                  const posix_spawnattr_t* attributes) {
  // Inherited from a parent that ignores it, SIGCHLD would take the exit status from us.
  struct sigaction on_exit {};
  sigaction(SIGCHLD, nullptr, &on_exit);
  if (on_exit.sa_handler == SIG_IGN) signal(SIGCHLD, SIG_DFL);

  const std::vector<std::string> variables = environment_with(command.variables);
  const std::vector<char*> environment = pointers_to(variables);
  const std::vector<char*> words = pointers_to(command.words);
  return posix_spawnp(&id, words[0], actions, attributes, words.data(), environment.data());
}

ChildProcess::ChildProcess(const Command& command, std::initializer_list<int> descriptors) {
  // Copies above the child's numbers, so that putting one in place cannot overwrite another.
  std::vector<Descriptor> copies;
  for (const int number : descriptors) {
    copies.emplace_back(fcntl(number, F_DUPFD_CLOEXEC, static_cast<int>(descriptors.size())));
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int failure = 0;
  for (std::size_t index = 0; index < copies.size() && failure == 0; ++index) {
    failure = posix_spawn_file_actions_adddup2(&actions, copies[index].number(), index);
  }
  // The server's sockets are not close-on-exec.
  if (failure == 0) failure = posix_spawn_file_actions_addclosefrom_np(&actions, copies.size());
  if (failure == 0 && !command.folder.empty()) {
    failure = posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  if (failure == 0) failure = spawn_command(id_, command, &actions, &attributes);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) {
    kill_on_close(lifeline_, id_);
    return;
  }
  Error error = not_started("run " + printable(command.words[0]), failure);
  if (command.words[0] == "node") {
    error.advice = "Install Node 18.19 or newer, and put it in PATH.";
  } else if (failure == ENOENT || failure == ENOEXEC) {
    error.advice = "A script's first line must be `#!` and the path of an installed interpreter.";
  }
  throw std::move(error);
}

ChildProcess::~ChildProcess() {
  kill_group();
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  // As a container's first process, we inherit the rest of the group.
  while (TEMP_FAILURE_RETRY(waitpid(-id_, nullptr, 0)) > 0) {
  }
}

std::optional<ExitStatus> ChildProcess::status(int milliseconds) const {
  using std::chrono::microseconds;
  const auto end = Deadline::Clock::now() + std::chrono::milliseconds(milliseconds);
  for (microseconds pause(50);; pause = std::min(pause * 2, microseconds(2000))) {
    // The child stays unreaped until the destructor, so that no other process can take its id.
    siginfo_t info{};
    if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return ExitStatus{false, -1};
    if (info.si_pid != 0) return ExitStatus{info.si_code != CLD_EXITED, info.si_status};
    if (Deadline::Clock::now() >= end) return std::nullopt;
    std::this_thread::sleep_for(pause);
  }
}

void ChildProcess::interrupt() const { kill(id_, SIGINT); }

void ChildProcess::kill_group() const {
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);  // it may have joined another group
}

ExitStatus run_to_end(const Command& command, Descriptor input, const Sink& output,
                      const Sink& errors, const Deadline& deadline) {
  Descriptor::Ends out = Descriptor::pipe();
  Descriptor::Ends err = Descriptor::pipe();
  const ChildProcess child(command, {input.number(), out.theirs.number(), err.theirs.number()});
  input = {};
  out.theirs = {};
  err.theirs = {};
  const auto read_some = [&] {
    deadline.check();
    const bool read = out.ours.read_into(output);
    return err.ours.read_into(errors) || read;
  };
  std::optional<ExitStatus> status;
  while (!status) {
    const bool open = out.ours.is_open() || err.ours.is_open();
    std::array<pollfd, 2> waiting{{{out.ours.number(), POLLIN}, {err.ours.number(), POLLIN}}};
    if (open) poll(waiting.data(), waiting.size(), kWatchMilliseconds);
    read_some();
    status = child.status(open ? 0 : kWatchMilliseconds);
  }
  // What it left running may hold the pipes open for ever.
  child.kill_group();
  while (read_some()) {
  }
  return *status;
}

}  // namespace hopstage
