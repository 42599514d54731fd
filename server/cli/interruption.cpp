#include "server/cli/interruption.hpp"

namespace hopstage {

namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> received_signal = 0;

}  // namespace

Interruption::Interruption() {
  struct sigaction action {};
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  action.sa_handler = [](int signal) {
    received_signal = signal;
    interrupted = true;
  };
  sigaction(SIGINT, &action, &on_interrupt_);
  sigaction(SIGTERM, &action, &on_terminate_);
}

Interruption::~Interruption() {
  sigaction(SIGINT, &on_interrupt_, nullptr);
  sigaction(SIGTERM, &on_terminate_, nullptr);
  if (interrupted) static_cast<void>(std::raise(received_signal));
}

const std::atomic<bool>& Interruption::requested() { return interrupted; }

}  // namespace hopstage
