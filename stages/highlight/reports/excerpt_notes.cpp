#include "stages/highlight/reports/excerpt_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "schema/base/line_index.hpp"

namespace hopstage::highlight {
namespace {

enum Lack : std::uint8_t {
  kUnknownObject,
  kComputedCall,
  kOverridden,
  kAssignedOutside,
  kLeftOut,
  kUndeclared
};
constexpr std::array<std::string_view, 6> kLacks = {
    "members of objects that are not known",
    "calls by a computed name",
    "may be overridden",
    "assigned outside this excerpt",
    "defined in the code around these parts",
    "declared nowhere in this file",
};

class LackFinder {
 public:
  LackFinder(const Annotated& text, const Excerpt& excerpt)
      : text_(text),
        lines_(text.source),
        shown_(text.ranges.size()),
        assigned_at_(text.definitions.size(), kNone) {
    for (const Piece& piece : excerpt.pieces()) {
      std::fill(shown_.begin() + token_from(text, piece.begin),
                shown_.begin() + token_from(text, piece.end), true);
    }
    for (TokenId token = text.ranges.size(); token-- > 0;) {
      if (!shown_[token]) note_hidden(token);
    }
  }

  std::string write() {
    for (TokenId token = 0; token < shown_.size(); ++token) {
      if (shown_[token]) check(token);
    }
    constexpr std::size_t kWidth = 96;
    std::string notes;
    for (const auto& [lack, names] : lacks_) {
      std::string line = fmt::format("// Not followed, {}:", kLacks[lack]);
      for (const std::string& name : names) {
        if (line.size() + name.size() > kWidth) notes += std::exchange(line, "//  ") + "\n";
        line += fmt::format(" {}{}", name, &name == &names.back() ? "" : ",");
      }
      notes += line + "\n";
    }
    return notes;
  }

 private:
  void note_hidden(TokenId token) {
    const Range& range = text_.ranges[token];
    const bool is_member = range.aspect == Aspect::method || range.aspect == Aspect::property;
    const Definition* definition =
        range.definition != kNone ? &text_.definitions[range.definition] : nullptr;
    if (definition != nullptr && definition->token != token) {
      if (range.is_assigned) assigned_at_[range.definition] = token;
    } else if (definition != nullptr &&
               (range.aspect == Aspect::method || range.aspect == Aspect::class_ ||
                definition->shape == Shape::class_member ||
                definition->shape == Shape::object_member)) {
      hidden_members_[definition->name] |= range.aspect != Aspect::property ||
                                           text_.kind(text_.next(token)) == TokenKind::open_paren;
    } else if (is_member && (range.is_assigned || range.from_tree)) {
      hidden_members_.emplace(text_.name_at(token), false);
    }
  }

  void add(Lack lack, std::string_view name, TokenId at) {
    if (!said_.emplace(lack, name).second) return;
    lacks_[lack].push_back(
        fmt::format("{} (line {})", name, lines_.point(text_.ranges[at].begin).line + 1));
  }

  // A member that the file nowhere defines is some library's, unless it is called on `this`.
  void check_member(TokenId token) {
    const TokenId dot = text_.previous(token);
    if (text_.kind(dot) != TokenKind::dot && text_.kind(dot) != TokenKind::question_dot) return;
    const TokenKind object = text_.kind(text_.previous(dot));
    if (text_.ranges[text_.previous(dot)].aspect == Aspect::builtin &&
        text_.text(text_.previous(dot)) != "exports")
      return;
    const bool is_called = text_.ranges[token].aspect == Aspect::method;
    const auto hidden = hidden_members_.find(text_.text(token));
    const bool may_be_hidden = hidden != hidden_members_.end() && (is_called || hidden->second);
    if (may_be_hidden ||
        (is_called && (object == TokenKind::word_this || object == TokenKind::word_super))) {
      add(kUnknownObject, text_.text(token), token);
    }
  }

  void check(TokenId token) {
    const Range& range = text_.ranges[token];
    const DefinitionId used = text_.meant_at(token);
    if (used != kNone) {
      const Definition& definition = text_.definitions[used];
      if (!shown_[definition.token]) return add(kLeftOut, definition.name, definition.token);
      if (assigned_at_[used] != kNone && !range.is_assigned)
        add(kAssignedOutside, definition.name, assigned_at_[used]);
      if (range.definition == kNone && is_word(range.kind) &&
          hidden_members_.contains(definition.name)) {
        add(kOverridden, definition.name, token);
      }
    } else if (range.aspect == Aspect::global) {
      add(kUndeclared, text_.text(token), token);
    } else if (range.aspect == Aspect::method || range.aspect == Aspect::property) {
      check_member(token);
    } else if (range.kind == TokenKind::close_bracket &&
               text_.kind(text_.next(token)) == TokenKind::open_paren) {
      const std::size_t line = lines_.point(range.begin).line + 1;
      if (std::exchange(last_computed_, line) != line)
        lacks_[kComputedCall].push_back(fmt::format("line {}", line));
    }
  }

  const Annotated& text_;
  const LineIndex lines_;
  std::vector<bool> shown_;           // by token
  std::vector<TokenId> assigned_at_;  // by definition: its first assignment that is not shown
  std::map<std::string_view, bool> hidden_members_;  // true if one of that name is code
  std::set<std::pair<Lack, std::string_view>> said_;
  std::map<Lack, std::vector<std::string>> lacks_;
  std::size_t last_computed_ = 0;
};

}  // namespace

std::string not_followed(const Annotated& text, const Excerpt& excerpt) {
  return LackFinder(text, excerpt).write();
}

}  // namespace hopstage::highlight
