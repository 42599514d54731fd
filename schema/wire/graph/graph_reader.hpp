// Reads the table of the graph dialect.
#pragma once

#include <memory>

#include "schema/graph/program.hpp"
#include "schema/wire/text/scanner.hpp"

namespace hopstage::wire {

// The scanner is at the value of `graph`. A row's number becomes its node's id.
void read_graph(Scanner& scanner, Program& program);

// The scanner is at the value of `classes`.
std::shared_ptr<const ClassTable> read_class_table(Scanner& scanner);

}  // namespace hopstage::wire
