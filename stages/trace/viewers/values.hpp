// Values as they were at one moment: as text, and as parts that can be opened.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stages/trace/reader/contents.hpp"
#include "stages/trace/viewers/fingerprint.hpp"

namespace hopstage::trace {

// Which members to keep when a value must be cut.
struct Emphasis {
  std::set<std::string_view> own;    // those that the call's function names
  std::set<std::string_view> below;  // those that the calls under it name
  Offset changed_since = 0;          // if not 0, what has changed since then comes first
};

// Much as JavaScript writes it. `…` marks what was left out, and `#12` is an object whose
// contents the trace does not have.
std::string show(const TraceFile& trace, Seen value, std::size_t width,
                 const Emphasis& emphasis = {});

std::string show_text(const Text& text, std::size_t width);

struct Part {
  std::string name;
  std::string step;  // what a path gains to name it, such as `.size` or `[0]`
  Seen value;
};

// An object's members of every kind and its entries; or how a promise settled.
std::vector<Part> parts_of(const TraceFile& trace, Seen value);

}  // namespace hopstage::trace
