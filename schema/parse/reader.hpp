// The recursive-descent reader behind parse_javascript. Each group of members has its own file.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "schema/parse/declared_names.hpp"
#include "schema/parse/parser.hpp"
#include "schema/parse/tree.hpp"
#include "schema/parse/word_cache.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage::parse {

inline constexpr Offset kNoOffset = UINT32_MAX;

// Thrown by a reader of a script that meets what only a module can hold.
struct FoundModuleSyntax {};

class Reader {
 public:
  Reader(Program& program, SourceGoal goal, bool as_module);

  Node read_program();

  bool found_module_syntax() const { return found_module_syntax_; }
  // An error after this may mean that the source is a module.
  bool found_await_at_top_level() const { return found_await_at_top_level_; }

 private:
  using As = DeclaredNames::As;
  // hopc's J2SFun.mode, which is not always the language's strictness.
  enum class Mode : std::uint8_t { normal, strict, hopscript };
  // Whether `in` is an operator, which it is not at the start of `for (`.
  enum class In : bool { ends_expression, is_operator };
  // Where a statement stands, which decides what it may declare.
  enum class Spot : std::uint8_t { in_list, after_label, after_if, nested };

  // What the enclosing function allows.
  struct Context {
    Mode mode = Mode::normal;
    bool strict = false;
    bool in_function = false;
    bool can_await = false;
    bool can_yield = false;
    bool can_call_super = false;
    bool can_read_super = false;
    bool can_read_new_target = false;
    bool in_class_field = false;
    bool in_loop = false;
    bool in_switch = false;
    std::size_t first_label = 0;
    // Parameters are first read as expressions, and must then prove to hold neither of these.
    Offset last_suspension_end = 0;
    Offset last_await_name_end = 0;
  };

  struct BoundName {
    Value id;
    Offset at;
  };

  struct Label {
    Value id;
    Offset body_at;
    bool on_loop;
  };

  // What stands before the `=` of a declaration: a name or a pattern.
  struct Declarator {
    Offset at;
    Value id;
    Node pattern;
  };

  // What is known of a function before its parameters.
  struct Head {
    enum class Form : std::uint8_t { plain, arrow, method, getter, setter, service };
    Form form = Form::plain;
    Offset at = 0;
    Value name;
    bool is_async = false;
    bool is_generator = false;
    bool can_call_super = false;
    BoundName own_name{};  // which its own "use strict" also judges
  };

  // Counts one level of nesting while it lives.
  class Deeper {
   public:
    explicit Deeper(Reader& reader) : depth_(reader.depth_) {
      if (++depth_ > kMostSourceNesting) reader.fail_too_deep();
    }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --depth_; }

   private:
    std::size_t& depth_;
  };

  // tokens.cpp
  bool at(TokenKind kind) const { return token_.kind == kind; }
  std::string_view text_of(const Token& token) const {
    return {source_.data() + token.begin, token.end - token.begin};
  }
  // Returns where the token that it passes begins.
  Offset advance() {
    const Offset begin = token_.begin;
    previous_end_ = token_.end;
    lexer_.next(token_);
    if (at(TokenKind::invalid)) refuse_invalid_token();
    return begin;
  }
  bool take(TokenKind kind) {
    if (!at(kind)) return false;
    advance();
    return true;
  }
  Offset expect(TokenKind kind, const char* wanted) {
    if (!at(kind)) fail_expected(wanted);
    return advance();
  }
  Token peek() const;
  bool at_statement_end() const;
  void end_statement();
  [[noreturn]] void refuse_invalid_token() const;
  [[noreturn]] void fail(Offset at, std::string_view message) const;
  [[noreturn]] void fail_about(BoundName name, std::string_view complaint) const;
  [[noreturn]] void fail_expected(std::string_view wanted) const;
  [[noreturn]] void fail_unsupported(Offset at, std::string_view syntax) const;
  [[noreturn]] void fail_too_deep() const;
  Value read_word();
  Node read_word_as_string();
  BoundName read_name();
  void check_name(BoundName name, TokenKind kind);
  void check_strict_binding(BoundName name) const;
  void declare(BoundName name, As how);
  // Lists are gathered on one stack, so that they cost no allocation.
  Value pop_list(std::size_t first);

  // values.cpp
  Node read_number();
  Node fold_sign(Offset at, bool negate, Node number);
  Node read_string();
  Node read_regexp();
  Node read_template();
  Node read_tagged_template(Offset at, Node tag);
  std::string_view template_text() const;
  Node cooked_template_text(bool tagged);
  bool read_template_gap();

  // operators.cpp
  Node read_expression(In in = In::is_operator);
  Node read_assignment(In in = In::is_operator);
  Node read_operation(In in);
  Node read_right_chain(Node left, In in);
  Node start_link(Node left);
  Node read_yield(In in);
  Node read_binary(Node left, int least_level, In in);
  Node read_unary();
  Node read_prefix_operator();
  Node make_update(Class kind, Offset at, Value op, Node target);
  Value operator_symbol(const Token& token);

  // operands.cpp
  Node read_chain(Offset start, Node object, bool with_calls);
  Node read_property_name();
  Node read_primary();
  Node read_named_operand();
  Node read_after_async_or_service(BoundName word, bool is_async, bool may_be_arrow, In in);
  Node read_parenthesized();
  Node read_new();
  Node read_super();
  Node read_import_expression();
  Node read_array();
  Node read_element();
  Value read_arguments();

  // members.cpp
  Node read_object();
  Node read_property(bool& sets_prototype);
  Node read_shorthand(const Token& word, Node key);
  Node merge_accessor(Node property, std::unordered_map<std::string_view, Node>& accessors);
  Head read_modifiers();
  bool take_modifier(TokenKind word);
  Node read_key();
  Node make_accessor(const Head& head, Node key, Node function, Offset missing_at);
  Node read_class(BoundName& name, bool needs_name);
  Node read_class_declaration();
  Node make_class_declaration(Offset at, BoundName name, Node value);
  Node read_class_element(Node owner, bool derived, bool& has_constructor);
  Node read_field(Offset at, Node key);

  // functions.cpp
  Node read_function(bool is_declaration, bool is_async);
  Node declare_function(Offset at, Node function);
  void give_own_name(Offset at, Node function);
  Node read_service_declaration();
  Node read_service_expression(Offset at, BoundName name, Value parameters);
  void complete_service(Node service, Value name, bool imported);
  Node read_arrow(Offset at, bool is_async, Value parameters, In in);
  Node read_arrow_value(In in);
  Context enter_function(const Head& head);
  Node read_parameters_and_body(const Head& head);
  Node finish_function(const Head& head, Value written, const Context& outer, In in);
  Node read_function_body(bool simple_parameters, Mode& mode);
  Node make_function(const Head& head, Mode mode, Value parameters, Node body);
  Value make_parameters(Value written, std::vector<Value>& unpacking);
  Node add_parameter_code(Node body, Value parameters, const std::vector<Value>& unpacking);
  void make_async(Node function, Mode mode);
  Value mode_symbol(Mode mode) const { return mode_symbols_[static_cast<std::size_t>(mode)]; }

  // patterns.cpp
  static bool is_pattern(Node node) {
    return node.kind() == Class::J2SArray || node.kind() == Class::J2SObjInit;
  }
  Offset pattern_start(Node target) const;
  Node read_binding_target();  // null for a plain name; pushes on bound_names_ either way
  void check_simple_target(Node target);
  void check_target(Node target, bool binds);
  Node check_item(Node item, bool binds);
  Value check_items(Value items, bool binds);
  void declare_bound_names(std::size_t first, As how);
  Node defer_pattern_assignment(Node assignment);
  void finish_patterns();

  // statements.cpp
  Offset read_directives(Mode& mode);
  void read_list_item();
  void take_semicolon_as_statement();
  Node read_statement(Spot spot);
  void require_list(Spot spot) const;
  Node read_named_statement(Spot spot);
  Node read_function_statement(Spot spot, bool is_async);
  Node read_expression_statement();
  Node read_block();
  Node read_block_in_scope();
  Node read_condition();
  Node read_if();
  Node read_with();
  const Label* find_label(Value id) const;
  Node read_label(Spot spot);
  Node read_jump();
  Node read_return_or_throw();
  Node read_switch();
  Node read_try();
  Node read_catch();

  // declarations.cpp
  bool at_let_declaration() const;
  Binder read_binder();
  Declarator read_declarator(Binder binder);
  Node read_declarations();
  Node finish_declarations(Offset start, Binder binder, Declarator declarator, In in);

  // loops.cpp
  Node read_loop_body();
  Node read_while();
  Node read_do();
  Node read_for();
  Node read_for_with_declaration(Offset start);
  Node read_for_with_expression(Offset start);
  Node read_for_clauses(Offset start, Node init);
  Node read_for_each(Offset start, Node variable, Node unpacking);

  // modules.cpp
  void require_module(Offset at);
  BoundName read_module_word();
  Node read_import_source(Offset start, Value names);
  void end_module_statement();
  Node import_name(Offset start, Value id, BoundName local);
  Node read_import();
  Node read_named_imports(Offset start);
  Node add_export(Class kind, Offset start, Value id, BoundName alias);
  void link_export(Node entry, Node declaration);
  Node read_export();
  Node read_export_list();
  Node read_export_all(Offset start);
  Node read_export_default();
  bool is_mentioned(Value id);
  void finish_exports();

  Program& program_;
  Tree tree_;
  std::string_view source_;
  Lexer lexer_;
  Token token_;
  Offset previous_end_ = 0;
  std::size_t depth_ = 0;
  std::vector<Value> stack_;
  Context context_;
  DeclaredNames declared_;
  std::vector<Label> labels_;
  std::vector<BoundName> bound_names_;
  std::array<Value, static_cast<std::size_t>(TokenKind::assign)> operator_symbols_{};
  std::array<Value, 3> mode_symbols_;
  WordCache symbols_;
  WordCache strings_;

  // An arrow function can only be a whole assignment expression.
  Offset assignment_start_ = 0;
  In assignment_in_ = In::is_operator;
  Node last_arrow_;
  Offset heritage_start_ = kNoOffset;  // in `extends service(a) {`, the brace opens the class
  // After `do ... while`, `import` and `export`, hopc reads the `;` as a statement of its own.
  Offset spare_semicolon_end_ = 0;

  // An array or object literal may turn out to be a pattern, so what depends on that waits.
  std::map<NodeId, std::pair<Offset, const char*>> faults_unless_pattern_;
  std::set<NodeId> spreads_before_comma_;
  std::vector<Node> pattern_assignments_;
  std::vector<std::pair<NodeId, Offset>> object_starts_;  // sorted

  std::vector<Node> exports_;
  std::set<std::uint32_t> exported_names_;
  std::vector<BoundName> exported_locals_;
  // For `export default function NAME` and `export default class NAME`.
  BoundName default_name_{};
  Node default_declaration_;
  std::size_t default_statement_index_ = 0;

  NodeId first_node_;
  SourceGoal goal_;
  bool is_module_;
  bool found_module_syntax_ = false;
  bool found_await_at_top_level_ = false;
};

}  // namespace hopstage::parse
