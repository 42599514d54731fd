#include "schema/javascript/parser.hpp"

namespace hopstage {

void parse_javascript(Program&, SourceGoal) {
  throw Error(501, "not-built", "this part is not built yet");
}

}  // namespace hopstage
