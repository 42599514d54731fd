// Peels from a function's body what hopc put around it. From the outside in:
//
//   { return js-spawn(function* ()           if it is async
//     { HOISTED DECLARATIONS;                after `symbol`
//       { if (a === undefined) a = 1;        on 3.3 these follow the next line
//         { let %tmp = %1, b = %tmp.b;
//           DIRECTIVES; STATEMENTS } } }, this, %this) }

#include <algorithm>

#include "schema/hopc/lifter.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

// The parameter to which the statement gives its default; null for any other statement.
Node defaulted_by(Node statement) {
  if (!statement.is(J2SIf) || !statement.optional(Field::else_).is(J2SNop)) return {};
  const Node test = statement.optional(Field::test);
  const Node then = statement.optional(Field::then);
  const Node store = then.is(J2SStmtExpr) ? then.optional(Field::expr) : Node();
  const Node parameter = used_by(test.optional(Field::lhs));
  const bool fits = parameter.is(J2SDeclInit) && says(parameter, Field::binder, "param") &&
                    says(test, Field::op, "===") && test.optional(Field::rhs).is(J2SUndefined) &&
                    store.kind() == J2SAssig && used_by(store.optional(Field::lhs)) == parameter;
  return fits ? parameter : Node();
}

}  // namespace

Node Lifter::without_spawn(Node function, Node body) {
  const Node result = count_of(body, Field::nodes) == 1 ? item_of(body, Field::nodes, 0) : Node();
  const Node call = result.is(J2SReturn) ? result.optional(Field::expr) : Node();
  const Node generator = calls_runtime(call, "js-spawn") ? item_of(call, Field::args, 0) : Node();
  if (generator.kind() != J2SFun || !generator.optional(Field::body).is(J2SBlock)) return body;
  origins_.note(function, Part::spawn, body);
  function.set(Field::async, kTrue);
  frames_.back().is_async = true;
  return generator.child(Field::body);
}

// Where two functions have one name, `symbol` makes the second an assignment.
Node Lifter::without_hoisting(Node function, Node body, Entries& assignments) {
  const Node inner = last_of(body, Field::nodes);
  if (!frames_.back().resolved || body.kind() != J2SBlock || !inner.is(J2SBlock) ||
      !item_of(body, Field::nodes, 0).is(J2SDecl)) {
    return body;
  }
  origins_.note(function, Part::hoisting, body);
  for (const Node statement : body.children(Field::nodes)) {
    if (statement.is(J2SDecl)) {
      note_hoisted(statement);
    } else if (statement != inner) {
      assignments.push_back({statement});
    }
  }
  return inner;
}

void Lifter::note_hoisted(Node declaration) {
  if (declaration.is(J2SDeclFun)) {
    frames_.back().functions.emplace(offset_of(declaration), declaration);
  } else if (!is_named(declaration, "%i")) {
    mark(declaration, Mark::waiting);
    frames_.back().variables.push_back(declaration);
  }
}

// Gives each parameter that is a pattern its node, and takes the steps that it used.
void Lifter::lift_parameters(Node function, std::span<const Step>& unpacking,
                             std::unordered_map<NodeId, Node>& patterns) {
  for (const Node parameter : function.children(Field::params)) {
    if (!is_named(parameter, "%") || parameter.is(J2SDeclRest)) continue;
    const Node literal = parameter.optional(Field::literal);
    auto [pattern, count] = read_pattern(parameter, literal, unpacking, "param", true);
    if (!pattern) {
      // hopc unpacks parameters only if one of them is an object.
      const bool dropped = literal.is(J2SArray) || !literal;
      if (!dropped || (!unpacking.empty() && is_named(unpacking[0].declaration, "%tmp"))) return;
      pattern = literal ? pattern_of_literal(literal) : make(J2SArrayPattern, parameter.loc());
      count = 0;
      if (!pattern) return;
    }
    const Node written = make(J2SDeclPattern, parameter.loc(),
                              {{Field::binder, tree_.symbol("param")}, {Field::pattern, pattern}});
    origins_.note(written, Part::carrier, parameter);
    if (count != 0) origins_.note(written, unpacking.first(count));
    unpacking = unpacking.subspan(count);
    patterns[parameter.id()] = written;
  }
}

void Lifter::lift_function(Node function) {
  frames_.push_back({.function = function, .resolved = frames_.back().resolved});
  Node body = function.optional(Field::body);
  if (!body.is(J2SBlock)) return;
  Entries assignments;
  body = without_hoisting(function, without_spawn(function, body), assignments);

  std::unordered_map<NodeId, Node> fallbacks;  // by parameter
  const auto take_fallback = [&](Node statement) {
    const Node parameter = defaulted_by(statement);
    return parameter && fallbacks.emplace(parameter.id(), statement).second;
  };
  if (traits_.defaults_have_own_block && defaulted_by(item_of(body, Field::nodes, 0))) {
    const Nodes statements = body.children(Field::nodes).to_vector();
    if (statements.back().is(J2SBlock) &&
        std::all_of(statements.begin(), statements.end() - 1, take_fallback)) {
      origins_.note(function, Part::defaults, body);
      body = statements.back();
    } else {
      fallbacks.clear();
    }
  }

  Entries entries = entries_of(body);
  std::unordered_map<NodeId, Node> patterns;  // by parameter
  std::span<const Step> unpacking;
  if (!entries.empty()) unpacking = entries[0].steps;
  lift_parameters(function, unpacking, patterns);
  if (!entries.empty() && unpacking.size() != entries[0].steps.size()) {
    entries[0].steps = Steps(unpacking.begin(), unpacking.end());
    if (entries[0].steps.empty()) {
      origins_.note(function, Part::unpacking, entries[0].statement);
      entries.erase(entries.begin());
    }
  }
  if (!traits_.defaults_have_own_block) {
    entries.erase(entries.begin(),
                  std::ranges::find_if_not(entries, take_fallback, &Entry::statement));
  }

  Nodes parameters = function.children(Field::params).to_vector();
  for (Node& parameter : parameters) {
    const auto fallback = fallbacks.find(parameter.id());
    const Node statement = fallback != fallbacks.end() ? fallback->second : Node();
    // The parameter's own copy of its default never runs, and `symbol` leaves it unresolved.
    Node value = parameter.optional(Field::val);
    if (statement) value = statement.child(Field::then).child(Field::expr).child(Field::rhs);
    if (!statement && !is_undefined(value)) value = {};
    if (const auto pattern = patterns.find(parameter.id()); pattern != patterns.end()) {
      parameter = pattern->second;
    } else if (!value && parameter.kind() == J2SDeclInit) {
      recast(parameter, J2SDecl);
    }
    if (value) parameter.set(Field::val, value);
    origins_.note(parameter, Part::fallback, statement);
  }
  if (!patterns.empty()) function.set(Field::params, tree_.list(parameters));

  take_directives(function, entries);
  if (function.is(J2SArrow) && entries.size() == 1 && entries[0].statement.is(J2SReturn) &&
      offset_of(entries[0].statement) == offset_of(body)) {
    function.set(Field::concise, kTrue);
  }
  entries.insert(entries.begin(), assignments.begin(), assignments.end());
  fill_block(body, entries);
  origins_.note(body, Part::body, body);
  function.set(Field::body, body);
  frames_.back().body = body;
}

void Lifter::take_directives(Node holder, Entries& entries) {
  Nodes directives;
  for (const Entry& entry : entries) {
    const Node text =
        entry.statement.is(J2SStmtExpr) ? entry.statement.optional(Field::expr) : Node();
    if (text.kind() != J2SString) break;
    directives.push_back(
        recast(entry.statement, J2SDirective,
               {{Field::val, text.get(Field::val)}, {Field::escape, text.get(Field::escape)}}));
  }
  if (directives.empty()) return;
  holder.set(Field::directives, tree_.list(directives));
  entries.erase(entries.begin(), entries.begin() + static_cast<std::ptrdiff_t>(directives.size()));
}

// Puts back the hoisted declarations that nothing initialises.
void Lifter::close_frame() {
  Frame frame = std::move(frames_.back());
  frames_.pop_back();
  std::erase_if(frame.variables, [&](Node variable) { return !marked(variable, Mark::waiting); });
  if (frame.variables.empty() && frame.functions.empty()) return;

  Nodes opening;
  for (const auto& [offset, function] : frame.functions) {
    opening.push_back(function);
    pending_.push_back(function.id());
  }
  std::ranges::stable_sort(frame.sites, {}, offset_of);
  std::map<NodeId, Nodes> arrivals;  // by site
  for (const Node variable : frame.variables) {
    const auto after = std::ranges::upper_bound(frame.sites, offset_of(variable), {}, offset_of);
    const Node site = after != frame.sites.begin()
                          ? after[-1]
                          : opening.emplace_back(make(J2SNop, variable.loc()));
    arrivals[site.id()].push_back(variable);
    pending_.push_back(variable.id());
  }
  for (auto& [id, declarations] : arrivals) {
    const Node site(tree_, id);
    if (site.is(J2SVarDecls)) {
      for (const Node declaration : site.children(Field::decls))
        declarations.push_back(declaration);
    }
    std::ranges::stable_sort(declarations, {}, offset_of);
    recast(site, J2SVarDecls, {{Field::decls, tree_.list(declarations)}});
  }
  if (opening.empty()) return;
  for (const Node statement : frame.body.children(Field::nodes)) opening.push_back(statement);
  frame.body.set(Field::nodes, tree_.list(opening));
}

}  // namespace hopstage::hopc
