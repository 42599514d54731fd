// Puts each declaration back where it was written.
//
//   LetBlock{decls: [a], nodes: [Seq[a = 1], Nop]}   becomes   { let a = 1; function f() {} }

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "schema/graph/reachable.hpp"
#include "schema/graph/written.hpp"
#include "schema/hopc/lifter.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

// In a hopscript function, each run of declarations opens a block that holds all that follows.
bool is_run(Node block) {
  return block.kind() == J2SLetBlock &&
         says(item_of(block, Field::decls, 0), Field::scope, "letblock");
}

// hopc drops `debugger`, but its source still shows it.
bool stands_at_word(Node statement, std::string_view word) {
  const std::string_view source = statement.program().source().value_or("");
  const std::int64_t offset = offset_of(statement);
  return offset >= 0 && std::cmp_less(offset, source.size()) &&
         source.substr(offset).starts_with(word) &&
         source.substr(offset + word.size()).find_first_of("; \t\r\n}") == 0;
}

// The names in a block so far. A later run that declares one of them must stay a block.
class Mentions {
 public:
  void add(Node root) {
    for (std::vector<Node> pending{root}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (!seen_.insert(node.id()).second) continue;
      if (!node.is(J2SDecl) || node == root) names_.insert(name_spelled(node).payload());
      for (const std::uint8_t slot : node.info().walked_slots) {
        for_each_node(node.program(), node.get_slot(slot),
                      [&](NodeId id) { pending.emplace_back(node.program(), id); });
      }
    }
  }
  bool clash_with(Node run) const {
    return std::ranges::any_of(run.children(Field::decls), [&](Node declaration) {
      return names_.contains(name_spelled(declaration).payload());
    });
  }

 private:
  std::unordered_set<NodeId> seen_;
  std::unordered_set<std::uint32_t> names_;
};

}  // namespace

// Empty unless the statement declares, and there is something to lift.
Steps Lifter::steps_of(Node statement) {
  Steps steps;
  if (statement.kind() == J2SVarDecls && !marked(statement, Mark::lifted)) {
    const NodeList declarations = statement.children(Field::decls);
    const auto is_as_written = [](Node declaration) {
      return !is_named(declaration, "%") &&
             (says(declaration, Field::binder, "var") || says(declaration, Field::binder, "let"));
    };
    if (std::ranges::all_of(declarations, is_as_written)) return {};
    for (const Node declaration : declarations)
      steps.push_back({declaration, declaration.optional(Field::val)});
  }
  if (statement.kind() != J2SSeq || !frames_.back().resolved) return steps;
  for (const Node part : statement.children(Field::nodes)) {
    const Node init = part.is(J2SStmtExpr) ? part.optional(Field::expr) : Node();
    if (init.kind() != J2SInit) return {};
    const Node name = init.child(Field::lhs);
    const Node declaration = used_by(name.is(J2SWithRef) ? name.optional(Field::expr) : name);
    const bool is_variable = is_hoisted(declaration) || says(declaration, Field::binder, "param");
    if (!is_variable && !(declaration && marked(declaration, Mark::of_this_block))) return {};
    steps.push_back({declaration, init.child(Field::rhs), part});
  }
  for (const Step& step : steps) mark(step.declaration, Mark::of_this_block, false);
  return steps;
}

Lifter::Entries Lifter::entries_of(Node block, bool flatten) {
  return entries_of(
      block, block.kind() == J2SLetBlock ? block.children(Field::decls).to_vector() : Nodes(),
      flatten);
}

// Changes nothing. `flatten` takes in the blocks that hopc nested at the end.
Lifter::Entries Lifter::entries_of(Node block, const Nodes& lexicals, bool flatten) {
  Entries entries;
  entries.reserve(count_of(block, Field::nodes));
  if (!is_run(block)) {
    for (const Node declaration : lexicals) mark(declaration, Mark::of_this_block);
  }
  std::optional<Mentions> mentions;
  std::size_t mentioned = 0;
  for (Node run = block; run;) {
    if (is_run(run)) {
      origins_.note(block, Part::nested, block);
      Steps& steps = entries.emplace_back().steps;
      for (const Node declaration : run.children(Field::decls))
        steps.push_back({declaration, declaration.optional(Field::val)});
      std::stable_partition(steps.begin(), steps.end(),
                            [](const Step& step) { return !step.declaration.is(J2SDeclFun); });
      const Node only = count_of(run, Field::nodes) == 1 ? item_of(run, Field::nodes, 0) : Node();
      if (only.is(J2SStmtExpr) && only.optional(Field::expr).is(J2SUndefined)) break;
    }
    const Node last = last_of(run, Field::nodes);
    for (const Node statement : run.children(Field::nodes))
      entries.push_back({statement, steps_of(statement)});
    run = {};
    if (!flatten || !is_run(last)) break;
    if (!mentions) mentions.emplace();
    if (const Node function = mentioned == 0 ? frames_.back().function : Node()) {
      for (const Node parameter : function.children(Field::params)) mentions->add(parameter);
    }
    for (; mentioned + 1 < entries.size(); ++mentioned) {
      if (entries[mentioned].statement) mentions->add(entries[mentioned].statement);
      for (const Step& step : entries[mentioned].steps) mentions->add(step.declaration);
    }
    if (mentions->clash_with(last)) break;
    entries.pop_back();
    run = last;
  }
  Steps unplaced;
  for (const Node declaration : lexicals) {
    if (!marked(declaration, Mark::of_this_block)) continue;
    mark(declaration, Mark::of_this_block, false);
    const Step step{declaration, declaration.optional(Field::val)};
    // One that holds its value, as a sealed class does, leaves a J2SNop just before its position.
    const auto after =
        std::ranges::upper_bound(entries, offset_of(declaration), {},
                                 [](const Entry& entry) { return offset_of(entry.statement); });
    const bool has_site =
        after != entries.begin() && after[-1].statement.is(J2SNop) && step.value.is(J2SRecord);
    (has_site ? after[-1].steps : unplaced).push_back(step);
  }
  if (!unplaced.empty()) entries.insert(entries.begin(), {{}, std::move(unplaced)});
  return entries;
}

void Lifter::fill_block(Node block, const Entries& entries) {
  Nodes statements;
  statements.reserve(entries.size());
  bool takes_semicolon = false;
  for (const Entry& entry : entries) {
    if (!entry.statement) {
      const std::size_t first = statements.size();
      for (const Node declaration : lift_declarators(entry.steps)) {
        statements.push_back(declaration.is(J2SDeclFun)
                                 ? declaration
                                 : make(J2SVarDecls, declaration.loc(),
                                        {{Field::decls, tree_.list({declaration})}}));
      }
      std::stable_sort(statements.begin() + static_cast<std::ptrdiff_t>(first), statements.end(),
                       [](Node one, Node other) { return offset_of(one) < offset_of(other); });
      takes_semicolon = false;
      continue;
    }
    const Node statement = lift_statement(entry, true);
    if (statement.is(J2SNop) && std::exchange(takes_semicolon, false)) {
      origins_.note(statements.back(), Part::semicolon, statement);
      continue;
    }
    if (statement.is(J2SNop) && frames_.back().resolved) frames_.back().sites.push_back(statement);
    statements.push_back(statement);
    takes_semicolon = leaves_semicolon(statement);
  }
  if (block.kind() == J2SLetBlock) recast(block, J2SBlock);
  if (!std::ranges::equal(statements, block.children(Field::nodes)))
    block.set(Field::nodes, tree_.list(statements));
  mark(block, Mark::lifted);
}

Node Lifter::lift_statement(const Entry& entry, bool in_list) {
  const Node statement = entry.statement;
  Frame& frame = frames_.back();
  if (!entry.steps.empty()) {
    const Nodes declarations = lift_declarators(entry.steps);
    recast(statement, J2SVarDecls, {{Field::decls, tree_.list(declarations)}});
    mark(statement, Mark::lifted);
    if (frame.resolved && says(declarations.front(), Field::binder, "var"))
      frame.sites.push_back(statement);
    return statement;
  }
  if (statement.is(J2SNop) && stands_at_word(statement, "debugger"))
    return recast(statement, J2SDebugger);
  if (!frame.resolved) return statement;
  if (statement.is(J2SNop) && in_list) {
    const auto found = frame.functions.lower_bound(offset_of(statement));
    if (found == frame.functions.end() || found->first != offset_of(statement)) return statement;
    const Node function = found->second;
    frame.functions.erase(found);
    origins_.note(function, Part::statement, statement);
    return function;
  }
  const Node loop = statement.is(J2SBlock) ? unwrap_loop(statement) : Node();
  return loop ? loop : statement;
}

void Lifter::lift_slot(Node holder, Field field) {
  const Node statement = holder.optional(field);
  if (!statement.is(J2SSeq) && !statement.is(J2SVarDecls)) return;
  holder.set(field, lift_statement({statement, steps_of(statement)}, false));
}

Lifter::Nodes Lifter::lift_declarators(std::span<const Step> steps) {
  Nodes declarations;
  while (!steps.empty()) {
    if (const Node pattern = lift_declared_pattern(steps)) {
      declarations.push_back(pattern);
      continue;
    }
    const Step& step = steps.front();
    steps = steps.subspan(1);
    const bool is_second_class =
        says(step.declaration, Field::binder, "class") && step.value.is(J2SClass);
    Class kind = step.declaration.kind();
    if (step.statement && kind != J2SDeclClass) kind = J2SDeclInit;
    const Node declaration =
        declarations.emplace_back(place(step, is_second_class ? J2SDeclClass : kind));
    if (step.value) declaration.set(Field::val, step.value);
    if (is_second_class || says(declaration, Field::binder, "let-opt"))
      declaration.set(Field::binder, tree_.symbol("let"));
    if (const Node inner = is_second_class ? step.value.optional(Field::decl) : Node()) {
      origins_.note(step.value, Part::inner, inner);
      originals_[inner.id()] = declaration;
      step.value.set(Field::decl, declaration);
      declaration.set(Field::loc, inner.loc());
    }
  }
  return declarations;
}

// The written declaration for a step. After `symbol` a variable has one node, however often it was
// declared: the first declaration gets that one.
Node Lifter::place(const Step& step, Class kind) {
  Node declaration = step.declaration;
  const bool is_variable = is_hoisted(declaration) || says(declaration, Field::binder, "param");
  const bool is_first =
      marked(declaration, Mark::waiting) && offset_of(declaration) == offset_of(step.statement);
  if (step.statement && is_variable && !is_first) {
    declaration = make(kind, step.statement.loc(), {{Field::id, declaration.get(Field::id)}});
  } else {
    mark(declaration, Mark::waiting, false);
    recast(declaration, kind);
  }
  origins_.note(declaration, Part::statement, step.statement);
  return declaration;
}

}  // namespace hopstage::hopc
