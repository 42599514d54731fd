#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace hopstage {

// For a command that a message shows: a shell reads the result as one word, `text`.
inline std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

}  // namespace hopstage
