// Values as people read them, for the outline and the Graphviz view.
#pragma once

#include <functional>
#include <string>

#include "schema/graph/program.hpp"

namespace hopstage {

// Symbols are bare, strings quoted, positions `@12`. `name_node` spells the nodes.
void append_value_text(std::string& text, Program& program, Value value,
                       const std::function<std::string(Node)>& name_node);

// Its position, and the fields that are neither children nor at their defaults: ` @12 op=+`.
std::string plain_fields_text(Node node, const std::function<std::string(Node)>& name_node);

// False for the fields in which the written tree keeps hopc's own nodes, such as its headers.
bool is_shown(Node node, const FieldInfo& field);
// Those that the root leads to through the fields that are shown.
std::vector<NodeId> shown_nodes(Program& program);

}  // namespace hopstage
