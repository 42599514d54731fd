// Which declaration each name means, in source, or before or after hopc's `symbol` stage.
//
//   Bindings bindings(program);
//   if (auto binding = bindings.binding_of(node); binding && binding->reads == 0) ...
//   bindings.rename(node, "total");
#pragma once

#include <memory>
#include <string_view>

#include "schema/bindings/binding_table.hpp"
#include "schema/bindings/fresh_name.hpp"

namespace hopstage {

// Answers for the program as it is now: the first question after an edit analyses it again. An
// answer keeps its own table alive, so it stays safe to read through later edits.
//
// A stage that edits at every node should take `table()` once and ask that. It goes on answering
// for the nodes that it has seen, and the stage stays linear.
class Bindings {
 public:
  explicit Bindings(Program& program) : program_(&program) {}

  std::shared_ptr<const BindingTable> table() { return current(); }

  // As in BindingTable.
  std::shared_ptr<const Binding> binding_of(Node node) { return held(current()->binding_of(node)); }
  std::shared_ptr<const Scope> scope_of(Node node) { return held(current()->scope_of(node)); }
  std::shared_ptr<const Binding> lookup(std::string_view name, Node at) {
    return held(current()->lookup(name, at));
  }

  // Renames the binding that a node declares or uses, and needs no new analysis. Property keys
  // and imported and exported names stay. Raises `bad-rename`, having changed nothing, if any name
  // could then mean something else.
  void rename(Node node, std::string_view name);

 private:
  const std::shared_ptr<BindingTable>& current() {
    if (!table_ || revision_ != program_->revision()) {
      table_ = std::make_shared<BindingTable>(*program_);
      revision_ = program_->revision();
    }
    return table_;
  }

  template <class Part>
  std::shared_ptr<const Part> held(const Part* part) const {
    return part != nullptr ? std::shared_ptr<const Part>(table_, part) : nullptr;
  }

  Program* program_;
  std::shared_ptr<BindingTable> table_;
  std::uint64_t revision_ = 0;
};

}  // namespace hopstage
