// Printed source with its source map: `emit=map` and `--source-map`.
#pragma once

#include "stages/pipeline/pipeline.hpp"

namespace hopstage {

// Raises `bad-source-map-option` (400) unless the job can give the map that it asks for.
void check_source_map_option(const Job& job);

// For a reply that keeps comments. Adds a message if one names a map of the text before its edits.
void note_outdated_map(Program& program, Outcome& outcome);

// Writes the map alone for `emit=map`; otherwise the code, with a comment that holds the map or
// names its file. Raises `needs-bridge` for a request with no source.
void write_mapped_source(Program& program, const OutputForm& form, const Job& job,
                         Outcome& outcome);

}  // namespace hopstage
