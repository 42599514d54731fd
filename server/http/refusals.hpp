// The errors that the transport itself gives, and how any error becomes a response.

#pragma once

#include <cstdint>
#include <string>

#include "schema/base/error.hpp"
#include "server/http/listener.hpp"
#include "server/http/message.hpp"

namespace hopstage {

Error not_http();
Error cut_short();
Error header_too_large(const HttpLimits& limits);
Error body_too_large(const HttpLimits& limits, std::uint64_t size);
Error header_timeout(const HttpLimits& limits);
Error body_timeout(const HttpLimits& limits);
Error too_many_connections(const HttpLimits& limits);
Error queue_full(const HttpLimits& limits, bool has_bytes);
Error queue_timeout(const HttpLimits& limits);
Error no_room_for_chunks(const HttpLimits& limits);
Error shutting_down(const HttpLimits& limits);

// Inside a `catch`: whatever was thrown, as an `Error`.
Error current_error();

// A few lines of text, which hopc prints, or problem+json for a client that asks for JSON.
HttpResponse error_response(const HttpRequest& request, const Error& error);

}  // namespace hopstage
