// Gives a written tree the shapes that hopc's parser, and then its `symbol`, would have made.
//
// It works children first. Wherever hopc already has a node for the purpose, that node is used
// again and only its fields are set, so a reply holds little but what the stages did.
#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "schema/graph/changes.hpp"
#include "schema/graph/walker.hpp"
#include "schema/hopc/origins.hpp"
#include "schema/hopc/shapes.hpp"
#include "schema/hopc/traits.hpp"

namespace hopstage::hopc {

// Bits of J2SDecl.usage.
enum Usage : std::uint16_t {
  kAssigned = 1,
  kInitialised = 2,
  kRead = 8,
  kGot = 32,
  kUninitialised = 1024,
  kRest = 2048
};

// Names such as `written` are of the tree; all other nodes are of hopc's graph.
class Lowerer {
 public:
  // With no origins, the whole tree is lowered as hopc's parser would have read it.
  Lowerer(Program& tree, Program& graph, const Origins* origins);
  void run();

 private:
  using Nodes = std::vector<Node>;
  enum class Mode : std::uint8_t { normal, strict, hopscript };

  struct Scope {
    std::uint32_t number;
    Node written;
    Nodes opening;   // statements that come before the written ones
    Nodes lexicals;  // after `symbol`
    std::string_view level = "local";
    bool nests = false;             // its declarations, as in a hopscript function
    bool hoists_functions = false;  // by itself, as variables
  };

  // Or the program, or code for the other tier.
  struct Function {
    Node written;
    Node receiver;
    Node arguments;
    Mode mode = Mode::normal;
    bool mode_rose = false;
    bool resolved = false;
    bool links_jumps = false;
    bool opened = false;
    std::uint32_t scope = 0;
    Nodes hoisted;
    Nodes assignments;  // of functions whose name was taken
    Nodes fallbacks;
    Nodes targets;  // the open loops, switches and labels
  };

  struct Loop {
    Node written;
    std::size_t function_depth;
    Node site;  // what its head declares
    Nodes variables;
    bool is_constant = false;
    bool opened = false;
    bool captured = false;
  };

  // lower.cpp
  bool enter(const Cursor& cursor);
  Node leave(const Cursor& cursor);
  bool is_clean(Node written) const { return origins_ != nullptr && !touched_[written.id()]; }
  bool is_made(Node written) const { return tree_.is_new(written); }
  bool differs(Node written, Field field) const;
  Node origin(Node written) const;
  Node part(Node written, Part part) const;
  Node result(Node written) const;
  Node result(Node written, Field field) const { return result(written.optional(field)); }
  Value lowered(Value children);
  const ClassInfo& class_for(const ClassInfo& written);
  Node counterpart(Node written);
  Node counterpart(Node written, Class kind);
  Node counterpart(Node written, const ClassInfo& info, Node old);
  void copy_value(Node written, std::size_t slot, Node node);
  Node plain(Node written);
  Node with_children(Node written, Node node);
  void store(Node node, Field field, Value value);
  void store_slot(Node node, std::size_t slot, Value value);
  Node put(Node old, Class kind, Value loc, Program::Fields fields = {});
  Node make(Class kind, Value loc, Program::Fields fields = {}) {
    return put({}, kind, loc, fields);
  }
  Node use(Node old, Value loc, Node declaration);
  Node undefined(Value loc);
  Node plain_call(Node old, Value loc, Node callee, const Nodes& arguments);
  Node runtime_call(Node old, Value loc, std::string_view name, const Nodes& arguments,
                    bool typed = true);
  Value symbol(std::string_view name) { return graph_.symbol(name); }
  Value made_up_name(std::string_view prefix);
  Value token_from(std::int64_t offset, std::ptrdiff_t count, Value otherwise,
                   std::uint32_t shift = 0);
  std::pair<std::int64_t, std::int64_t> extent(Node written);

  // lower_references.cpp
  Node referent(Node written);
  Value referents(Value value);
  void name(Node declaration, std::uint32_t scope);
  Node find_in(std::uint32_t scope, Value id) const;
  Node look_up(std::uint32_t scope, Value id) const;
  Node header(std::string_view id);
  Node this_declaration();
  Node lower_use(Node written);
  Node lower_name(Node written);
  void link_jump(Node jump, Node written);
  bool link_uses();
  void fill_references();
  void finish_references();

  // lower_expressions.cpp
  Node lower_parentheses(Node written, Node parent);
  void mark_chain(Node written);
  Node lower_link(Node written);
  void set_protocol(Node written, Node call);
  Node lower_update(Node written);
  Node lower_logical_assignment(Node written);
  Node copy_of_target(Node target);
  Node lower_tagged_template(Node written);
  Node array(Value loc, const Nodes& items);
  Node lower_array(Node written);
  Node lower_object(Node written);
  Node lower_property(Node written, Node parent);
  void open_class(Node written);
  Node lower_class(Node written);
  Node lower_string(Node written);

  // lower_hop_syntax.cpp
  Node lower_tag(Node written);
  Node lower_attribute(Node written);
  Node lower_text(Node written, Node parent);
  Node lower_tag_comment(Node written);
  Node new_target(Value loc);
  Node lower_scheme_code(Node written);

  // lower_patterns.cpp
  class PatternWriter;
  Node temporary(Node old, Value loc, std::string_view prefix);
  Steps unpack_value(Node form, Node pattern, Node value);
  const Steps* steps_as_sent(Node form) const;
  void declare_pattern(Node written, Node value, bool held, Nodes& out);
  Steps unpack_parameter(Node written, Node parameter, bool unpacks);
  Node literal_of(Node target, const std::unordered_map<NodeId, Node>& tests, std::size_t depth);
  Node lower_assigned_pattern(Node written);
  Node carrier_of(Node written, std::string_view binder);
  void open_carried_pattern(Node written, Node carrier, Value loc);
  void open_catch(Node written);
  Node lower_catch(Node written);

  // lower_functions.cpp
  void open_function(Node written);
  void open_tier(Node written);
  Node close_tier(Node written);
  void settle_mode(Node node);
  Node lower_parameter(Node written, std::size_t index);
  Node lower_fallback(Node written, Node parameter);
  void open_body(Node written);
  Node lower_directive(Node written);
  Node lower_function(Node written);
  Node spawn(Node written, Node node, Node body);

  // lower_blocks.cpp
  Scope& open_scope(Node written);
  void open_block(Node written, Node old);
  Nodes statements_of(Node written);
  Node close_block(Node old, Value loc, Value end, const Nodes& statements);
  Node nest(Node old, Value loc, Value end, const Nodes& statements);
  Node lower_block(Node written);
  Node declaration_for(Node written, bool is_variable, bool has_value);
  void declare(const Step& step, Value loc, bool held, Nodes& out);
  Node hoist(Node declaration);
  void set_level(Node declaration, std::string_view level);
  Node initialisation(Node old, Value loc, Node declaration, Node value);
  Node site(Node old, Value loc, const Nodes& declared);
  Node lower_declarations(Node written, bool in_loop_head);
  void lower_declarator(Node written, Value statement_loc, bool in_loop_head, Nodes& out);
  Node lower_function_declaration(Node written, Node parent);

  // lower_loops.cpp
  void open_target(Node written, Node parent);
  void open_loop_body(Node written);
  Node lower_loop(Node written, Node parent);
  Node lower_loop_variable(Loop& loop, Node head);
  Node with_copies(const Loop& loop, Node body);

  // lower_modules.cpp
  void open_program(Node written);
  Node lower_program(Node written);
  Node lower_import(Node written);
  Node lower_export_list(Node written);
  Node lower_default_export(Node written, Node value);
  Node export_entry(Node written, Class kind);
  Nodes exports_of(Node written);
  Node added_export(Node written, Nodes& exports);
  Value path_position(Node written);
  bool is_default_export(Node written) const;

  // lower_refusals.cpp
  [[noreturn]] void refuse(Node written, std::string_view what);
  void check(const Cursor& cursor);
  std::string_view cannot_compile(Node written, Node parent);
  std::string_view changes_meaning(const Cursor& cursor);

  Function& function() { return functions_.back(); }
  bool resolved() const { return functions_.back().resolved; }

  Program& tree_;
  Program& graph_;
  const Origins* origins_;
  const Traits& traits_;
  const Changes changes_;
  const std::vector<bool> touched_;
  std::vector<const ClassInfo*> classes_;  // by written class
  std::vector<Value> selves_;              // by written node: the node that has its fields
  std::vector<Value> results_;             // and the node that its parent holds
  std::vector<bool> in_chain_;             // links that a `?.` comes before
  std::vector<bool> found_by_name_;        // declarations of which hopc has copies
  std::vector<bool> declared_;             // by node of the graph
  std::deque<Function> functions_;
  std::deque<Scope> scopes_;
  std::vector<Loop> loops_;
  Nodes open_classes_;
  std::vector<std::uint32_t> outer_scopes_;  // by scope
  std::unordered_map<std::uint64_t, Node> names_;
  std::unordered_map<NodeId, Node> default_exports_;  // the entry, by written statement
  Node global_this_;
  std::uint32_t names_made_ = 0;

  // What is set once every declaration has its node.
  struct Use {
    Node use;
    Node written;
    std::uint32_t scope;
  };
  struct Reference {
    Node node;
    std::uint8_t slot;
    Value written;
    bool replaces;
  };
  struct Copy {
    Node holder;  // its `lhs` is the copy
    Node target;
    bool is_stale;
    bool shares;
  };
  std::vector<Use> uses_;
  std::vector<Reference> references_;
  std::vector<Copy> copies_;
  Nodes unfilled_;  // written nodes outside the tree, whose children are still to be copied
};

}  // namespace hopstage::hopc
