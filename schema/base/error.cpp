#include "schema/base/error.hpp"

#include <fmt/core.h>

#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"

namespace hopstage {

std::string Place::label() const {
  const std::string name = printable(file);
  return line == 0 ? fmt::format("{}@{}", name, offset)
                   : fmt::format("{}:{}:{}", name, line, column);
}

Error::Error(int status, std::string code, std::string message)
    : status(status), code(std::move(code)), message(std::move(message)) {}

Error&& Error::at(std::optional<Place> place) && {
  this->place = std::move(place);
  return std::move(*this);
}

Error&& Error::at_byte(std::size_t request_offset) && {
  this->request_offset = request_offset;
  return std::move(*this);
}

Error&& Error::hint(std::string what_to_do) && {
  advice = std::move(what_to_do);
  return std::move(*this);
}

std::string Error::text() const {
  std::string text = fmt::format("error[{}]: {}\n", code, message);
  if (!stage.empty()) text += fmt::format("  in stage {}\n", stage);
  if (request_offset) text += fmt::format("  at byte {} of the request\n", *request_offset);
  if (place) text += fmt::format("  at {}\n{}", place->label(), place->excerpt);
  if (!advice.empty()) text += advice + "\n";
  return valid_utf8(text);
}

Error needs_bridge(std::string reason) {
  return {422, std::string(kNeedsBridge), std::move(reason)};
}

std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return fmt::format("`{}{}`", printable(first_characters(text, kLongest)),
                     text.size() > kLongest ? "..." : "");
}

}  // namespace hopstage
