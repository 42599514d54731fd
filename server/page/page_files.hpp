// Serves what a browser shows: the explorer's embedded files, and pages that stages make.

#pragma once

#include <string_view>

#include "server/http/message.hpp"

namespace hopstage {

// The file of that name in server/page/. Throws `Error` if there is none.
HttpResponse page_response(std::string_view name);

// Lets a stage's page run its own script and style, in an origin of its own with no network.
// Any response without a policy of its own is sandboxed too, and may run nothing.
void sandbox_report(HttpResponse& response);

}  // namespace hopstage
