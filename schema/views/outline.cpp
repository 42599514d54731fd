#include "schema/views/outline.hpp"

namespace hopstage {

void write_outline(Program&, Buffer&) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
