// What a rule asks of a node: patterns, and what can be said around them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "schema/pattern/pattern.hpp"

namespace hopstage {

// Each that is given must hold of the variable that a node uses or declares.
struct BindingFacts {
  std::optional<BindingKind> kind;
  std::optional<bool> reassigned;
  std::optional<bool> exported;
  std::optional<std::string> from;  // the module that it is imported or required from
};

// Its depth bounds the recursion of those who read it.
struct Condition {
  enum class Is : std::uint8_t { pattern, kind, text, binding, all, any, not_, inside, has };

  static Condition of(Pattern pattern) {
    return {.is = Is::pattern, .pattern = std::move(pattern)};
  }
  // Those that say what the node is go first, so that the others can use their holes.
  static Condition all_of(std::vector<Condition> parts);

  // The patterns and classes of which a node must match one; empty if there are none such.
  std::vector<const Condition*> anchors() const;
  // The patterns that may capture something.
  std::vector<const Pattern*> patterns() const;
  // True if every match has captured the hole.
  bool always_captures(std::string_view hole) const;
  // True if what other patterns capture cannot make it hold where it would not alone.
  bool can_be_asked_alone(bool is_negated = false) const;

  Is is = Is::all;
  std::optional<Pattern> pattern;
  Class kind = Class::Unknown;
  std::function<bool(std::string_view)> accepts_text;
  BindingFacts facts;
  // For `inside` and `has`: what to look for, and perhaps what to look no further than.
  std::vector<Condition> parts;
  bool neighbours_only = false;
};

// A match of a whole condition.
struct Evidence {
  // True if the capture is a part of `pattern`'s match, and not of some other code.
  bool owns(const Capture& capture) const {
    const auto index = static_cast<std::size_t>(&capture - match.captures.data());
    return index >= own_begin && index < own_end;
  }

  Match match;
  const Pattern* pattern = nullptr;  // the first that matched the node itself, if any did
  std::size_t own_begin = 0;
  std::size_t own_end = 0;
};

// Each adds to the evidence, which is of no use afterwards if the answer is false.
bool holds(const Condition& condition, Evidence& evidence, Subject& subject,
           const Pattern::Admits& admits);
bool holds_of_hole(const Condition& condition, std::string_view hole, Evidence& evidence,
                   Subject& subject);

// A name, the value of a string, or else its text in the source. Raises `needs-bridge` (422).
std::string_view text_of_match(Node node);

}  // namespace hopstage
