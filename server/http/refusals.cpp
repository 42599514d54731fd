#include "server/http/refusals.hpp"

#include <fmt/core.h>

#include <new>

#include "schema/base/memory_account.hpp"
#include "server/http/json_documents.hpp"
#include "server/http/memory_budget.hpp"

namespace hopstage {

namespace {

const char* flag_for_room(const HttpLimits& limits) {
  return limits.bytes_in_flight == MemoryBudget(limits.memory).in_flight()
             ? "a quarter of --max-memory"
             : "--max-bytes-in-flight";
}

// Text wins a tie unless JSON is named, since hopc and curl take anything.
bool prefers_json(const HttpRequest& request) {
  const double text = request.preference("text/plain").quality;
  HttpRequest::Preference json = request.preference("application/problem+json");
  const HttpRequest::Preference plain_json = request.preference("application/json");
  if (plain_json.precision > json.precision) json = plain_json;
  return json.quality > text || (json.quality == text && text > 0 && json.precision == 2);
}

}  // namespace

Error not_http() {
  return Error(400, "bad-http", "the request is not valid HTTP")
      .hint("This server speaks plain HTTP/1.0 and 1.1, whose lines end in CR LF.");
}

Error cut_short() { return {400, "cut-short", "the connection ended before the request did"}; }

Error header_too_large(const HttpLimits& limits) {
  return {431, "header-too-large",
          fmt::format("the header is longer than {} bytes (--max-header)", limits.header)};
}

Error body_too_large(const HttpLimits& limits, std::uint64_t size) {
  const bool alone = size > limits.body;
  return {413, "body-too-large",
          fmt::format("the body is longer than {} bytes ({})",
                      alone ? limits.body : limits.bytes_in_flight,
                      alone ? "--max-body" : flag_for_room(limits))};
}

Error too_much_memory(const HttpLimits& limits, std::size_t share) {
  const bool is_all = share == MemoryBudget(limits.memory).large_work();
  return {413, "too-much-memory",
          fmt::format("this request needs more than {} MiB of memory, {}", share >> 20U,
                      is_all ? "which is half of --max-memory"
                             : "which is out of proportion to its size (--max-growth)")};
}

Error stalled(const HttpLimits& limits) {
  return {408, "stalled",
          fmt::format("the request hardly moved for {} s while others waited (--stall-timeout)",
                      limits.stall_time.count())};
}

Error header_timeout(const HttpLimits& limits) {
  return {408, "header-timeout",
          fmt::format("the header did not arrive within {} s (--header-timeout)",
                      limits.header_time.count())};
}

Error body_timeout(const HttpLimits& limits) {
  return {408, "body-timeout",
          fmt::format("the body did not arrive within {} s (--body-timeout)",
                      limits.body_time.count())};
}

Error too_many_connections(const HttpLimits& limits) {
  return {503, "too-many-connections",
          fmt::format("{} connections are open already (--max-connections)", limits.connections)};
}

Error queue_full(const HttpLimits& limits, bool has_bytes) {
  return {503, "queue-full",
          fmt::format(
              "{}, and {} requests are waiting already (--max-queued)",
              has_bytes ? "every worker is busy (--workers)"
                        : fmt::format("there is no room for this body ({})", flag_for_room(limits)),
              limits.queued)};
}

Error queue_timeout(const HttpLimits& limits) {
  return {503, "queue-timeout",
          fmt::format("the server was too busy to begin within {} s (--queue-timeout)",
                      limits.queue_time.count())};
}

Error no_room_for_chunks(const HttpLimits& limits) {
  return Error(503, "too-many-bytes",
               fmt::format("this body would bring the bytes in flight past {} ({})",
                           limits.bytes_in_flight, flag_for_room(limits)))
      .hint("A request with a Content-Length waits for room instead.");
}

Error shutting_down(const HttpLimits& limits) {
  return {503, "shutting-down",
          fmt::format("the server is stopping, and waits at most {} s (--shutdown-timeout)",
                      limits.shutdown_time.count())};
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const MemoryRefused& refused) {
    return *refused.reason;
  } catch (const std::bad_alloc&) {
    return {503, "out-of-memory", "there is not enough memory for this request"};
  } catch (const std::exception& failure) {
    return {500, "internal-error", failure.what()};
  } catch (...) {
    return {500, "internal-error", "something that is not an exception was thrown"};
  }
}

HttpResponse error_response(const HttpRequest& request, const Error& error) {
  HttpResponse response = prefers_json(request)
                              ? text_response("application/problem+json", document(problem(error)))
                              : text_response("text/plain; charset=utf-8", error.text());
  response.status = error.status;
  response.error_code = error.code;
  if (error.status == 503) response.headers.push_back({"Retry-After", "1"});
  if (error.status == 401) {
    // This is also what makes a browser ask for the token.
    response.headers.push_back({"WWW-Authenticate", R"(Basic realm="hopstage", charset="UTF-8")"});
  }
  return response;
}

}  // namespace hopstage
