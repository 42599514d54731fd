// The state of one printing. Each group of methods is in the file that its heading names.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"
#include "schema/graph/written.hpp"
#include "schema/print/continued_loops.hpp"
#include "schema/print/kept_text.hpp"
#include "schema/print/precedence.hpp"
#include "schema/print/printer.hpp"
#include "schema/print/refusal.hpp"

namespace hopstage::print {

// True for what stands for a missing value, as in `return;`.
inline bool is_left_out(Node value) {
  return without_parentheses(value).kind() == Class::J2SUndefined;
}

// Of a parameter, or an item of a pattern.
inline bool is_rest(Node node) {
  return node.is(Class::J2SDeclRest) || (node.has(Field::rest) && node.flag(Field::rest));
}

// `var `, `let `, `const ` or a kind of `using `.
std::string_view keyword_of(Node declaration);
// False for what only a list can hold. Old scripts may have a plain function after `if` or a label.
bool can_be_body_of(Node parent, Node node);

class SourcePrinter {
 public:
  // What the nodes around a place mean for the text there.
  struct Surroundings {
    bool forbids_in = false;
    bool in_function = false;
    bool in_with = false;
    std::uint32_t client_depth = 0;
  };

  SourcePrinter(Program& program, Buffer& out, std::vector<Mapping>* mappings);
  void print();

 private:
  // They write what can be kept of the source, and ask for the rest place by place.
  friend class Keeper;
  friend class Planner;

  // Indexes into `items_`, which nested blocks grow and then cut back.
  struct Range {
    std::size_t size() const { return end - begin; }
    std::size_t begin, end;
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
  HOPSTAGE_FOLDED void put(char byte) { out_.append(byte); }
  HOPSTAGE_FOLDED void put(std::string_view text) { out_.append(text); }
  // Text of the program is followed by padding, so a short one moves with no call.
  void put_padded(std::string_view text) {
    constexpr std::size_t kShort = 32;
    static_assert(kShort <= Buffer::kPadding);
    if (text.size() > kShort) return put(text);
    std::memcpy(out_.prepare(kShort), text.data(), kShort);
    out_.commit(text.size());
  }
  const Style& style() {
    if (!style_) style_ = keeper_ != nullptr ? keeper_->style() : Style();
    return *style_;
  }
  void put_sign(std::string_view sign);
  void quoted(std::string_view text);
  void new_line();
  void break_line();
  Surroundings surroundings() const { return {forbids_in_, in_function_, in_with_, client_depth_}; }
  void set_surroundings(const Surroundings& around);
  void mark(Node node) {
    if (mappings_ != nullptr) add_mapping(node);
  }
  void add_mapping(Node node);
  std::int64_t offset_of(Node node, Field field = Field::loc) const;
  bool same_place(Node left, Node right) const { return program_.equal(left.loc(), right.loc()); }
  void count_work();
  void name(Value id, Node at);
  void variable(Node declaration) { name(declaration.get(Field::id), declaration); }
  void undefined();
  [[noreturn]] void refuse_nesting(Node node);

  // expressions.cpp
  struct Link {
    Node node;
    bool parenthesised;
  };
  struct Opening {
    Node operand;  // that the text opens with; null if it opens with a token
    Level level = Level::comma;
    bool hides_name = false;  // as `(f) = function () {}` does
  };
  void expression(Node node, Level level);
  HOPSTAGE_FOLDED void operand(Node parent, Field field) {
    expression(parent.child(field), precedence_.operand_level(parent, field));
  }
  // Between brackets of any kind, `in` is an operator again.
  HOPSTAGE_FOLDED void enclosed(Node node, Node parent, Field field) {
    const bool forbade_in = std::exchange(forbids_in_, false);
    expression(node, precedence_.operand_level(parent, field));
    forbids_in_ = forbade_in;
  }
  HOPSTAGE_FOLDED void enclosed(Node parent, Field field) {
    enclosed(parent.child(field), parent, field);
  }
  void parenthesised(Node node);
  bool brace_is_misread() const {
    return out_.size() == statement_start_ || out_.size() == arrow_body_start_;
  }
  bool short_expression(Node node);
  Opening opening_with(Node node, Field field);
  Opening opening_of(Node node);
  Node first_operand(Node node);
  bool is_misread(Node node, Node first_operand);
  bool is_misread_first(Node node) const;
  bool may_keep_text(Node node) const { return keeper_ != nullptr && !program_.is_new(node); }
  bool has_kept_text(Node node) const { return may_keep_text(node) && keeper_->has_text(node); }
  void after_opening(Node node);
  void access(Node node);
  void arguments(Node call);
  void list_item(Node item, Node parent, Field field);
  void assignments(Node node);
  void conditionals(Node node);

  // operands.cpp
  void token_first(Node node);
  void reference(Node node);
  void number(Node node);
  void regexp(Node node);
  void string(Node node);
  void array(Node node);
  void unary(Node node);
  void yield(Node node);
  void plain_template(Node node);
  void tagged_template(Node node);

  // targets.cpp
  static Node assignable(Node target);
  Opening target_of(Node holder, Field field, Node value);
  Opening assignment_target(Node assignment);
  void target(const Opening& left) {
    left.hides_name ? parenthesised(left.operand) : expression(left.operand, left.level);
  }
  void pattern(Node node);
  void pattern_item(Node item, bool in_array);

  // statements.cpp
  Range flatten(Node block);
  void push_items(Node statement);
  void statements(Range items);
  static bool is_string_statement(Node statement);
  bool is_top_level() const { return depth_ == 1; }  // within `statement`
  void braces(Range items);
  void block(Node node);
  void statement(Node node);
  void spell_statement(Node node);
  void nested_statement(Node parent, Field field, bool needs_braces = false);
  bool has_else(Node node);
  bool ends_in_open_if(Node node);
  void if_chain(Node node);
  void switch_statement(Node node);
  void clause(Node node);
  void try_statement(Node node);

  // loops.cpp
  void labelled(Node label);
  void loop(Node node);
  void for_head(Node loop);
  void for_in_head(Node loop);
  void for_in_target(Node loop, std::string_view op);

  // declarations.cpp
  void declaration_statement(Node node);
  bool function_or_class_declaration(Node declaration);
  void declarations_in_head(Node node, bool of_for_in);
  void declarator(Node declaration, bool undefined_is_implied);

  // functions.cpp
  void function(Node node, Node named_by);
  void method(Node node, Node property, std::string_view prefix);
  void parameters_and_body(Node node);
  void parameter(Node node);
  Node concise_value(Node function, Range items);
  void function_body(Node node, Range items);
  bool fits_one_line(Node body, Range items);
  void directives(Node holder);
  void directive(Node node);

  // members.cpp
  void object(Node node);
  void class_definition(Node node, Node named_by);
  void property(Node node, Node element, std::string_view prefix);  // with no element in an object
  void class_element(Node node);
  void property_key(Node holder, bool as_computed = false);
  static bool is_shorthand(Node holder, Node variable);
  void private_name(Node node);
  void static_block(Node node);

  // modules.cpp
  void print_statements();
  bool has_last_exports() const;
  void last_exports();
  std::string_view export_keyword(Node declaring, bool may_be_default);
  void export_default(Node node);
  void export_statement(Node node);
  void export_names(const std::vector<Node>& exports, bool are_local);
  void exported_name(Node node, bool is_local);
  void imported_name(Node node);
  void export_name(Value name);
  void module_source(Node statement);
  void import_statement(Node node);
  void require_top_level(Node node);

  // hop_syntax.cpp
  void tag(Node node, std::string_view choosy);
  void tag_content(Node node, std::string_view choosy);
  void embedded(Node node);
  void tag_value(Node node, Level level);
  void attribute(Node node);
  void attribute_as_property(Node node);
  void tag_as_call(Node node);
  void client_code(Node node);
  void client_statements(Node node);
  void server_value(Node node);
  void scheme_escape(Node node);
  void annotation(Node holder, Field field);

  Program& program_;
  Buffer& out_;
  std::vector<Mapping>* mappings_;
  KeptText* keeper_ = nullptr;  // null when all is printed anew
  std::optional<Style> style_;
  Precedence precedence_;
  ContinuedLoops continued_loops_;

  std::vector<Node> items_;
  std::vector<Link> spine_;
  std::vector<std::string_view> spellings_;  // by symbol; empty until checked
  std::optional<bool> undefined_is_shadowed_;
  std::vector<Node> exported_apart_;  // declarations that `export` cannot stand before

  bool forbids_in_ = false;  // in the first part of a `for`
  bool in_function_ = false;
  bool in_with_ = false;
  bool shows_module_ = false;
  std::size_t depth_ = 0;
  std::uint32_t client_depth_ = 0;  // of the statements of `~{}`; 0 in the server's code
  std::size_t indent_ = 0;
  std::size_t work_ = 0;
  // Offsets in the output where certain tokens would be misread.
  std::size_t start_ = 0;
  std::size_t start_of_code_ = start_;
  std::size_t statement_start_ = SIZE_MAX;
  std::size_t loop_head_start_ = SIZE_MAX;
  std::size_t arrow_body_start_ = SIZE_MAX;
  std::size_t prologue_end_ = SIZE_MAX;
};

}  // namespace hopstage::print
