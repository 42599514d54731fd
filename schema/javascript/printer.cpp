#include "schema/javascript/printer.hpp"

namespace hopstage {

void print_javascript(Program&, Buffer&) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
