// Strings and numbers as JSON that hopc's reader also gets right.
#pragma once

#include <string>
#include <string_view>

#include "schema/base/buffer.hpp"
#include "schema/base/bytes.hpp"

namespace hopstage::wire {

void append_escaped_slowly(Buffer& out, std::string_view text);

// The inside of a string. The text must be followed by padding, as a Program's is.
inline void append_escaped(Buffer& out, std::string_view text) {
  if (text.size() < kLanes && (special_lanes(text.data()) & ((1U << text.size()) - 1)) == 0) {
    std::memcpy(out.prepare(kLanes), text.data(), kLanes);
    return out.commit(text.size());
  }
  append_escaped_slowly(out, text);
}

inline void append_quoted(Buffer& out, std::string_view text) {
  out.append('"');
  append_escaped(out, text);
  out.append('"');
}

// As Scheme writes it: always with a point or an exponent, or +inf.0, -inf.0 or +nan.0.
std::string spell_real(double number);

}  // namespace hopstage::wire
