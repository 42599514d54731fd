// What the parser knew: each node's span, the tokens and the comments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "schema/base/pool.hpp"
#include "schema/graph/program.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage {

// Byte offsets into the source; `end` is one past the last byte.
struct Span {
  bool operator==(const Span&) const = default;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// source_record(program), in parse/recorded.hpp, gives a program's.
struct SourceRecord {
  // Nothing for a node that a stage made, and for one that stands for something not written, such
  // as a missing `else`. A statement's span has its `;` and its `export`.
  std::optional<Span> span(Node node) const {
    if (!node || node.id() >= spans.size() || spans[node.id()].end == 0) return std::nullopt;
    return spans[node.id()];
  }
  // The number of the first token that starts at the offset or after it.
  std::size_t token_from(std::uint32_t offset) const { return first_from(tokens, offset); }
  std::size_t comment_from(std::uint32_t offset) const { return first_from(comments, offset); }

  Pool<Span> spans;  // by node
  Pool<Token> tokens;
  Pool<Token> comments;
  // By node, for a request: its own text says something else than the node does, as after an
  // earlier compile's edits. Empty for source.
  std::vector<bool> stale;
  // False for a request with no source, or with one that does not parse. A span then runs from the
  // first position within its node to the last.
  bool exact = true;

 private:
  static std::size_t first_from(const Pool<Token>& pieces, std::uint32_t offset) {
    return std::ranges::lower_bound(pieces, offset, {}, &Token::begin) - pieces.begin();
  }
};

}  // namespace hopstage
