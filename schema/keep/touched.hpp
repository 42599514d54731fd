// Which nodes' text can be copied whole.
#pragma once

#include <vector>

#include "schema/graph/changes.hpp"
#include "schema/source/record.hpp"

namespace hopstage::print {

// As Changes::touched. A few edits to parsed source are found by their spans, with no look at the
// rest.
std::vector<bool> find_touched(Program& program, const Changes& changes, const SourceRecord& record,
                               const std::vector<NodeId>& affected);

}  // namespace hopstage::print
