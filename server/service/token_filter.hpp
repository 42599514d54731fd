// Keeps the server's token out of what it shows or saves, wherever a client has put it.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

class TokenFilter {
 public:
  TokenFilter() = default;
  explicit TokenFilter(std::string_view token);

  // Overwrites it with as many `x`, so that offsets, and the syntax around it, stay.
  void remove_from(std::span<char> text) const;
  [[nodiscard]] std::string without(std::string text) const {
    remove_from(text);
    return text;
  }

 private:
  std::vector<std::string> spellings_;
};

}  // namespace hopstage
