// The recursive-descent reader behind parse_javascript. Each group of members has its own file.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/base/word_cache.hpp"
#include "schema/parse/declared_names.hpp"
#include "schema/parse/parser.hpp"
#include "schema/parse/tree.hpp"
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
  enum class Spot : std::uint8_t { in_list, in_case, after_label, after_if, nested };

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
    bool in_class_field = false;  // or in a static block
    bool in_static_block = false;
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
    Value type;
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

  struct Prologue {
    Value directives = Value::empty_list();
    Offset use_strict_at = kNoOffset;
  };
  // Of a parameter, or of an item of a pattern.
  struct Parts {
    Node target;
    Node fallback;
    bool is_rest = false;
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

  // Node and Hop run a CommonJS file as the body of a function.
  bool is_function_body() const { return !is_module_ && program_.kind() != FileKind::script; }

  // tokens.cpp
  bool at(TokenKind kind) const { return token_.kind == kind; }
  std::string_view text_of(const Token& token) const {
    return {source_.data() + token.begin, token.end - token.begin};
  }
  // Returns where the token that it passes begins.
  Offset advance() {
    const Offset begin = token_.begin;
    previous_end_ = token_.end;
    record_->tokens.push_back(token_);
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
  // Gives a node the span from `start` to the last token passed.
  Node ended(Offset start, Node node) const {
    return tree_.with_span(node, {start, previous_end_});
  }
  Node ended(Node first_part, Node node) const { return ended(tree_.span(first_part).begin, node); }
  // A node for the one token at hand.
  [[gnu::always_inline]] Node read_token_as(Class kind, Program::Fields fields = {}) {
    const Offset start = advance();
    return ended(start, tree_.make(kind, start, fields));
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
  // Pops nodes that each end in the next, and so all end here. Returns the outermost.
  Node end_together(std::size_t first);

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
  Node make_update(Class kind, Offset start, Value op, Node target);
  Value operator_symbol(const Token& token);

  // operands.cpp
  Node read_chain(Offset start, Node object, bool with_calls);
  Node read_link(Node object, bool optional);
  Node make_call(Offset at, Node callee, Value arguments);
  Node read_property_name();
  Node read_primary();
  Node read_named_operand();
  Node read_after_async_or_service(BoundName word, Node as_name, bool is_async, bool may_be_arrow,
                                   In in);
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
  Head read_modifiers();
  bool take_modifier(TokenKind word);
  Node read_key();
  Node make_accessor(const Head& head, Node key, Node function, Offset missing_at);
  Node read_class(BoundName& name, bool needs_name, Class kind = Class::J2SClass);
  Node read_class_declaration(Class kind = Class::J2SClass);
  Node make_class_declaration(Offset at, BoundName name, Node value);
  Node read_class_element(Node owner, bool derived, bool& has_constructor);
  Node read_field(Offset at, Node key);
  Node read_static_block(Node owner);

  // functions.cpp
  Node read_function(Offset start, bool is_declaration, bool is_async);
  Node declare_function(Offset at, Node function);
  void give_own_name(BoundName name, Node function);
  Node read_service_declaration();
  Node read_service_expression(Offset at, BoundName name, Value parameters);
  void complete_service(Node service, Value name, bool imported);
  Node read_arrow(Offset at, bool is_async, Value parameters, In in);
  Node read_arrow_value(In in);
  Context enter_function(const Head& head);
  Node read_parameters_and_body(const Head& head);
  Node finish_function(const Head& head, Value written, const Context& outer, In in);
  Node read_function_body(bool simple_parameters, Mode& mode, Value& directives);
  Node make_function(const Head& head, Mode mode, Value parameters, Node body);
  static Value mode_symbol(Mode mode) {
    static constexpr Value kNames[] = {known_symbol("normal"), known_symbol("strict"),
                                       known_symbol("hopscript")};
    return kNames[static_cast<std::size_t>(mode)];
  }

  // patterns.cpp
  static bool is_literal_pattern(Node node) {
    return node.kind() == Class::J2SArray || node.kind() == Class::J2SObjInit;
  }
  Node read_binding_target(Binder binder);  // null for a plain name; adds to bound_names_
  void check_simple_target(Node target);
  bool take_call_as_target(Node target) const;
  Value bind_name(Node written);
  Node to_target(Node written, std::optional<Binder> binder);
  Node to_pattern(Node literal, std::optional<Binder> binder);
  Parts parts_of(Node written) const;
  Node to_item(Node whole, Node written, std::optional<Binder> binder);
  Node to_parameter(Node written, bool of_arrow);
  void declare_bound_names(std::size_t first, As how);
  void refuse_unused_patterns() const;

  // statements.cpp
  Prologue read_directives(Mode& mode);
  Node read_statement(Spot spot) {
    const Offset start = token_.begin;
    return ended(start, read_unspanned_statement(spot));
  }
  Node read_unspanned_statement(Spot spot);
  void require_list(Spot spot) const;
  Node read_named_statement(Spot spot);
  Node read_function_statement(Offset start, Spot spot, bool is_async);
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
  bool at_using_declaration(bool in_loop_head) const;
  Binder read_binder();
  Declarator read_declarator(Binder binder);
  Node make_declarator(const Declarator& declarator, Binder binder, Node value);
  Node read_declarations();
  Node finish_declarations(Offset start, Binder binder, Declarator declarator, In in);

  // loops.cpp
  Node read_loop_body();
  Node read_while();
  Node read_do();
  Node read_for();
  Node read_for_with_declaration(Offset start);
  Node read_for_with_expression(Offset start, bool awaits);
  Node read_for_clauses(Offset start, Node init);
  Node read_for_each(Offset start, Node variable);

  // modules.cpp
  void require_module(Offset at);
  BoundName read_module_word();
  void read_attributes(Node statement);
  Node read_module_source(Node statement);
  Node import_name(Offset start, Offset at, Value id, BoundName local);
  Node read_import();
  void read_named_imports();
  void claim_exported_name(BoundName alias);
  Node add_export(Offset at, Value id, Value alias);
  Node export_declarations(Node statement, Value alias);
  Node read_export();
  Node read_export_list();
  Node read_export_all(Offset start);
  Node read_export_default();
  bool names_what_it_declares() const;
  void refuse_undeclared_exports() const;

  // markup.cpp
  class Markup;
  Node read_tag();
  [[noreturn]] void fail_jsx(Offset at) const;

  // hop_syntax.cpp
  void resume_at(Offset offset);
  void stop_after_brace();
  Node read_braced_expression(Offset start);
  bool at_client_code() const;
  Node read_client_code(Offset start, Offset content, bool is_script);
  bool at_client_import() const;
  Node read_client_import();
  Node read_client_operand();
  Node read_server_operand();
  Node read_scheme_escape();
  bool read_hop_module_path(Node statement);
  Node read_sealed_class();
  Value read_annotation();
  Value read_type();
  Node read_annotated(Node name);
  void annotate_parameter(Node parameter, Node name);

  Program& program_;
  std::shared_ptr<SourceRecord> record_ = std::make_shared<SourceRecord>();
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
  WordCache symbols_{source_.size()};
  WordCache strings_{source_.size()};

  // An arrow function can only be a whole assignment expression.
  Offset assignment_start_ = 0;
  In assignment_in_ = In::is_operator;
  Node last_arrow_;
  Offset heritage_start_ = kNoOffset;  // in `extends service(a) {`, the brace opens the class

  // An array or object literal may turn out to be a pattern, so what depends on that waits.
  std::map<NodeId, std::pair<Offset, const char*>> faults_unless_pattern_;
  std::set<NodeId> spreads_before_comma_;

  std::vector<Node> exports_;
  std::set<std::uint32_t> exported_names_;
  std::vector<BoundName> exported_locals_;

  // The file has shown that it is Hop's, or hopc sent it.
  bool is_hop_ = program_.dialect() == Dialect::graph;
  const Context* server_context_ = nullptr;  // within client code
  std::map<NodeId, Value> annotations_;      // of names that may prove to be parameters

  SourceGoal goal_;
  bool is_module_;
  bool found_module_syntax_ = false;
  bool found_await_at_top_level_ = false;
};

}  // namespace hopstage::parse
