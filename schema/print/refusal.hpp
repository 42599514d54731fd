// The error for a tree that is no JavaScript.
#pragma once

#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage::print {

// Raises `not-javascript` at the node. With no `what`, the node's class is named.
[[noreturn, gnu::cold]] void refuse(Node node, std::string_view what = {});
[[noreturn, gnu::cold]] void refuse_operator(Node node);

}  // namespace hopstage::print
