// The program that patterns are tried on.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "schema/bindings/binding_table.hpp"

namespace hopstage {

// Each fact is worked out when a match first needs it, and then kept: keep a Subject for many
// matches, and make another after edits. It is safe to ask about a node that is newer than its
// facts, whose names then count as globals.
class Subject {
 public:
  // `table` is the program's bindings, if the caller has them.
  explicit Subject(Program& program, std::shared_ptr<const BindingTable> table = nullptr)
      : program_(&program), table_(std::move(table)) {}

  Program& program() const { return *program_; }
  const BindingTable& bindings();
  Node parent(Node node);           // null for the root, and for a node that is not in the tree
  std::size_t index_of(Node node);  // in its parent's list
  Node outermost(Node node);        // itself, or the outermost parenthesis or chain around it
  bool is_called(Node node);        // as a callee or a template's tag

  // The declared binding that a name would mean at that place; null for a global.
  const Binding* lookup(std::string_view name, Node at);
  // True if the name means there what it does in a pattern or a fix: the global, or, unless it is
  // a standard one, the file's top-level declaration.
  bool has_plain_meaning(std::string_view name, Node at);
  // True in a function, or a program, to which a direct `eval` in sloppy code can add variables.
  bool eval_may_declare(Node at);
  // True if both are written alike, and their names mean the same.
  bool same_code(Node one, Node other);
  // False for a node that is only a piece of its parent's syntax, such as the `b` of `a.b` or the
  // `return` of `() => x`.
  bool stands_alone(Node node);

 private:
  struct Holder {
    static constexpr NodeId kNone = UINT32_MAX;
    NodeId parent = kNone;
    std::uint32_t index = 0;
  };

  Holder holder_of(Node node);
  bool may_be_declared(std::string_view name);
  const Scope* home_of(Node name);

  Program* program_;
  std::shared_ptr<const BindingTable> table_;
  std::vector<Holder> holders_;                // by node
  std::optional<std::vector<bool>> declared_;  // by symbol
  std::optional<std::vector<bool>> grown_;  // by scope: `eval` can add to it, or to one around it
  bool has_with_ = false;
};

}  // namespace hopstage
