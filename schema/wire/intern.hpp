// Turns a request, in any spelling, into a graph in which each use is its declaration.
#pragma once

#include <cstdint>
#include <string_view>

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"
#include "schema/parse/file_kind.hpp"

namespace hopstage {

// What the sender said that the body is.
enum class BodyType : std::uint8_t {
  unknown,     // a JSON object is a request; anything else is source
  javascript,  // source, even if it opens like a JSON object
  form,        // like unknown, but `curl -d` may have removed its line ends
  json,        // never source, so that a garbled request is reported as one
};

// Whether intern will read the body as a request rather than as source.
bool is_request(Buffer& body, BodyType type);

// Fills and seals an empty program. `file` names source. Only the body's padding is written to,
// and the program keeps no view of the body.
void intern(Program& program, Buffer& body, BodyType type = BodyType::unknown,
            std::string_view file = {}, const KindClues& clues = {});

}  // namespace hopstage
