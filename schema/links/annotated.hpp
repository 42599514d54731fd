// What is known about each token of a source text: its aspects, and the definition that it means.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "schema/source/lexer.hpp"

namespace hopstage {
class Program;
}

namespace hopstage::links {

using TokenId = std::uint32_t;
using DefinitionId = std::uint32_t;
using FileId = std::uint32_t;
inline constexpr std::uint32_t kNone = UINT32_MAX;

struct FileToken {
  auto operator<=>(const FileToken&) const = default;
  FileId file = kNone;
  TokenId token = kNone;  // kNone for the file as a whole
};

// clang-format off
enum class Aspect : std::uint8_t {
  symbol, comment, keyword, string, number, regexp, error,
  text, attribute,  // in Hop's tags
  markup,  // what an excerpt adds to the source
  name,    // one that the tree says nothing about
  parameter, variable, constant, function, service, class_, constructor, method, property, module,
  import, builtin, global, label, tag,
};
inline constexpr std::array<std::string_view, 26> kAspectNames = {
  "symbol", "comment", "keyword", "string", "number", "regexp", "error", "text", "attribute",
  "markup", "name", "parameter", "variable", "constant", "function", "service", "class",
  "constructor", "method", "property", "module", "import", "builtin", "global", "label", "tag",
};

enum Flag : std::uint8_t {
  kUnused = 1, kShadowing = 2, kReassigned = 4, kCaptured = 8, kExported = 16, kUnresolved = 32,
  kDynamic = 64, kClient = 128,
};
inline constexpr std::array<std::string_view, 8> kFlagNames = {
  "unused", "shadowing", "reassigned", "captured", "exported", "unresolved", "dynamic", "client",
};
// clang-format on

inline std::string_view name_of(Aspect aspect) {
  return kAspectNames[static_cast<std::size_t>(aspect)];
}

template <class Visit>
void for_each_flag(std::uint8_t flags, Visit visit) {
  for (std::size_t bit = 0; flags >> bit != 0; ++bit) {
    if ((flags >> bit & 1U) != 0) visit(kFlagNames[bit]);
  }
}

// A token and its aspects. Only white space lies between one and the next.
struct Range {
  std::uint32_t begin;
  std::uint32_t end;
  DefinitionId definition;
  TokenKind kind;
  Aspect aspect;
  std::uint8_t flags;
  bool from_tree : 1;
  bool is_assigned : 1;
};

// How a definition is written.
enum class Shape : std::uint8_t {
  function,       // function f() {}
  class_,         // class C {}
  variable,       // const x = 1
  import,         // import { x } from "m"
  assignment,     // C.prototype.m = function () {}
  class_member,   // m() {}
  object_member,  // m: 1
  part,           // means nothing outside its container: a parameter, a label, `this.x = 1`
};

// A definition's text, without its leading comment.
struct Extent {
  TokenId first;
  TokenId last;
  TokenId keyword = kNone;  // the `var`, `let` or `const` that it shares with earlier variables
  bool is_part = false;     // it is no program by itself, even in its braces
};

struct Braces {
  TokenId open = kNone;
  TokenId close = kNone;
};

// One with no name is only the statement around some members, and is not in `in_order`.
struct Definition {
  std::string_view name;
  TokenId token;
  Aspect kind;
  Shape shape;
  Extent extent;
  Braces braces;  // of the class or object that it is written in
  std::uint8_t flags = 0;
  bool is_top_level = false;
  DefinitionId parent = kNone;     // whose anchor its own extends
  DefinitionId container = kNone;  // whose text holds it
  std::string anchor;
};

// A word such as `yield` or `super`, which parses only inside the function or class at `owner`.
struct Dependent {
  TokenId token;
  TokenId owner;
};

// A member that a token means, unless an heir overrides it. It gets no link.
struct Likely {
  TokenId token;
  DefinitionId definition;
};

// A path in an `import`, an `export` or a `require`.
struct Import {
  TokenId token;
  std::string specifier;
};

struct Facts;

// It holds its own copy of the source, so it may outlive the program.
struct Annotated {
  std::string_view file;
  std::string_view source;
  std::vector<Range> ranges;
  std::vector<Definition> definitions;
  std::vector<DefinitionId> in_order;  // of the source
  std::vector<Dependent> dependents;   // in the order of the source
  std::vector<Likely> likely;          // the same
  std::vector<Import> imports;
  std::shared_ptr<const Facts> facts;   // what a Project links files by
  std::shared_ptr<const void> storage;  // of `file` and `source`

  // These four take kNone, or any token past the end, as a token of kind `end` with no text.
  std::string_view text(TokenId token) const {
    if (token >= ranges.size()) return {};
    return {source.data() + ranges[token].begin, ranges[token].end - ranges[token].begin};
  }
  TokenKind kind(TokenId token) const {
    return token < ranges.size() ? ranges[token].kind : TokenKind::end;
  }
  DefinitionId definition_at(TokenId token) const {
    return token < ranges.size() ? ranges[token].definition : kNone;
  }
  // The text of a name, or of a string without its quotes.
  std::string_view name_at(TokenId token) const {
    const std::string_view whole = text(token);
    return kind(token) == TokenKind::string ? whole.substr(1, whole.size() - 2) : whole;
  }
  // Not a variable or a property that is spelled like it.
  bool is_keyword(TokenId token, TokenKind word) const {
    return kind(token) == word && ranges[token].aspect == Aspect::keyword;
  }

  // Both pass over comments.
  TokenId next(TokenId token) const { return step(token, 1); }
  TokenId previous(TokenId token) const { return step(token, kNone); }

  // The definition that a token links to, or else its likely one.
  DefinitionId meant_at(TokenId token) const;

  // The first of the comments that lead a token; itself if it has none.
  TokenId with_comment(TokenId first) const;

 private:
  TokenId step(TokenId token, TokenId by) const {
    if (token >= ranges.size()) return kNone;
    for (token += by; kind(token) == TokenKind::comment;) token += by;
    return token < ranges.size() ? token : kNone;
  }
};

// Raises `needs-bridge` if the request did not bring the source.
Annotated annotate(Program& program);

}  // namespace hopstage::links
