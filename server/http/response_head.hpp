#pragma once

#include <string>

#include "server/http/message.hpp"

namespace hopstage {

// The status line and the headers, up to the blank line.
std::string response_head(const HttpResponse& response, bool keep_alive);

}  // namespace hopstage
