// Functions, arrows, methods and services, with hopc's rewriting of defaults and `async`.

#include <fmt/core.h>

#include "schema/parse/destructuring.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

Node Reader::read_function(bool is_declaration, bool is_async) {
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
  const Node function = read_parameters_and_body(head);
  if (is_declaration) return declare_function(head.at, function);
  if (named) give_own_name(head.own_name.at, function);
  return function;
}

Node Reader::declare_function(Offset at, Node function) {
  const bool writable = function.get(Field::mode) != mode_symbol(Mode::hopscript);
  return tree_.make(J2SDeclFun, at,
                    {{Field::id, function.get(Field::name)},
                     {Field::writable, Value::boolean(writable)},
                     {Field::usage, program_.tagged(Kind::u32, writable ? kAssigned : 0)},
                     {Field::val, function}});
}

void Reader::give_own_name(Offset at, Node function) {
  function.set(Field::decl, tree_.make(J2SDeclFun, at,
                                       {{Field::id, function.get(Field::name)},
                                        {Field::writable, kFalse},
                                        {Field::expression, kTrue},
                                        {Field::val, function}}));
}

Node Reader::read_service_declaration() {
  Head head{Head::Form::service, advance()};
  head.own_name = read_name();
  head.name = head.own_name.id;
  declare(head.own_name, As::var);
  const Node service = read_parameters_and_body(head);
  if (service.flag(Field::import)) take_semicolon_as_statement();
  const Node declaration =
      tree_.make(J2SDeclSvc, head.at,
                 {{Field::id, head.name}, {Field::writable, kFalse}, {Field::val, service}});
  service.set(Field::decl, declaration);
  return declaration;
}

// One with no name looks like a call until its brace, so its parameters are already read.
Node Reader::read_service_expression(Offset at, BoundName name, Value parameters) {
  if (name.id == Value()) {
    const Head head{Head::Form::service, at, tree_.made_up_name("g")};
    return finish_function(head, parameters, enter_function(head), In::is_operator);
  }
  Head head{Head::Form::service, at, name.id};
  head.own_name = name;
  const Node service = read_parameters_and_body(head);
  service.set(Field::loc, Tree::position(name.at));
  give_own_name(name.at, service);
  return service;
}

Node Reader::read_arrow(Offset at, bool is_async, Value parameters, In in) {
  if (token_.after_newline) fail(token_.begin, "`=>` must be on the line of its parameters");
  if (context_.last_suspension_end > at || (is_async && context_.last_await_name_end > at)) {
    fail(at, "parameters cannot hold `yield` or `await`");
  }
  advance();
  const Head head{Head::Form::arrow, at, tree_.symbol(""), is_async};
  return last_arrow_ = finish_function(head, parameters, enter_function(head), in);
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
  return finish_function(head, written, outer, In::is_operator);
}

// `written` holds the parameters, read as if they were arguments.
Node Reader::finish_function(const Head& head, Value written, const Context& outer, In in) {
  const bool is_arrow = head.form == Head::Form::arrow;
  const bool is_service = head.form == Head::Form::service;
  const std::size_t first_name = bound_names_.size();
  std::vector<Value> unpacking;
  const Value parameters = make_parameters(check_items(written, true), unpacking);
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
  Node body;
  if (imported) {
    body =
        tree_.block(head.own_name.at, head.own_name.at, tree_.list({tree_.nop(head.own_name.at)}));
  } else {
    body = is_arrow && !at(open_brace) ? read_arrow_value(in) : read_function_body(simple, mode);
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

  const Node function = make_function(
      head, mode, parameters, simple ? body : add_parameter_code(body, parameters, unpacking));
  if (is_service) complete_service(function, head.own_name.id, imported);
  if (head.is_async) make_async(function, std::max(mode, Mode::strict));
  return function;
}

Node Reader::make_function(const Head& head, Mode mode, Value parameters, Node body) {
  Class kind = head.form == Head::Form::service ? J2SSvc : J2SFun;
  if (head.form == Head::Form::arrow) kind = J2SArrow;
  const Node function = tree_.make(kind, head.at,
                                   {{Field::name, head.name},
                                    {Field::mode, mode_symbol(mode)},
                                    {Field::generator, Value::boolean(head.is_generator)},
                                    {Field::params, parameters},
                                    {Field::body, body}});
  const Tree::Symbols& symbols = tree_.symbols();
  if (kind == J2SArrow) {
    function.set(Field::idthis, tree_.symbol("%"));
  } else {
    function.set(Field::thisp, tree_.make(J2SDecl, head.at,
                                          {{Field::id, symbols.this_},
                                           {Field::_scmid, symbols.this_},
                                           {Field::binder, symbols.let_opt}}));
  }
  const NodeList declared = function.children(Field::params);
  if (!declared.empty() && declared.back().is(J2SDeclRest)) {
    function.set(Field::vararg, tree_.symbol("rest"));
  }
  return function;
}

void Reader::complete_service(Node service, Value name, bool imported) {
  service.set(Field::new_target, tree_.symbol("not-a-ctor"));
  service.set(Field::init, tree_.nop(Tree::offset_of(service)));
  service.set(Field::register_, Value::boolean(!imported));
  service.set(Field::import, Value::boolean(imported));
  if (name != Value()) service.set(Field::path, name);
  if (imported) service.set(Field::mode, tree_.symbol("hopstrict"));
}

Value Reader::make_parameters(Value written, std::vector<Value>& unpacking) {
  const std::size_t first = stack_.size();
  for (const Value value : program_.items(written)) {
    const Node item = program_.node(value);
    const bool is_rest = item.kind() == J2SSpread;
    const bool has_default = item.kind() == J2SAssig;
    const Node target =
        is_rest || has_default ? item.child(is_rest ? Field::expr : Field::lhs) : item;
    const bool unpacks = is_pattern(target);
    const Value id =
        unpacks ? tree_.symbol(fmt::format("%{}", stack_.size() - first)) : target.get(Field::id);

    Class kind = has_default ? J2SDeclInit : J2SDecl;
    if (unpacks) kind = has_default ? J2SDeclInitDestructure : J2SDeclDestructure;
    const Node parameter = tree_.make(is_rest ? J2SDeclRest : kind, pattern_start(target),
                                      {{Field::id, id}, {Field::binder, tree_.symbols().param}});
    if (is_rest) parameter.set(Field::usage, program_.tagged(Kind::u32, kRest));
    if (has_default) parameter.set(Field::val, item.child(Field::rhs));
    if (has_default && !unpacks) parameter.set(Field::optional, kTrue);
    if (unpacks) {
      parameter.set(Field::_scmid, id);
      if (!is_rest) parameter.set(Field::literal, target);
      declare_parameter_pattern(tree_, parameter, target, unpacking);
    }
    stack_.push_back(parameter);
  }
  return pop_list(first);
}

Node Reader::read_arrow_value(In in) {
  const Node value = read_assignment(in);
  const Offset start = Tree::offset_of(value);
  return tree_.block(start, token_.begin - 1,
                     tree_.list({tree_.make(J2SReturn, start, {{Field::expr, value}})}));
}

Node Reader::read_function_body(bool simple_parameters, Mode& mode) {
  const Offset open = expect(open_brace, "`{`");
  const std::size_t first = stack_.size();
  const Offset use_strict_at = read_directives(mode);
  if (use_strict_at != kNoOffset && !simple_parameters) {
    fail(use_strict_at,
         "a function with default, rest or pattern parameters cannot say \"use strict\"");
  }
  while (!at(close_brace)) read_list_item();
  return tree_.block(open, advance(), pop_list(first));
}

//   function (a = 1, {b}) { BODY }   becomes
//   function (a, %1) { if (a === undefined) a = 1; { let %tmp = %1, b = %tmp.b; BODY } }
Node Reader::add_parameter_code(Node body, Value parameters, const std::vector<Value>& unpacking) {
  const Offset open = Tree::offset_of(body);
  const std::size_t first = stack_.size();
  if (!unpacking.empty()) {
    stack_.push_back(tree_.declarations(open, program_.list(unpacking)));
    for (const Value statement : body.list(Field::nodes)) stack_.push_back(statement);
    body.set(Field::nodes, pop_list(first));
  }
  for (const Value value : program_.items(parameters)) {
    const Node parameter = program_.node(value);
    const Node fallback = parameter.optional(Field::val);
    if (!fallback || (fallback.is(J2SUnresolvedRef) && fallback.text(Field::id) == "undefined")) {
      continue;
    }
    const Offset start = Tree::offset_of(parameter);
    const Node test = tree_.binary(start, tree_.symbol("==="), tree_.use(start, parameter),
                                   tree_.untyped_undefined(start));
    const Node store = tree_.assignment(start, tree_.use(start, parameter), fallback);
    stack_.push_back(tree_.make(J2SIfArgDefVal, start,
                                {{Field::test, test},
                                 {Field::then, tree_.statement(start, store)},
                                 {Field::else_, tree_.nop(start)}}));
  }
  if (stack_.size() == first) return body;
  stack_.push_back(body);
  return tree_.block(open, body.get(Field::endloc).payload(), pop_list(first));
}

//   async function f() { BODY }   becomes
//   function f() { return js-spawn(function* () { BODY }, this, %this); }
void Reader::make_async(Node function, Mode mode) {
  const Node body = function.child(Field::body);
  const Offset open = Tree::offset_of(body);
  const Node steps =
      tree_.make(J2SFun, open,
                 {{Field::name, tree_.symbol(fmt::format("{}*", function.text(Field::name)))},
                  {Field::mode, mode_symbol(mode)},
                  {Field::generator, kTrue},
                  {Field::thisp, function.get(Field::thisp)},
                  {Field::body, body}});
  const Node spawn = tree_.hop_call(
      open, tree_.hop_name(open, "js-spawn"),
      tree_.list({steps, tree_.name(open, tree_.symbols().this_), tree_.hop_name(open, "%this")}));
  const Node result = tree_.make(J2SReturn, open, {{Field::expr, spawn}, {Field::from, kFalse}});
  function.set(Field::body,
               tree_.block(open, body.get(Field::endloc).payload(), tree_.list({result})));
}

}  // namespace hopstage::parse
