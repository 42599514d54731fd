// An object as it was at one moment: its last snapshot, with the assignments since.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/trace/reader/trace_file.hpp"

namespace hopstage::trace {

struct Contents {
  struct Member {
    Code key;  // an array's index; kUnknown in a set
    Code value;
  };

  Shape shape = Shape::opaque;
  Code class_name = kUndefined;
  Code inner = kUndefined;  // an error's message, a date's time, a regular expression's source
  std::vector<Member> members;
  std::uint64_t length = 0;  // of an array
  bool cut = false;          // there are more members than these
};

// Empty if the trace does not know, as untraced code has run since the last snapshot.
std::optional<Contents> contents_at(const TraceFile& trace, Code object, Offset moment);

// A key as JavaScript would name the property; empty for a key that is not a string or a number.
std::string key_text(const TraceFile& trace, Code key);

const Contents::Member* find_member(const TraceFile& trace, const Contents& contents,
                                    std::string_view key);

// The SET record that gave a member this value, or 0 if it has had it since it was first seen.
Offset assignment_of(const TraceFile& trace, Code object, Contents::Member member, Offset moment);

}  // namespace hopstage::trace
