// Which tree a user's stage asks for.
#pragma once

#include <string_view>

#include "stages/stage.hpp"

namespace hopstage {

// Raises `bad-stage-tree` unless the name is "written" or "hopc". `how` is the right way to ask.
TreeKind tree_asked_for(std::string_view name, std::string_view how);

inline Needs needs_of(TreeKind asked) {
  return asked == TreeKind::hopc ? Needs::hopc_graph : Needs::written_tree;
}

// Raises `stage-changed` if the file has changed its mind since the pipeline asked it.
void check_tree_given(const Program& program, TreeKind asked);

}  // namespace hopstage
