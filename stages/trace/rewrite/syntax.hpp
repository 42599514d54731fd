// Small questions about the tree that both the plan and the rewriting ask.
#pragma once

#include <optional>
#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage::trace {

Node without_parens(Node node);

// The name, if the node is one that the program wrote; `this` and `super` count.
std::string_view name_in(Node node);

// The `b` of `a.b` or `a["b"]`.
std::optional<std::string_view> property_in(Node access);

// A literal that the table can hold, so that the run need not record it.
bool is_static_literal(Node node);

// Where the node's `loc` points in the main file, or 0.
std::uint32_t position_of(Node node);

}  // namespace hopstage::trace
