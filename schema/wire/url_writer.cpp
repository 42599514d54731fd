#include "schema/wire/url_writer.hpp"

namespace hopstage {

void write_url_reply(Program&, Buffer&) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
