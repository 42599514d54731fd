#include "schema/views/dot.hpp"

namespace hopstage {

void write_dot(Program&, Buffer&) { throw Error(501, "not-built", "this part is not built yet"); }

}  // namespace hopstage
