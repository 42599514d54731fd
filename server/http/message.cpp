#include "server/http/message.hpp"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace hopstage {

std::string_view HttpRequest::header(std::string_view name) const {
  for (const HttpHeader& candidate : headers) {
    if (equal_ignoring_case(candidate.name, name)) return candidate.value;
  }
  return {};
}

std::string HttpRequest::media_type() const {
  const std::string_view declared = header("Content-Type");
  std::string type(declared.substr(0, declared.find_first_of("; \t")));
  std::transform(type.begin(), type.end(), type.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return type;
}

HttpResponse text_response(std::string content_type, std::string body) {
  auto owner = std::make_shared<const std::string>(std::move(body));
  HttpResponse response;
  response.content_type = std::move(content_type);
  response.body = *owner;
  response.body_owner = std::move(owner);
  return response;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         (left.empty() || strncasecmp(left.data(), right.data(), left.size()) == 0);
}

}  // namespace hopstage
