// Where nodes start and end in the source. hopc records one token for each node, and no end.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "schema/graph/program.hpp"
#include "schema/source/lexer.hpp"
#include "schema/source/token_starts.hpp"

namespace hopstage {

// Byte offsets; `end` is one past the last byte.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// Make it before editing the program. Without a source text, a span runs from the first recorded
// position within the node to the last.
class SourceSpans {
 public:
  explicit SourceSpans(Program& program);

  // Nothing for a node with no position in the main file, or one that a stage made.
  std::optional<Span> of(Node node) const;
  // The token at an offset; the one after it with `following`.
  Span token_at(std::uint32_t offset, bool following = false) const;

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  // The least and greatest position within a node.
  struct Extent {
    std::uint32_t first = kNone;
    std::uint32_t last = 0;
    // An object literal is recorded at its `}`. This is that place, if the node opens with one.
    std::uint32_t closer = kNone;
  };
  struct Piece {
    Token token;
    std::uint32_t depth;   // brackets open before it
    std::uint32_t opener;  // for a closing bracket
  };

  void measure(Program& program);
  void tokenize(Program& program, std::string_view source);
  std::size_t index_at(std::uint32_t offset) const;
  std::size_t last_index(Node node, std::size_t first, std::size_t last) const;

  std::vector<Extent> extents_;  // by node
  std::vector<Piece> pieces_;    // ends with TokenKind::end; empty without a source
  TokenStarts starts_;
};

}  // namespace hopstage
