#include "server/http/response_head.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <iterator>

#include "server/http/request_parser.hpp"

namespace hopstage {

namespace {

// Stages choose content types and names, so a line break in one must not start a header.
void add_header(std::string& head, std::string_view name, std::string_view value) {
  head.append(name).append(": ").append(value);
  std::replace_if(
      head.end() - std::ssize(value), head.end(),
      [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  head += "\r\n";
}

const std::string& current_date() {
  thread_local std::time_t written = 0;
  thread_local std::string text;
  const std::time_t now = std::time(nullptr);
  if (now != written) text = fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(written = now));
  return text;
}

}  // namespace

std::string response_head(const HttpResponse& response, bool keep_alive) {
  std::string head;
  head.reserve(768);
  head.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  head.append(reason_phrase(response.status)).append("\r\n");
  add_header(head, "Date", current_date());
  add_header(head, "Content-Type", response.content_type);
  add_header(head, "Content-Length", std::to_string(response.size()));
  add_header(head, "Connection", keep_alive ? "keep-alive" : "close");
  bool has_policy = false;
  for (const HttpHeader& header : response.headers) {
    add_header(head, header.name, header.value);
    has_policy = has_policy || header.name == "Content-Security-Policy";
  }
  // A reply holds users' programs: no cache may keep it, and no page may embed it or run it.
  if (!has_policy) head += "Content-Security-Policy: sandbox; default-src 'none'\r\n";
  head +=
      "Cache-Control: no-store\r\n"
      "Cross-Origin-Resource-Policy: same-origin\r\n"
      "X-Content-Type-Options: nosniff\r\n"
      "\r\n";
  return head;
}

}  // namespace hopstage
