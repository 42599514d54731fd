#include "schema/wire/edits_writer.hpp"

namespace hopstage {

void write_edits(Program&, std::span<const std::string>, Buffer&) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
