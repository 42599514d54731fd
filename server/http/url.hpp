// The parts of URLs that the server needs, on Boost.URL.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hopstage {

struct Authority {
  std::string host;  // In lower case, and without the brackets of an IPv6 address.
  std::optional<std::uint16_t> port;
  bool loopback = false;

  [[nodiscard]] std::string text() const;
};

// Reads `HOST` or `HOST:PORT`. A host that passes holds only letters, digits and `-._:`, so it is
// safe inside a header, a link or a bridge.
std::optional<Authority> parse_authority(std::string_view text);

// Where a server can be reached: `http://HOST:PORT/PREFIX`.
struct BaseUrl {
  bool secure = false;
  Authority authority;
  std::string prefix;  // Percent-encoded, with no final slash.

  [[nodiscard]] std::uint16_t port() const { return authority.port.value_or(secure ? 443 : 80); }
  [[nodiscard]] std::string text() const;
};

std::optional<BaseUrl> parse_base_url(std::string_view text);

// Both throw `Error` for a `%` that two hexadecimal digits do not follow.
std::string percent_decode(std::string_view text);
std::optional<std::string> query_value(std::string_view query, std::string_view name);

// Decodes the escapes of letters, digits and `-._~`, which mean the same either way.
std::string normalized_path(std::string_view path);

std::string percent_encode(std::string_view text);
// Encodes what a pipeline's own syntax does not use, and leaves its escapes as they are.
std::string percent_encode_pipeline(std::string_view pipeline);

}  // namespace hopstage
