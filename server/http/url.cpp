#include "server/http/url.hpp"

#include <algorithm>
#include <boost/url/authority_view.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/grammar/ci_string.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "schema/error.hpp"

namespace hopstage {

namespace urls = boost::urls;

namespace {

std::optional<Authority> plain_authority(const urls::authority_view& parsed) {
  if (parsed.has_userinfo()) return std::nullopt;
  Authority authority;
  if (parsed.has_port()) {
    if (parsed.port_number() == 0) return std::nullopt;
    authority.port = parsed.port_number();
  }
  authority.host = std::string_view(parsed.encoded_host_address());
  for (char& letter : authority.host) letter = urls::grammar::to_lower(letter);

  if (parsed.host_type() == urls::host_type::ipv6) {
    authority.loopback = parsed.host_ipv6_address().is_loopback();
  } else if (parsed.host_type() == urls::host_type::ipv4) {
    authority.loopback = parsed.host_ipv4_address().is_loopback();
  } else {
    const bool plain = authority.host.find_first_not_of(
                           "abcdefghijklmnopqrstuvwxyz0123456789-._") == std::string::npos;
    if (!plain || authority.host.empty()) return std::nullopt;
    authority.loopback = authority.host == "localhost" || authority.host == "localhost." ||
                         authority.host.ends_with(".localhost");
  }
  return authority;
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

std::optional<Authority> parse_authority(std::string_view text) {
  // The bridge writes an IPv6 address without its brackets, and always with a port.
  std::string bracketed;
  if (!text.starts_with('[') && std::count(text.begin(), text.end(), ':') > 1) {
    const std::size_t port = text.rfind(':');
    bracketed = "[" + std::string(text.substr(0, port)) + "]" + std::string(text.substr(port));
    text = bracketed;
  }
  const auto parsed = urls::parse_authority(text);
  return parsed ? plain_authority(*parsed) : std::nullopt;
}

std::string BaseUrl::text() const {
  return (secure ? "https://" : "http://") + authority.text() + prefix;
}

std::optional<BaseUrl> parse_base_url(std::string_view text) {
  const auto parsed = urls::parse_uri(text);
  if (!parsed || parsed->has_query() || parsed->has_fragment()) return std::nullopt;
  const bool secure = parsed->scheme_id() == urls::scheme::https;
  if (!secure && parsed->scheme_id() != urls::scheme::http) return std::nullopt;
  const auto authority = plain_authority(parsed->authority());
  if (!authority) return std::nullopt;
  std::string prefix(std::string_view(parsed->encoded_path()));
  while (prefix.ends_with('/')) prefix.pop_back();
  return BaseUrl{secure, *authority, prefix};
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
