// The source map of a printed program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/maps/source_map.hpp"
#include "schema/print/printer.hpp"
#include "schema/source/record.hpp"

namespace hopstage {

// Takes `cut`, a stretch of the source that holds no token, out of the text that kept it.
void remove_kept_text(Span cut, Buffer& printed, std::vector<Mapping>& mappings);

// From `printed` to the program's source, which is at `source_url`.
SourceMap map_printed(Program& program, std::string_view printed,
                      const std::vector<Mapping>& mappings, std::string source_url);

// From the code of `map`, through its one source, to the sources of `earlier`, that source's map.
SourceMap compose(SourceMap map, SourceMap earlier);

}  // namespace hopstage
