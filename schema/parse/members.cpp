// Object literals and classes.

#include <fmt/core.h>

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

namespace {

bool starts_key(TokenKind kind) {
  return is_word(kind) || kind == string || kind == number || kind == bigint ||
         kind == open_bracket || kind == private_name;
}

bool is_key(Node key, std::string_view text) {
  return key.is(J2SString) && key.text(Field::val) == text;
}

// hopc's parser takes these for modifiers first, which shows in positions and names.
bool is_get_or_set(TokenKind kind) { return kind == word_get || kind == word_set; }

}  // namespace

bool Reader::take_modifier(TokenKind word) {
  if (!at(word)) return false;
  const Token next = peek();
  const bool before_key = starts_key(next.kind) || (next.kind == star && !is_get_or_set(word));
  if (!before_key || (word == word_async && next.after_newline)) return false;
  advance();
  return true;
}

Reader::Head Reader::read_modifiers() {
  Head head{Head::Form::method};
  head.is_async = take_modifier(word_async);
  head.at = token_.begin;
  head.is_generator = take(star);
  if (head.is_async || head.is_generator) return head;
  if (take_modifier(word_get)) {
    head.form = Head::Form::getter;
  } else if (take_modifier(word_set)) {
    head.form = Head::Form::setter;
  }
  return head;
}

Node Reader::read_key() {
  if (at(string)) return read_string();
  if (at(number) || at(bigint)) return read_number();
  if (!at(open_bracket)) return read_property_name();
  advance();
  const Node key = read_assignment();
  expect(close_bracket, "`]`");
  return key;
}

Node Reader::make_accessor(const Head& head, Node key, Node function, Offset missing_at) {
  const Node missing = tree_.untyped_undefined(missing_at);
  const bool gets = head.form == Head::Form::getter;
  return tree_.make(J2SAccessorPropertyInit, head.at,
                    {{Field::name, key},
                     {Field::get, gets ? function : missing},
                     {Field::set, gets ? missing : function}});
}

Node Reader::read_object() {
  const Offset open = advance();
  const std::size_t first = stack_.size();
  std::pair<Offset, const char*> fault{};
  bool has_prototype = false;
  while (!at(close_brace)) {
    bool sets_prototype = false;
    const Offset start = token_.begin;
    const Node property = ended(start, read_property(sets_prototype));
    if (sets_prototype && std::exchange(has_prototype, true)) {
      fault = {start, "an object can set `__proto__` only once"};
    }
    const Node value = property.optional(Field::val);
    if (value.kind() == J2SAssig && property.flag(Field::shorthand)) {
      fault = {Tree::offset_of(value), "expected `:`, found `=`, which only a pattern can have"};
    }
    stack_.push_back(property);
    if (!at(close_brace)) expect(comma, "`,` or `}`");
  }
  const Node object = tree_.make(J2SObjInit, advance(), {{Field::inits, pop_list(first)}});
  if (fault.second != nullptr) faults_unless_pattern_[object.id()] = fault;
  return ended(open, object);
}

Node Reader::read_property(bool& sets_prototype) {
  if (at(ellipsis)) {
    const Offset start = token_.begin;
    const Node spread = read_element();
    spread.set(Field::stype, tree_.symbol("object"));
    return tree_.make(J2SDataPropertyInit, start,
                      {{Field::name, tree_.untyped_undefined(start)}, {Field::val, spread}});
  }
  Head head = read_modifiers();
  const Token word = token_;
  if (at(private_name)) fail(word.begin, "only a class can have a private name");
  const bool computed = at(open_bracket);
  const Node key = read_key();
  if (word.kind == string && head.at == word.begin) head.at = Tree::offset_of(key);
  const auto make = [&](Class kind, Node value) {
    return tree_.make(
        kind, head.at,
        {{Field::name, key}, {Field::val, value}, {Field::computed, Value::boolean(computed)}});
  };
  if (head.form != Head::Form::method) {
    head.name = tree_.place_name(computed ? "dyn" : "get", head.at);
    const Node accessor =
        make_accessor(head, key, read_parameters_and_body(head), computed ? head.at : word.begin);
    accessor.set(Field::computed, Value::boolean(computed));
    return accessor;
  }
  if (head.is_async || head.is_generator || at(open_paren)) {
    head.name = tree_.place_name("fun", head.at);
    const Node method = read_parameters_and_body(head);
    method.set(Field::ismethodof, tree_.symbol("__proto__"));
    return make(J2SMethodPropertyInit, method);
  }
  if (!at(colon) && is_name(word.kind)) {
    const Node property = make(J2SDataPropertyInit, read_shorthand(word, key));
    property.set(Field::shorthand, kTrue);
    return property;
  }
  const Offset mark = expect(colon, "`:`");
  if (is_get_or_set(word.kind)) {
    head.at = mark;
    key.set(Field::loc, Tree::position(mark));
  }
  sets_prototype = !computed && is_key(key, "__proto__");
  return make(J2SDataPropertyInit, read_assignment());
}

Node Reader::read_shorthand(const Token& word, Node key) {
  const std::string_view text = key.text(Field::val);
  const BoundName used{tree_.symbol(text), word.begin};
  check_name(used, word_kind(text));
  const Node value = tree_.name({word.begin, word.end}, used.id);
  if (!at(assign)) return value;
  const Offset mark = advance();
  return ended(value,
               tree_.make(J2SAssig, mark, {{Field::lhs, value}, {Field::rhs, read_assignment()}}));
}

Node Reader::read_class(BoundName& name, bool needs_name, Class kind) {
  const Deeper deeper(*this);
  const bool was_strict = std::exchange(context_.strict, true);
  const Offset start = advance();
  const Offset keyword_end = previous_end_;
  if (needs_name || is_name(token_.kind)) {
    name = read_name();
    check_strict_binding(name);
  }
  const bool derived = take(word_extends);
  const Offset parent_at = heritage_start_ = token_.begin;
  const Node parent =
      derived ? read_chain(parent_at, read_primary(), true) : tree_.undefined(keyword_end);
  const Node owner = tree_.make(kind, start,
                                {{Field::type, tree_.symbol("class")},
                                 {Field::name, name.id != Value() ? name.id : kFalse},
                                 {Field::super, parent}});
  expect(open_brace, "`{`");
  const std::size_t first = stack_.size();
  for (bool has_constructor = false; !at(close_brace);) {
    if (take(semicolon)) continue;
    const Offset element_at = token_.begin;
    stack_.push_back(ended(element_at, read_class_element(owner, derived, has_constructor)));
  }
  context_.strict = was_strict;
  owner.set(Field::elements, pop_list(first));
  owner.set(Field::endloc, Tree::position(advance()));
  return ended(start, owner);
}

Node Reader::read_class_declaration(Class kind) {
  const Offset keyword_end = token_.end;
  BoundName declared{};
  const Node value = read_class(declared, true, kind);
  declare(declared, As::lexical);
  return make_class_declaration(keyword_end, declared, value);
}

Node Reader::make_class_declaration(Offset at, BoundName name, Node value) {
  const Node declaration =
      tree_.make(J2SDeclClass, name.at,
                 {{Field::id, name.id},
                  {Field::writable, Value::boolean(context_.mode != Mode::hopscript)},
                  {Field::binder, known_symbol("let")},
                  {Field::val, value}});
  value.set(Field::decl, declaration);
  return tree_.make(J2SVarDecls, at, {{Field::decls, tree_.list({ended(value, declaration)})}});
}

Node Reader::read_class_element(Node owner, bool derived, bool& has_constructor) {
  if (at(word_static) && peek().kind == open_brace) return read_static_block(owner);
  const bool is_static = take_modifier(word_static);
  const Offset start = token_.begin;
  Head head = read_modifiers();
  const TokenKind key_kind = token_.kind;
  const bool computed = at(open_bracket);
  const Node key = read_key();
  const bool is_accessor = head.form != Head::Form::method;
  const bool is_special = is_accessor || head.is_async || head.is_generator;
  const bool is_field = !is_special && !at(open_paren);
  const bool is_constructor = !computed && is_key(key, "constructor") && (!is_static || is_field);
  if (is_static && !computed && is_key(key, "prototype"))
    fail(head.at, "`prototype` cannot be static");
  if (key_kind == private_name && is_key(key, "#constructor")) {
    fail(head.at, "`#constructor` cannot be a name");
  }
  if (is_constructor && (is_special || is_field || std::exchange(has_constructor, true))) {
    fail(head.at, "a class has one `constructor`, which is a plain method");
  }
  const Node element =
      tree_.make(J2SClassElement, head.at,
                 {{Field::static_, Value::boolean(is_static)}, {Field::clazz, owner}});
  const auto holding = [&](Node property) {
    property.set(Field::computed, Value::boolean(computed));
    element.set(Field::prop, ended(start, property));
    return element;
  };
  if (is_field) {
    const Value type = read_annotation();
    element.set(Field::type, type != Value() ? type : tree_.symbol("unknown"));
    return holding(read_field(head.at, key));
  }

  // Every method repeats the class's name, so a huge one is left out.
  constexpr std::size_t kLongestClassName = 255;
  const std::string_view class_name = owner.flag(Field::name) ? owner.text(Field::name) : "";
  const bool qualified = !class_name.empty() && class_name.size() <= kLongestClassName;
  const bool named = key.is(J2SString) && !is_accessor && !is_get_or_set(key_kind);
  head.name =
      tree_.place_name(fmt::format("{}{}{}", qualified ? class_name : "", qualified ? "." : "",
                                   named ? key.text(Field::val) : "met"),
                       head.at);
  head.can_call_super = is_constructor && derived;
  const Mode outer_mode = std::exchange(context_.mode, std::max(context_.mode, Mode::strict));
  const Node method = read_parameters_and_body(head);
  context_.mode = outer_mode;
  method.set(Field::ismethodof, Value::boolean(derived));
  if (is_accessor) return holding(make_accessor(head, key, method, head.at));
  if (computed || !is_key(key, "constructor")) {
    method.set(Field::new_target, tree_.symbol("not-a-ctor"));
  }
  return holding(
      tree_.make(J2SMethodPropertyInit, head.at, {{Field::name, key}, {Field::val, method}}));
}

Node Reader::read_static_block(Node owner) {
  const Offset start = advance();
  const Context outer = enter_function({Head::Form::method});
  context_.in_class_field = context_.in_static_block = true;
  context_.mode = std::max(context_.mode, Mode::strict);
  declared_.enter_function();
  const Node body = read_block_in_scope();
  declared_.leave();
  context_ = outer;
  const Node block =
      ended(body, tree_.make(J2SStaticBlock, Tree::offset_of(body), {{Field::body, body}}));
  return tree_.make(J2SClassElement, start,
                    {{Field::static_, kTrue}, {Field::prop, block}, {Field::clazz, owner}});
}

Node Reader::read_field(Offset at, Node key) {
  Node field;
  if (take(assign)) {
    const Context outer = enter_function({Head::Form::method});
    context_.in_class_field = true;
    field =
        tree_.make(J2SDataPropertyInit, at, {{Field::name, key}, {Field::val, read_assignment()}});
    context_ = outer;
  } else {
    field = tree_.make(J2SPropertyInit, at, {{Field::name, key}});
  }
  end_statement();
  return field;
}

}  // namespace hopstage::parse
