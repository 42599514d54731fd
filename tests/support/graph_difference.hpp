// Compares two graphs field by field, sharing included.
#pragma once

#include <functional>
#include <string>

#include "schema/graph/program.hpp"

namespace hopstage::testing {

// True for a field that is not to be compared.
using Ignored = std::function<bool(Node node, const FieldInfo& field)>;

// Describes the first difference, or is empty. Declaration keys, the numbers in generated names,
// and opaque values never count.
std::string graph_difference(Node expected, Node actual, const Ignored& ignored = {});

}  // namespace hopstage::testing
