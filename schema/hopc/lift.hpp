// From hopc's graph to the written tree, and back. Only this folder knows hopc's made-up shapes.
//
// The tree is a second Program, in which a node has the id of the node that hopc holds in its
// place. Lifting leaves hopc's graph as it is, so whatever no stage touches needs no way back.
#pragma once

#include <memory>

#include "schema/graph/program.hpp"
#include "schema/hopc/origins.hpp"

namespace hopstage {

// From the driver line in the request's config, or else from the graph.
Phase find_phase(Program& graph);

struct Lifted {
  std::unique_ptr<Program> tree;  // sealed
  hopc::Origins origins;
};

// The graph must have no cycle among its children. A form that is not whole stays as it is.
Lifted lift(Program& graph);

// Carries the tree's edits into the graph that it was lifted from. Raises `not-for-hopc` (422).
void lower(const Lifted& lifted, Program& graph);

// The graph that hopc would have for a whole written tree, at the tree's phase. `classes` is the
// table of that hopc. Raises `not-for-hopc` for what it cannot compile.
std::unique_ptr<Program> lower_whole(Program& tree, std::shared_ptr<const ClassTable> classes);

}  // namespace hopstage
