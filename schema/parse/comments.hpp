// The comments that go with a node, as it arrived. A node without a span has none.
#pragma once

#include <string_view>
#include <vector>

#include "schema/source/record.hpp"

namespace hopstage {

struct Comment {
  Span span;
  std::string_view text;  // with its `//`, or its `/*` and `*/`
};

// Those just before its first token, less any that end the line of the code before it.
std::vector<Comment> leading_comments(Node node);
// Those after its last token, on that line. Where they end the line, a `,` or `;` may come first.
std::vector<Comment> trailing_comments(Node node);

}  // namespace hopstage
