// Reads the tree of the URL dialect.
#pragma once

#include "schema/graph/program.hpp"
#include "schema/wire/text/scanner.hpp"

namespace hopstage::wire {

// The scanner is at the value of `__ast__`. Also works out the release, which nothing states.
void read_url_tree(Scanner& scanner, Program& program);

}  // namespace hopstage::wire
