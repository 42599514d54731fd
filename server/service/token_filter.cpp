#include "server/service/token_filter.hpp"

#include <cstring>

#include "server/http/access.hpp"
#include "server/http/url.hpp"

namespace hopstage {

TokenFilter::TokenFilter(std::string_view token) {
  // A shorter one would be found in ordinary words.
  constexpr std::size_t kShortest = 8;
  if (token.size() < kShortest) return;
  const std::string in_bridge = basic_authorization(token);
  spellings_ = {std::string(token), in_bridge.substr(in_bridge.find(' ') + 1)};
  if (percent_encode(token) != token) spellings_.push_back(percent_encode(token));
}

void TokenFilter::remove_from(std::span<char> text) const {
  for (const std::string& spelling : spellings_) {
    for (std::span<char> rest = text; !rest.empty();) {
      void* const found = memmem(rest.data(), rest.size(), spelling.data(), spelling.size());
      if (found == nullptr) break;
      std::memset(found, 'x', spelling.size());
      rest = rest.subspan(static_cast<char*>(found) - rest.data() + spelling.size());
    }
  }
}

}  // namespace hopstage
