#include "stages/user/process/asked_tree.hpp"

#include <fmt/core.h>

namespace hopstage {

TreeKind tree_asked_for(std::string_view name, std::string_view how) {
  for (const TreeKind tree : {TreeKind::written, TreeKind::hopc}) {
    if (name == name_of(tree)) return tree;
  }
  throw Error(500, "bad-stage-tree",
              fmt::format("the stage asks for the tree {}, which is neither `written` nor `hopc`",
                          quoted_excerpt(name)))
      .hint(fmt::format("For hopc's own graph, write: {}", how));
}

void check_tree_given(const Program& program, TreeKind asked) {
  if (program.tree() == asked || program.phase() == Phase::later) return;
  throw Error(503, "stage-changed", "the stage asked for another tree when this request began")
      .hint("Send the request again.");
}

}  // namespace hopstage
