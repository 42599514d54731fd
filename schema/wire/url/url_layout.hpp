// The text of a node in the URL dialect, worked out once per class. Most fields of most nodes
// hold their default, so a reader can match, and a writer copy, several of them in one go.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "schema/base/bytes.hpp"
#include "schema/graph/program.hpp"
#include "schema/wire/url/url_audit.hpp"

namespace hopstage::wire {

// Offsets into a Layout's text, for one field.
struct Member {
  std::uint16_t start;
  std::uint16_t value_start;
  std::uint16_t end;  // of the default value, which is a NUL byte if the field has none
  std::uint8_t slot;
  bool is_position;
};

struct Layout {
  const ClassInfo* info = nullptr;
  UrlAudit::Concern concern{};
  Buffer text;  // a whole node with every default
  std::vector<Member> members;
  std::vector<std::uint8_t> member_at;  // by offset: the first member that a match to there lacks
  std::vector<Value> usual;             // by slot: the values in the text; padded to 64 bytes
};

// Stands in Layout::usual for a field with no default. It equals no value of any program.
inline constexpr Value kNoUsualValue(Kind::boolean, 2);

class Layouts {
 public:
  // Of a node as hopc writes it, and as we answer.
  static const Layouts& of_requests(const ClassTable& table);
  static const Layouts& of_replies(const ClassTable& table);

  Layouts(const ClassTable& table, bool for_requests);

  const Layout& operator[](std::size_t class_index) const { return layouts_[class_index]; }
  // The class whose name ends at `end`, or null. It may be wrong: matching its text tells.
  const Layout* guess(const char* end, std::size_t length) const;

 private:
  struct Guess {
    std::uint64_t key = 0;
    const Layout* layout = nullptr;
  };
  static constexpr std::size_t kGuesses = 2 * ClassTable::kMostClasses;
  static std::uint64_t key_of(const char* end, std::size_t length);
  std::size_t probe(std::uint64_t key) const;

  std::vector<Layout> layouts_;
  std::vector<Guess> guesses_;
};

inline std::uint64_t Layouts::key_of(const char* end, std::size_t length) {
  return (load8(end - 8) + length) * 0x9E3779B97F4A7C15;
}

inline std::size_t Layouts::probe(std::uint64_t key) const {
  std::size_t index = key >> 53U;
  while (guesses_[index].key != key && guesses_[index].layout != nullptr) {
    index = (index + 1) % kGuesses;
  }
  return index;
}

inline const Layout* Layouts::guess(const char* end, std::size_t length) const {
  return guesses_[probe(key_of(end, length))].layout;
}

}  // namespace hopstage::wire
