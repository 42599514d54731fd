// Keeps Node workers warm between requests.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "stages/user/script/node_worker.hpp"

namespace hopstage {

// A request never waits for a worker: the server's threads bound how many are busy.
class NodePool {
 public:
  // Dropping a lease ends its worker.
  struct Lease {
    std::string key;
    std::unique_ptr<NodeWorker> worker;
  };

  NodePool() = default;
  NodePool(const NodePool&) = delete;
  NodePool& operator=(const NodePool&) = delete;
  ~NodePool();

  Lease take(const std::string& script, const ClassTable& classes);
  void give_back(Lease lease);
  void drop_stale();

 private:
  std::mutex mutex_;
  std::list<Lease> idle_;  // the last used first
};

}  // namespace hopstage
