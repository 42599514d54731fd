// Child processes that inherit nothing by accident and leave nothing behind.
#pragma once

#include <spawn.h>
#include <sys/types.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/base/limits.hpp"

namespace hopstage {

// How long a wait may go without looking at the deadline and at the child.
inline constexpr int kWatchMilliseconds = 20;

using Sink = std::function<void(std::string_view bytes)>;

// Owns a close-on-exec file descriptor. The makers raise `stage-not-started`.
class Descriptor {
 public:
  struct Ends;

  Descriptor() = default;
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  // A file in memory. Unlike a pipe it needs no feeding, and a child need not read it.
  static Descriptor holding(std::string_view bytes);
  static Ends pipe();  // from the child
  static Ends sockets();

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  // Passes on some of what is waiting, and closes at the end. False if nothing was waiting.
  bool read_into(const Sink& sink);

 private:
  int number_ = -1;
};

struct Descriptor::Ends {
  Descriptor ours;  // never blocks
  Descriptor theirs;
};

struct Command {
  std::vector<std::string> words;      // the first is looked up in PATH unless it has a slash
  std::vector<std::string> variables;  // NAME=value, beside our own environment
  std::string folder;                  // where a ChildProcess starts; empty for ours
};

// `posix_spawnp` for a command: 0, or the cause of the failure.
int spawn_command(pid_t& id, const Command& command, const posix_spawn_file_actions_t* actions,
                  const posix_spawnattr_t* attributes);

struct ExitStatus {
  bool operator==(const ExitStatus&) const = default;
  // "exited with status 3", or "was killed by SIGSEGV".
  std::string text() const;

  bool signalled = false;
  int number = 0;
};

// Leads a process group of its own, which ends with this object, or with our process if that is
// killed.
class ChildProcess {
 public:
  // The descriptors become the child's 0, 1, 2 and so on. Raises `stage-not-started`.
  ChildProcess(const Command& command, std::initializer_list<int> descriptors);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Empty if it is still running after that many milliseconds.
  std::optional<ExitStatus> status(int milliseconds = 0) const;
  void interrupt() const;
  void kill_group() const;

 private:
  Descriptor::Ends lifeline_ = Descriptor::pipe();
  pid_t id_ = 0;
};

// Raises what the deadline or a sink raises, having ended the child.
ExitStatus run_to_end(const Command& command, Descriptor input, const Sink& output,
                      const Sink& errors, const Deadline& deadline);

}  // namespace hopstage
