// Random edits to real files that have a comment between all their tokens. The text that is kept
// must parse to the same tree as the formatted text, and lose no comment that was not removed.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cstdlib>
#include <random>
#include <set>

#include "schema/graph/changes.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/graph/written.hpp"
#include "schema/parse/parser.hpp"
#include "schema/print/printer.hpp"
#include "schema/source/record.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage {
namespace kept_text {

using enum Class;

void parse_into(Program& program, std::string_view source) {
  program.set_file("edited.js");
  program.set_source(source);
  parse_javascript(program);
  program.seal();
}

struct Spot {
  Node parent;
  std::size_t slot;
  std::size_t index;  // in a list
  Node node;
  Field field() const { return parent.info().fields[slot].known; }
  bool in_list() const { return parent.get_slot(slot).is(Kind::list); }

  // Puts these in place of `count` items.
  void splice(std::size_t count, const std::vector<Value>& nodes) const {
    if (!in_list()) return parent.set_slot(slot, nodes.at(0));
    std::vector<Value> items = parent.program().items(parent.get_slot(slot)).to_vector();
    const auto at = items.erase(items.begin() + index, items.begin() + index + count);
    items.insert(at, nodes.begin(), nodes.end());
    parent.set_slot(slot, parent.program().list(items));
  }
};

// Parents first.
std::vector<Spot> spots_below(Node top) {
  std::vector<Spot> spots{{{}, 0, 0, top}};
  for (std::size_t done = 0; done < spots.size(); ++done) {
    const Node parent = spots[done].node;
    for (const std::uint8_t slot : parent.info().walked_slots) {
      std::size_t index = 0;
      for_each_node(top.program(), parent.get_slot(slot), [&](NodeId id) {
        spots.push_back({parent, slot, index++, Node(top.program(), id)});
      });
    }
  }
  spots.erase(spots.begin());
  return spots;
}

// The tokens of the formatted text, with only the parentheses that it needs.
std::string canonical(std::string_view source) {
  Program program;
  parse_into(program, source);
  for (const Spot& spot : spots_below(program.root())) {
    if (spot.node.is(J2SParen)) spot.splice(1, {without_parentheses(spot.node)});
  }
  Buffer text;
  print_formatted(program, text);
  Program again;
  parse_into(again, text.view());
  std::string tokens;
  for (const Token& token : again.record()->tokens) {
    tokens.append(text.view().substr(token.begin, token.end - token.begin)).append(" ");
  }
  return tokens;
}

// A line comment only where a line ends already, or may.
std::string with_comments(std::string_view source, std::minstd_rand& random) {
  Program program;
  parse_into(program, source);
  std::string text;
  std::size_t done = 0;
  int number = 0;
  for (const Token& token : program.record()->tokens) {
    const bool may_break =
        token.after_newline ||
        (done > 0 && std::string_view("(,[{").find(source[done - 1]) != std::string_view::npos);
    if (done > 0) {
      text += may_break && random() % 2 == 0 ? fmt::format(" //<{}>\n", ++number)
                                             : fmt::format(" /*<{}>*/", ++number);
    }
    text += source.substr(done, token.end - done);
    done = token.end;
  }
  return text.append(source.substr(done));
}

// The least that still parses the same, so that tokens touch and statements end by themselves.
std::string without_semicolons(std::string_view source) {
  Program program;
  parse_into(program, source);
  std::string text;
  const Pool<Token>& tokens = program.record()->tokens;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    const Token next = index + 1 < tokens.size() ? tokens[index + 1] : Token();
    const bool is_needless = token.kind == TokenKind::semicolon && next.after_newline &&
                             index > 0 && is_word(next.kind) &&
                             tokens[index - 1].kind == TokenKind::name;
    const auto is_wordy = [](TokenKind kind) {
      return kind < TokenKind::open_brace || kind == TokenKind::dot;
    };
    if (token.after_newline) {
      text += '\n';
    } else if (index > 0 &&
               (is_wordy(token.kind)
                    ? is_wordy(tokens[index - 1].kind)
                    : token.kind >= TokenKind::bang && tokens[index - 1].kind >= TokenKind::bang)) {
      text += ' ';
    }
    if (!is_needless) text += source.substr(token.begin, token.end - token.begin);
  }
  return text;
}

class Editor {
 public:
  Editor(Program& program, std::minstd_rand& random) : program_(program), random_(random) {}

  void edit() {
    spots_ = spots_below(program_.root());
    const Spot spot = pick(
        [](const Spot& each) { return is_value(each) || is_statement(each) || is_item(each); });
    if (!spot.node) return;
    if (is_item(spot) && random_() % 2 == 0) return edit_list(spot);
    if (is_value(spot)) return edit_value(spot);
    if (is_statement(spot)) return edit_statement(spot);
  }

 private:
  static bool is_value(const Spot& spot) {
    const Node node = without_parentheses(spot.node);
    const Field field = spot.field();
    const bool is_member =
        spot.parent.is(J2SMethodPropertyInit) || spot.parent.is(J2SAccessorPropertyInit);
    return node.is(J2SExpr) && !node.is(J2SSpread) && !node.is(J2SArrayAbsent) &&
           !node.is(J2SUndefined) && !spells(node, "super") && !is_private_name(node) &&
           !is_member && field != Field::target &&
           (field != Field::lhs || spot.parent.is(J2SBinary)) && !spot.parent.is(J2SDeclFun) &&
           !spot.parent.is(J2SDeclClass);
  }
  static bool is_statement(const Spot& spot) {
    const Field field = spot.field();
    return field == Field::nodes || (spot.parent.is(J2SIf) && field != Field::test) ||
           (spot.parent.is(J2SLoop) && field == Field::body);
  }
  static bool is_item(const Spot& spot) {
    return spot.in_list() && !spot.parent.is(J2STemplate) && !spot.parent.is(J2STaggedTemplate);
  }

  template <class Test>
  Spot pick(Test test) {
    for (int tries = 0; tries < 200 && !spots_.empty(); ++tries) {
      const Spot& spot = spots_[random_() % spots_.size()];
      if (test(spot)) return spot;
    }
    return {};
  }
  static bool holds(Node outer, Node inner) {
    return outer == inner || std::ranges::count(spots_below(outer), inner, &Spot::node) != 0;
  }

  Node make(Class kind, Program::Fields fields = {}) {
    const Node node = program_.make(kind, fields);
    node.set(Field::loc, program_.position(0));
    return node;
  }
  Node name(std::string_view id) {
    return make(J2SUnresolvedRef, {{Field::id, program_.symbol(id)}});
  }
  Value some_operator() {
    constexpr const char* kOperators[] = {"+", "-",  "*",          "/",  "**",
                                          "<", "in", "instanceof", "&&", "??"};
    return program_.symbol(kOperators[random_() % std::size(kOperators)]);
  }
  Node statement_of(Node value) { return make(J2SStmtExpr, {{Field::expr, value}}); }

  Node leaf() {
    switch (random_() % 7) {
      case 0:
        return make(J2SNumber, {{Field::val, program_.integer(random_() % 2 == 0 ? 1 : -1)}});
      case 1:
        return make(J2SString, {{Field::val, program_.string("use strict")}});
      case 2:
        return make(J2SObjInit, {{Field::inits, Value::empty_list()}});
      case 3:
        return make(J2SArray, {{Field::exprs, Value::empty_list()}});
      case 4:
        return make(J2SRegExp,
                    {{Field::val, program_.string("r")}, {Field::flags, program_.string("")}});
      default:
        return name("fresh");
    }
  }

  Node wrapped(Node value) {
    switch (random_() % 8) {
      case 0:
        return make(J2SParen, {{Field::expr, value}});
      case 1:
        return make(J2SUnary, {{Field::op, program_.symbol(random_() % 2 == 0 ? "-" : "typeof")},
                               {Field::expr, value}});
      case 2:
        return make(J2SBinary,
                    {{Field::op, some_operator()}, {Field::lhs, value}, {Field::rhs, leaf()}});
      case 3:
        return make(J2SBinary,
                    {{Field::op, some_operator()}, {Field::lhs, leaf()}, {Field::rhs, value}});
      case 4:
        return make(J2SSequence, {{Field::exprs, program_.list({leaf(), value})}});
      case 5:
        return make(J2SAccess, {{Field::obj, value}, {Field::field, leaf()}});
      case 6:
        return make(J2SNew, {{Field::clazz, value}, {Field::args, Value::empty_list()}});
      default:
        return make(J2SCall, {{Field::fun, name("wrap")}, {Field::args, program_.list({value})}});
    }
  }

  template <class Test>
  void swap_with_another(const Spot& spot, Test test) {
    const Spot other = pick(test);
    if (!other.node || holds(spot.node, other.node) || holds(other.node, spot.node)) return;
    spot.splice(1, {other.node});
    other.splice(1, {spot.node});
  }

  void edit_value(const Spot& spot) {
    const Node node = spot.node;
    switch (random_() % 6) {
      case 0:
        return spot.splice(1, {leaf()});
      case 1:
        return swap_with_another(spot, is_value);
      case 2:
        if (node.is(J2SBinary)) return node.set(Field::op, some_operator());
        if (node.is(J2SUnresolvedRef)) return node.set(Field::id, program_.symbol("renamed"));
        if (node.is(J2SParen)) return spot.splice(1, {node.child(Field::expr)});
        if (node.is(J2SArrow))
          return node.set(Field::concise, Value::boolean(!node.flag(Field::concise)));
        [[fallthrough]];
      default:
        return spot.splice(1, {wrapped(node)});
    }
  }

  void edit_statement(const Spot& spot) {
    const Node node = spot.node;
    const Node added = statement_of(wrapped(leaf()));
    switch (random_() % 6) {
      case 0:
        return spot.splice(1, {added});
      case 1:
        return swap_with_another(spot, is_statement);
      case 2:
        return spot.splice(1, {make(J2SSeq, {{Field::nodes, program_.list({added, node})}})});
      case 3:
        return spot.splice(
            1, {make(J2SIf,
                     {{Field::test, leaf()}, {Field::then, node}, {Field::else_, make(J2SNop)}})});
      case 4:
        if (node.is(J2SIf))
          return node.set(Field::else_, random_() % 2 == 0 ? added : make(J2SNop));
        if (node.is(J2SDeclFun)) return node.set(Field::id, program_.symbol("declared"));
        [[fallthrough]];
      default:
        return spot.splice(1, {make(J2SBlock, {{Field::endloc, program_.position(0)},
                                               {Field::nodes, program_.list({node, added})}})});
    }
  }

  void edit_list(const Spot& spot) {
    const auto is_sibling = [&](const Spot& each) {
      return each.parent == spot.parent && each.slot == spot.slot;
    };
    const std::size_t size = program_.item_span(spot.parent.get_slot(spot.slot)).size();
    Spot elsewhere = spot;
    elsewhere.index = random_() % size;
    switch (random_() % 4) {
      case 0:
        return spot.splice(1, {});
      case 1:
        return spot.splice(1, {}), elsewhere.splice(0, {spot.node});
      case 2:
        return swap_with_another(spot, is_sibling);
      default:
        elsewhere.index = random_() % (size + 1);
        if (is_value(spot)) elsewhere.splice(0, {leaf()});
        if (is_statement(spot)) elsewhere.splice(0, {statement_of(wrapped(leaf()))});
    }
  }

  Program& program_;
  std::minstd_rand& random_;
  std::vector<Spot> spots_;
};

// The numbered comments that are in no removed node, nor on the lines that a removed item had.
std::vector<std::string_view> comments_owed(Program& program, std::vector<Spot> as_read) {
  const SourceRecord& record = *program.record();
  const std::string_view source = *program.source();
  std::set<NodeId> remaining;
  for (const Spot& spot : spots_below(program.root())) remaining.insert(spot.node.id());
  std::vector<bool> removed(record.comments.size());
  // Innermost last. A function's directives lie within its body, but are not its children.
  std::stable_partition(as_read.begin(), as_read.end(),
                        [](const Spot& spot) { return !spot.node.is(J2SDirective); });
  for (const Spot& spot : as_read) {
    Span span = record.span(spot.node).value_or(Span());
    const bool remains = remaining.contains(spot.node.id());
    if (span.end == 0) continue;
    if (!remains && spot.in_list()) {
      const std::size_t before = record.token_from(span.begin);
      std::size_t after = record.token_from(span.end);
      if (after < record.tokens.size() && record.tokens[after].kind == TokenKind::comma)
        span.end = record.tokens[after++].end;
      if (record.tokens[before].after_newline) {
        span.begin = source.find('\n', before == 0 ? 0 : record.tokens[before - 1].end);
        span.end = std::min(source.find('\n', span.end), source.size());
      }
    }
    for (auto index = record.comment_from(span.begin); index < record.comment_from(span.end);
         ++index) {
      removed[index] = !remains;
    }
  }
  std::vector<std::string_view> owed;
  for (std::size_t index = 0; index < removed.size(); ++index) {
    const Token& comment = record.comments[index];
    const std::string_view text = source.substr(comment.begin + 2, comment.end - comment.begin - 2);
    if (!removed[index] && text.starts_with('<'))
      owed.push_back(text.substr(0, text.find('>') + 1));
  }
  return owed;
}

// False if the edits made something that is no JavaScript, such as a `return` outside a function.
bool check_random_edits(const std::string& source, std::minstd_rand& random) {
  Program program;
  parse_into(program, source);
  const std::vector<Spot> as_read = spots_below(program.root());
  Buffer formatted;
  std::string expected;
  try {
    const Verifier verifier(program);
    for (auto count = 1 + random() % 8; count > 0; --count) Editor(program, random).edit();
    verifier.check_edits();
    print_formatted(program, formatted);
    expected = canonical(formatted.view());
  } catch (const Error&) {
    return false;
  }
  Buffer kept;
  std::string found;
  try {
    print_javascript(program, kept);
    found = canonical(kept.view());
  } catch (const Error& error) {
    const std::size_t at = error.place ? error.place->offset : 0;
    FAIL_CHECK(error.what(), " near: ",
               kept.view().substr(std::min(kept.size(), at - std::min<std::size_t>(at, 200)), 300));
    return true;
  }
  const std::size_t same = std::ranges::mismatch(found, expected).in1 - found.begin();
  const std::size_t from = same - std::min<std::size_t>(same, 60);
  CHECK(found.substr(from, 120) == expected.substr(from, 120));
  std::set<std::string_view> present;
  const std::string_view text = kept.view();
  for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
    present.insert(text.substr(at, text.substr(at, 10).find('>') + 1));
  }
  for (const std::string_view comment : comments_owed(program, as_read)) {
    if (present.contains(comment)) continue;
    const std::size_t at = source.find(comment);
    FAIL_CHECK("lost ", comment, " of: ", source.substr(at - std::min<std::size_t>(at, 80), 200));
    break;
  }
  return true;
}

// KEPT_TEXT_ROUNDS asks for a longer search.
TEST_CASE("kept text means what formatted text means, and has its comments") {
  const char* const asked = std::getenv("KEPT_TEXT_ROUNDS");
  const int rounds = asked != nullptr ? std::atoi(asked) : 6;
  int tried = 0;
  int checked = 0;
  for (const char* file :
       {"fixtures/printing/functions.js", "fixtures/printing/operators.js",
        "fixtures/printing/patterns.js", "fixtures/printing/text.js",
        "fixtures/printing/statements.mjs", "../server/page/explorer/diff.js",
        "../server/page/shared/api.js", "../server/page/shared/source_text.js"}) {
    const std::string plain = testing::read_fixture(file);
    for (int seed = 1; seed <= rounds; ++seed) {
      INFO(std::string(file), ", seed ", seed);
      std::minstd_rand random(seed * 7919);
      for (const std::string& source :
           {plain, with_comments(plain, random), without_semicolons(plain)}) {
        ++tried;
        if (check_random_edits(source, random)) ++checked;
      }
    }
  }
  CHECK(checked * 2 > tried);
}

}  // namespace kept_text
}  // namespace hopstage
