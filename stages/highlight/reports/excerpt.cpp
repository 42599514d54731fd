// A member comes inside the brackets of its class or object, which is then called a frame:
//
//   class Account {
//     deposit(cents) { ... }
//   }
//
// What parses only inside its function, such as a parameter or a line with `yield`, comes as that
// function.

#include "stages/highlight/reports/excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "stages/highlight/reports/excerpt_layout.hpp"
#include "stages/highlight/reports/excerpt_notes.hpp"

namespace hopstage::highlight {
namespace {

using links::Dependent, links::Extent;

class Cutter {
 public:
  Cutter(const Annotated& text, bool with_dependencies)
      : text_(text), with_dependencies_(with_dependencies) {}

  // Empty if only the whole file will do.
  std::vector<Part> cut(DefinitionId wanted) {
    asked_ = cuttable(wanted);
    for (choose(asked_); !unread_.empty();) {
      const auto [first, last] = unread_.front();
      unread_.pop_front();
      choose_needs(first, last);
      if (unread_.empty()) separate_roots();
    }
    return parts();
  }

 private:
  const Definition& defined(DefinitionId id) const { return text_.definitions[id]; }

  const Extent& extent(DefinitionId id) const { return defined(id).extent; }

  bool can_be_cut(DefinitionId id) const { return !extent(id).is_part; }

  bool is_member(DefinitionId id) const {
    const Definition& definition = defined(id);
    return definition.shape == Shape::class_member || definition.shape == Shape::object_member;
  }

  bool is_field(DefinitionId id) const {
    const Aspect kind = defined(id).kind;
    return kind == Aspect::property || kind == Aspect::method ||
           defined(id).shape == Shape::assignment;
  }

  // The outermost frame of a member; anything else is its own.
  DefinitionId root_of(DefinitionId id) const {
    while (is_member(id) && defined(id).container != kNone) id = defined(id).container;
    return id;
  }

  bool stands_alone(DefinitionId root) {
    const auto [verdict, is_new] = stands_alone_.try_emplace(root, false);
    const Extent& span = extent(root);
    if (!is_new || !can_be_cut(root) || is_member(root)) return verdict->second;
    const auto& dependents = text_.dependents;
    const auto first = std::ranges::lower_bound(dependents, span.first, {}, &Dependent::token);
    const auto last = std::ranges::upper_bound(dependents, span.last, {}, &Dependent::token);
    return verdict->second = std::all_of(
               first, last, [&](const Dependent& word) { return word.owner >= span.first; });
  }

  // True if the text of a chosen definition holds the token.
  bool is_chosen(TokenId token) const {
    const auto after = chosen_.upper_bound(token);
    return after != chosen_.begin() && extent(std::prev(after)->second).last >= token;
  }

  // Itself, or the nearest definition around it that parses alone; kNone if there is none.
  DefinitionId cuttable(DefinitionId id) {
    while (id != kNone && (!can_be_cut(id) || !stands_alone(root_of(id)))) {
      id = defined(can_be_cut(id) ? root_of(id) : id).container;
    }
    return id;
  }

  void choose(DefinitionId id) {
    id = cuttable(id);
    if (id == kNone || left_out_.contains(root_of(id))) return;
    reached_.emplace(root_of(id), reached_.size());
    const Extent span = extent(id);
    if (is_chosen(span.first) && is_chosen(span.last)) return;
    chosen_.erase(chosen_.lower_bound(span.first), chosen_.upper_bound(span.last));
    chosen_.emplace(span.first, id);
    unread_.emplace_back(span.first, span.last);
    for (; is_member(id); id = defined(id).container) {
      const DefinitionId frame = defined(id).container;
      const auto [open, close] = defined(id).braces;
      if (!frames_.emplace(open, id).second) break;
      unread_.emplace_back(extent(frame).first, open);
      unread_.emplace_back(close, extent(frame).last);
    }
  }

  // A private name must be declared for the text to parse, so it is always needed.
  void choose_needs(TokenId first, TokenId last) {
    for (TokenId token = first; token <= last && token < text_.ranges.size(); ++token) {
      const DefinitionId used = text_.meant_at(token);
      if (used == kNone || defined(used).token == token || is_chosen(defined(used).token)) continue;
      if (!with_dependencies_ && text_.kind(token) != TokenKind::private_name) continue;
      // A parameter or a loop's variable is given from outside; a field brings its constructor.
      if (!extent(used).is_part || is_field(used)) choose(used);
    }
  }

  // A pattern or an import declares several.
  std::vector<std::string_view> names_declared_by(DefinitionId root) {
    const Shape shape = defined(root).shape;
    if (shape == Shape::assignment) return {};
    if (shape != Shape::variable && shape != Shape::import) return {defined(root).name};
    std::vector<std::string_view> names;
    const Extent span = extent(root);
    for (TokenId token = span.first; token <= span.last; ++token) {
      const DefinitionId id = text_.definition_at(token);
      if (id != kNone && defined(id).token == token && extent(id).first == span.first) {
        names.push_back(defined(id).name);
      }
    }
    return names;
  }

  // Texts from different scopes end up side by side. Where two then have one name, or one would
  // land in the frame of another, the inner one comes as its container instead. If it has none, the
  // one that is farther from the asked definition is left out.
  void separate_roots() {
    std::map<TokenId, DefinitionId> roots;
    for (const auto& [first, id] : chosen_) roots.emplace(extent(root_of(id)).first, root_of(id));
    std::map<std::string_view, DefinitionId> by_name;
    std::vector<std::pair<DefinitionId, DefinitionId>> crowded;
    DefinitionId widest = kNone;
    for (const auto& [first, root] : roots) {
      if (widest != kNone && first < extent(widest).last) crowded.emplace_back(root, widest);
      if (widest == kNone || extent(root).last > extent(widest).last) widest = root;
      for (const std::string_view name : names_declared_by(root)) {
        const DefinitionId other = by_name.emplace(name, root).first->second;
        if (other != root) crowded.emplace_back(root, other);
      }
    }
    const std::size_t were_left_out = left_out_.size();
    for (const auto& [root, other] : crowded) {
      DefinitionId container = cuttable(defined(root).container);
      if (container == kNone) container = cuttable(defined(other).container);
      if (container != kNone && !left_out_.contains(root_of(container))) {
        choose(container);
      } else {
        left_out_.insert(
            holds_asked(root) || (!holds_asked(other) && reached_[root] < reached_[other]) ? other
                                                                                           : root);
      }
    }
    if (left_out_.size() == were_left_out) return;
    const auto is_left_out = [&](const auto& entry) {
      return left_out_.contains(root_of(entry.second));
    };
    std::erase_if(chosen_, is_left_out);
    std::erase_if(frames_, is_left_out);
    unread_.emplace_back(1, 0);  // nothing to read, but three of one name need another look
  }

  bool holds_asked(DefinitionId id) const {
    return extent(id).first <= extent(asked_).first && extent(asked_).last <= extent(id).last;
  }

  std::string_view ending(DefinitionId id) {
    const Definition& definition = defined(id);
    const TokenId last = extent(id).last;
    if (definition.shape == Shape::object_member) return ",\n";
    const bool is_method = definition.shape == Shape::class_member &&
                           text_.kind(text_.next(definition.token)) == TokenKind::open_paren;
    const bool is_declaration =
        text_.kind(definition.token) == TokenKind::word_default &&
        definition.shape == Shape::assignment &&
        (text_.kind(text_.next(definition.token)) == TokenKind::word_function ||
         definition.kind == Aspect::class_) &&
        text_.kind(last) == TokenKind::close_brace;
    const bool is_closed =
        is_declaration || is_method || definition.shape == Shape::class_ ||
        text_.kind(last) == TokenKind::semicolon ||
        (definition.shape == Shape::function && text_.kind(last) == TokenKind::close_brace);
    return is_closed ? "\n" : ";\n";
  }

  Part part_of(DefinitionId id, TokenId first, TokenId last, std::string_view ending) const {
    std::size_t depth = 0;
    DefinitionId root = id;
    for (; is_member(root) && defined(root).container != kNone; ++depth)
      root = defined(root).container;
    return {first, last, extent(root).first, depth, ending, extent(id).keyword, extent(id).first};
  }

  std::vector<Part> parts() {
    std::vector<Part> all;
    for (const auto& [first, id] : chosen_) {
      all.push_back(part_of(id, text_.with_comment(first), extent(id).last, ending(id)));
      all.back().is_asked = holds_asked(id);
    }
    for (const auto& [open, member] : frames_) {
      if (is_chosen(open)) continue;
      const DefinitionId id = defined(member).container;
      all.push_back(part_of(id, extent(id).first, open, "\n"));  // its comment is about the whole
      all.push_back(part_of(id, defined(member).braces.close, extent(id).last, ending(id)));
      all.back().closes = true;
    }
    return all;
  }

  const Annotated& text_;
  bool with_dependencies_;
  DefinitionId asked_ = kNone;
  std::map<DefinitionId, std::size_t> reached_;  // roots, numbered from the nearest
  std::set<DefinitionId> left_out_;
  std::map<TokenId, DefinitionId> chosen_;  // by first token; none holds another
  std::map<TokenId, DefinitionId> frames_;  // one member of each, by its opening brace
  std::deque<std::pair<TokenId, TokenId>> unread_;
  std::unordered_map<DefinitionId, bool> stands_alone_;
};

}  // namespace

Excerpt::Excerpt(const Annotated& text)
    : pieces_{{0, static_cast<std::uint32_t>(text.source.size()), {}}} {}

Excerpt::Excerpt(const Annotated& text, DefinitionId definition, bool with_dependencies)
    : subject_(definition) {
  const std::string& anchor = text.definitions[definition].anchor;
  pieces_ = lay_out(text, Cutter(text, with_dependencies).cut(definition),
                    with_dependencies ? anchor : std::string_view());
  if (pieces_.empty()) {
    *this = Excerpt(text);
    pieces_.back().glue =
        fmt::format("{}// This is the whole file: no smaller part that holds {} parses.\n",
                    text.source.ends_with('\n') ? "" : "\n", anchor);
  } else if (with_dependencies) {
    pieces_.back().glue += not_followed(text, *this);
  }
}

bool Excerpt::shows(std::uint32_t offset) const {
  const auto after = std::ranges::upper_bound(pieces_, offset, {}, &Piece::begin);
  return after != pieces_.begin() && offset < std::prev(after)->end;
}

std::string text_of(const Annotated& text, const Excerpt& excerpt) {
  std::string shown;
  for (const Piece& piece : excerpt.pieces()) {
    shown.append(text.source.substr(piece.begin, piece.end - piece.begin)).append(piece.glue);
  }
  return shown;
}

TokenId token_from(const Annotated& text, std::uint32_t offset) {
  return std::ranges::lower_bound(text.ranges, offset, {}, &Range::begin) - text.ranges.begin();
}

DefinitionId find_definition(const Annotated& text, std::string_view name) {
  const std::string ending = "." + std::string(name);
  std::vector<DefinitionId> endings;
  for (const DefinitionId id : text.in_order) {
    if (text.definitions[id].anchor == name) return id;
    if (text.definitions[id].anchor.ends_with(ending)) endings.push_back(id);
  }
  if (endings.size() == 1) return endings.front();

  // Compare like with like: as many parts of each anchor as were asked for.
  const auto dots = std::ranges::count(name, '.');
  std::vector<std::string_view> tails;
  for (const DefinitionId id : text.in_order) {
    const std::string_view anchor = text.definitions[id].anchor;
    std::size_t start = anchor.size();
    for (auto parts = dots + 1; parts > 0 && start != std::string_view::npos && start != 0;
         --parts) {
      start = anchor.rfind('.', start - 1);
    }
    tails.push_back(anchor.substr(start + 1));
  }
  std::ranges::sort(tails);
  tails.erase(std::unique(tails.begin(), tails.end()), tails.end());
  std::string hint = tails.empty() ? "This file defines nothing." : suggest_nearest(name, tails);
  if (!endings.empty()) {
    constexpr std::size_t kListed = 8;
    hint = "Name one of:";
    for (std::size_t index = 0; index < std::min(endings.size(), kListed); ++index) {
      hint += " " + quoted_excerpt(text.definitions[endings[index]].anchor);
    }
    if (endings.size() > kListed) hint += " ...";
  }
  throw Error(422, "unknown-definition",
              fmt::format("{} has {} definition named {}", printable(text.file),
                          endings.empty() ? "no" : "more than one", quoted_excerpt(name)))
      .hint(hint);
}

}  // namespace hopstage::highlight
