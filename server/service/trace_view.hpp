// `hopstage trace view FILE`: serves a trace to a browser on this machine.

#pragma once

#include "server/service/stage_source.hpp"

namespace CLI {
class App;
}

namespace hopstage {

// `trace` is the command that it goes under. The source gets its colours from `highlight`.
void add_trace_view_command(CLI::App& trace, StageSource& stages);

}  // namespace hopstage
