#include "schema/javascript/source_map.hpp"

namespace hopstage {

void print_source_map(Program&, Buffer&) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
