#include "server/http/url.hpp"

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/grammar/ci_string.hpp>
#include <boost/url/ipv4_address.hpp>
#include <boost/url/ipv6_address.hpp>
#include <boost/url/parse_path.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <charconv>

#include "schema/base/error.hpp"

namespace hopstage {

namespace urls = boost::urls;

namespace {

std::optional<Authority> parse_host(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::string host(text);
  for (char& letter : host) letter = urls::grammar::to_lower(letter);
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyz0123456789-._:";
  if (host.empty() || host.find_first_not_of(kPlain) != std::string::npos) return std::nullopt;
  if (host.find(':') != std::string::npos) {
    const auto address = urls::parse_ipv6_address(host);
    if (!address) return std::nullopt;
    return Authority{host, {}, address->is_loopback()};
  }
  if (const auto address = urls::parse_ipv4_address(host)) {
    return Authority{host, {}, address->is_loopback()};
  }
  const bool local = host == "localhost" || host == "localhost." || host.ends_with(".localhost");
  return Authority{host, {}, local};
}

std::string decode(std::string_view text, bool plus_is_space) {
  const auto encoded = urls::make_pct_string_view(text);
  if (!encoded) {
    throw Error(400, "bad-url", "a `%` in the URL starts no escape: write a percent sign as %25");
  }
  urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  return encoded->decode(options);
}

}  // namespace

std::string Authority::text() const {
  const std::string name = host.find(':') == std::string::npos ? host : "[" + host + "]";
  return port ? name + ":" + std::to_string(*port) : name;
}

// Boost.URL 1.81 refuses a name that starts like an address, such as `10.0.0.1.example.net`, and
// the bridge writes an IPv6 address without its brackets. So the port is split off here.
std::optional<Authority> parse_authority(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']')) return parse_host(text);
  std::uint16_t port = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data() + colon + 1, end, port).ptr != end || port == 0) {
    return std::nullopt;
  }
  std::optional<Authority> authority = parse_host(text.substr(0, colon));
  if (authority) authority->port = port;
  return authority;
}

std::string BaseUrl::text() const {
  return (secure ? "https://" : "http://") + authority.text() + prefix;
}

std::optional<BaseUrl> parse_base_url(std::string_view text) {
  const bool secure = text.starts_with("https://");
  if (!secure && !text.starts_with("http://")) return std::nullopt;
  text.remove_prefix(text.find("//") + 2);
  while (text.ends_with('/')) text.remove_suffix(1);
  const std::string_view prefix = text.substr(std::min(text.find('/'), text.size()));
  const auto authority = parse_authority(text.substr(0, text.size() - prefix.size()));
  if (!authority || (!prefix.empty() && !urls::parse_path(prefix))) return std::nullopt;
  return BaseUrl{secure, *authority, std::string(prefix)};
}

std::string percent_decode(std::string_view text) { return decode(text, false); }

// Split by hand, since curl and hopc send letters above ASCII unescaped and Boost.URL refuses them.
std::optional<std::string> query_value(std::string_view query, std::string_view name) {
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(query.size(), pair.size() + 1));
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('=')) {
      return decode(pair.substr(name.size() + 1), true);
    }
  }
  return std::nullopt;
}

std::string normalized_path(std::string_view path) {
  // A broken escape must stay one, and is refused where the path is decoded.
  if (path.find('%') == std::string_view::npos || !urls::make_pct_string_view(path)) {
    return std::string(path);
  }
  std::string normal;
  for (std::size_t index = 0; index < path.size(); ++index) {
    const char meant = path[index] == '%' ? decode(path.substr(index, 3), false).front() : '%';
    const bool is_needless = urls::unreserved_chars(meant);
    normal += is_needless ? meant : path[index];
    if (is_needless) index += 2;
  }
  return normal;
}

std::string percent_encode(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

std::string percent_encode_pipeline(std::string_view pipeline) {
  constexpr auto kept = urls::unreserved_chars + urls::grammar::lut_chars("+;=");
  std::string encoded;
  while (true) {
    const std::size_t escape = pipeline.find('%');
    encoded += urls::encode(pipeline.substr(0, escape), kept);
    if (escape == std::string_view::npos) return encoded;
    encoded += '%';
    pipeline.remove_prefix(escape + 1);
  }
}

}  // namespace hopstage
