// Turns a copy of hopc's graph into the written tree, in place, parents first.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "schema/hopc/origins.hpp"
#include "schema/hopc/shapes.hpp"
#include "schema/hopc/traits.hpp"

namespace hopstage::hopc {

class Lifter {
 public:
  Lifter(Program& graph, Program& tree, Origins& origins);
  void run();

 private:
  using Nodes = std::vector<Node>;

  // A statement of a block. One that declares has steps; where hopc keeps those apart from the
  // statements, it may have nothing else.
  struct Entry {
    Node statement;
    Steps steps;
  };
  using Entries = std::vector<Entry>;

  // A function, the program, or code for the other tier.
  struct Frame {
    Node function;
    Node body;
    bool resolved = false;
    bool is_async = false;
    Nodes variables;                              // hoisted
    std::multimap<std::int64_t, Node> functions;  // hoisted and not yet put back, by position
    Nodes sites;                                  // where a `var` with no value may have stood
  };

  enum class Mark : std::uint8_t { seen = 1, lifted = 2, waiting = 4, of_this_block = 8 };

  // lift.cpp
  void copy_rows();
  bool enter(Node node);
  Node make(Class kind, Value loc, Program::Fields fields = {});
  Node recast(Node node, Class kind, Program::Fields fields = {});
  Node duplicate(Node node);
  bool marked(Node node, Mark mark) const;
  void mark(Node node, Mark mark, bool on = true);

  // lift_expressions.cpp
  void lift_link(Node link);
  void lift_logical_assignment(Node binary);
  void lift_tagged_template(Node call);
  void lift_object(Node object);
  void lift_property(Node property, bool holds_method);

  // lift_hop_syntax.cpp
  bool lift_tag(Node call);
  void lift_runtime_name(Node name);
  void lift_pragma(Node pragma);

  // lift_patterns.cpp
  struct Unpacked {
    Node pattern;  // null if the steps make no whole pattern
    std::size_t step_count = 0;
  };
  class PatternReader;
  Unpacked read_pattern(Node root, Node shape, std::span<const Step> steps, std::string_view binder,
                        bool writable);
  Node lift_declared_pattern(std::span<const Step>& steps, std::string_view binder = {});
  void lift_assigned_pattern(Node expression);
  Node lift_carried_pattern(Node holder, Node carrier, std::string_view binder);
  Node pattern_of_literal(Node literal, std::size_t depth = 0);

  // lift_functions.cpp
  void lift_function(Node function);
  Node without_spawn(Node function, Node body);
  Node without_hoisting(Node function, Node body, Entries& assignments);
  void lift_parameters(Node function, std::span<const Step>& unpacking,
                       std::unordered_map<NodeId, Node>& patterns);
  void take_directives(Node holder, Entries& entries);
  void note_hoisted(Node declaration);
  void close_frame();

  // lift_blocks.cpp
  Steps steps_of(Node statement);
  Entries entries_of(Node block, const Nodes& lexicals, bool flatten = true);
  Entries entries_of(Node block, bool flatten = true);
  void fill_block(Node block, const Entries& entries);
  Node lift_statement(const Entry& entry, bool in_list);
  void lift_slot(Node holder, Field field);
  Nodes lift_declarators(std::span<const Step> steps);
  Node place(const Step& step, Class kind);

  // lift_loops.cpp
  Node unwrap_loop(Node block);
  bool lift_for_head(Node wrapper, Node site, Node loop);
  bool lift_for_each_head(Node wrapper, Node site, Node loop);
  Node drop_copies(Node loop, Node wrapper);
  void lift_for_each(Node loop);

  // lift_modules.cpp
  void lift_program(Node program);
  void lift_module_statements(Node program, Entries& entries);
  Node lift_default_export(Node statement);
  Node lift_import(Node statement);

  Program& graph_;
  Program& tree_;
  Origins& origins_;
  const Traits& traits_;
  const Value optional_operator_;
  std::vector<std::uint8_t> marks_;
  std::vector<Frame> frames_;
  std::vector<NodeId> pending_;
  std::unordered_map<NodeId, Node> originals_;  // of hopc's copies of declarations
};

}  // namespace hopstage::hopc
