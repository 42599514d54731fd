// The text of a pattern or a fix, parsed, with how each of its holes is evaluated.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "schema/bindings/binding_table.hpp"

namespace hopstage::patterns {

struct Occurrence {
  enum class As : std::uint8_t { value, key, parameter, declaration };
  // From the surest to the least sure; one within several has the last of them.
  enum class When : std::uint8_t { always, sometimes, repeatedly, later };

  // False if they lie in different branches of one choice.
  bool can_run_with(const Occurrence& other) const;

  std::string_view hole;
  Node node;
  As as = As::value;
  Node holder;
  Node place;  // the node, or the outermost parenthesis around it
  Node user;   // what holds that
  When when = When::always;
  std::vector<std::pair<NodeId, Field>> branches;
  std::uint32_t receivers = 0;  // the functions around it that have a `this`
  std::uint32_t functions = 0;
  std::uint32_t blocks = 0;
  std::uint32_t loops = 0;
  std::uint32_t switches = 0;
  bool is_callee = false;
};

// Nothing changes it once it is made, so threads may share it.
class Sample {
 public:
  static constexpr std::size_t kMostNodes = 1000;

  // `what` is "pattern" or "fix". Raises `bad-pattern` or `bad-fix` (400).
  Sample(std::string_view text, std::string_view what);

  Node expression() const { return expression_; }  // null for statements
  NodeList statements() const { return program_->root().children(Field::nodes); }
  const BindingTable& bindings() const { return *bindings_; }
  // In the order of evaluation.
  const std::vector<Occurrence>& occurrences() const { return occurrences_; }
  std::size_t count(std::string_view hole) const;
  bool has(std::string_view hole, Occurrence::As as) const;
  bool declares(std::string_view hole) const {
    return has(hole, Occurrence::As::parameter) || has(hole, Occurrence::As::declaration);
  }
  bool is_module() const { return program_->kind() == FileKind::module; }
  // The hole that a node spells as a name or a key; otherwise empty.
  std::string_view hole_at(Node node) const;

  Error refusal(Node at, std::string message) const;

 private:
  void parse(std::string_view text);
  void find_occurrences();

  std::string_view what_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<BindingTable> bindings_;
  Node expression_;
  std::vector<Occurrence> occurrences_;
};

}  // namespace hopstage::patterns
