// Keeps Node workers warm between requests.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "stages/stage.hpp"
#include "stages/user/script/node_worker.hpp"

namespace hopstage {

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
  };

  NodePool() = default;
  NodePool(const NodePool&) = delete;
  NodePool& operator=(const NodePool&) = delete;
  ~NodePool();

  // Both give nothing unless an idle worker has loaded the script as it is now.
  std::optional<TreeKind> tree_of(const std::string& script);
  std::optional<Lease> take(const std::string& script, const ClassTable& classes);
  void give_back(Lease lease);
  void drop_stale();

 private:
  std::mutex mutex_;
  std::list<Lease> idle_;  // the last used first
};

}  // namespace hopstage
