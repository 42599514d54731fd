#include "stages/stage.hpp"

namespace hopstage {

Stage cover_stage() {
  return {.name = "cover", .summary = "Not built yet", .run = [](Program&, Context&) {
            throw Error(501, "not-built", "this stage is not built yet");
          }};
}

}  // namespace hopstage
