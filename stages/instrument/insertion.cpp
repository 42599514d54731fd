#include "stages/instrument/insertion.hpp"

#include <optional>
#include <vector>

#include "schema/graph/builder.hpp"
#include "schema/print/rewritten_forms.hpp"
#include "stages/instrument/function_body.hpp"

namespace hopstage {
namespace {

// The construct that uses an expression, seen through any parentheses.
struct Use {
  explicit Use(const Cursor& cursor) {
    while (cursor.ancestor(levels_up).is(Class::J2SParen)) ++levels_up;
    holder = cursor.ancestor(levels_up);
    field = cursor.field(levels_up - 1);
  }

  std::size_t levels_up = 1;
  Node holder;
  Field field;
};

bool is_operator(Node node, std::string_view op) {
  return node.is(Class::J2SUnary) && node.text(Field::op) == op;
}

bool is_name(Node node) {
  return node.is(Class::J2SUnresolvedRef) || node.is(Class::J2SRef) || node.is(Class::J2SWithRef);
}

bool is_super(Node node) {
  return node.is(Class::J2SSuper) ||
         (node.is(Class::J2SUnresolvedRef) && node.text(Field::id) == "super");
}

// True where `(probe, a.b)` would lose the receiver, the target or the short circuit of `a.b`.
bool wants_reference(const Use& use) {
  const Node holder = use.holder;
  return (use.field == Field::lhs && (holder.is(Class::J2SAssig) || holder.is(Class::J2SForIn))) ||
         (use.field == Field::fun && holder.is(Class::J2SCall)) || is_operator(holder, "delete") ||
         is_optional_mark(holder);
}

// The field that holds the operand which a link of a chain evaluates first.
std::optional<Field> first_operand(Node node) {
  if (node.is(Class::J2SAccess)) return Field::obj;
  if (node.is(Class::J2SCall)) return Field::fun;
  if (node.is(Class::J2SParen) || is_optional_mark(node)) return Field::expr;
  return std::nullopt;
}

// Moves the probe to the innermost object of `a.b().c`, where it disturbs nothing.
bool insert_at_root_of_chain(Node chain, Node probe) {
  Node holder;
  Field field = Field::obj;
  for (Node link = chain; const std::optional<Field> next = first_operand(link);) {
    if (link.is(Class::J2SAccess)) {
      holder = link;
      field = Field::obj;
    }
    link = link.child(*next);
    if (holder && is_optional_mark(link) && holder.child(field) == link) {
      holder = link;
      field = Field::expr;
    }
  }
  if (!holder || is_super(holder.child(field))) return false;
  // In `f?.().g`, the call is still part of the chain.
  for (Node link = holder.child(field); link.is(Class::J2SCall); link = link.child(Field::fun)) {
    if (is_optional_mark(link.child(Field::fun))) return false;
  }
  holder.set(field, before_value(probe, holder.child(field)));
  return true;
}

// True if a `?.` within the expression could skip what follows it.
bool is_optional_chain(Node link) {
  while (link.is(Class::J2SAccess) || link.is(Class::J2SCall))
    link = link.child(*first_operand(link));
  return is_optional_mark(link);
}

// The name that this use gives an anonymous function; nothing if it is known only at run time.
std::optional<std::string_view> name_given_by(const Cursor& cursor, const Use& use) {
  Node holder = use.holder;
  if (is_pattern_default(holder)) {
    holder = cursor.ancestor(use.levels_up + 1);
    if (holder.is(Class::J2SDConsumer)) holder = cursor.ancestor(use.levels_up + 2);
  }
  if (holder.is(Class::J2SDataPropertyInit) && use.field == Field::val) {
    const Node key = holder.child(Field::name);
    if (!key.is(Class::J2SString) || key.text(Field::val) == "__proto__") return std::nullopt;
    return key.text(Field::val);
  }
  const bool names = holder.kind() == Class::J2SAssig || holder.is(Class::J2SInit) ||
                     (holder.is(Class::J2SAssigOp) &&
                      (holder.text(Field::op) == "OR" || holder.text(Field::op) == "&&" ||
                       holder.text(Field::op) == "??"));
  Node named = names ? holder.child(Field::lhs) : holder;
  if (names && named.is(Class::J2SRef)) named = named.child(Field::decl);
  const bool has_name = named.is(Class::J2SDecl) || (names && is_name(named));
  return has_name && !is_temporary(named) ? named.text(Field::id) : std::string_view();
}

// True for nodes that are part of some construct's syntax, and have no value of their own.
bool is_syntax(const Cursor& cursor) {
  const Node node = cursor.node();
  const Node parent = cursor.parent();
  const bool is_method =
      node.is(Class::J2SFun) &&
      (parent.is(Class::J2SDeclFun) || parent.is(Class::J2SMethodPropertyInit) ||
       parent.is(Class::J2SAccessorPropertyInit) || node.flag(Field::ismethodof) ||
       (cursor.ancestor(2).is(Class::J2SClassElement) && !node.is(Class::J2SArrow)));
  const bool is_key =
      cursor.field() == Field::name && (node.is(Class::J2SLiteral) || node.is(Class::J2SParen));
  const bool is_private = node.has(Field::private_) && node.flag(Field::private_);
  const bool is_hops = node.is(Class::J2SHopRef) ||
                       parent.optional(Field::fun).is(Class::J2SHopRef) ||
                       cursor.ancestor(2).optional(Field::fun).is(Class::J2SHopRef) ||
                       node.optional(Field::fun).is(Class::J2SHopRef);
  const bool is_step = parent.is(Class::J2SStmtExpr) && cursor.ancestor(3).is(Class::J2SBindExit);
  const bool is_of_pattern = is_step || node.is(Class::J2SDProducer) ||
                             node.is(Class::J2SDConsumer) || parent.is(Class::J2SDConsumer) ||
                             is_pattern_default(node) || is_temporary(declaration_used(node)) ||
                             is_temporary(declaration_used(node.optional(Field::obj))) ||
                             is_temporary(declaration_used(parent.optional(Field::obj)));
  return is_method || is_key || is_private || is_hops || is_of_pattern || is_super(node) ||
         node.is(Class::J2SSpread) || node.is(Class::J2SArrayAbsent) ||
         node.is(Class::J2SUndefined) || is_pragma(node, "debugger") || is_optional_mark(node) ||
         (node.is(Class::J2SClass) && node.optional(Field::decl) && !parent.is(Class::J2SExpr)) ||
         (node.is(Class::J2SString) && parent.is(Class::J2SStmtExpr)) ||
         default_assignment(parent) || default_assignment(cursor.ancestor(2));
}

}  // namespace

void insert_into(Node block, std::size_t index, std::span<const Node> statements) {
  std::vector<Node> all = block.children(Field::nodes).to_vector();
  all.insert(all.begin() + static_cast<std::ptrdiff_t>(index), statements.begin(),
             statements.end());
  block.set(Field::nodes, block.program().list(all));
}

void insert_at_start(Node function, std::span<const Node> statements) {
  const FunctionBody body = function_body(function);
  insert_into(body.block, body.first, statements);
}

void insert_before_each(const Cursor& cursor, const std::function<std::vector<Node>(Node)>& make) {
  const Node holder = cursor.node();
  if (cursor.parent().is(Class::J2SBindExit)) return;
  if (holder.is(Class::J2SSeq)) {
    const NodeList statements = holder.children(Field::nodes);
    std::vector<Node> all;
    bool in_prologue = true;
    for (const Node statement : statements) {
      in_prologue = in_prologue && (is_made_up(statement) || is_string_statement(statement));
      if (!in_prologue && is_executed(statement)) {
        for (const Node added : make(statement)) all.push_back(added);
      }
      all.push_back(statement);
    }
    if (all.size() > statements.size()) holder.set(Field::nodes, holder.program().list(all));
    return;
  }
  if (!holder.is(Class::J2SLoop) && !holder.is(Class::J2SIf) && !holder.is(Class::J2SWith)) return;
  for (const Field field : {Field::body, Field::block, Field::then, Field::else_}) {
    const Node statement = holder.optional(field);
    if (!statement || !is_executed(statement) || is_made_up(holder)) continue;
    std::vector<Node> all = make(statement);
    if (all.empty()) continue;
    all.push_back(statement);
    holder.set(field, Builder(statement).block(all));
  }
}

bool is_anonymous_function(Node value) {
  value = without_parentheses(value);
  return (value.is(Class::J2SFun) && !value.flag(Field::decl)) ||
         (value.is(Class::J2SClass) && !value.flag(Field::name));
}

Node before_value(Node probe, Node value, std::string_view name) {
  const Builder build(value);
  if (!name.empty() && is_anonymous_function(value)) {
    // `{ name: function () {} }.name` names it just as well.
    const Node key = name == "__proto__"
                         ? build.node(Class::J2SParen, {{Field::expr, build.string(name)}})
                         : build.string(name);
    const Node property =
        build.node(Class::J2SDataPropertyInit, {{Field::name, key}, {Field::val, value}});
    value = build.access(
        build.node(Class::J2SObjInit, {{Field::inits, value.program().list({property})}}), name);
  }
  return build.sequence({probe, value});
}

bool insert_before_expression(Cursor& cursor, Node probe) {
  const Node node = cursor.node();
  if (!node.is(Class::J2SExpr) || !cursor.parent() || is_syntax(cursor)) return false;
  const Use use(cursor);
  const Node inner = without_parentheses(node);
  const bool needs_reference = wants_reference(use);
  // A name may be `eval`, a method of a `with` object, or not declared at all.
  if (is_name(inner) && (needs_reference || is_operator(use.holder, "typeof"))) return false;
  const bool continues = use.levels_up == 1 && first_operand(use.holder) == use.field;
  if ((needs_reference && inner.is(Class::J2SAccess)) || (continues && is_optional_chain(node))) {
    return insert_at_root_of_chain(node, probe);
  }
  const std::optional<std::string_view> name =
      is_anonymous_function(node) ? name_given_by(cursor, use) : std::string_view();
  if (!name) return false;
  cursor.replace(before_value(probe, node, *name));
  return true;
}

}  // namespace hopstage
