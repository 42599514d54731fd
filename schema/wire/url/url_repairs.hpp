// The repairs of a URL reply that rewrite code, as opposed to respelling a value.
#pragma once

#include <string>
#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage::wire {

// The Scheme text of a J2SPragma, without hopc's references into a table that does not survive.
std::string pragma_text(Program& program, Value expression);

// hopc does not link a function expression to its own name again, so one that uses it becomes
//
//   (function () { function NAME(...) {...} return NAME; })()
Node name_keeper(Node function);

// Has the value NaN, for which hopc's reader has no spelling.
Node not_a_number(Node number);

}  // namespace hopstage::wire
