// Changes nothing. The program is still interned and written out again, so this is the stage
// with which to try a route to the compiler, and against which to time the others.

#include "stages/stage.hpp"

namespace hopstage {

Stage identity_stage() {
  return {.name = "identity",
          .summary = "Reads the program and gives it back unchanged",
          .run = [](Program&, Context&) {},
          .needs = [](const Deadline&) { return Needs::nothing; }};
}

}  // namespace hopstage
