#include "schema/hopc/lift.hpp"

namespace hopstage {

void lower(const Lifted& /*lifted*/, Program& /*graph*/) {
  throw Error(500, "unbuilt", "lower is not built yet");
}
std::unique_ptr<Program> lower_whole(Program& /*tree*/,
                                     std::shared_ptr<const ClassTable> /*classes*/) {
  throw Error(500, "unbuilt", "lower is not built yet");
}

}  // namespace hopstage
