// Keeps Node workers warm between requests.
#pragma once

#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stages/stage.hpp"
#include "stages/user/script/node_worker.hpp"

namespace hopstage {

// True if NODE_OPTIONS makes every Node process wait for a debugger.
bool node_waits_for_debugger();

// A request never waits for a worker: the server's threads bound how many are busy.
class NodePool {
 public:
  // Dropping a lease ends its worker.
  struct Lease {
    std::string script;
    std::unique_ptr<NodeWorker> worker;
    TreeKind tree = TreeKind::written;  // that the script asks for
    std::vector<Message> early;         // what it printed while loading, for its first request
    // Null until the first request; it then serves only programs with these classes.
    std::shared_ptr<const ClassTable> classes;
    std::string leftover;  // what a request left under way in it, if anything
  };
  using Log = std::function<void(const std::string& line)>;

  NodePool(Log log, std::optional<int> debugger_port)
      : log_(std::move(log)), debugger_port_(debugger_port) {}
  NodePool(const NodePool&) = delete;
  NodePool& operator=(const NodePool&) = delete;
  ~NodePool();

  std::unique_ptr<NodeWorker> start(const std::string& script) const;
  // True if Node wrote these bytes about a debugger. They go to the log, as someone is waiting.
  bool relay_debugger_notice(std::string_view bytes) const;

  // Both give nothing unless an idle worker has loaded the script as it is now.
  std::optional<TreeKind> tree_of(const std::string& script);
  std::optional<Lease> take(const std::string& script, const ClassTable& classes);
  // A worker with work left over serves no one else.
  void give_back(Lease lease);
  void drop_stale();

 private:
  void retire(Lease lease);

  Log log_;
  std::optional<int> debugger_port_;
  std::mutex mutex_;
  std::list<Lease> idle_;                 // the last used first
  std::list<std::future<void>> leaving_;  // each waits for a retired worker, the oldest first
  std::set<std::string> untidy_;          // the scripts whose leftovers the log has told of
};

}  // namespace hopstage
