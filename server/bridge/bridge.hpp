// Fills in bridge.hop, the file through which hopc sends the graph dialect.

#pragma once

#include <string>
#include <string_view>

namespace hopstage {

// `server_url` is such as `http://localhost:8888`, and `token` is empty for none. Throws `Error`
// for a URL that hopc cannot reach.
std::string bridge_text(std::string_view server_url, std::string_view pipeline,
                        std::string_view token);

}  // namespace hopstage
