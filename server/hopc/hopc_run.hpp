// `hopstage hopc`: runs hopc with a pipeline in its driver.

#pragma once

#include <string>
#include <vector>

#include "server/service/service.hpp"

namespace hopstage {

struct HopcRun {
  std::string pipeline;
  std::vector<std::string> arguments;
  std::string after = "syntax";
  std::string hopc = "hopc";
  std::string url;    // Empty for a private server.
  std::string token;  // Of the server at `url`.
  ServiceOptions service;
};

// Gives hopc's status, or raises the signal that ended it. Throws `Error` if it cannot get so far.
int run_hopc(const HopcRun& run, StageSource& stages);

}  // namespace hopstage
