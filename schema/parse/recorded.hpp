// The record of the source, for a program that arrived in any dialect.
#pragma once

#include <string_view>

#include "schema/source/record.hpp"

namespace hopstage {

// The parser's own for source. For a request, the first call parses the source that came with it,
// and gives each node that arrived the span of its counterpart there.
const SourceRecord& source_record(Program& program);

// The same for one who does not read `stale`, which is much of the work. The program does not keep
// a record that is made here.
std::shared_ptr<const SourceRecord> source_places(Program& program);

// The node's text as it arrived; empty if it has no span or the record is not exact.
std::string_view source_text(Node node);

}  // namespace hopstage
