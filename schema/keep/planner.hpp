// Works out the splices that turn a node's text as it was read into its text as it is now. A
// splice is a stretch of the source, and what stands there in its place.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "schema/graph/changes.hpp"
#include "schema/keep/layout.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {

// What a splice writes. From `expression` on, it writes a node, for that kind of place.
enum class Fill : std::uint8_t {
  text,
  line,        // a line break and the margin
  open_end,    // nothing, but the statement before it may need a semicolon
  name,        // the node's `field`
  path,        // of an import or export
  key,         // of the node, a property
  body,        // of the node, an arrow that was concise
  for_target,  // of the node, a loop
  expression,
  argument,
  statement,
  first_statement,  // of a body, where a string would be a directive
  branch,           // the body of an `if`, a loop, a `with` or a label
  declarator,
  parameter,
  property,
  element,
  pattern_item,
  clause,
  module_name,
};

struct Splice {
  Offset from = 0;
  Offset to = 0;
  Offset margin = 0;    // new lines are indented like the line of this place,
  bool deeper = false;  // or one step further
  Fill fill = Fill::text;
  Field field = Field::Unknown;
  bool at_home = false;  // the node was read in this field of this parent, so its text suits it
  Node node;
  Node parent;
  std::string_view text;
  SourcePrinter::Surroundings surroundings;
};

class Planner {
 public:
  Planner(SourcePrinter& printer, const Layout& layout);

  bool is_touched(Node node) const { return touched_[node.id()]; }
  bool is_in_tree(Node node);
  const Changes& changes() const { return changes_; }
  // Empty for a node that has no text of its own.
  Span span(Node node) const { return layout_.record.span(node).value_or(Span()); }
  Node child_as_read(Node node, Field field) const;
  bool has_braces(Node block) const;
  // Whether the node's text means the node anywhere that an expression, or a statement, can stand.
  bool reads_as_expression(Node node) const;
  bool reads_as_statement(Node node) const;

  // Each adds to `splices`, in order; or else returns false, and the node must be printed anew.
  bool plan(Node node);
  bool plan_body(Node function);
  Pool<Splice> splices;
  // The comments around removed statements and items, which go with them.
  std::vector<std::pair<Span, Node>> removals;

 private:
  // planner.cpp
  template <class Work>
  bool attempt(Work work);
  bool patch(Node node);
  bool can_keep_links(Node chain);
  bool patch_value(Node node, Field field);
  bool patch_child(Node node, Field field);
  bool patch_expression(Node node, Field field, Node before, Node now);
  bool patch_target(Node node, Field field, Node before, Node now);
  bool patch_key(Node node, Field field, Node before, Node now);
  bool patch_branch(Node node, Field field, Node before, Node now);
  bool patch_body(Node holder, Node before, Node now);
  bool patch_arrow_value(Node arrow, Node before, Node now);
  bool keywords_may_differ(Node statement) const;
  bool patch_keywords(Node statement);
  bool patch_program(Node root);
  Token own_name_of(Node function_or_class) const;
  bool is_changed(Node node, Field field) const;
  Splice& add(Span place, Fill fill, Node node = {}, Node parent = {},
              Field field = Field::Unknown);
  void add_text(Span place, std::string_view text) { add(place, Fill::text).text = text; }

  // lists.cpp
  struct ListPlan;
  void gather_as_read(Node node, Field field);
  bool patch_list(Node node, Field field);
  bool patch_statements(Node holder, Node before, Node now);
  bool can_splice_list(Node node, Field field) const;
  void place_items();
  void splice_list(const ListPlan& list);
  void splice_in_place(const ListPlan& list);
  std::size_t old_place_of(Node item, std::size_t guess) const;
  void add_item(const ListPlan& list, std::size_t index, std::size_t old, Span place,
                Offset margin);
  void add_separator(Offset at, Offset like);
  void remove_item(const ListPlan& list, std::size_t index, Offset end, bool is_past_last);

  SourcePrinter& printer_;
  Program& program_;
  const Layout& layout_;
  Changes changes_;
  std::unordered_map<NodeId, Node> renamed_;  // a function or class, and its renamed declaration
  std::vector<bool> outdated_;                // by node: its own text is wrong, with no edit to it
  std::vector<bool> touched_;
  std::vector<bool> in_tree_;
  std::vector<Node> olds_, news_;    // the list at hand, as it was read and as it is
  std::vector<std::size_t> places_;  // for each of news_, the old item that it stands at
  std::vector<std::uint8_t> stays_;  // for each of olds_
};

}  // namespace hopstage::print
