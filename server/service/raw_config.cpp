#include "server/service/raw_config.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

namespace hopstage {

namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr std::size_t kNone = std::string_view::npos;
// Keys can repeat, but within one config, which is about a kilobyte long.
constexpr std::size_t kLongestConfig = std::size_t{4} << 10U;

struct Member {
  std::size_t key;
  std::size_t begin;  // of the string's text
  std::size_t end;    // its closing quote, or the end of a truncated body
};

std::optional<Member> string_member_at(std::string_view body, std::size_t key, std::size_t size) {
  const std::size_t colon = body.find_first_not_of(kSpace, key + size);
  if (colon == kNone || body[colon] != ':') return std::nullopt;
  const std::size_t quote = body.find_first_not_of(kSpace, colon + 1);
  if (quote == kNone || body[quote] != '"') return std::nullopt;
  std::size_t end = quote + 1;
  while (end < body.size() && body[end] != '"') end += body[end] == '\\' ? 2 : 1;
  return Member{key, quote + 1, std::min(end, body.size())};
}

// The config comes after the tree, so a search from the end reads little of a large body. `rare`
// is the index in `key` of the byte to look for first.
std::optional<Member> last_member(std::string_view body, std::string_view key, std::size_t rare,
                                  std::size_t from, std::size_t to) {
  while (const void* hit =
             to > from ? memrchr(body.data() + from, key[rare], to - from) : nullptr) {
    to = static_cast<const char*>(hit) - body.data();
    if (to < rare || !body.substr(to - rare).starts_with(key)) continue;
    if (auto member = string_member_at(body, to - rare, key.size())) return member;
  }
  return std::nullopt;
}

// hopc splits the line on commas. Everything up to a URL's last `@` goes, as a password may hold
// any other character.
std::string without_credentials(std::string_view driver) {
  std::string kept;
  while (!driver.empty()) {
    std::string_view stage = driver.substr(0, std::min(driver.find(','), driver.size() - 1) + 1);
    driver.remove_prefix(stage.size());
    const std::size_t scheme = std::min(stage.find("://"), stage.find(R"(:\/\/)"));
    const std::size_t at = stage.rfind('@');
    if (at != kNone && scheme < at) {
      kept += stage.substr(0, scheme + (stage[scheme + 1] == '/' ? 3 : 5));
      stage.remove_prefix(at + 1);
    }
    kept += stage;
  }
  return kept;
}

// After the first, it looks `reach` bytes back for another. True if there was a secret.
bool blank_driver_secrets(Buffer& body, std::size_t reach) {
  const std::string_view text = body.view();
  constexpr std::string_view kKey = R"(":driver-name")";
  bool found = false;
  std::size_t from = 0;
  std::size_t to = text.size();
  while (const std::optional<Member> member = last_member(text, kKey, kKey.find('-'), from, to)) {
    const std::string_view quoted = text.substr(member->begin, member->end + 1 - member->begin);
    // Where the body stops short, a password may lack the `@` that marks it.
    std::string replacement = member->end < text.size() ? without_credentials(quoted) : "";
    replacement.resize(quoted.size(), ' ');
    found = found || replacement != quoted;
    replacement.copy(body.data() + member->begin, replacement.size());
    to = member->key;
    from = to - std::min(to, reach);
  }
  return found;
}

}  // namespace

void remove_driver_secrets(Buffer& body, BodyType type) {
  if (is_request(body, type)) blank_driver_secrets(body, kLongestConfig);
}

void remove_all_driver_secrets(Buffer& body, Error& error) {
  if (!blank_driver_secrets(body, body.size())) return;
  if (error.place) error.place->excerpt.clear();
  // A quotation is cut short, and so may lack the `@`.
  error.message.resize(std::min(error.message.find("://"), error.message.size()));
}

std::string_view raw_file_name(std::string_view request) {
  constexpr std::string_view kKey = R"(":filename")";
  constexpr std::size_t kLongestPath = 4096;
  const std::optional<Member> member =
      last_member(request, kKey, kKey.find('f'), 0, request.size());
  if (!member) return {};
  return request.substr(member->begin, std::min(member->end - member->begin, kLongestPath));
}

}  // namespace hopstage
