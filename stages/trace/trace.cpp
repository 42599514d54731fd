#include "stages/stage.hpp"

namespace hopstage {

Stage trace_stage() {
  return {.name = "trace", .summary = "Not built yet", .run = [](Program&, Context&) {
            throw Error(501, "not-built", "this stage is not built yet");
          }};
}

}  // namespace hopstage
