// Tells TypeScript and decorators from a slip in JavaScript, once the parser has given up.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "schema/base/error.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage::parse {

struct ForeignSyntax {
  Error error;
  std::uint32_t at;
};

// Where the parser gave up.
struct Impasse {
  std::string_view file;
  std::string_view source;
  std::span<const Token> passed;
  Token found;
  Token next;
  std::uint32_t error_at;
};

std::optional<ForeignSyntax> find_foreign_syntax(const Impasse& impasse);

}  // namespace hopstage::parse
