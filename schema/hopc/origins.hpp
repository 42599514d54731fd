// The nodes that hopc made up around each written one. Lift notes them, and lower uses them again.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage::hopc {

// One thing that a declaration or a pattern does: `name = value`.
struct Step {
  Node declaration;  // null where a pattern assigns
  Node value;
  Node statement;  // null where the declaration holds its value
};
using Steps = std::vector<Step>;

enum class Part : std::uint8_t {
  self,       // of a node that could not keep its id
  statement,  // what stands in its place: a function's J2SNop, a loop's block, a variable's J2SInit
  semicolon,  // the J2SNop that follows it
  holder,     // a pattern's `%tmp`, a rest's `%dots`, a whole form's `%obj`
  carrier,    // the `%0` or `%i` that brings a pattern its value
  keys,       // what a rest leaves out, which only hopc can spell
  unpacking,  // the statement that holds the steps of a function's, loop's or catch's patterns
  block,      // the block around that statement and the body
  fallback,   // the `if` that gives a parameter its default
  defaults,   // the block that holds those
  hoisting,   // the block that holds a function's variables
  spawn,      // the body that starts an async function's generator
  copies,     // the block that gives each turn of a loop its own variables
  inner,      // a class's second declaration
  added,      // the export that `symbol` adds
  body,       // marks a block that was a function's body
  nested,     // marks a block whose declarations hopc nested
};

class Origins {
 public:
  Origins() = default;
  explicit Origins(Program& graph) : graph_(&graph), shared_(graph.node_count()) {}

  void note(Node written, Part part, Node made_up) {
    if (made_up) parts_[key(written, part)] = made_up.id();
  }
  void note(Node written, std::span<const Step> steps) {
    Steps& kept = steps_[written.id()];
    for (const Step& step : steps) {
      kept.push_back({in_graph(step.declaration), in_graph(step.value), in_graph(step.statement)});
    }
  }

  // What hopc holds in a written node's place; null if it has nothing.
  Node of(Node written) const {
    return written.id() < shared_ ? in_graph(written) : part(written, Part::self);
  }
  Node part(Node written, Part part) const {
    const auto found = parts_.find(key(written, part));
    return found != parts_.end() ? Node(*graph_, found->second) : Node();
  }
  const Steps* steps(Node written) const {
    const auto found = steps_.find(written.id());
    return found != steps_.end() ? &found->second : nullptr;
  }

 private:
  static std::uint64_t key(Node written, Part part) {
    return std::uint64_t{written.id()} << 8U | static_cast<std::uint8_t>(part);
  }
  Node in_graph(Node node) const { return node ? Node(*graph_, node.id()) : Node(); }

  Program* graph_ = nullptr;
  std::size_t shared_ = 0;  // ids below it name a node of both trees
  std::unordered_map<std::uint64_t, NodeId> parts_;
  std::unordered_map<NodeId, Steps> steps_;
};

}  // namespace hopstage::hopc
