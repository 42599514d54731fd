#include "schema/intern.hpp"

namespace hopstage {

void intern(Program&, Buffer&, BodyType, std::string_view) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
