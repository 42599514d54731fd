#include "schema/pattern/sample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "schema/graph/operators.hpp"
#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"
#include "schema/parse/parser.hpp"
#include "schema/pattern/spelling.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage::patterns {
namespace {

using enum Class;
using When = Occurrence::When;

// JavaScript lets no list of parameters say `$_` twice.
std::string with_nameless_holes_numbered(std::string_view text) {
  Buffer padded(text);
  Lexer lexer(padded.padded_view(), {});
  std::string numbered;
  std::size_t copied = 0;
  Token token;
  for (lexer.next(token); token.kind > TokenKind::invalid; lexer.next(token)) {
    const std::string_view word = text.substr(token.begin, token.end - token.begin);
    if (!is_hole(word) || !is_nameless(word)) continue;
    numbered += fmt::format("{}_{}", text.substr(copied, token.end - copied), token.begin);
    copied = token.end;
  }
  return numbered += text.substr(copied);
}

// `function f() {}` and `class C {}` are meant as declarations.
bool reads_as_declaration(Node expression) {
  return (expression.is(J2SFun) || expression.is(J2SClass)) && !is_anonymous_function(expression);
}

When when_in(Node holder, Field field) {
  if (holder.is(J2SFun) || holder.is(J2SClassElement)) return When::later;
  if (holder.is(J2SLoop) && field != Field::init && field != Field::obj) return When::repeatedly;
  const bool is_branch = field == Field::then || field == Field::else_ || field == Field::cases ||
                         field == Field::catch_ || field == Field::default_;
  const bool follows_link =
      (field == Field::args || field == Field::field) && can_be_skipped(holder);
  const bool is_second_choice = field == Field::rhs &&
                                (holder.is(J2SBinary) || holder.is(J2SAssigOp)) &&
                                short_circuits(holder.text(Field::op));
  return is_branch || follows_link || is_second_choice ? When::sometimes : When::always;
}

Occurrence occurrence_at(const Cursor& cursor, std::string_view hole, Occurrence::As as) {
  Occurrence found{hole, cursor.node(), as, cursor.parent()};
  std::size_t parentheses = 0;
  while (cursor.ancestor(parentheses + 1).is(J2SParen)) ++parentheses;
  found.place = parentheses == 0 ? found.node : cursor.ancestor(parentheses);
  found.user = cursor.ancestor(parentheses + 1);
  found.is_callee =
      cursor.field(parentheses) == Field::fun || cursor.field(parentheses) == Field::tag;
  for (std::size_t up = 0; up < cursor.depth(); ++up) {
    const Node holder = cursor.ancestor(up + 1);
    const Field field = cursor.field(up);
    found.when = std::max(found.when, when_in(holder, field));
    if (field == Field::then || field == Field::else_)
      found.branches.emplace_back(holder.id(), field);
    const bool is_function = holder.is(J2SFun) || holder.is(J2SClassElement);
    found.functions += is_function ? 1 : 0;
    found.receivers += is_function && !holder.is(J2SArrow) ? 1 : 0;
    found.loops += holder.is(J2SLoop) ? 1 : 0;
    found.switches += holder.is(J2SSwitch) ? 1 : 0;
    found.blocks += holder.kind() == J2SBlock ? 1 : 0;
  }
  return found;
}

}  // namespace

bool Occurrence::can_run_with(const Occurrence& other) const {
  return std::ranges::none_of(branches, [&](const std::pair<NodeId, Field>& branch) {
    const Field opposite = branch.second == Field::then ? Field::else_ : Field::then;
    return std::ranges::count(other.branches, std::pair(branch.first, opposite)) != 0;
  });
}

Sample::Sample(std::string_view text, std::string_view what) : what_(what) {
  parse(text);
  if (program_->node_count() > kMostNodes) {
    throw refusal({}, fmt::format("the {} has over {} nodes", what, kMostNodes));
  }
  bindings_ = std::make_unique<BindingTable>(*program_);
  // The table makes its index of names at the first lookup, which threads must not race for.
  for (const Binding& binding : bindings_->bindings())
    bindings_->declared_beside(nullptr, binding.name);
  find_occurrences();
}

void Sample::parse(std::string_view text) {
  std::optional<Error> furthest;
  const auto reads = [&](std::string_view source, SourceGoal goal) {
    program_ = std::make_unique<Program>();
    program_->set_file(what_);
    program_->set_source(source);
    if (goal == SourceGoal::program) program_->set_kind(FileKind::module);
    try {
      parse_javascript(*program_, goal);
    } catch (const Error& error) {
      const auto reach = [](const Error& each) { return each.place ? each.place->offset : 0; };
      if (source == text && (!furthest || reach(error) > reach(*furthest))) furthest = error;
      return false;
    }
    program_->seal();
    if (goal != SourceGoal::expression) return true;
    const Node read = statements().front().child(Field::expr);
    if (!reads_as_declaration(read)) expression_ = read;
    return static_cast<bool>(expression_);
  };
  const auto reads_somehow = [&](std::string_view source) {
    return reads(source, SourceGoal::expression) || reads(source, SourceGoal::statements) ||
           reads(source, SourceGoal::program);
  };
  if (reads_somehow(text) || reads_somehow(with_nameless_holes_numbered(text))) return;
  const Error cause = furthest.value_or(refusal({}, ""));
  throw refusal({}, fmt::format("the {} is not JavaScript: {}", what_, cause.message))
      .at(cause.place);
}

Error Sample::refusal(Node at, std::string message) const {
  return Error(400, fmt::format("bad-{}", what_), std::move(message))
      .at(at ? program_->place(at) : std::nullopt);
}

std::string_view Sample::hole_at(Node node) const {
  // In quotes, a hole is only text.
  const bool is_key =
      node.is(J2SString) && program_->source().value_or("").substr(node.loc().payload(), 1) == "$";
  const std::string_view name = is_key ? node.text(Field::val) : name_used(node);
  return is_hole(name) ? name : std::string_view();
}

void Sample::find_occurrences() {
  using As = Occurrence::As;
  for (Cursor cursor(program_->root()); cursor.next();) {
    if (!cursor.entering()) continue;
    const Node node = cursor.node();
    const auto add = [&](std::string_view hole, As as) {
      if (is_hole(hole)) occurrences_.push_back(occurrence_at(cursor, hole, as));
    };
    if (node.is(J2SString)) {
      if (!cursor.parent().has(Field::shorthand) || !cursor.parent().flag(Field::shorthand)) {
        add(hole_at(node), As::key);
      }
    } else if (form_of(node) == J2SUnresolvedRef) {
      add(hole_at(node), As::value);
    } else {
      const bool is_parameter = node.kind() == J2SDecl && cursor.field() == Field::params;
      for (const Field field : spelled_fields(node)) {
        if (holds_word(field))
          add(word_in(node, field), is_parameter ? As::parameter : As::declaration);
      }
    }
  }
}

std::size_t Sample::count(std::string_view hole) const {
  return std::ranges::count(occurrences_, hole, &Occurrence::hole);
}

bool Sample::has(std::string_view hole, Occurrence::As as) const {
  return std::ranges::any_of(
      occurrences_, [&](const Occurrence& each) { return each.hole == hole && each.as == as; });
}

}  // namespace hopstage::patterns
