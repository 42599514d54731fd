#include "schema/wire/json_form.hpp"

namespace hopstage {

void write_json_form(Program&, Buffer&) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
