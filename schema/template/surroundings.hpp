// What the names in a snippet mean in the program that receives it.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "schema/bindings/binding_table.hpp"
#include "schema/graph/builder.hpp"
#include "schema/template/template.hpp"

namespace hopstage::templates {

class Surroundings {
 public:
  Surroundings(Program& program, Placement placement);

  // A global, whatever the program declares.
  Node global(const Builder& build, Value name, Access access = Access::read);
  // One that nothing hides where it will stand.
  Node plain_global(const Builder& build, Value name, Access access = Access::read);
  // Whatever the program means by the name.
  Node variable(const Builder& build, Value name, Access access = Access::read);
  Node use(const Builder& build, Node declaration) const;

 private:
  bool is_hidden(Value name);
  void find_declared_names();
  void rename_hiders(Value name);
  Node find_top_level(Value name);
  Node find_new(Value name);

  Program* program_;
  Placement placement_;
  bool after_symbol_;
  std::optional<std::vector<bool>> declared_;  // by symbol; found when first needed
  // By symbol. The second holds a null node for a name that several new declarations have.
  std::optional<std::unordered_map<std::uint32_t, Node>> top_level_;
  std::unordered_map<std::uint32_t, Node> new_declarations_;
  NodeId first_unread_;
};

}  // namespace hopstage::templates
