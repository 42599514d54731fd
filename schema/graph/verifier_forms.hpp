// The verifier's rules that span several nodes: what types alone cannot say of a form.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// A node is `named` if it is a declaration that only a function or class holds, as its own name,
// `this` or `arguments`, or only an export; or if it is one of hopc's own, outside the written
// tree.
enum class Mark : std::uint8_t { absent, in_tree, named };
using Marks = std::vector<Mark>;  // by node

struct FormFault {
  enum class Rule : std::uint8_t { wrong_type, misplaced, bad_form, broken_chain };

  std::pair<NodeId, Field> key() const { return {node, field}; }

  NodeId node;
  Field field;
  Rule rule;
  std::string_view text;
  Value found;  // for wrong_type and misplaced
};

// In `a?.b.c`, the link `.c` is skipped when its guard `?.b` finds nothing.
struct GuardedLink {
  NodeId link;
  NodeId guard;
};

std::vector<GuardedLink> find_guarded_links(Program& program);

// Sorted by key. The tree has no cycle, but its fields may hold anything.
std::vector<FormFault> find_form_faults(Program& program, const Marks& marks,
                                        std::span<const GuardedLink> guarded_before = {});

// By node: 1 only if it and all that it leads to are new, each made after what it holds.
using AllNew = std::vector<std::uint8_t>;

// True if the new and edited nodes show by themselves that a tree with no fault has gained none.
// False says nothing: the fault may be in a node that has left the tree. They hold no cycle.
bool forms_are_plainly_whole(Program& program, std::span<const Program::Edit> edits,
                             const AllNew& all_new, std::span<const GuardedLink> guarded_before);

[[noreturn]] void refuse_form(Program& program, const FormFault& fault);

}  // namespace hopstage
