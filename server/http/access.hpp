// Decides who may talk to the server.
//
// A web page can make a browser send requests to localhost, directly or by pointing a name of its
// own at 127.0.0.1. The first shows in `Origin` and the second in `Host`, so both are checked.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/listener.hpp"
#include "server/http/url.hpp"

namespace hopstage {

class Access {
 public:
  // `own` is the address that the listener bound.
  Access(const ListenerOptions& options, Authority own);

  // Throws `Error` if the request may not go on; otherwise sets its `local`, `proxied` and
  // `base_url`.
  void admit(HttpRequest& request) const;

 private:
  void check_host(const Authority& host) const;
  void check_origin(std::string_view origin, const Authority& host) const;
  void check_token(std::string_view authorization) const;

  Authority own_;
  std::string given_host_;
  std::string token_;
  std::optional<BaseUrl> public_url_;
};

// The value of an Authorization header that carries `token`.
std::string basic_authorization(std::string_view token);

// Takes as long for a near miss as for a far one.
bool same_secret(std::string_view offered, std::string_view secret);

// 128 bits that nobody can guess, in hexadecimal.
std::string random_name();

}  // namespace hopstage
