// The scopes and bindings of a program at one moment.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

enum class ScopeKind : std::uint8_t {
  program,
  own_name,    // around a function or class expression that has a name
  parameters,  // also around a class's field values and static blocks, which run as methods do
  body,        // of a function or a static block: where its `var`s go
  block,       // also a `for` or a `switch`
  caught,
  with,
  client,  // Hop's `~{ }`: one for the page, with no parent, and one within it for each handler
};

struct Scope {
  ScopeKind kind;
  bool strict = false;
  bool seen_by_eval = false;  // a direct `eval` here or further in can reach its names
  Node node;
  const Scope* parent = nullptr;
  const Scope* function = nullptr;  // the nearest `parameters` scope, or else the program's
  // The parameters of a function or a `catch`, and its body, are each other's partners.
  const Scope* partner = nullptr;
  bool has_expressions = false;  // of parameters: some have a default or a computed key
  std::uint32_t index = 0;       // in BindingTable::scopes()
  std::uint32_t entered = 0;     // with `left`, its interval in a walk of the scopes
  std::uint32_t left = 0;

  // True for itself too.
  bool encloses(const Scope& other) const {
    return entered <= other.entered && other.entered < left;
  }
};

enum class BindingKind : std::uint8_t {
  var,
  let,
  constant,
  function,
  service,
  class_,
  parameter,
  caught,
  import,
  arguments,
  global,  // declared nowhere in the program, or only in hopc's headers
};

// As scripts and the JSON form spell it.
constexpr std::string_view name_of(BindingKind kind) {
  constexpr std::string_view kKinds[] = {"var",     "let",       "const",     "function",
                                         "service", "class",     "parameter", "catch",
                                         "import",  "arguments", "global"};
  return kKinds[static_cast<std::size_t>(kind)];
}

enum class Access : std::uint8_t {
  read,
  write,
  update,      // `+=` and `++` read and write
  initialise,  // the declaration gives it a value
  exported,
};

struct Use {
  // A J2SRef, J2SUnresolvedRef or J2SWithRef; the declaration that initialises it; or a J2SExport.
  Node node;
  const Scope* scope = nullptr;
  Value loc;  // the node's, at hand without a visit to it
  Access access = Access::read;
  bool dynamic = false;  // a `with` or an `eval` may take the name at run time
};

struct Binding {
  std::string_view name;
  BindingKind kind;
  bool captured = false;    // used in a function within its own
  bool reassigned = false;  // written, or initialised more than once
  bool exported = false;
  bool dynamic = false;              // has a dynamic use, or a direct `eval` can reach it
  bool entangled = false;            // its name matters to another, as in `catch (e) { var e = 1 }`
  std::uint32_t index = 0;           // in BindingTable::bindings()
  std::uint32_t reads = 0;           // Access::read and Access::update
  std::uint32_t writes = 0;          // Access::write and Access::update
  const Scope* scope = nullptr;      // null for a global
  const Binding* shadows = nullptr;  // the declared binding that it hid, before any rename
  // Each is a J2SDecl, a J2SImportName, or a J2SClass for its own name. `var x; var x` has two.
  // A global has none, nor has `arguments`.
  std::span<const Node> declarations;
  std::span<const Use> uses;  // in the order of the walk
  Node initial_value;         // of its first initialiser, if it has one

  Node declaration() const { return declarations.empty() ? Node() : declarations.front(); }
};

struct WalkedNode {
  NodeId node;
  std::uint32_t depth;
};

// Made in one walk, in linear time. `this`, `super` and labels are not bindings.
class BindingTable {
 public:
  explicit BindingTable(Program& program);
  BindingTable(const BindingTable&) = delete;
  BindingTable& operator=(const BindingTable&) = delete;

  // What a node declares or uses. Null for any other node, and for one that is not in the tree.
  const Binding* binding_of(Node node) const;
  // The scope that a node stands in. Null if it is not in the tree.
  const Scope* scope_of(Node node) const {
    return node && node.id() < scope_by_node_.size() ? scope_by_node_[node.id()] : nullptr;
  }
  // The declared binding that `name` would mean at that place; null if it would be a global.
  const Binding* lookup(std::string_view name, Node at) const { return lookup(name, scope_of(at)); }
  const Binding* lookup(std::string_view name, const Scope* from) const;
  // In `scope` or its partner. A null scope gives a global that is used.
  const Binding* declared_beside(const Scope* scope, std::string_view name) const;

  const std::deque<Binding>& bindings() const { return bindings_; }
  const std::deque<Scope>& scopes() const { return scopes_; }  // the program's is first
  // The tree, parents first. Reading it is cheaper than a second walk.
  const std::vector<WalkedNode>& walked() const { return walked_; }

 private:
  friend class Bindings;
  friend class Resolver;

  using NameIndex = std::unordered_map<std::uint64_t, const Binding*>;
  std::uint64_t key_of(std::string_view name, const Scope* scope) const;
  NameIndex& by_name() const;
  const Binding* declared_in(const Scope* scope, std::string_view name) const;
  void set_name(const Binding& binding, std::string_view name);

  Program* program_;
  std::deque<Scope> scopes_;
  std::deque<Binding> bindings_;
  std::vector<WalkedNode> walked_;
  std::vector<Node> declarations_;
  std::vector<Use> uses_;
  std::vector<const Scope*> scope_by_node_;
  std::vector<Binding*> binding_by_node_;
  mutable NameIndex by_name_;  // made by the first lookup, which most stages never ask for
};

}  // namespace hopstage
