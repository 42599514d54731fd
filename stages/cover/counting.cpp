// Each node is edited as the walk leaves it, so the walk never meets a counter. A block gets its
// counters first; a function or a branch then shares the one at the start of its block.

#include "stages/cover/counting.hpp"

#include <optional>
#include <utility>

#include "schema/print/rewritten_forms.hpp"
#include "stages/cover/sites.hpp"
#include "stages/instrument/function_body.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage::cover {
namespace {

constexpr Counter kNoCounter = UINT32_MAX;

class Counting {
 public:
  Counting(Program& program, const Runtime& runtime)
      : program_(program),
        runtime_(runtime),
        spans_(program),
        increment_(program.symbol("++")),
        addition_(program.symbol(program.release() == Release::hopc_3_3 ? "+" : "++")),
        facts_(program.node_count()) {}

  CoverageTable run() && {
    facts_[program_.root().id()].first = function_body(program_.root()).first;
    for (Cursor cursor(program_.root(), Cursor::Leaves::skip); cursor.next();) {
      cursor.entering() ? enter(cursor) : leave(cursor);
    }
    return std::move(table_);
  }

 private:
  struct NodeFacts {
    std::uint32_t first = 0;       // where counters may start, in a block
    Counter opening = kNoCounter;  // counts each entry into the block
    bool skipped = false;
    bool counted = false;  // a statement or an operator, which another parent may share
  };

  // `counters[n]++`. Built by hand, as there is one for every few nodes of the program.
  Node increment(Counter counter, Node at) {
    const Value loc = at.loc();
    const auto number = [&](std::int64_t value) {
      return program_.make(Class::J2SNumber,
                           {{Field::loc, loc}, {Field::val, program_.integer(value)}});
    };
    const Node counters = runtime_.reference(loc, early_);
    const Node index = number(counter);
    const auto item = [&] {
      return program_.make(Class::J2SAccess,
                           {{Field::loc, loc}, {Field::obj, counters}, {Field::field, index}});
    };
    // The right side of `a++` never runs and is never printed. Only hopc, which infers types from
    // it, needs each counter to have its own.
    if (!sum_ || runtime_.for_hopc()) {
      sum_ = program_.make(Class::J2SBinary, {{Field::loc, loc},
                                              {Field::op, addition_},
                                              {Field::lhs, item()},
                                              {Field::rhs, number(1)}});
    }
    return program_.make(
        Class::J2SPostfix,
        {{Field::loc, loc}, {Field::op, increment_}, {Field::lhs, item()}, {Field::rhs, sum_}});
  }
  Node increment_statement(Counter counter, Node at) {
    return Builder(at).statement(increment(counter, at));
  }
  Counter new_counter() { return table_.counter_count++; }

  // Going into a shared node once for each parent could take exponential time.
  bool first_meeting(Node node) {
    return node.id() < facts_.size() && !std::exchange(facts_[node.id()].counted, true);
  }

  // Nothing for code that a stage made.
  std::optional<Span> span_of(Node node) const {
    return program_.is_new(node) ? std::nullopt : spans_.of(node);
  }
  Span span_or(Node node, Span otherwise) const {
    return spans_.of(without_parentheses(node)).value_or(otherwise);
  }

  void enter(Cursor& cursor) {
    const Node node = cursor.node();
    if (cursor.depth() == 0) return;
    if (cursor.depth() == 1) early_ = runtime_.may_run_early(node);
    const Node parent = cursor.parent();
    const bool updates = parent.kind() == Class::J2SPostfix || parent.kind() == Class::J2SPrefix;
    // A default value runs in the body, and the right side of `a++` never does.
    const bool never_runs = (parent.is(Class::J2SFun) && cursor.field() == Field::params) ||
                            (updates && cursor.field() == Field::rhs);
    if (node.id() >= facts_.size()) return cursor.skip_children();  // Met through sharing.
    if (never_runs || node.kind() == Class::J2STilde || is_runtime(node)) {
      facts_[node.id()].skipped = true;
      return cursor.skip_children();
    }
    if (node.is(Class::J2SFun) && !is_hop_call(cursor.parent(), "js-spawn")) {
      const FunctionBody body = function_body(node);
      facts_[body.block.id()].first = body.first;
      bodies_.push_back(body);
    }
  }

  void leave(const Cursor& cursor) {
    const Node node = cursor.node();
    if (node.id() >= facts_.size() || facts_[node.id()].skipped) return;
    switch (node.kind()) {
      case Class::J2SProgram:
        early_ = false;
        return count_block(node);
      case Class::J2SBlock:
      case Class::J2SLetBlock:
      case Class::J2SSeq:
        if (!cursor.parent().is(Class::J2SBindExit)) count_block(node);
        return;
      case Class::J2SIf:
      case Class::J2SIfArgDefVal:
        return count_if(node);
      case Class::J2SFor:
      case Class::J2SForIn:
      case Class::J2SWhile:
      case Class::J2SDo:
        return count_body(node, Field::body);
      case Class::J2SWith:
        return count_body(node, Field::block);
      case Class::J2SSwitch:
        return count_switch(node);
      case Class::J2SCond:
        return count_conditional(node);
      case Class::J2SBinary:
        return count_binary(cursor);
      case Class::J2SClassElement:
        return count_field(node.child(Field::prop));
      case Class::J2SFun:
      case Class::J2SArrow:
      case Class::J2SSvc:
        if (!is_hop_call(cursor.parent(), "js-spawn")) count_function(node, cursor.parent());
        return;
      default:
        return;
    }
  }

  // Adds the rows of a statement, which `counter` counts. That is made when it is first needed.
  void add_statement(Node statement, Counter& counter) {
    const auto add = [&](std::optional<Span> span) {
      if (!span) return;
      if (counter == kNoCounter) counter = new_counter();
      table_.statements.push_back({counter, *span});
    };
    if (!first_meeting(statement)) {
      if (!statement.is(Class::J2SVarDecls) && is_counted(statement)) add(span_of(statement));
      return;
    }
    // Nothing may come between a label and its loop.
    for (; statement.is(Class::J2SLabel); statement = statement.child(Field::body)) {
      add(span_of(statement));
    }
    if (!is_counted(statement)) return;
    const Node declarations =
        statement.is(Class::J2SFor) ? statement.child(Field::init) : statement;
    if (const Node value = concise_value(statement)) {
      add(span_of(without_parentheses(value)));
    } else if (!statement.is(Class::J2SVarDecls)) {
      add(span_of(statement));
    }
    if (!declarations.is(Class::J2SVarDecls)) return;
    bool reached_with_statement = true;
    for (const Node declaration : declarations.children(Field::decls)) {
      if (const auto [holder, field] = written_value(declaration); holder) {
        const Node value = holder.child(field);
        const std::optional<Span> span =
            program_.is_new(declaration) ? std::nullopt : spans_.of(without_parentheses(value));
        // Hop names a function only if it is the declaration's whole value.
        if (reached_with_statement || is_anonymous_function(value)) {
          add(span);
        } else if (span) {
          table_.statements.push_back({count_value(holder, field), *span});
        }
      }
      reached_with_statement &= is_inert_value(declaration.optional(Field::val));
    }
  }

  void count_block(Node block) {
    const NodeList statements = block.children(Field::nodes);
    NodeFacts& facts = facts_[block.id()];
    Counter counter = kNoCounter;
    bool at_start = true;
    edited_.clear();
    for (std::size_t index = 0; index < statements.size(); ++index) {
      const Node statement = statements[index];
      if (index >= facts.first) {
        const bool had_counter = counter != kNoCounter;
        add_statement(statement, counter);
        if (!had_counter && counter != kNoCounter) {
          edited_.push_back(increment_statement(counter, statement));
          if (at_start) facts.opening = counter;
        }
        if (!is_inert(statement)) {
          counter = kNoCounter;
          at_start = false;
        }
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
      const Node added[] = {increment_statement(facts.opening, block)};
      insert_into(block, facts.first, added);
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
    holder.set(field, before_value(increment(counter, value), value, name));
    return counter;
  }

  void count_default(Node holder, Node target, Span whole) {
    const std::optional<Span> value = spans_.of(without_parentheses(holder.child(Field::rhs)));
    if (!value) return;
    const Counter counter = count_value(holder, Field::rhs, name_of_target(target));
    table_.branchings.push_back(
        {"default-arg", {std::min(whole.begin, value->begin), value->end}, {{counter, *value}}});
  }

  void count_if(Node node) {
    const std::optional<Span> whole = span_of(node);
    if (const Node assignment = default_assignment(node)) {
      if (whole) count_default(assignment, assignment.child(Field::lhs), *whole);
      return;
    }
    if (!whole) {
      count_body(node, Field::then);
      return count_body(node, Field::else_);
    }
    const Node otherwise = node.child(Field::else_);
    const Site taken{count_branch(node, Field::then), *whole};
    Site not_taken{kNoCounter, span_or(otherwise, *whole)};
    if (otherwise.kind() == Class::J2SIf) {
      // In its test, so that a long `else if` chain stays flat.
      not_taken.counter = count_value(otherwise, Field::test);
      add_statement(otherwise, not_taken.counter);
    } else {
      not_taken.counter = count_branch(node, Field::else_);
    }
    table_.branchings.push_back({"if", *whole, {taken, not_taken}});
  }

  void count_switch(Node node) {
    const std::optional<Span> whole = span_of(node);
    if (!whole || node.list(Field::cases).empty()) return;
    Branching branching{"switch", *whole, {}};
    for (const Node clause : node.children(Field::cases)) {
      branching.branches.push_back({count_branch(clause, Field::body), span_or(clause, *whole)});
    }
    table_.branchings.push_back(std::move(branching));
  }

  void count_conditional(Node node) {
    const std::optional<Span> whole = span_of(node);
    const Node otherwise = node.child(Field::else_);
    // hopc makes one up for `({a} = {}) => ...`.
    if (!whole || is_temporary(declaration_used(otherwise))) return;
    const Span then_span = span_or(node.child(Field::then), *whole);
    const Counter taken = count_value(node, Field::then);
    const Counter not_taken = otherwise.is(Class::J2SCond) ? count_value(otherwise, Field::test)
                                                           : count_value(node, Field::else_);
    table_.branchings.push_back(
        {"cond-expr", *whole, {{taken, then_span}, {not_taken, span_or(otherwise, *whole)}}});
  }

  void count_binary(const Cursor& cursor) {
    const Node node = cursor.node();
    if (is_logical(node)) {
      std::size_t levels_up = 1;
      while (cursor.ancestor(levels_up).is(Class::J2SParen)) ++levels_up;
      if (!is_logical(cursor.ancestor(levels_up))) count_operands(node);
    } else if (is_pattern_default(node) && span_of(node)) {
      const bool consumed = cursor.parent().is(Class::J2SDConsumer);
      const Node step = cursor.ancestor(consumed ? 2 : 1);
      const Node target = step.is(Class::J2SAssig) ? step.child(Field::lhs) : step;
      const auto place = static_cast<std::uint32_t>(offset_of(consumed ? cursor.parent() : node));
      count_default(node, target, {place, place});
    }
  }

  // One branch for each operand of `a && b || c`.
  void count_operands(Node chain) {
    const std::optional<Span> whole = span_of(chain);
    if (!whole) return;
    Branching branching{"binary-expr", *whole, {}};
    std::vector<std::pair<Node, Field>> pending = {{chain, Field::rhs}, {chain, Field::lhs}};
    while (!pending.empty()) {
      const auto [holder, field] = pending.back();
      pending.pop_back();
      const Node operand = without_parentheses(holder.child(field));
      if (is_logical(operand) && first_meeting(operand)) {
        pending.insert(pending.end(), {{operand, Field::rhs}, {operand, Field::lhs}});
      } else {
        branching.branches.push_back({count_value(holder, field), span_or(operand, *whole)});
      }
    }
    table_.branchings.push_back(std::move(branching));
  }

  void count_field(Node property) {
    if (property.kind() != Class::J2SDataPropertyInit || program_.release() == Release::hopc_3_3)
      return;
    const Node key = property.child(Field::name);
    const Node value = property.child(Field::val);
    const std::optional<Span> span = span_of(without_parentheses(value));
    // With a computed key, only the field itself can name the function.
    const bool is_named = key.is(Class::J2SString);
    if (!span || (!is_named && is_anonymous_function(value))) return;
    const Counter counter = count_value(property, Field::val, is_named ? key.text(Field::val) : "");
    table_.statements.push_back({counter, *span});
  }

  void count_function(Node function, Node parent) {
    const FunctionBody body = bodies_.back();
    bodies_.pop_back();
    const std::optional<Span> whole = span_of(function);
    if (!whole || (function.is(Class::J2SSvc) && function.flag(Field::import))) return;
    FunctionSite site{{}, {whole->begin, whole->begin + 1}, {count_entry(body.block), *whole}};
    if (const Node value = concise_value(body.block.children(Field::nodes).back())) {
      site.body.span = span_or(value, *whole);
    } else if (const std::int64_t brace = offset_of(body.block); brace >= 0) {
      site.body.span.begin = static_cast<std::uint32_t>(brace);
    }
    if (parent.is(Class::J2SDeclFun) || function.flag(Field::decl)) {
      site.name = function.text(Field::name);
      site.declaration = spans_.token_at(offset_of(function), true);
      if (function.flag(Field::generator))
        site.declaration = spans_.token_at(site.declaration.begin, true);
    }
    table_.functions.push_back(site);
  }

  Program& program_;
  const Runtime& runtime_;
  const SourceSpans spans_;
  const Value increment_;
  const Value addition_;
  Node sum_;
  CoverageTable table_;
  std::vector<NodeFacts> facts_;      // by node
  std::vector<FunctionBody> bodies_;  // of the functions that the walk is in
  std::vector<Node> edited_;
  bool early_ = false;
};

}  // namespace

CoverageTable insert_counters(Program& program, const Runtime& runtime) {
  return Counting(program, runtime).run();
}

}  // namespace hopstage::cover
