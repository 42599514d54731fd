// The state of one printing. Each group of methods is in the file that its heading names.
//
// hopc's rewritten forms are turned back where they are whole. Where a stage has edited one, its
// parts are printed as they stand, with hopc's temporaries as variables.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"
#include "schema/print/patterns.hpp"
#include "schema/print/printer.hpp"
#include "schema/print/rewritten_forms.hpp"

namespace hopstage::print {

// How tightly an expression binds.
enum class Level : std::uint8_t {
  comma,
  assignment,
  conditional,
  coalesce,
  logical_or,
  logical_and,
  bit_or,
  bit_xor,
  bit_and,
  equality,
  relational,
  shift,
  additive,
  multiplicative,
  exponent,
  unary,
  update,
  call,
};

struct Operator {
  std::string_view name;  // hopc's
  std::string_view text;
  Level level;
};

// `none` assigns to variables that are declared elsewhere.
enum class Keyword : std::uint8_t { none, var, let, constant };

class SourcePrinter {
 public:
  SourcePrinter(Program& program, Buffer& out, std::vector<Mapping>* mappings);
  void print();

 private:
  // Indexes into `items_` or `steps_`, which nested constructs grow and then cut back.
  struct Range {
    std::size_t size() const { return end - begin; }
    std::size_t begin, end;
  };

  // Facts about one declaration or export.
  enum Flag : std::uint8_t {
    kAbsorbed = 1,      // a temporary that vanished into a pattern
    kMentioned = 2,     // a temporary whose name was printed
    kPinned = 4,        // both at once, so its pattern must be printed as steps
    kRenamed = 8,       // hidden by its own copy, so it needs another name
    kPredeclared = 16,  // declared at the top of its block, and assigned later
    kInitialised = 32,  // its block holds its J2SInit
    kExported = 64,     // this export has been printed
  };

  struct FunctionState {
    bool async = false;
    bool generator = false;
    bool in_added_arrow = false;
    bool forbids_in = false;  // in the first part of a `for`
  };

  class Nesting {
   public:
    Nesting(SourcePrinter& printer, Node at) : printer_(printer) {
      if (++printer.depth_ > kMaxPrintNesting) printer.refuse_nesting(at);
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --printer_.depth_; }

   private:
    SourcePrinter& printer_;
  };

  // source_printer.cpp
  void put(char byte) { out_.append(byte); }
  void put(std::string_view text) { out_.append(text); }
  void put_sign(std::string_view sign);
  void new_line();
  void mark(Node node) {
    if (mappings_ != nullptr) add_mapping(node);
  }
  void add_mapping(Node node);
  void count_work();
  bool has(Node node, Flag flag) const { return (flags_[node.id()] & flag) != 0; }
  void set(Node node, Flag flag) { flags_[node.id()] |= flag; }
  void name(Value id, Node at);
  void variable(Node declaration);
  std::string_view unused_name(std::string wanted);
  void undefined();
  [[noreturn]] void refuse(Node node, std::string_view what = {});
  [[noreturn]] void refuse_nesting(Node node);

  // expressions.cpp
  struct Link {
    Node node;
    bool parenthesised;
  };
  struct Shape {
    Level level = Level::call;
    Node left;  // the operand that the text opens with, if any
    Level left_level = Level::call;
  };
  void expression(Node node, Level level);
  void enclosed(Node node, Level level);
  void list_item(Node item);
  void expression_list(NodeList list);
  bool short_expression(Node node);
  Shape shape_of(Node node);
  Shape binary_shape(Node binary);
  Node assignment_target(Node assignment);
  const Operator& operator_of(Node node);
  void after_left(Node node);
  void access(Node node);
  void call(Node node);
  void binary(Node node);
  void assignments(Node node);
  void conditionals(Node node);

  // operands.cpp
  void operand(Node node);
  void reference(Node node);
  void number(Node node);
  void string(Node node);
  void array(Node node);
  void unary(Node node);
  void construction(Node node);
  void yield(Node node);
  void plain_template(Node node);
  void tagged_template(Node strings, std::optional<NodeList> arguments);
  void hop_call(Node node);

  // statements.cpp
  Range flatten(Node block);
  void push_items(Node statement);
  void push_contents(Node block);
  static bool is_programs_own(Node declaration);
  std::size_t hoisted_variables(Range items);
  void statements(Range items);
  void end_open_statement();
  bool is_top_level() const { return depth_ == 1; }  // within `statement`
  void braces(Range items);
  void block(Node node);
  void statement(Node node);
  void expression_statement(Node node);
  void nested_statement(Node node, bool needs_braces = false);
  bool has_else(Node node);
  bool ends_in_open_if(Node node);
  void if_chain(Node node);
  void switch_statement(Node node);
  void try_statement(Node node);
  void parenthesised(Node node);

  // loops.cpp
  Node loop_lifted_from(Node block);
  bool lifted_loop(Node block);
  void labelled(Node label);
  void for_loop(Node loop, Node lifted);
  void for_in_loop(Node loop, Node lifted);
  std::optional<Pattern> opening_pattern(Range items, Node source);

  // declarations.cpp
  bool push_steps(Node statement);
  std::optional<Pattern> pattern_at(Range steps);
  std::optional<Pattern> assignment_pattern(Node node);
  Keyword keyword_of(const Step& step);
  Keyword keyword_of(const Pattern& pattern);
  Keyword keyword_for_all(Range steps, Keyword first);
  void put(Keyword keyword);
  void declaration_statement(Node node);
  void declarators(Range steps, bool in_for);
  void declarator(const Step& step, Keyword keyword);
  void target(const Step& step);
  void pattern_with_value(const Pattern& whole);
  void pattern(const Pattern& whole, std::size_t level = 0);
  void pattern_element(const Pattern& whole, const Pattern::Element& element, bool in_array);

  // edited_forms.cpp
  void bind_exit(Node node);
  bool step_with_default(const Step& step);
  void default_operator(Node node);
  void producer(Node node);
  void object_rest(Node call);
  const TemporaryUse* use_of(Node node);

  // functions.cpp
  struct Parameter {
    Node declaration;
    Node default_value;
    std::optional<Pattern> pattern;
  };
  struct Signature {
    Node body;
    Range hoisted;
    Range items;
    std::vector<Parameter> turned_back;  // empty, or one for each parameter
  };
  void function(Node node, Node named_by);
  void method(Node node, Node key, std::string_view prefix);
  void spawned(Node generator);
  void parameters_and_body(Node node, Node generator);
  Signature read_signature(Node function, Node holder);
  void refuse_hidden_functions(Range items);
  bool read_parameter_patterns(Node statement, Signature& signature);
  void parameters(Node function, const Signature& signature);
  void function_body(const Signature& signature);
  bool fits_one_line(const Signature& signature);
  void directives(Range& items);

  // members.cpp
  void object(Node node);
  void class_definition(Node node, Node named_by);
  void property(Node node, bool in_class, std::string_view prefix);
  void property_key(Node key);
  bool is_shorthand(Node key, Node variable);
  void private_name(Node node);

  // modules.cpp
  void program_body();
  void index_exports();
  static Node export_of(Node declaration);
  bool has_exports(Range items);
  bool is_own_export(Node exported);
  bool is_exported(Range steps);
  void note_exported(Range steps);
  void put_export_keyword(Node declaration);
  void default_export(const Step& step);
  void import_statement(Node node);
  void import_names(NodeList names);
  bool export_list_at(Node nop);
  void export_list(const std::vector<Node>& exports);
  void export_variables(Node node);
  void export_name(Value name);
  bool is_added_export(Node statement);
  static bool is_combined_import(Node node);

  Program& program_;
  Buffer& out_;
  std::vector<Mapping>* mappings_;
  const bool resolved_;  // after `symbol`

  std::vector<Node> items_;
  std::vector<Step> steps_;
  std::vector<Link> spine_;
  std::vector<std::uint8_t> flags_;          // by node
  std::vector<std::string_view> spellings_;  // by symbol; empty until checked
  std::vector<const Operator*> operators_;   // by symbol; null until looked up
  std::deque<std::string> made_names_;
  std::optional<std::unordered_map<NodeId, TemporaryUse>> temporary_uses_;
  std::optional<bool> undefined_is_shadowed_;
  std::map<NodeId, std::vector<Node>> redirects_;           // by import
  std::map<std::int64_t, std::vector<Node>> export_lists_;  // by place

  FunctionState state_;
  Node initialising_;  // the declaration whose value is being printed, if `symbol` made it
  std::size_t depth_ = 0;
  std::size_t indent_ = 0;
  std::size_t work_ = 0;
  // Offsets in the output where certain tokens would be misread.
  std::size_t start_ = 0;
  std::size_t statement_start_ = SIZE_MAX;
  std::size_t arrow_body_start_ = SIZE_MAX;
  std::size_t prologue_end_ = SIZE_MAX;
  // hopc reads the `;` after some statements as a J2SNop. This is where such a statement ended.
  std::size_t semicolon_place_ = SIZE_MAX;
  bool shows_module_ = false;
  bool must_repeat_ = false;
};

}  // namespace hopstage::print
