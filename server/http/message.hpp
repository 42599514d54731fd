// HTTP requests and responses as plain data, so that routing never meets Beast or Asio.

#pragma once

#include <any>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/buffer.hpp"
#include "schema/base/pieces.hpp"

namespace hopstage {

struct HttpHeader {
  std::string name;
  std::string value;
};

struct HttpRequest {
  std::string method;
  std::string path;   // Still percent-encoded.
  std::string query;  // Likewise, without its `?`.
  std::vector<HttpHeader> headers;
  Buffer body;

  std::string peer;    // The client's address.
  bool local = false;  // The client is on this machine, and no proxy stands between.
  bool from_loopback = false;
  bool proxied = false;  // By --public-url, or by its own account.
  int socket = -1;
  std::string base_url;  // How the client reaches this server, with no final slash.
  std::chrono::steady_clock::time_point started;
  std::atomic<bool> cancelled = false;  // Set when nobody waits for the answer any more.

  // The first header of that name, in any case; empty if there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const;
  // How much the Accept headers want that type, from 0 to 1.
  struct Preference {
    double quality = 0;
    int precision = -1;  // 2 if they name it, 1 for `text/*`, 0 for `*/*`
  };
  [[nodiscard]] Preference preference(std::string_view type) const;
  // The content type in lower case, without its parameters.
  [[nodiscard]] std::string media_type() const;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<HttpHeader> headers;

  // A body can be hundreds of megabytes, so it is shared and never copied.
  std::string_view body;
  std::shared_ptr<const void> body_owner;
  Pieces pieces;  // In place of a body.
  [[nodiscard]] std::size_t size() const { return body.size() + pieces.size; }

  // For the handler's own accounts; neither is sent.
  std::string error_code;
  std::any note;
};

HttpResponse text_response(std::string content_type, std::string body);

bool equal_ignoring_case(std::string_view left, std::string_view right);

}  // namespace hopstage
