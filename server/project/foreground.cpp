#include "server/project/foreground.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"

namespace hopstage {

namespace {

std::atomic<pid_t> running_command = 0;
std::atomic<int> ending_signal = 0;
std::atomic<bool> signal_came = false;

void relay_signal(int signal, siginfo_t* origin, void* /*context*/) {
  const int kept_errno = errno;
  ending_signal = signal;
  signal_came = true;
  // A terminal's keys signal the whole group, so the command has these already.
  const bool from_keys = origin->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
  const pid_t command = running_command;
  if (command != 0 && !from_keys) kill(command, signal);
  errno = kept_errno;
}

}  // namespace

Foreground::Foreground() {
  struct sigaction relay {};
  relay.sa_flags = SA_SIGINFO | SA_RESTART;
  relay.sa_sigaction = relay_signal;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler == SIG_IGN) continue;  // As under `nohup`; the command inherits that.
    sigaction(signal, &relay, nullptr);
    replaced_.emplace_back(signal, before);
  }
}

Foreground::~Foreground() {
  for (const auto& [signal, before] : replaced_) sigaction(signal, &before, nullptr);
  if (ending_signal == 0) return;
  prctl(PR_SET_DUMPABLE, 0);  // Our core would replace the command's.
  static_cast<void>(std::signal(ending_signal, SIG_DFL));
  static_cast<void>(std::raise(ending_signal));
}

Deadline Foreground::until_signal() const { return {.cancelled = &signal_came}; }

int Foreground::run(const Command& command) const {
  until_signal().check();
  pid_t id = 0;
  if (const int cause = spawn_command(id, command, nullptr, nullptr); cause != 0) {
    throw Error(500, "command-not-started",
                fmt::format("cannot run {}: {}", printable(command.words[0]),
                            std::generic_category().message(cause)));
  }
  running_command = id;
  if (signal_came) kill(id, ending_signal);

  // It stays unreaped until no signal can be sent to its id.
  siginfo_t end{};
  TEMP_FAILURE_RETRY(waitid(P_PID, id, &end, WEXITED | WNOWAIT));
  running_command = 0;
  TEMP_FAILURE_RETRY(waitpid(id, nullptr, 0));

  const bool exited = end.si_code == CLD_EXITED;
  ending_signal = exited ? 0 : end.si_status;
  signal_came = false;
  constexpr int kShellSignalBase = 128;
  return exited ? end.si_status : kShellSignalBase + end.si_status;
}

}  // namespace hopstage
