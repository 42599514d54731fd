// The errors that the transport itself gives, and how any error becomes a response.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "schema/base/error.hpp"
#include "server/http/listener.hpp"
#include "server/http/message.hpp"

namespace hopstage {

Error not_http();
Error cut_short();
Error header_too_large(const HttpLimits& limits);
Error body_too_large(const HttpLimits& limits, std::uint64_t size);
Error too_much_memory(const HttpLimits& limits, std::size_t share);
Error stalled(const HttpLimits& limits);
Error header_timeout(const HttpLimits& limits);
Error body_timeout(const HttpLimits& limits);
Error too_many_connections(const HttpLimits& limits);
Error queue_full(const HttpLimits& limits, bool has_bytes);
Error queue_timeout(const HttpLimits& limits);
Error no_room_for_chunks(const HttpLimits& limits);
Error shutting_down(const HttpLimits& limits);

// Never reaches a client: the request gives its memory to others, and is answered afresh later.
inline constexpr std::string_view kGivesWay = "gives-way";

// Inside a `catch`: whatever was thrown, as an `Error`.
Error current_error();

// A few lines of text, which hopc prints, or problem+json for a client that asks for JSON.
HttpResponse error_response(const HttpRequest& request, const Error& error);

}  // namespace hopstage
