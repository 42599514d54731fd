// A template's text, parsed one way, with the role of each of its nodes worked out.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/bindings/binding_table.hpp"
#include "schema/parse/parser.hpp"

namespace hopstage::templates {

Error bad_template(std::string message);

// Nothing changes it once it is made, so threads may share it.
class Form {
 public:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  enum class Role : std::uint8_t {
    copied,
    global,  // a name that the snippet does not declare
    expression_hole,
    key_hole,        // `a.$0` and `{$0: 1}`
    shorthand_hole,  // the key of `{$0}`
    member_hole,     // all of `{$0}`, which is copied unless a list fills it
    parameter_hole,
    statement_hole,  // `$0;`
    unused,          // the name within that
  };
  // Of a hole. hopc's graph holds that of `$0++` twice, but runs it once; `$0 + $0` runs it twice.
  enum class Occurrence : std::uint8_t { first, same_place, again };

  struct Part {
    Node source;
    Role role = Role::copied;
    std::uint32_t hole = kNone;
    Occurrence occurrence = Occurrence::first;
    Access access = Access::read;
    bool is_declared = false;  // a hole that the template declares: with a Name, it is copied
  };

  // It is a written tree, or the graph that a hopc with `hopc_classes` would have for that.
  Form(std::string_view text, const std::vector<std::string>& hole_names, SourceGoal goal,
       bool after_symbol, const std::shared_ptr<const ClassTable>& hopc_classes = nullptr);

  const Program& program() const { return lowered_ ? *lowered_ : written_; }
  const std::vector<Part>& parts() const { return parts_; }
  std::uint32_t part_of(Value node) const { return part_by_node_[node.payload()]; }
  // The statements, or the one expression; and in hopc's graph, what `symbol` hoists out of them.
  Value results() const { return results_; }
  Value hoisted() const { return hoisted_; }

  std::size_t hole_count() const { return hole_count_; }
  std::uint32_t hole_of(Value symbol) const {
    return symbol.payload() < hole_by_symbol_.size() ? hole_by_symbol_[symbol.payload()] : kNone;
  }
  // What it declares or uses as a label.
  const std::vector<Value>& own_names() const { return own_names_; }

  // True for the field in which a node declares or uses a name.
  static bool holds_name(const ClassInfo& info, Field field);

 private:
  struct Spelling {
    Value name;
    Access access;
    bool is_global;
  };

  void find_holes(const std::vector<std::string>& hole_names);
  void find_names(const BindingTable& table);
  void list_parts(Program& program, SourceGoal goal);
  void classify(Part& part);
  void count_occurrences();

  Program written_;
  std::unique_ptr<Program> lowered_;
  // By position, which lowering keeps.
  std::unordered_map<std::uint32_t, Spelling> uses_;
  std::unordered_map<std::uint32_t, Value> keys_;  // the holes that name a property
  std::vector<Part> parts_;
  std::vector<std::uint32_t> part_by_node_;
  std::vector<std::uint32_t> hole_by_symbol_;
  std::vector<Value> own_names_;
  std::size_t hole_count_ = 0;
  Value results_;
  Value hoisted_;
};

}  // namespace hopstage::templates
