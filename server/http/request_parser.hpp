// Reads the header and the chunks of one request. Beast does the parsing.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "server/http/message.hpp"

namespace hopstage {

// What a header says about the bytes that follow it, and about the connection.
struct Framing {
  std::uint64_t content_length = 0;
  bool chunked = false;
  bool http_1_0 = false;
  bool keep_alive = false;
  bool expects_continue = false;

  [[nodiscard]] bool has_body() const { return chunked || content_length > 0; }
};

class RequestParser {
 public:
  explicit RequestParser(HttpRequest& request);
  ~RequestParser();
  RequestParser(const RequestParser&) = delete;
  RequestParser& operator=(const RequestParser&) = delete;

  // Fills the request from a header, which runs to its blank line. Throws `Error`.
  Framing read_header(std::string_view header);

  // Appends the chunks in `input` to the body, and returns how many bytes that used.
  std::size_t read_chunks(std::string_view input);
  [[nodiscard]] bool chunks_ended() const;
  // The size of the body once the chunk being read is complete.
  [[nodiscard]] std::uint64_t announced_size() const;

 private:
  class Beast;
  std::unique_ptr<Beast> beast_;
};

std::string_view reason_phrase(int status);

}  // namespace hopstage
