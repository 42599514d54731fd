#include "server/project/private_server.hpp"

#include <utility>

#include "server/http/access.hpp"
#include "server/http/memory_budget.hpp"

namespace hopstage {

namespace {

ServiceOptions made_private(ServiceOptions options) {
  options.listener.port = 0;
  options.listener.token = random_name();
  options.listener.limits.shutdown_time = Seconds(0);
  // The only client is the user's own, so as for `hopstage run`, only the machine limits memory.
  options.listener.limits.memory = 4 * MemoryBudget(0).total;
  options.listener.limits.growth = 0;
  options.log_format = LogFormat::off;
  options.runs.count = 0;
  const std::string& folder = options.compile.reports_folder;
  options.reports_note = folder.empty() ? "give --reports DIR to keep them" : folder;
  return options;
}

}  // namespace

PrivateServer::PrivateServer(ServiceOptions options, StageSource& stages)
    : options_(made_private(std::move(options))),
      service_(options_, stages),
      listener_(options_.listener, service_) {}

}  // namespace hopstage
