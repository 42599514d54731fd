#include "schema/print/diff.hpp"

#include <doctest/doctest.h>

#include <random>
#include <sstream>
#include <vector>

namespace hopstage::diff_test {
namespace {

// Applies a diff to lines that all end in a line feed, checking its context and its numbers.
std::string patched(const std::vector<std::string>& before, const std::string& diff) {
  std::istringstream lines(diff);
  std::string after;
  std::size_t next = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("@@")) {
      const bool is_empty = line.find(",0 +") != std::string::npos;
      const std::size_t start = std::stoul(line.substr(4)) - (is_empty ? 0 : 1);
      REQUIRE(start >= next);
      while (next < start) after += before[next++];
    } else if (!line.starts_with("---") && !line.starts_with("+++")) {
      if (line[0] != '+') REQUIRE(before.at(next++) == line.substr(1) + "\n");
      if (line[0] != '-') after += line.substr(1) + "\n";
    }
  }
  while (next < before.size()) after += before[next++];
  return after;
}

TEST_CASE("a diff leads from one text to the other") {
  std::mt19937 random(4);
  for (int round = 0; round < 200; ++round) {
    // Few distinct lines leave no anchors; long texts need several windows.
    const unsigned distinct = round % 2 == 0 ? 3 : 1000;
    const auto any_line = [&] { return std::to_string(random() % distinct) + "\n"; };
    std::vector<std::string> lines(random() % (round % 20 == 0 ? 2000 : 40));
    std::string before;
    std::string after;
    for (std::string& line : lines) {
      before += line = any_line();
      if (random() % 10 == 0) after += any_line();
      if (random() % 10 != 0) after += line;
    }
    REQUIRE(patched(lines, unified_diff(before, after, "a", "b")) == after);
  }
}

TEST_CASE("a diff spells its edge cases as diff -u does") {
  CHECK(unified_diff("a\n", "a\n", "x", "y").empty());
  CHECK(unified_diff("", "a\n", "x", "y") == "--- x\n+++ y\n@@ -0,0 +1 @@\n+a\n");
  CHECK(unified_diff("a", "a\n", "x\n+evil", "y") ==
        "--- x?+evil\n+++ y\n@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n");
}

}  // namespace
}  // namespace hopstage::diff_test
