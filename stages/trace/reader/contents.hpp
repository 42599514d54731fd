// An object as it was at one moment: its last snapshot, with the assignments since.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/trace/reader/trace_file.hpp"

namespace hopstage::trace {

// A value at a moment.
struct Seen {
  Code code;
  Offset moment;
  bool thrown = false;  // only errors have contents at `detail=calls`
};

// How many objects a walk over one value visits.
inline constexpr std::size_t kMostCompared = 1000;

struct Contents {
  struct Member {
    Code key;  // an array's index; kUnknown in a set
    Code value;
  };

  Shape shape = Shape::opaque;
  Code class_name = kUndefined;
  Code inner = kUndefined;  // an error's message, a date's time, a regular expression's source
  std::vector<Member> members;
  // Private fields, what it inherits from as `__proto__`, and properties that are not its contents.
  std::vector<Member> others;
  std::uint64_t length = 0;  // of an array
  bool cut = false;          // there are more members than these

  bool has_inner() const { return shape >= Shape::error && shape <= Shape::regexp; }
};

// The last record that changed them: equal for equal contents of one object. 0 if they are unknown.
Offset edition_of(const TraceFile& trace, Seen value);
// Empty if the trace does not know, as untraced code has run since the last snapshot.
std::optional<Contents> contents_of(const TraceFile& trace, Seen value);

// Whether the value is a function that had, at any time, properties that hold state.
bool is_function_with_state(const TraceFile& trace, Code code);

// Whether an object, or one that it leads to, differs between two moments, in what the trace knows
// of it at both.
bool has_changed(const TraceFile& trace, Code object, Offset before, Offset after);
// The same, for any later moment.
bool changes_later(const TraceFile& trace, Seen object);
// Whether a member has another value, of the same identity or not.
bool member_has_changed(const TraceFile& trace, Code object, Contents::Member member, Offset before,
                        Offset after);

// A key as JavaScript would name the property; empty for one that is no string, number or private
// name.
std::string key_text(const TraceFile& trace, Code key);

const Contents::Member* find_member(const TraceFile& trace, const Contents& contents,
                                    std::string_view key);

// The SET record that gave a member this value, or 0 if it has had it since it was first seen.
Offset assignment_of(const TraceFile& trace, Code object, Contents::Member member, Offset moment);

}  // namespace hopstage::trace
