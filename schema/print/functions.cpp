// Functions. hopc moves default values and patterns from the parameters to the top of the body,
// and the body of an async function into a generator. `symbol` adds a block of declarations.
//
//   async function f({a}, b = 1) { BODY }   arrives as
//   function f(%0, b) { return js-spawn(function* () {
//     if (b === undefined) b = 1;
//     { let %tmp = %0, a = %tmp.a; BODY } }, this, %this); }

#include <algorithm>
#include <set>

#include "schema/print/source_printer.hpp"

namespace hopstage::print {

void SourcePrinter::function(Node node, Node named_by) {
  const Node generator = async_generator_of(node);
  if (generator) put("async ");
  if (node.kind() == Class::J2SSvc) {
    if (!node.child(Field::init).is(Class::J2SNop)) refuse(node.child(Field::init));
    put("service ");
  } else if (node.kind() != Class::J2SArrow) {
    put(node.flag(Field::generator) ? "function* " : "function ");
  }
  if (node.kind() != Class::J2SArrow) {
    if (named_by) {
      variable(named_by);
    } else if (node.flag(Field::decl)) {
      // The URL dialect does not send the declaration of a function expression's own name.
      name(node.get(Field::name), node);
    }
  }
  if (node.kind() == Class::J2SSvc && node.flag(Field::import)) {
    put("()");
    return end_open_statement();
  }
  parameters_and_body(node, generator);
}

void SourcePrinter::method(Node node, Node key, std::string_view prefix) {
  if (node.kind() != Class::J2SFun) refuse(node, describe(program_, node) + " as a method");
  const Nesting nesting(*this, node);
  const Node generator = async_generator_of(node);
  mark(node);
  put(prefix);
  if (generator) put("async ");
  if (node.flag(Field::generator)) put('*');
  property_key(key);
  parameters_and_body(node, generator);
}

// The async part of a function whose outer body a stage has added to.
void SourcePrinter::spawned(Node generator) {
  const bool yields = state_.generator;
  if (yields) refuse(generator, "an async generator whose outer body a stage has edited");
  const FunctionState outer = std::exchange(state_, {.async = true});
  const Signature signature = read_signature(generator, generator);
  put("(async () => ");
  function_body(signature);
  put(")()");
  items_.resize(signature.hoisted.begin);
  state_ = outer;
}

void SourcePrinter::parameters_and_body(Node node, Node generator) {
  const Nesting nesting(*this, node);
  const FunctionState outer = std::exchange(
      state_, {.async = static_cast<bool>(generator), .generator = node.flag(Field::generator)});
  const Node outer_declaration = std::exchange(initialising_, Node());
  const Signature signature = read_signature(node, generator ? generator : node);
  parameters(node, signature);
  put(node.kind() == Class::J2SArrow ? " => " : " ");
  const Node only = signature.items.size() == 1 && signature.hoisted.size() == 0
                        ? items_[signature.items.begin]
                        : Node();
  if (node.kind() == Class::J2SArrow && only.kind() == Class::J2SReturn &&
      same_place(only, signature.body)) {
    arrow_body_start_ = out_.size();
    state_.forbids_in = outer.forbids_in;
    expression(only.child(Field::expr), Level::assignment);
  } else {
    function_body(signature);
  }
  items_.resize(signature.hoisted.begin);
  initialising_ = outer_declaration;
  state_ = outer;
}

// Leaves the body's statements on `items_`, from `hoisted.begin`.
SourcePrinter::Signature SourcePrinter::read_signature(Node function, Node holder) {
  Signature signature{holder.child(Field::body), {}, {}, {}};
  Range& items = signature.items;
  items = flatten(signature.body);
  signature.hoisted = {items.begin, items.begin};
  const auto open_last_block = [&] {
    signature.body = items_.back();
    items_.pop_back();
    items = flatten(signature.body);
  };

  if (resolved_ && items.size() > 1 && items_.back().is(Class::J2SBlock) &&
      signature.body.kind() == Class::J2SBlock && same_place(signature.body, holder)) {
    // A function that is declared twice is assigned the second time, also in this outer block.
    signature.hoisted.end = items.end - 1;
    const auto is_hoisted = [](Node item) {
      return item.is(Class::J2SDecl) || item.optional(Field::expr).kind() == Class::J2SAssig;
    };
    if (std::all_of(&items_[items.begin], &items_.back(), is_hoisted)) {
      open_last_block();
    } else {
      signature.hoisted.end = items.begin;
    }
  }

  const NodeList declared = function.children(Field::params);
  const auto is_plain = [](Node each) {
    return !each.is(Class::J2SDeclInit) && !is_temporary(each);
  };
  if (std::ranges::all_of(declared, is_plain)) return signature;
  for (const Node each : declared) signature.turned_back.push_back({each, {}, {}});

  auto next = signature.turned_back.begin();
  bool read_patterns = false;
  while (items.size() > 0) {
    const Node first = items_[items.begin];
    if (const Node assignment = default_assignment(first)) {
      next = std::ranges::find(next, signature.turned_back.end(),
                               declaration_used(assignment.child(Field::lhs)),
                               &Parameter::declaration);
      if (next == signature.turned_back.end()) break;
      next++->default_value = assignment.child(Field::rhs);
      ++items.begin;
      const bool only_body_follows = items.size() == 1 && items_.back().is(Class::J2SBlock) &&
                                     same_place(items_.back(), signature.body);
      if (only_body_follows) open_last_block();
    } else if (!read_patterns && read_parameter_patterns(first, signature)) {
      read_patterns = true;
      ++items.begin;
    } else {
      break;
    }
  }
  if (!read_patterns) refuse_hidden_functions(items);
  return signature;
}

// A function replaces a parameter of its name. A pattern that stays in the body would undo that.
void SourcePrinter::refuse_hidden_functions(Range items) {
  std::set<std::string_view> bound;
  for (std::size_t index = items.begin; index < items.end; ++index) {
    const Node item = items_[index];
    if (item.is(Class::J2SDeclFun) && bound.contains(item.text(Field::id))) {
      refuse(item, "a function named like a variable of a parameter that a stage has edited");
    }
    if (!item.is(Class::J2SVarDecls)) continue;
    for (const Node declaration : item.children(Field::decls)) {
      if (is_part_of_parameter(declaration.optional(Field::val))) {
        bound.insert(declaration.text(Field::id));
      }
    }
  }
}

// True if the statement is nothing but the patterns of some parameters.
bool SourcePrinter::read_parameter_patterns(Node statement, Signature& signature) {
  const std::size_t first_step = steps_.size();
  if (!push_steps(statement)) return false;
  Range steps{first_step, steps_.size()};
  auto next = signature.turned_back.begin();
  while (std::optional<Pattern> found = pattern_at(steps)) {
    next = std::ranges::find(next, signature.turned_back.end(), declaration_used(found->value),
                             &Parameter::declaration);
    if (next == signature.turned_back.end() || has(next->declaration, kPinned)) break;
    steps.begin += found->step_count;
    next++->pattern = std::move(found);
  }
  steps_.resize(first_step);
  if (steps.size() == 0) return true;
  for (Parameter& parameter : signature.turned_back) parameter.pattern.reset();
  return false;
}

void SourcePrinter::parameters(Node function, const Signature& signature) {
  const NodeList declared = function.children(Field::params);
  const Value vararg = function.get(Field::vararg);
  const bool has_rest = vararg.is(Kind::symbol) && program_.text(vararg) == "rest";
  put('(');
  for (std::size_t index = 0; index < declared.size(); ++index) {
    const Node declaration = declared[index];
    if (index > 0) put(", ");
    if (index + 1 == declared.size() && (has_rest || declaration.is(Class::J2SDeclRest)))
      put("...");
    mark(declaration);
    if (signature.turned_back.empty()) {
      variable(declaration);
      continue;
    }
    const Parameter& parameter = signature.turned_back[index];
    // hopc forgets to take an array apart unless another parameter is an object pattern.
    const Node literal = declaration.optional(Field::literal);
    if (parameter.pattern) {
      set(declaration, kAbsorbed);
      pattern(*parameter.pattern);
    } else if (literal.is(Class::J2SArray) && !has(declaration, kPinned) &&
               use_of(declaration) == nullptr && program_.dialect() != Dialect::source) {
      set(declaration, kAbsorbed);
      array(literal);
    } else {
      variable(declaration);
    }
    if (!declaration.is(Class::J2SDeclInit)) continue;
    // When the default stays in the body, this keeps the function's `length`.
    put(" = ");
    parameter.default_value ? expression(parameter.default_value, Level::assignment) : undefined();
  }
  put(')');
}

// A short body that was written on one line stays on one.
bool SourcePrinter::fits_one_line(const Signature& signature) {
  constexpr std::int64_t kLongest = 60;
  constexpr std::size_t kMostStatements = 3;
  const Range items = signature.items;
  if (signature.hoisted.size() > 0 || items.size() == 0 || items.size() > kMostStatements) {
    return false;
  }
  const std::int64_t start = offset_of(signature.body);
  const std::int64_t length = offset_of(signature.body, Field::endloc) - start;
  if (start < 0 || length <= 0 || length > kLongest) return false;
  const std::string_view source = program_.source().value_or("");
  if (static_cast<std::size_t>(start) < source.size() &&
      source.substr(start, length).find_first_of("\r\n") != std::string_view::npos) {
    return false;
  }
  return std::all_of(&items_[items.begin], &items_[items.end - 1] + 1, [](Node item) {
    return item.is(Class::J2SReturn) || item.is(Class::J2SThrow) ||
           (item.is(Class::J2SStmtExpr) && !is_string_statement(item));
  });
}

// Prints the directives that `items` opens with, and moves past them.
void SourcePrinter::directives(Range& items) {
  for (; items.size() > 0 && is_string_statement(items_[items.begin]); ++items.begin) {
    const Node text = items_[items.begin].child(Field::expr);
    new_line();
    mark(text);
    // Written with an escape, it is no directive.
    if (text.text(Field::val) == "use strict" && !text.list(Field::escape).empty()) {
      put(R"("use\x20strict")");
    } else {
      string(text);
    }
    put(';');
  }
  prologue_end_ = out_.size();
}

void SourcePrinter::function_body(const Signature& signature) {
  Range items = signature.items;
  put('{');
  if (fits_one_line(signature)) {
    for (std::size_t index = items.begin; index < items.end; ++index) {
      put(' ');
      statement(items_[index]);
    }
    return put(" }");
  }
  const std::size_t opened = out_.size();
  ++indent_;
  directives(items);
  statements(signature.hoisted);
  statements(items);
  --indent_;
  if (out_.size() > opened) new_line();
  put('}');
}

}  // namespace hopstage::print
