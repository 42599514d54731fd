// A template's text, parsed one way, with the role of each of its nodes worked out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "schema/parse/parser.hpp"

namespace hopstage::templates {

Error bad_template(std::string message);

// True for the `%tmp` that every pattern has.
bool is_pattern_step(Node node);

// Rewrites a parsed template as hopc's `loopexit` and `symbol` would. Its top-level declarations
// go to the root's `decls`. Raises for syntax whose resolved form needs more than the snippet.
void resolve_as_symbol_does(Program& program);

// Nothing changes it once it is made, so threads may share it.
class Form {
 public:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  enum class Role : std::uint8_t {
    copied,
    global,  // a name that the snippet does not declare
    expression_hole,
    key_hole,        // `a.$0` and `{$0: 1}`
    statement_hole,  // `$0;`
    unused,          // the name within that
  };
  // Of a hole. `$0++` holds it twice but runs it once; `$0 + $0` runs it twice.
  enum class Occurrence : std::uint8_t { first, same_place, again };

  struct Part {
    Node source;
    Role role = Role::copied;
    Occurrence occurrence = Occurrence::first;
    std::uint32_t hole = kNone;
  };

  Form(std::string_view text, const std::vector<std::string>& hole_names, SourceGoal goal,
       bool after_symbol);

  const Program& program() const { return program_; }
  const std::vector<Part>& parts() const { return parts_; }
  std::uint32_t part_of(Value node) const { return part_by_node_[node.payload()]; }
  // The statements, or the one expression; and after `symbol`, the top-level declarations.
  Value results() const { return results_; }
  Value hoisted() const { return hoisted_; }

  std::size_t hole_count() const { return hole_count_; }
  std::uint32_t hole_of(Value symbol) const { return hole_by_symbol_[symbol.payload()]; }
  // What it declares or uses as a label, hopc's `%tmp1` included.
  const std::vector<Value>& own_names() const { return own_names_; }

  // True for the field in which a node declares or uses a name.
  static bool holds_name(const ClassInfo& info, Field field);

 private:
  void find_holes(const std::vector<std::string>& hole_names);
  void classify(Part& part, const std::vector<bool>& is_global);
  void count_occurrences();

  Program program_;
  std::vector<Part> parts_;
  std::vector<std::uint32_t> part_by_node_;
  std::vector<std::uint32_t> hole_by_symbol_;
  std::vector<Value> own_names_;
  std::size_t hole_count_ = 0;
  Value results_;
  Value hoisted_;
};

}  // namespace hopstage::templates
