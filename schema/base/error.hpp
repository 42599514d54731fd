// The one exception that bad input, a limit or a failed stage raises.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

namespace hopstage {

// A place in a source file. Without the file's text only the offset is known.
struct Place {
  std::string file;
  std::size_t offset = 0;  // in bytes, from 0
  std::size_t line = 0;    // from 1; 0 if unknown
  std::size_t column = 0;  // in UTF-16 units, from 1
  std::string excerpt;     // the source line and a caret under the place

  // `file:line:column`, or `file@offset`.
  std::string label() const;
};

//   throw Error(422, "unknown-name", "...").at(program.place(node)).hint("...");
class Error : public std::exception {
 public:
  Error(int status, std::string code, std::string message);

  Error&& at(std::optional<Place> place) &&;
  Error&& at_byte(std::size_t request_offset) &&;
  Error&& hint(std::string what_to_do) &&;

  const char* what() const noexcept override { return message.c_str(); }
  // A few lines of valid UTF-8, ending in a newline.
  std::string text() const;

  int status;        // for HTTP
  std::string code;  // stable: programs may depend on it
  std::string message;
  std::string advice;
  std::string stage;  // the stage that was running, if any
  std::optional<Place> place;
  std::optional<std::size_t> request_offset;
};

// What the URL dialect cannot carry. The pipeline adds the commands that set up the bridge.
inline constexpr std::string_view kNeedsBridge = "needs-bridge";
Error needs_bridge(std::string reason);

// Users' text for a message: in backquotes, on one line, and cut if long.
std::string quoted_excerpt(std::string_view text);

}  // namespace hopstage
