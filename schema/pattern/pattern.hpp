// Matches code by example, on the written tree.
//
//   static const Pattern kPlusZero("$A + 0");
//   Subject subject(program);
//   if (const auto match = kPlusZero.match(node, subject)) cursor.replace(match->find("$A")->node);
//
// See docs/rules.md.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "schema/pattern/subject.hpp"

namespace hopstage {

namespace patterns {
struct Shape;
}

// What one hole took. The hole's name lasts as long as its Pattern.
struct Capture {
  enum class Is : std::uint8_t {
    node,  // without its parentheses
    word,  // a name that is no expression; `node` is its key, its declaration or its statement
    list,
  };

  // The items of a list, or else the one node.
  std::vector<Node> nodes() const;

  std::string_view hole;  // as written: `$A`, `$_`, `$$$REST`
  Is is = Is::node;
  Node node;  // for a list, the node that holds it
  std::string_view word;
  Value list;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct Match {
  const Capture* find(std::string_view hole) const;

  Node node;
  std::vector<Node> following;    // the other statements, if the pattern has several
  std::vector<Capture> captures;  // those of `$_` and `$$$` too
  // An `export` or a directive that the pattern does not show, and so a fix would lose.
  std::string_view unshown;
};

// It belongs to no program, and threads may share it. Copies are cheap.
class Pattern {
 public:
  // Raises `bad-pattern` (400), with a place in the text.
  explicit Pattern(std::string_view javascript);

  // False if no node of that class can match.
  bool may_match(const ClassInfo& info) const;
  std::optional<Match> match(Node node, Subject& subject) const;
  // Goes on from the captures that `match` has, and leaves it as it was if the node does not match.
  // A hole takes only what `admits` says that it may.
  using Admits = std::function<bool(const Capture&)>;
  bool extend(Match& match, Node node, Subject& subject, const Admits& admits = {}) const;

  const patterns::Shape& shape() const { return *shape_; }

 private:
  std::shared_ptr<const patterns::Shape> shape_;
};

}  // namespace hopstage
