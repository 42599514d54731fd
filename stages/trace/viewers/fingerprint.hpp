// A hash of values as they were at one moment, which also knows what it could not see.
#pragma once

#include <cstdint>
#include <string_view>

#include "stages/trace/reader/contents.hpp"

namespace hopstage::trace {

enum class Likeness : std::uint8_t {
  exact,        // a function, a symbol or an object with no contents is equal only to itself
  one_run,      // functions and symbols go by name
  across_runs,  // and no number that only one trace has counts
};

// Why equal hashes may stand for different things.
enum class Gap : std::uint8_t {
  cut,
  no_contents,
  unknown,
  getter,
  unsettled,
  paused,
  hidden,
  properties
};

struct Digest;

class Fingerprint {
 public:
  Fingerprint(const TraceFile& trace, Likeness likeness) : trace_(&trace), likeness_(likeness) {}

  void add(std::uint64_t number) {
    hash_ = (hash_ ^ number) * 0x9E3779B97F4A7C15U;
    hash_ ^= hash_ >> 29U;
  }
  void add(std::string_view text);
  void add(Seen value) {
    // Small integers are most of what a long trace holds.
    if ((value.code & 1U) == 0) return add(std::uint64_t{value.code});
    add_other(value);
  }
  void add(Gap gap) { gaps_ |= 1U << static_cast<unsigned>(gap); }

  Likeness likeness() const { return likeness_; }
  std::uint64_t hash() const { return hash_; }
  bool has(Gap gap) const { return (gaps_ >> static_cast<unsigned>(gap) & 1U) != 0; }
  bool complete() const { return gaps_ == 0; }

 private:
  Digest digest_of(Seen object) const;
  void add_other(Seen value);
  void add_scalar(Code code, const Datum& datum);
  void add_unseen(Code object, Gap gap);

  const TraceFile* trace_;
  std::uint64_t hash_ = 1;
  Likeness likeness_;
  unsigned gaps_ = 0;
};

}  // namespace hopstage::trace
