// Each node is edited as the walk leaves it, so the walk never meets a counter. A block gets its
// counters first; a function or a branch then shares the one at the start of its block.

#include "stages/cover/counting.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <optional>
#include <utility>

#include "schema/graph/written.hpp"
#include "schema/links/commonjs.hpp"
#include "schema/parse/recorded.hpp"
#include "stages/cover/export_getters.hpp"
#include "stages/cover/ignore_comments.hpp"
#include "stages/cover/sites.hpp"
#include "stages/instrument/insertion.hpp"
#include "stages/instrument/with_shield.hpp"

namespace hopstage::cover {
namespace {

constexpr Counter kNoCounter = UINT32_MAX;

const Template kShieldedNames("{ __proto__: null, $0: $0 }");

class Counting {
 public:
  Counting(Program& program, const Runtime& runtime, Counters& counters)
      : program_(program),
        runtime_(runtime),
        counters_(counters),
        record_(source_record(program)),
        shield_(runtime, kShieldedNames),
        facts_(program.node_count()) {}

  CoverageTable run() && {
    Cursor cursor(program_.root(), [&](const ClassInfo& info) {
      return Cursor::Stops{matters_on_entry(info), counting_for(info.kind) != nullptr};
    });
    while (cursor.next()) cursor.entering() ? enter(cursor) : leave(cursor);
    return std::move(table_);
  }

 private:
  struct NodeFacts {
    Counter opening = kNoCounter;  // counts each entry into the block
    bool skipped = false;
    bool counted = false;  // a statement or an operator, which another parent may share
  };

  Node increment(Counter counter, Node at) {
    return counters_.increment(counter, at.loc(), early_);
  }
  Node increment_statement(Counter counter, Node at) {
    return program_.make(Class::J2SStmtExpr,
                         {{Field::loc, at.loc()}, {Field::expr, increment(counter, at)}});
  }
  Counter new_counter() { return table_.counter_count++; }

  // Going into a shared node once for each parent could take exponential time.
  bool first_meeting(Node node) {
    return node.id() < facts_.size() && !std::exchange(facts_[node.id()].counted, true);
  }

  // Nothing for code that a stage made.
  std::optional<Span> span_of(Node node) const { return record_.span(without_parentheses(node)); }

  bool must_stay_as_written(Node node) {
    if (node.kind() != Class::J2SCall || runtime_.for_hopc() || !is_reexport(node)) return false;
    return !keep_export_visible(node);
  }

  bool matters_on_entry(const ClassInfo& info) const {
    if (info.walked_slots.empty()) return false;
    if (info.kind == Class::J2STilde || info.kind == Class::J2SCall) return true;
    return (runtime_.follows_another() || runtime_.may_be_in_cycle()) &&
           (info.is(Class::J2SStmt) || info.kind == Class::J2SPostfix);
  }

  void enter(Cursor& cursor) {
    const Node node = cursor.node();
    if (cursor.depth() == 1) early_ = runtime_.may_run_early(node);
    if (node.id() >= facts_.size()) return cursor.skip_children();  // Met through sharing.
    if (node.kind() == Class::J2STilde || runtime_.is_earlier_work(node) ||
        must_stay_as_written(node)) {
      facts_[node.id()].skipped = true;
      cursor.skip_children();
    }
  }

  void leave(const Cursor& cursor) {
    const Node node = cursor.node();
    if (node.id() >= facts_.size() || facts_[node.id()].skipped) return;
    (this->*counting_for(node.kind()))(cursor);
  }

  using Count = void (Counting::*)(const Cursor&);

  // Null for a class that gets no counter.
  static Count counting_for(Class kind) {
    switch (kind) {
      case Class::J2SProgram:
      case Class::J2SBlock:
      case Class::J2SLetBlock:
      case Class::J2SSeq:
        return &Counting::count_block;
      case Class::J2SIf:
        return &Counting::count_if;
      case Class::J2SFor:
      case Class::J2SForIn:
      case Class::J2SWhile:
      case Class::J2SDo:
        return &Counting::count_loop;
      case Class::J2SWith:
        return &Counting::count_with;
      case Class::J2SSwitch:
        return &Counting::count_switch;
      case Class::J2SCond:
        return &Counting::count_conditional;
      case Class::J2SBinary:
        return &Counting::count_binary;
      case Class::J2SDeclInit:
      case Class::J2SDeclPattern:
        return &Counting::count_parameter;
      case Class::J2SPatternItem:
        return &Counting::count_item;
      case Class::J2SClassElement:
        return &Counting::count_field;
      case Class::J2SFun:
      case Class::J2SArrow:
      case Class::J2SSvc:
        return &Counting::count_function;
      default:
        return nullptr;
    }
  }

  void count_loop(const Cursor& cursor) { count_body(cursor.node(), Field::body); }

  void count_with(const Cursor& cursor) {
    count_body(cursor.node(), Field::block);
    shield_.put_in(J2SWith(cursor.node()), {Name{runtime_.name()}});
  }

  void count_parameter(const Cursor& cursor) {
    if (cursor.field() == Field::params) count_default(cursor.node(), Field::val, cursor.node());
  }

  void count_item(const Cursor& cursor) {
    count_default(cursor.node(), Field::default_, cursor.node().child(Field::target));
  }

  static bool is_concise(Node function) {
    return function.kind() == Class::J2SArrow && function.flag(Field::concise);
  }

  // Adds a statement's row, which `counter` counts. That is made when it is first needed.
  void add_row(std::optional<Span> span, Counter& counter) {
    if (!span) return;
    if (counter == kNoCounter) counter = new_counter();
    table_.statements.push_back({counter, *span});
  }

  void open_branching(std::string_view type, Span whole) {
    table_.branchings.push_back(
        {type, whole, static_cast<std::uint32_t>(table_.branches.size()), 0});
  }

  void add_branch(Site branch) {
    table_.branches.push_back(branch);
    ++table_.branchings.back().branch_count;
  }

  void add_statement(Node statement, Counter& counter) {
    const bool is_first_meeting = first_meeting(statement);
    // Nothing may come between a label and its loop.
    for (; is_first_meeting && statement.is(Class::J2SLabel);
         statement = statement.child(Field::body)) {
      add_row(record_.span(statement), counter);
    }
    if (!is_counted(statement) || runtime_.is_earlier_work(statement)) return;
    if (!statement.is(Class::J2SVarDecls)) add_row(record_.span(statement), counter);
    if (statement.is(Class::J2SLoop)) {
      statement = statement.optional(statement.is(Class::J2SFor) ? Field::init : Field::lhs);
    }
    if (is_first_meeting && statement.is(Class::J2SVarDecls)) {
      add_values(J2SVarDecls(statement), counter);
    }
  }

  void add_values(J2SVarDecls statement, Counter& counter) {
    bool reached_with_statement = true;
    for (const Node declaration : statement.decls()) {
      const Node value = written_value(declaration);
      const std::optional<Span> span = record_.span(declaration) ? span_of(value) : std::nullopt;
      // Hop names a function only if it is the declaration's whole value.
      if (reached_with_statement || is_anonymous_function(value)) {
        add_row(span, counter);
      } else if (span) {
        table_.statements.push_back({count_value(declaration, Field::val), *span});
      }
      reached_with_statement &= is_inert_declaration(declaration);
    }
  }

  void count_block(const Cursor& cursor) {
    const Node block = cursor.node();
    const bool is_concise_body = is_concise(cursor.parent());
    if (cursor.depth() == 0) early_ = false;
    const NodeList statements = block.children(Field::nodes);
    Counter counter = kNoCounter;
    bool at_start = true;
    edited_.clear();
    for (const Node statement : statements) {
      const bool had_counter = counter != kNoCounter;
      if (is_concise_body && statement.is(Class::J2SReturn) && record_.span(statement)) {
        add_row(span_of(statement.child(Field::expr)), counter);
      } else {
        add_statement(statement, counter);
      }
      if (!had_counter && counter != kNoCounter) {
        edited_.push_back(increment_statement(counter, statement));
        if (at_start) facts_[block.id()].opening = counter;
      }
      if (!is_inert(statement)) {
        counter = kNoCounter;
        at_start = false;
      }
      edited_.push_back(statement);
    }
    if (edited_.size() > statements.size()) block.set(Field::nodes, program_.list(edited_));
  }

  void count_body(Node holder, Field field, Counter counter = kNoCounter) {
    const Node body = holder.child(field);
    add_statement(body, counter);
    if (counter == kNoCounter) return;
    edited_.assign({increment_statement(counter, body)});
    if (!body.is(Class::J2SNop)) edited_.push_back(body);
    holder.set(field, Builder(body).block(edited_));
  }

  Counter count_entry(Node block) {
    NodeFacts& facts = facts_[block.id()];
    if (facts.opening == kNoCounter) {
      facts.opening = new_counter();
      insert_first(block, increment_statement(facts.opening, block));
    }
    return facts.opening;
  }

  Counter count_branch(Node holder, Field field) {
    if (holder.child(field).is(Class::J2SBlock)) return count_entry(holder.child(field));
    const Counter counter = new_counter();
    count_body(holder, field, counter);
    return counter;
  }

  Counter count_value(Node holder, Field field, std::string_view name = {}) {
    const Node value = holder.child(field);
    const Counter counter = new_counter();
    // Hop infers no names, so spelling one out would change it.
    holder.set(field,
               before_value(increment(counter, value), value, runtime_.for_hopc() ? "" : name));
    return counter;
  }

  // `target` is the parameter itself, or what an item of a pattern assigns to.
  void count_default(Node holder, Field field, Node target) {
    const std::optional<Span> whole = record_.span(holder);
    const std::optional<Span> value = span_of(holder.optional(field));
    if (!whole || !value) return;
    const Counter counter =
        count_value(holder, field, name_given_by(name_giver(holder, holder.child(field))));
    const std::uint32_t begin = record_.span(target).value_or(*whole).begin;
    open_branching("default-arg", {begin, whole->end});
    add_branch({counter, *value});
  }

  void count_if(const Cursor& cursor) {
    const J2SIf node(cursor.node());
    const std::optional<Span> whole = span_of(node);
    if (!whole) {
      count_body(node, Field::then);
      return count_body(node, Field::else_);
    }
    const Node otherwise = node.else_();
    open_branching("if", *whole);
    add_branch({count_branch(node, Field::then), *whole});
    Site not_taken{kNoCounter, span_of(otherwise).value_or(*whole)};
    if (otherwise.kind() == Class::J2SIf) {
      // In its test, so that a long `else if` chain stays flat.
      not_taken.counter = count_value(otherwise, Field::test);
      add_statement(otherwise, not_taken.counter);
    } else {
      not_taken.counter = count_branch(node, Field::else_);
    }
    add_branch(not_taken);
  }

  void count_switch(const Cursor& cursor) {
    const J2SSwitch node(cursor.node());
    const std::optional<Span> whole = span_of(node);
    if (!whole || node.cases().empty()) return;
    open_branching("switch", *whole);
    for (const Node clause : node.cases()) {
      add_branch({count_branch(clause, Field::body), span_of(clause).value_or(*whole)});
    }
  }

  void count_conditional(const Cursor& cursor) {
    const J2SCond node(cursor.node());
    const std::optional<Span> whole = span_of(node);
    const Node otherwise = node.else_();
    if (!whole) return;
    const Span then_span = span_of(node.then()).value_or(*whole);
    open_branching("cond-expr", *whole);
    add_branch({count_value(node, Field::then), then_span});
    const Counter not_taken = otherwise.is(Class::J2SCond) ? count_value(otherwise, Field::test)
                                                           : count_value(node, Field::else_);
    add_branch({not_taken, span_of(otherwise).value_or(*whole)});
  }

  void count_binary(const Cursor& cursor) {
    if (!is_logical(cursor.node())) return;
    std::size_t levels_up = 1;
    while (cursor.ancestor(levels_up).is(Class::J2SParen)) ++levels_up;
    if (!is_logical(cursor.ancestor(levels_up))) count_operands(cursor.node());
  }

  // One branch for each operand of `a && b || c`.
  void count_operands(Node chain) {
    const std::optional<Span> whole = span_of(chain);
    if (!whole) return;
    open_branching("binary-expr", *whole);
    boost::container::small_vector<std::pair<Node, Field>, 8> pending = {{chain, Field::rhs},
                                                                         {chain, Field::lhs}};
    while (!pending.empty()) {
      const auto [holder, field] = pending.back();
      pending.pop_back();
      const Node operand = without_parentheses(holder.child(field));
      if (is_logical(operand) && first_meeting(operand)) {
        pending.insert(pending.end(), {{operand, Field::rhs}, {operand, Field::lhs}});
      } else {
        add_branch({count_value(holder, field), span_of(operand).value_or(*whole)});
      }
    }
  }

  void count_field(const Cursor& cursor) {
    const Node property = cursor.node().child(Field::prop);
    if (property.kind() != Class::J2SDataPropertyInit) return;
    const Node key = property.child(Field::name);
    const Node value = property.child(Field::val);
    const std::optional<Span> span = span_of(value);
    // With a computed key, only the field itself can name the function.
    const bool is_named = key.is(Class::J2SString);
    if (!span || (!is_named && is_anonymous_function(value))) return;
    const Counter counter = count_value(property, Field::val, is_named ? key.text(Field::val) : "");
    table_.statements.push_back({counter, *span});
  }

  // The word before the parameters.
  Span name_of(Span function) const {
    const Pool<Token>& tokens = record_.tokens;
    std::size_t index = record_.token_from(function.begin);
    while (index + 1 < tokens.size() && tokens[index + 1].kind != TokenKind::open_paren) ++index;
    if (index >= tokens.size()) return {function.begin, function.begin + 1};
    return {tokens[index].begin, tokens[index].end};
  }

  void count_function(const Cursor& cursor) {
    const J2SFun function(cursor.node());
    const std::optional<Span> whole = span_of(function);
    if (!whole || (function.is(Class::J2SSvc) && function.flag(Field::import))) return;
    const Node block = function.child(Field::body);
    const NodeList statements = block.children(Field::nodes);
    const Node written = is_concise(function) && !statements.empty()
                             ? statements.back().optional(Field::expr)
                             : block;
    // A method starts at the words before its name.
    const Node member = cursor.ancestor(cursor.ancestor(2).is(Class::J2SClassElement) ? 2 : 1);
    const std::uint32_t begin =
        is_method(cursor) ? span_of(member).value_or(*whole).begin : whole->begin;
    FunctionSite site{
        {}, {begin, begin + 1}, {count_entry(block), span_of(written).value_or(*whole)}};
    if (cursor.parent().is(Class::J2SDeclFun) || function.flag(Field::decl)) {
      site.name = function.text(Field::name);
      site.declaration = name_of(*whole);
    }
    table_.functions.push_back(site);
  }

  Program& program_;
  const Runtime& runtime_;
  Counters& counters_;
  const SourceRecord& record_;
  WithShield shield_;
  CoverageTable table_;
  std::vector<NodeFacts> facts_;  // by node
  std::vector<Node> edited_;
  bool early_ = false;
};

}  // namespace

CoverageTable insert_counters(Program& program, const Runtime& runtime, Counters& counters) {
  const IgnoreComments comments(program);
  CoverageTable table = Counting(program, runtime, counters).run();
  comments.remove_ignored(table);
  sort_rows(table);
  return table;
}

}  // namespace hopstage::cover
