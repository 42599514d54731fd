// An empty chunked body that arrives in pieces is valid, yet trips an assertion in Beast 1.81.
#define BOOST_DISABLE_ASSERTS

#include "server/http/request_parser.hpp"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <limits>
#include <optional>
#include <string>

#include "schema/base/error.hpp"
#include "server/http/url.hpp"

namespace hopstage {

namespace http = boost::beast::http;
using boost::beast::error_code;
using BeastText = boost::beast::string_view;

namespace {

// Each costs many times the few bytes that it takes to send.
constexpr std::size_t kMostFields = 128;

Error malformed(const std::string& cause) {
  return {400, "bad-http", "the request is not valid HTTP: " + cause};
}

std::ptrdiff_t count_headers(const HttpRequest& request, std::string_view name) {
  return std::count_if(request.headers.begin(), request.headers.end(),
                       [&](const HttpHeader& one) { return equal_ignoring_case(one.name, name); });
}

// Takes `http://HOST` off the front of an absolute target, and gives the host.
std::optional<std::string> take_authority(std::string_view& target) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (!equal_ignoring_case(target.substr(0, scheme.size()), scheme)) continue;
    target.remove_prefix(scheme.size());
    const std::string_view authority = target.substr(0, target.find_first_of("/?"));
    target.remove_prefix(authority.size());
    return std::string(authority);
  }
  return std::nullopt;
}

// RFC 9112, 3.2.2: an absolute target overrides the Host header.
void set_host(HttpRequest& request, const std::string& authority) {
  if (authority.empty()) throw malformed("its target has no host");
  std::erase_if(request.headers,
                [](const HttpHeader& one) { return equal_ignoring_case(one.name, "Host"); });
  request.headers.push_back({"Host", authority});
}

// By hand, as hopc sends its URL unescaped and a URL parser would refuse what users may write.
void split_target(std::string_view target, HttpRequest& request) {
  // hopc appends this even to a URL that has a query already.
  constexpr std::string_view appended = "?hop-encoding=json";
  if (target.ends_with(appended)) target.remove_suffix(appended.size());
  const std::size_t mark = target.find('?');
  request.path = normalized_path(target.substr(0, mark));
  if (request.path.empty()) request.path = "/";
  if (mark != std::string_view::npos) request.query = target.substr(mark + 1);
}

// Beast lets through what it does not understand, but a proxy in front may read it another way.
void check_framing(const HttpRequest& request, const Framing& framing) {
  const auto hosts = count_headers(request, "Host");
  if (hosts > 1 || (hosts == 0 && !framing.http_1_0)) throw malformed("it needs one Host header");

  if (const auto encodings = count_headers(request, "Transfer-Encoding"); encodings > 0) {
    if (framing.http_1_0) throw malformed("HTTP/1.0 has no Transfer-Encoding");
    if (encodings > 1 || !equal_ignoring_case(request.header("Transfer-Encoding"), "chunked")) {
      throw Error(501, "unsupported-transfer-encoding",
                  "the only Transfer-Encoding understood here is `chunked`");
    }
  }
  const std::string_view compression = request.header("Content-Encoding");
  if (!compression.empty() && !equal_ignoring_case(compression, "identity")) {
    throw Error(415, "unsupported-content-encoding", "send the body without compression");
  }
  const std::string_view expectation = request.header("Expect");
  if (!expectation.empty() && !equal_ignoring_case(expectation, "100-continue")) {
    throw Error(417, "unsupported-expectation", "the only Expect understood here is 100-continue");
  }
}

}  // namespace

class RequestParser::Beast : public http::basic_parser<true> {
 public:
  explicit Beast(HttpRequest& request) : request(request) {
    // The connection enforces the limits, to the byte.
    header_limit(std::numeric_limits<std::uint32_t>::max());
    body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  HttpRequest& request;
  std::optional<std::string> authority;
  bool http_1_0 = false;
  std::uint64_t announced_size = 0;

 private:
  void on_request_impl(http::verb /*verb*/, BeastText method, BeastText target, int version,
                       error_code& /*error*/) override {
    request.method = method;
    std::string_view rest = target;
    authority = take_authority(rest);
    split_target(rest, request);
    request.headers.reserve(8);
    http_1_0 = version == 10;
  }

  void on_field_impl(http::field /*field*/, BeastText name, BeastText value,
                     error_code& /*error*/) override {
    // Trailers come after the header was judged, so they must not add to it.
    if (is_header_done() || request.headers.size() > kMostFields) return;
    request.headers.push_back({name, value});
  }

  void on_chunk_header_impl(std::uint64_t size, BeastText /*extensions*/,
                            error_code& /*error*/) override {
    announced_size += size;
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, BeastText bytes,
                                 error_code& /*error*/) override {
    request.body.append(std::string_view(bytes));
    return bytes.size();
  }

  // A body of known length never comes this way: it is read straight into its buffer.
  std::size_t on_body_impl(BeastText /*bytes*/, error_code& /*error*/) override { return 0; }
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         error_code& /*error*/) override {}
  void on_response_impl(int /*status*/, BeastText /*reason*/, int /*version*/,
                        error_code& /*error*/) override {}
  void on_header_impl(error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}
};

RequestParser::RequestParser(HttpRequest& request) : beast_(std::make_unique<Beast>(request)) {}

RequestParser::~RequestParser() = default;

Framing RequestParser::read_header(std::string_view header) {
  error_code error;
  beast_->put(boost::asio::const_buffer(header.data(), header.size()), error);
  if (error) throw malformed(error.message());
  if (beast_->request.headers.size() > kMostFields) {
    throw Error(431, "header-too-large",
                "the header has more than " + std::to_string(kMostFields) + " fields");
  }

  Framing framing;
  framing.content_length = beast_->content_length().value_or(0);
  framing.chunked = beast_->chunked();
  framing.http_1_0 = beast_->http_1_0;
  framing.keep_alive = beast_->keep_alive();
  framing.expects_continue = !framing.http_1_0 && !beast_->request.header("Expect").empty();
  check_framing(beast_->request, framing);
  if (beast_->authority) set_host(beast_->request, *beast_->authority);
  return framing;
}

std::size_t RequestParser::read_chunks(std::string_view input) {
  beast_->eager(true);
  error_code error;
  const std::size_t used =
      beast_->put(boost::asio::const_buffer(input.data(), input.size()), error);
  if (error && error != http::error::need_more) throw malformed(error.message());
  return used;
}

bool RequestParser::chunks_ended() const { return beast_->is_done(); }

std::uint64_t RequestParser::announced_size() const { return beast_->announced_size; }

std::string_view reason_phrase(int status) {
  return http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
}

}  // namespace hopstage
