#include "server/http/message.hpp"

#include <strings.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <cstdlib>
#include <utility>

namespace hopstage {

namespace {

std::vector<std::string> trimmed_parts(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    parts.push_back(boost::trim_copy(std::string(text.substr(start, end - start))));
  }
  return parts;
}

int precision_of(std::string_view range, std::string_view type) {
  if (equal_ignoring_case(range, type)) return 2;
  if (equal_ignoring_case(range, std::string(type.substr(0, type.find('/'))) + "/*")) return 1;
  return range == "*/*" ? 0 : -1;
}

}  // namespace

HttpRequest::Preference HttpRequest::preference(std::string_view type) const {
  Preference best;
  for (const HttpHeader& field : headers) {
    if (!equal_ignoring_case(field.name, "Accept")) continue;
    for (const std::string& item : trimmed_parts(field.value, ',')) {
      const std::vector<std::string> parts = trimmed_parts(item, ';');
      const int precision = precision_of(parts.front(), type);
      if (precision <= best.precision) continue;
      best = {1, precision};
      for (const std::string& part : parts) {
        if (equal_ignoring_case(part.substr(0, 2), "q="))
          best.quality = std::strtod(&part[2], nullptr);
      }
    }
  }
  return best;
}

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
