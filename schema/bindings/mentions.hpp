// The first half of the analysis: one walk that lists scopes, declarations and uses. It matches no
// names.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "schema/bindings/binding_table.hpp"

namespace hopstage {

struct DeclarationMention {
  NodeId node;
  Value name;
  const Scope* scope;
  // Set for a function in a block of sloppy code, which moves there unless its name is taken.
  const Scope* hoists_to;
  BindingKind kind;
  bool entangled = false;
};

struct UseMention {
  // How its binding is found.
  enum class By : std::uint8_t {
    declaration,  // the node points at it; by name, if that is not in the tree
    name,
    global,  // `symbol` has run, and did not resolve it
  };

  NodeId node;
  Value name;
  Value loc;
  Value initial_value;  // for Access::initialise
  Access access;
  By by;
  const Scope* scope;
};

struct Mentions {
  std::vector<WalkedNode> walked;
  std::deque<Scope> scopes;
  std::vector<const Scope*> scope_by_node;
  std::vector<DeclarationMention> declarations;
  std::vector<UseMention> uses;
  std::vector<const Scope*> grown_by_eval;  // a sloppy `eval` may declare variables in these
};

Mentions collect_mentions(Program& program);

// The field in which a declaration keeps its name.
Field name_field(Node declaration);

}  // namespace hopstage
