#include "server/http/access.hpp"

#include <unistd.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <cerrno>

#include <system_error>
#include <utility>

#include "schema/base/error.hpp"

namespace hopstage {

namespace {

namespace base64 = boost::beast::detail::base64;

std::string decode_base64(std::string_view encoded) {
  std::string decoded(encoded.size(), '\0');
  decoded.resize(base64::decode(decoded.data(), encoded.data(), encoded.size()).first);
  return decoded;
}

std::string offered_token(std::string_view authorization) {
  const std::string_view scheme = authorization.substr(0, authorization.find(' '));
  const std::size_t start = authorization.find_first_not_of(' ', scheme.size());
  if (start == std::string_view::npos) return {};
  std::string credentials(authorization.substr(start));
  if (equal_ignoring_case(scheme, "Bearer")) return credentials;
  if (!equal_ignoring_case(scheme, "Basic")) return {};
  const std::string pair = decode_base64(credentials);
  const std::size_t colon = pair.find(':');
  return colon == std::string::npos ? std::string() : pair.substr(colon + 1);
}

bool same_origin(const BaseUrl& left, const BaseUrl& right) {
  return left.secure == right.secure && left.authority.host == right.authority.host &&
         left.port() == right.port();
}

}  // namespace

Access::Access(const ListenerOptions& options, Authority own)
    : own_(std::move(own)),
      given_host_(options.host),
      token_(options.token),
      public_url_(parse_base_url(options.public_url)) {}

void Access::admit(HttpRequest& request) const {
  const std::string_view named = request.header("Host");
  const std::optional<Authority> host = named.empty() ? own_ : parse_authority(named);
  if (!host) throw Error(400, "bad-host", "the Host header is not a host name with a port");
  check_host(*host);
  check_origin(request.header("Origin"), *host);
  const bool is_probe = request.path == "/healthz" || request.path == "/readyz";
  if (!token_.empty() && !is_probe) check_token(request.header("Authorization"));

  request.proxied = public_url_ || !request.header("Forwarded").empty() ||
                    !request.header("X-Forwarded-For").empty();
  request.local = request.from_loopback && host->loopback && !request.proxied;
  request.base_url = public_url_ ? public_url_->text() : "http://" + host->text();
}

void Access::check_host(const Authority& host) const {
  if (!own_.loopback || host.loopback || equal_ignoring_case(host.host, given_host_)) return;
  if (public_url_ && public_url_->authority.host == host.host) return;
  throw Error(403, "foreign-host",
              "this server listens on loopback, and does not answer to the name `" + host.host +
                  "`.\nUse localhost, or name the proxy in front with --public-url.");
}

void Access::check_origin(std::string_view origin, const Authority& host) const {
  if (origin.empty()) return;
  if (const std::optional<BaseUrl> page = parse_base_url(origin)) {
    if (same_origin(*page, BaseUrl{false, host, {}})) return;
    if (public_url_ && same_origin(*page, *public_url_)) return;
  }
  throw Error(403, "foreign-origin",
              "a web page from another origin may not use this server.\n"
              "If that page is this server's own, behind a proxy, name it with --public-url.");
}

void Access::check_token(std::string_view authorization) const {
  if (same_secret(offered_token(authorization), token_)) return;
  throw Error(
      401, "unauthorized",
      std::string(authorization.empty() ? "this server needs its token."
                                        : "that is not this server's token.") +
          "\nSend it as the password, as in http://user:TOKEN@HOST/, or as a Bearer token.");
}

std::string basic_authorization(std::string_view token) {
  const std::string pair = "hopc:" + std::string(token);
  std::string encoded(base64::encoded_size(pair.size()), '\0');
  base64::encode(encoded.data(), pair.data(), pair.size());
  return "Basic " + encoded;
}

bool same_secret(std::string_view offered, std::string_view secret) {
  if (offered.size() != secret.size()) return false;
  unsigned difference = 0;
  for (std::size_t index = 0; index < secret.size(); ++index) {
    difference |= static_cast<unsigned char>(offered[index] ^ secret[index]);
  }
  return difference == 0;
}

std::string random_name() {
  // Every run needs a name, so one system call serves sixteen.
  constexpr std::size_t kNameBytes = 16;
  thread_local std::array<unsigned char, 256> noise;
  thread_local std::size_t left = 0;
  if (left == 0) {
    if (getentropy(noise.data(), noise.size()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot get random bytes");
    }
    left = noise.size();
  }
  left -= kNameBytes;
  std::string name(kNameBytes * 2, '0');
  boost::algorithm::hex_lower(&noise[left], &noise[left] + kNameBytes, name.begin());
  return name;
}

}  // namespace hopstage
