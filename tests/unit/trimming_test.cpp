#include "schema/base/trimming.hpp"

#include <doctest/doctest.h>

#include <string>

#include "schema/base/error.hpp"

namespace hopstage {
namespace {

TEST_CASE("a cut leaves each character whole") {
  constexpr std::string_view kText = "aé€😀";
  constexpr std::size_t kKept[] = {0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10, 10};
  for (std::size_t most = 0; most < std::size(kKept); ++most) {
    CHECK(first_characters(kText, most).size() == kKept[most]);
  }
  CHECK(first_characters("\x80\x80\x80", 2).empty());
}

TEST_CASE("a message quotes no half of a character") {
  const std::string start(59, 'a');
  CHECK(quoted_excerpt(start + "é") == "`" + start + "...`");
}

}  // namespace
}  // namespace hopstage
