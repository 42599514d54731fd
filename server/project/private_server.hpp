// A server for one command: on a free loopback port, behind a token of its own, with no log.

#pragma once

#include <string>

#include "server/service/service.hpp"

namespace hopstage {

class PrivateServer {
 public:
  // Takes the limits and the compile settings from `options`. Requests still in flight when it
  // ends are cancelled.
  PrivateServer(ServiceOptions options, StageSource& stages);

  std::string url() const { return listener_.url(); }
  // Keep it out of command lines, which every user can read.
  const std::string& token() const { return options_.listener.token; }

 private:
  ServiceOptions options_;
  Service service_;
  BackgroundListener listener_;
};

}  // namespace hopstage
