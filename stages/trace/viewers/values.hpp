// Values as they were at one moment: as text, and as a fingerprint that tells them apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stages/trace/reader/contents.hpp"

namespace hopstage::trace {

struct Seen {
  Code code;
  Offset moment;
  bool thrown = false;  // only errors have contents at `detail=calls`
};

std::optional<Contents> contents_of(const TraceFile& trace, Seen value);

// Much as JavaScript writes it. `…` marks what was left out, and `#12` is an object whose
// contents the trace does not have.
std::string show(const TraceFile& trace, Seen value, std::size_t width);

std::string show_text(const Text& text, std::size_t width);

// Whether an object differs between two moments, in what the trace knows of it at both.
bool has_changed(const TraceFile& trace, Code object, Offset before, Offset after);

class Fingerprint {
 public:
  // If `exact`, functions and opaque objects are equal only to themselves.
  Fingerprint(const TraceFile& trace, bool exact) : trace_(&trace), exact_(exact) {}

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

  std::uint64_t hash() const { return hash_; }
  // False if something was cut, so that equal hashes may stand for different values.
  bool complete() const { return complete_; }

 private:
  void add_other(Seen value);
  void add_scalar(Code code, const Datum& datum);

  const TraceFile* trace_;
  std::uint64_t hash_ = 1;
  bool exact_;
  bool complete_ = true;
};

}  // namespace hopstage::trace
