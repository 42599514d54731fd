#include "schema/parse/foreign_syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hopstage::parse {
namespace {

using enum TokenKind;

struct Sighting {
  std::string what;
  std::uint32_t at;
};
using Sighted = std::optional<Sighting>;

class TypeScriptSigns {
 public:
  explicit TypeScriptSigns(const Impasse& impasse) : impasse_(impasse), found_(impasse.found) {}

  Sighted find() const {
    // An error that lies further back is about something else.
    if (impasse_.error_at < before(1).begin) return type_arguments();
    for (const auto sign : {&TypeScriptSigns::module_form, &TypeScriptSigns::opening_word,
                            &TypeScriptSigns::type_arguments, &TypeScriptSigns::sign_after}) {
      if (Sighted sighted = (this->*sign)()) return sighted;
    }
    return std::nullopt;
  }

 private:
  Token before(std::size_t count) const {
    const std::span<const Token> passed = impasse_.passed;
    if (count == 0) return found_;
    return count <= passed.size() ? passed[passed.size() - count] : Token();
  }
  std::string_view text(const Token& token) const {
    return impasse_.source.substr(token.begin, token.end - token.begin);
  }
  bool is_among(const Token& token, std::initializer_list<std::string_view> words) const {
    return std::ranges::find(words, text(token)) != words.end();
  }
  Sighted named(const Token& word, std::string_view noun) const {
    return Sighting{fmt::format("`{}` {}", text(word), noun), word.begin};
  }

  Sighted module_form() const {
    const Token last = before(1);
    const TokenKind opening = before(2).kind;
    const bool in_import = opening == word_import ||
                           ((opening == open_brace || opening == comma) && is_name(found_.kind));
    if (text(last) == "type" && in_import && impasse_.next.kind != assign) {
      return Sighting{"`import type` and `export type`", last.begin};
    }
    if ((found_.kind == assign && (opening == word_import || last.kind == word_export))) {
      return Sighting{"`import =` and `export =`", found_.begin};
    }
    return std::nullopt;
  }

  Sighted word_before(const Token& word, const Token& next) const {
    const bool may_be_list = before(1).kind == word_export && next.kind == open_brace;
    if (next.after_newline || (!is_word(next.kind) && next.kind != private_name && !may_be_list)) {
      return std::nullopt;
    }
    if (is_among(word, {"interface", "type", "enum", "namespace", "module", "declare"})) {
      return named(word, "declarations");
    }
    if (is_among(word, {"public", "private", "protected", "readonly", "override", "abstract"})) {
      return named(word, "modifiers");
    }
    return std::nullopt;
  }

  // The parser stops at such a word, or just after it if that could be a name.
  Sighted opening_word() const {
    if (Sighted sighted = word_before(before(1), found_)) return sighted;
    return word_before(found_, impasse_.next);
  }

  // `function f<T>`; or `new Map<K, V>()`, which reads as comparisons for a while.
  Sighted type_arguments() const {
    constexpr std::size_t kLongest = 24;
    Sighted outermost;
    bool is_closed = found_.kind == less || text(impasse_.next).starts_with('>');
    for (std::size_t count = 0; count < kLongest; ++count) {
      const Token token = before(count);
      const Token word = before(count + 1);
      if (token.kind == less && is_word(word.kind) && word.end == token.begin && is_closed) {
        outermost = Sighting{"generics", token.begin};
      }
      if (token.after_newline || (count > 0 && token.kind == semicolon)) break;
      is_closed = is_closed || (count <= 3 && text(token).starts_with('>'));
    }
    return outermost;
  }

  // What follows a name or an operand.
  Sighted sign_after() const {
    const TokenKind last = before(1).kind;
    const TokenKind next = impasse_.next.kind;
    if (impasse_.error_at != found_.begin || found_.after_newline) return std::nullopt;
    if ((last == question && found_.kind == colon) || (found_.kind == question && next == colon)) {
      return Sighting{"optional marks (`?:`)", last == question ? before(1).begin : found_.begin};
    }
    const bool ends_operand = (last >= number && last <= word_with) || last == close_paren ||
                              last == close_bracket || last == close_brace;
    if (!ends_operand) return std::nullopt;
    const bool starts_type = is_word(next) || next == open_brace || next == open_bracket ||
                             next == open_paren || next == string;
    if (found_.kind == colon && starts_type) return Sighting{"type annotations", found_.begin};
    if (found_.kind == bang && (!is_word(next) || impasse_.next.after_newline)) {
      return Sighting{"non-null assertions (`!`)", found_.begin};
    }
    if (!starts_type) return std::nullopt;
    if (found_.kind == word_implements) return named(found_, "clauses");
    return is_among(found_, {"as", "satisfies"}) ? named(found_, "expressions") : std::nullopt;
  }

  const Impasse& impasse_;
  Token found_;
};

bool is_typescript_name(std::string_view file) {
  return file.ends_with(".ts") || file.ends_with(".tsx") || file.ends_with(".mts") ||
         file.ends_with(".cts");
}

ForeignSyntax refusal(std::string message, std::uint32_t at, std::string_view compilers) {
  return {Error(422, "unsupported-syntax", std::move(message))
              .hint(fmt::format(
                  "Compile the file to JavaScript first, with {}, and give hopstage the result.",
                  compilers)),
          at};
}

}  // namespace

std::optional<ForeignSyntax> find_foreign_syntax(const Impasse& impasse) {
  if (impasse.found.kind == at_sign && is_name(impasse.next.kind)) {
    return refusal("decorators are not supported in source", impasse.found.begin,
                   "Babel, or tsc --target es2022");
  }
  constexpr std::string_view kCompilers = "tsc or esbuild";
  if (const Sighted sighted = TypeScriptSigns(impasse).find()) {
    return refusal(fmt::format("TypeScript's {} are not supported in source", sighted->what),
                   sighted->at, kCompilers);
  }
  if (!is_typescript_name(impasse.file)) return std::nullopt;
  return refusal("TypeScript is not supported in source", impasse.error_at, kCompilers);
}

}  // namespace hopstage::parse
