// Rebuilds what the URL dialect's tree leaves out: each use's declaration, and some positions.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "schema/base/symbol_table.hpp"
#include "schema/graph/program.hpp"

namespace hopstage::wire {

class UrlLinker {
 public:
  explicit UrlLinker(Program& program) : program_(&program) {}

  static bool cares_for(const ClassInfo& info) {
    return info.is(Class::J2SDecl) || info.is(Class::J2SBindExit) || info.is(Class::J2SExport);
  }
  // Takes a node that has been read whole. Gives the node that stands for it: a shared
  // declaration is written once for each parent, and the first counts.
  Node finish(Node node);
  void add_use(NodeId user, std::uint8_t slot, std::int64_t key) {
    uses_.push_back({key, user, slot});
  }
  void link();

 private:
  struct Use {
    std::int64_t key;
    NodeId user;
    std::uint8_t slot;
  };

  Node stand_in_for(Node user, std::int64_t key);

  Program* program_;
  boost::unordered_flat_map<std::int64_t, NodeId, SeededHash> declarations_;
  std::vector<Use> uses_;
  std::vector<Node> exports_;
};

}  // namespace hopstage::wire
