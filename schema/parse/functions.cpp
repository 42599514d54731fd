// Functions, arrows, methods and services.

#include <fmt/core.h>

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

// `start` is before any `async`.
Node Reader::read_function(Offset start, bool is_declaration, bool is_async) {
  Head head{Head::Form::plain, advance()};
  head.is_async = is_async;
  head.is_generator = take(star);
  if (is_declaration) {
    head.own_name = read_name();
    As how = declared_.at_top_level() && is_module_ ? As::lexical : As::var;
    if (declared_.in_block()) {
      how = context_.strict || is_async || head.is_generator ? As::lexical : As::sloppy_function;
    }
    declare(head.own_name, how);
  } else if (!at(open_paren)) {
    // An expression's name belongs inside it, where `yield` and `await` may differ.
    const Context outer = enter_function(head);
    head.own_name = read_name();
    context_ = outer;
  }
  const bool named = head.own_name.id != Value();
  head.name = named ? head.own_name.id : tree_.place_name("fun", head.at);
  const Node function = ended(start, read_parameters_and_body(head));
  if (is_declaration) return declare_function(head.at, function);
  if (named) give_own_name(head.own_name, function);
  return function;
}

Node Reader::declare_function(Offset at, Node function) {
  const bool writable = function.get(Field::mode) != mode_symbol(Mode::hopscript);
  constexpr std::int64_t kAssigned = 1;  // a bit of J2SDecl.usage
  return tree_.make(J2SDeclFun, at,
                    {{Field::id, function.get(Field::name)},
                     {Field::writable, Value::boolean(writable)},
                     {Field::usage, program_.tagged(Kind::u32, writable ? kAssigned : 0)},
                     {Field::val, function}});
}

void Reader::give_own_name(BoundName name, Node function) {
  const Node own = tree_.make(J2SDeclFun, name.at,
                              {{Field::id, name.id},
                               {Field::writable, kFalse},
                               {Field::expression, kTrue},
                               {Field::val, function}});
  const Token& word = record_->tokens[record_->token_from(name.at)];
  function.set(Field::decl, tree_.with_span(own, {word.begin, word.end}));
}

Node Reader::read_service_declaration() {
  Head head{Head::Form::service, advance()};
  head.own_name = read_name();
  head.name = head.own_name.id;
  declare(head.own_name, As::var);
  const Node service = ended(head.at, read_parameters_and_body(head));
  if (service.flag(Field::import)) take(semicolon);
  const Node declaration =
      tree_.make(J2SDeclSvc, head.at,
                 {{Field::id, head.name}, {Field::writable, kFalse}, {Field::val, service}});
  service.set(Field::decl, declaration);
  return declaration;
}

// One with no name looks like a call until its brace, so its parameters are already read.
Node Reader::read_service_expression(Offset at, BoundName name, Value parameters) {
  if (name.id == Value()) {
    const Head head{Head::Form::service, at, tree_.symbol(fmt::format("g{}", at))};
    return ended(at, finish_function(head, parameters, enter_function(head), In::is_operator));
  }
  Head head{Head::Form::service, at, name.id};
  head.own_name = name;
  const Node service = read_parameters_and_body(head);
  service.set(Field::loc, Tree::position(name.at));
  give_own_name(name, service);
  return ended(at, service);
}

Node Reader::read_arrow(Offset at, bool is_async, Value parameters, In in) {
  if (token_.after_newline) fail(token_.begin, "`=>` must be on the line of its parameters");
  if (context_.last_suspension_end > at || (is_async && context_.last_await_name_end > at)) {
    fail(at, "parameters cannot hold `yield` or `await`");
  }
  advance();
  const Head head{Head::Form::arrow, at, tree_.symbol(""), is_async};
  return last_arrow_ = ended(at, finish_function(head, parameters, enter_function(head), in));
}

// Returns the context to go back to.
Reader::Context Reader::enter_function(const Head& head) {
  const Context outer = context_;
  if (head.form != Head::Form::arrow) {
    context_.can_call_super = head.can_call_super;
    context_.can_read_super = head.form != Head::Form::plain && head.form != Head::Form::service;
    context_.can_read_new_target = true;
    context_.in_class_field = false;
  }
  context_.in_function = true;
  context_.in_static_block = false;
  context_.can_await = head.is_async;
  context_.can_yield = head.is_generator;
  context_.in_loop = context_.in_switch = false;
  context_.first_label = labels_.size();
  return outer;
}

Node Reader::read_parameters_and_body(const Head& head) {
  const Context outer = enter_function(head);
  const Offset open = token_.begin;
  const Value written = read_arguments();
  if (context_.last_suspension_end > open) fail(open, "parameters cannot hold `yield` or `await`");
  const List items = program_.items(written);
  if (head.form == Head::Form::getter && !items.empty()) fail(open, "a getter has no parameter");
  if (head.form == Head::Form::setter &&
      (items.size() != 1 || program_.node(items[0]).is(J2SSpread))) {
    fail(open, "a setter has one parameter");
  }
  return ended(open, finish_function(head, written, outer, In::is_operator));
}

// `written` holds the parameters, read as if they were arguments.
Node Reader::finish_function(const Head& head, Value written, const Context& outer, In in) {
  const bool is_arrow = head.form == Head::Form::arrow;
  const bool is_service = head.form == Head::Form::service;
  is_hop_ = is_hop_ || is_service;
  const Value result_type = is_arrow ? Value() : read_annotation();
  const std::size_t first_name = bound_names_.size();
  const std::size_t first = stack_.size();
  for (const Value item : program_.items(written)) {
    stack_.push_back(to_parameter(program_.node(item), is_arrow));
  }
  const Value parameters = pop_list(first);
  const auto is_plain = [&](Value parameter) { return program_.node(parameter).kind() == J2SDecl; };
  const bool simple = std::ranges::all_of(program_.item_span(parameters), is_plain);

  declared_.enter_function();
  BoundName repeated{};
  for (const BoundName name : std::span(bound_names_).subspan(first_name)) {
    if (!declared_.declare(name.id, As::parameter)) repeated = name;
  }
  // hopc calls all that is inside an arrow or async function strict, whatever the language says.
  Mode mode = is_service ? Mode::strict : context_.mode;
  if (is_arrow) mode = std::max(mode, Mode::strict);
  context_.mode = head.is_async ? std::max(mode, Mode::strict) : mode;
  const bool imported = is_service && !at(open_brace) && written == Value::empty_list();
  const bool concise = is_arrow && !at(open_brace);
  Value directives = Value::empty_list();
  Node body;
  if (imported) {
    body =
        tree_.block(head.own_name.at, head.own_name.at, tree_.list({tree_.nop(head.own_name.at)}));
  } else {
    body = concise ? read_arrow_value(in) : read_function_body(simple, mode, directives);
  }

  if (context_.strict) {
    if (head.own_name.id != Value()) check_strict_binding(head.own_name);
    for (const BoundName name : std::span(bound_names_).subspan(first_name)) {
      check_strict_binding(name);
    }
  }
  if (repeated.id != Value() && (context_.strict || !simple || head.form != Head::Form::plain)) {
    fail_about(repeated, "is already a parameter");
  }
  bound_names_.resize(first_name);
  declared_.leave();
  context_ = outer;

  const Node function = make_function(head, mode, parameters, body);
  function.set(Field::directives, directives);
  function.set(Field::rutype, result_type);
  if (concise) function.set(Field::concise, kTrue);
  if (is_service) complete_service(function, head.own_name.id, imported);
  return function;
}

Node Reader::make_function(const Head& head, Mode mode, Value parameters, Node body) {
  Class kind = head.form == Head::Form::service ? J2SSvc : J2SFun;
  if (head.form == Head::Form::arrow) kind = J2SArrow;
  return tree_.make(kind, head.at,
                    {{Field::name, head.name},
                     {Field::mode, mode_symbol(mode)},
                     {Field::generator, Value::boolean(head.is_generator)},
                     {Field::async, Value::boolean(head.is_async)},
                     {Field::params, parameters},
                     {Field::body, body}});
}

void Reader::complete_service(Node service, Value name, bool imported) {
  service.set(Field::new_target, tree_.symbol("not-a-ctor"));
  service.set(Field::init, tree_.nop(Tree::offset_of(service)));
  service.set(Field::register_, Value::boolean(!imported));
  service.set(Field::import, Value::boolean(imported));
  if (name != Value()) service.set(Field::path, name);
  if (imported) service.set(Field::mode, tree_.symbol("hopstrict"));
}

Node Reader::read_arrow_value(In in) {
  const Node value = read_assignment(in);
  const Offset mark = Tree::offset_of(value);
  const Node result = ended(value, tree_.make(J2SReturn, mark, {{Field::expr, value}}));
  return ended(value, tree_.block(mark, token_.begin - 1, tree_.list({result})));
}

Node Reader::read_function_body(bool simple_parameters, Mode& mode, Value& directives) {
  const Offset open = expect(open_brace, "`{`");
  const std::size_t first = stack_.size();
  const Prologue prologue = read_directives(mode);
  if (prologue.use_strict_at != kNoOffset && !simple_parameters) {
    fail(prologue.use_strict_at,
         "a function with default, rest or pattern parameters cannot say \"use strict\"");
  }
  directives = prologue.directives;
  while (!at(close_brace)) stack_.push_back(read_statement(Spot::in_list));
  const Offset close = advance();
  return ended(open, tree_.block(open, close, pop_list(first)));
}

}  // namespace hopstage::parse
