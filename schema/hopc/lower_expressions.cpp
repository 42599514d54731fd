// Parentheses, chains, updates, tagged templates, objects and classes.

#include <fmt/core.h>

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

// hopc reads a meaning into parentheses around a callee, a target or a method, so a stage's own
// are kept only around operations.
Node Lowerer::lower_parentheses(Node written, Node parent) {
  const Node inner = without_parentheses(written);
  if (inner.is(J2SPattern)) return {};
  const bool is_operand = inner.is(J2SAccess) || inner.is(J2SCall) || inner.is(J2SSpread) ||
                          inner.is(J2SEscape) || name_spelled(inner) != Value() ||
                          (inner.is(J2SLiteral) && !inner.is(J2SNumber));
  const bool is_held = parent.is(J2SDecl) || parent.is(J2SPropertyInit) ||
                       parent.is(J2SPatternItem) || parent.is(J2SParen);
  const bool needless =
      is_operand || (is_held && (inner.is(J2SFun) || inner.is(J2SClass) || inner.is(J2SNumber)));
  return is_made(written) && needless ? result(written, Field::expr) : plain(written);
}

void Lowerer::mark_chain(Node written) {
  Nodes links;
  for (Node link = without_parentheses(written.child(Field::expr));
       link_before(link) && !in_chain_[link.id()]; link = without_parentheses(link_before(link))) {
    if (is_optional_link(link)) {
      for (const Node later : std::exchange(links, {})) in_chain_[later.id()] = true;
    }
    links.push_back(link);
  }
}

//   a?.b   becomes   Access{Unary{?. a}, b}
Node Lowerer::lower_link(Node written) {
  const Field field = written.is(J2SCall) ? Field::fun : Field::obj;
  const Node old = origin(written).optional(field);
  const Node link = plain(written);
  const Node before = written.child(field);
  Node object = in_chain_[written.id()] ? without_parentheses(result(before)) : result(before);
  if (before.is(J2SOptionalChain))
    object = put(old, J2SParen, before.loc(), {{Field::expr, object}});
  if (written.flag(Field::optional)) {
    // The `?.` of `f?.()` comes before the link's own position.
    const std::int64_t offset = offset_of(written);
    const std::size_t mark = origins_ == nullptr && offset >= 0
                                 ? tree_.source().value_or("").rfind("?.", offset)
                                 : std::string_view::npos;
    const Value loc = mark != std::string_view::npos
                          ? graph_.position(static_cast<std::int64_t>(mark))
                          : written.loc();
    object = put(says(old, Field::op, "?.") ? old : Node(), J2SUnary, loc,
                 {{Field::op, symbol("?.")}, {Field::expr, object}});
  }
  store(link, field, object);
  if (!written.is(J2SCall)) return link;
  set_protocol(written, link);
  if (graph_.is_new(link) && count_of(written, Field::thisargs) == 0) {
    link.set(Field::thisargs, object.is(J2SHopRef) && !traits_.gives_runtime_calls_a_this
                                  ? Value::empty_list()
                                  : graph_.list({undefined(written.loc())}));
  }
  return link;
}

void Lowerer::set_protocol(Node written, Node call) {
  if (!differs(written, Field::args)) return;
  const bool spreads = std::ranges::any_of(call.children(Field::args),
                                           [](Node argument) { return argument.is(J2SSpread); });
  if (spreads || says(call, Field::protocol, "spread"))
    store(call, Field::protocol, symbol(spreads ? "spread" : "direct"));
}

//   n++   becomes   Postfix{lhs: n, rhs: Binary{++, COPY OF n, 1}}
Node Lowerer::lower_update(Node written) {
  const Node update = counterpart(written);
  const Node target = result(written, Field::lhs);
  const std::string_view op = written.text(Field::op);
  const Node old = graph_.is_new(update) ? Node() : update.optional(Field::rhs);
  const Node step =
      put(old, J2SBinary, written.loc(),
          {{Field::op, symbol(traits_.steps_by_update_operator ? op : op.substr(1))}});
  if (step != old)
    step.set(Field::rhs, make(J2SNumber, written.loc(), {{Field::val, graph_.integer(1)}}));
  store(update, Field::lhs, target);
  store(update, Field::rhs, step);
  copies_.push_back({step, target, step != old || !is_clean(written), written.is(J2SPrefix)});
  return update;
}

//   a ||= b   becomes   COPY OF a || (a = b)
Node Lowerer::lower_logical_assignment(Node written) {
  const Node old = origin(written);
  const Node target = result(written, Field::lhs);
  const Node assignment =
      put(old.is(J2SBinary) ? old.optional(Field::rhs) : Node(), J2SAssig, written.loc(),
          {{Field::lhs, target}, {Field::rhs, result(written, Field::rhs)}});
  const Node test = put(old, J2SBinary, written.loc(),
                        {{Field::op, written.get(Field::op)}, {Field::rhs, assignment}});
  copies_.push_back({test, target, test != old || !is_clean(written), false});
  return test;
}

// hopc copies names, accesses and parentheses, and shares whatever else they hold.
Node Lowerer::copy_of_target(Node target) {
  Nodes pending;
  const auto copy = [&](Node node) {
    const bool is_name = node.is(J2SUnresolvedRef) || node.is(J2SRef) || node.is(J2SWithRef);
    if (!is_name && !node.is(J2SAccess) && !node.is(J2SParen)) return node;
    const Node twin = graph_.make(node.info());
    std::copy_n(graph_.slots(node.id()), node.info().fields.size(), graph_.slots(twin.id()));
    if (!is_name) pending.push_back(twin);
    return twin;
  };
  const Node whole = copy(target);
  while (!pending.empty()) {
    const Node twin = pending.back();
    pending.pop_back();
    for (const std::uint8_t slot : twin.info().walked_slots)
      twin.set_slot(slot, copy(graph_.node(twin.get_slot(slot))));
  }
  return whole;
}

//   tag`a${x}b`   becomes   tag(js-template-raw(["a", "b"], ["a", "b"]), x)
Node Lowerer::lower_tagged_template(Node written) {
  const Value loc = written.loc();
  const Node old = origin(written);
  const NodeList holes = written.children(Field::exprs);
  const auto array_of = [&](Field field) {
    Nodes pieces;
    for (const Value text : written.list(field)) {
      const std::size_t hole = pieces.size();
      const Node before =
          hole == 0 || hole > holes.size() ? written.child(Field::tag) : holes[hole - 1];
      const Value at = token_from(extent(before).second, 0, loc, 1);
      pieces.push_back(text.is_false() ? undefined(at) : make(J2SString, at, {{Field::val, text}}));
    }
    return array(loc, pieces);
  };
  const bool keeps_texts = !differs(written, Field::strings) && !differs(written, Field::raw);
  Nodes arguments{keeps_texts
                      ? item_of(old, Field::args, 0)
                      : runtime_call({}, loc, "js-template-raw",
                                     {array_of(Field::strings), array_of(Field::raw)}, false)};
  for (const Node hole : holes) arguments.push_back(result(hole));
  return plain_call(old, loc, result(written, Field::tag), arguments);
}

Node Lowerer::array(Value loc, const Nodes& items) {
  const Node node =
      make(J2SArray, loc,
           {{Field::len, graph_.integer(std::ssize(items))}, {Field::exprs, graph_.list(items)}});
  if (traits_.types_array_literals) node.set(Field::type, symbol("array"));
  return node;
}

Node Lowerer::lower_array(Node written) {
  const Node node = plain(written);
  store(node, Field::len, graph_.integer(static_cast<std::int64_t>(count_of(node, Field::exprs))));
  if (graph_.is_new(node) && traits_.types_array_literals)
    store(node, Field::type, symbol("array"));
  return node;
}

// A getter and its setter become one node.
Node Lowerer::lower_object(Node written) {
  Nodes properties;
  std::unordered_map<std::string_view, Node> accessors;
  for (const Node each : written.children(Field::inits)) {
    const Node property = result(each);
    const Node key = property.optional(Field::name);
    if (property.is(J2SAccessorPropertyInit) && key.is(J2SString)) {
      const auto [known, is_first] = accessors.emplace(key.text(Field::val), property);
      const Field half = property.optional(Field::get).is(J2SFun) ? Field::get : Field::set;
      if (!is_first && !known->second.optional(half).is(J2SFun)) {
        known->second.set(half, property.get(half));
        continue;
      }
    }
    properties.push_back(property);
  }
  const Node object = counterpart(written);
  store(object, Field::inits, graph_.list(properties));
  return object;
}

Node Lowerer::lower_property(Node written, Node parent) {
  const bool is_object_method = written.is(J2SMethodPropertyInit) && parent.is(J2SObjInit);
  const Node property = with_children(
      written, is_object_method ? counterpart(written, J2SDataPropertyInit) : counterpart(written));
  if (is_object_method && is_made(written))
    store(property.child(Field::val), Field::ismethodof, symbol("__proto__"));
  for (const Field half : {Field::get, Field::set}) {
    if (property.has(half) && !property.optional(half))
      property.set(half, make(J2SUndefined, written.loc()));
  }
  // hopc would take these for the words that they spell.
  const Node key = property.child(Field::name);
  const bool is_special =
      says(key, Field::val, "__proto__") || says(key, Field::val, "constructor");
  const bool spells_it = !written.flag(Field::computed) && !written.flag(Field::shorthand);
  if (key.is(J2SString) && is_special && !spells_it && origins_ != nullptr &&
      differs(written, Field::name)) {
    property.set(Field::name, make(J2SParen, key.loc(), {{Field::expr, key}}));
  }
  return property;
}

void Lowerer::open_class(Node written) {
  const Node node = counterpart(written);
  const std::uint32_t scope = open_scope(written).number;
  open_classes_.push_back(written);
  if (!traits_.declares_class_twice || !written.flag(Field::name)) return;
  const Node own = written.optional(Field::decl);
  const bool is_declared = own && !says(own, Field::scope, "global");
  Node inner = part(written, Part::inner);
  if (!inner && own && !is_declared) inner = referent(own);
  const bool is_fresh = !inner;
  inner = put(inner, J2SDeclClass, own ? own.loc() : written.loc(),
              {{Field::id, written.get(Field::name)}, {Field::val, node}});
  if (is_fresh) {
    put(inner, J2SDeclClass, {},
        {{Field::writable, kFalse},
         {Field::scope, symbol("global")},
         {Field::binder, symbol("let")},
         {Field::usage, graph_.tagged(Kind::u32, kUninitialised)}});
  }
  store(node, Field::decl, inner);
  name(inner, scope);
  if (own) found_by_name_[own.id()] = true;
}

Node Lowerer::lower_class(Node written) {
  scopes_.pop_back();
  open_classes_.pop_back();
  const Node node = plain(written);
  for (const Node element : node.children(Field::elements)) store(element, Field::clazz, node);
  return node;
}

// `symbol` ends a private name with its class's, and points it at its element.
Node Lowerer::lower_string(Node written) {
  const Node node = plain(written);
  if (!resolved() || !is_private_name(written) || !differs(written, Field::val)) return node;
  if (open_classes_.empty() || (is_made(written) && !written.optional(Field::private_))) {
    refuse(written, "a new private name, after `symbol`");
  }
  const Node owner = open_classes_.back();
  const Position place = tree_.position_of(owner.loc());
  const std::string suffix = owner.flag(Field::name)
                                 ? std::string(owner.text(Field::name))
                                 : fmt::format("{}:{}", place.file, place.offset);
  node.set(Field::val, graph_.string(fmt::format("{}@{}", written.text(Field::val), suffix)));
  return node;
}

}  // namespace hopstage::hopc
