// Optional chains, logical assignments, tagged templates and properties.

#include "schema/graph/written.hpp"
#include "schema/hopc/lifter.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

Field object_field(Node link) { return link.kind() == J2SAccess ? Field::obj : Field::fun; }

bool is_link(Node node) {
  return node.kind() == J2SAccess ||
         (node.kind() == J2SCall &&
          !calls_runtime(item_of(node, Field::args, 0), "js-template-raw"));
}

// hopc copies the names and accesses of a target, and shares the rest, which the URL dialect
// sends twice.
bool is_copy_of(Node copy, Node target) {
  for (std::vector<std::pair<Node, Node>> pending{{copy, target}}; !pending.empty();) {
    const auto [one, other] = pending.back();
    pending.pop_back();
    if (one == other) continue;
    if (!one || one.kind() != other.kind() || offset_of(one) != offset_of(other)) return false;
    if (name_spelled(one) != name_spelled(other)) return false;
    if (one.is(J2SLiteralValue) &&
        !one.program().equal(one.get(Field::val), other.get(Field::val))) {
      return false;
    }
    if (!one.is(J2SAccess) && !one.is(J2SParen)) continue;
    for (const Field field : {Field::obj, Field::field, Field::expr}) {
      pending.emplace_back(one.optional(field), other.optional(field));
    }
  }
  return true;
}

Value texts_of(Node array) {
  std::vector<Value> texts;
  for (std::size_t index = 0; index < count_of(array, Field::exprs); ++index) {
    const Node piece = item_of(array, Field::exprs, index);
    if (!piece.is(J2SString) && !piece.is(J2SUndefined)) return {};
    texts.push_back(piece.is(J2SString) ? piece.get(Field::val) : kFalse);
  }
  return texts.empty() ? Value() : array.program().list(texts);
}

}  // namespace

//   Access{Access{Unary{?. a}, b}, c}   becomes   OptionalChain{Access{Access{a, b, optional}, c}}
void Lifter::lift_link(Node link) {
  bool optional = false;
  for (Node each = link; is_link(each) && !marked(each, Mark::lifted);) {
    mark(each, Mark::lifted);
    Node object = each.optional(object_field(each));
    if (object.kind() == J2SUnary && object.get(Field::op) == optional_operator_) {
      object = object.child(Field::expr);
      each.set(object_field(each), object);
      each.set(Field::optional, kTrue);
      optional = true;
    }
    each = object;
  }
  if (!optional) return;
  const Node last = duplicate(link);
  mark(last, Mark::lifted);
  origins_.note(last, Part::self, link);
  recast(link, J2SOptionalChain, {{Field::expr, last}});
}

//   a || a = b   becomes   a ||= b
void Lifter::lift_logical_assignment(Node binary) {
  const Node store = binary.optional(Field::rhs);
  if (store.kind() != J2SAssig || !is_logical(binary) || offset_of(store) != offset_of(binary) ||
      !is_copy_of(binary.optional(Field::lhs), store.optional(Field::lhs))) {
    return;
  }
  recast(binary, J2SAssigOp,
         {{Field::lhs, store.get(Field::lhs)}, {Field::rhs, store.get(Field::rhs)}});
}

//   tag(js-template-raw(cooked, raw), x)   becomes   tag`...${x}...`
void Lifter::lift_tagged_template(Node call) {
  Nodes arguments = call.children(Field::args).to_vector();
  const Node cooked = item_of(arguments.front(), Field::args, 0);
  const Node raw = item_of(arguments.front(), Field::args, 1);
  const Value strings = texts_of(cooked);
  const Value raw_strings = texts_of(raw);
  if (strings == Value() || raw_strings == Value() ||
      count_of(cooked, Field::exprs) != arguments.size() ||
      count_of(raw, Field::exprs) != arguments.size()) {
    return;
  }
  arguments.erase(arguments.begin());
  recast(call, J2STaggedTemplate,
         {{Field::tag, call.get(Field::fun)},
          {Field::strings, strings},
          {Field::raw, raw_strings},
          {Field::exprs, tree_.list(arguments)}});
}

// hopc makes one node of a getter and its setter.
void Lifter::lift_object(Node object) {
  Nodes properties;
  for (const Node property : object.children(Field::inits)) {
    lift_property(property, says(property.optional(Field::val), Field::ismethodof, "__proto__"));
    properties.push_back(property);
    const Node getter = property.optional(Field::get);
    const Node setter = property.optional(Field::set);
    if (!getter.is(J2SFun) || !setter.is(J2SFun)) continue;
    const bool gets_first = offset_of(getter) <= offset_of(setter);
    const Node second = properties.emplace_back(duplicate(property));
    const Value loc = (gets_first ? setter : getter).loc();
    second.set(Field::loc, loc);
    second.set(Field::name, duplicate(property.child(Field::name)));
    second.child(Field::name).set(Field::loc, loc);
    second.set(gets_first ? Field::get : Field::set, make(J2SUndefined, loc));
    property.set(gets_first ? Field::set : Field::get, make(J2SUndefined, property.loc()));
  }
  if (properties.size() != count_of(object, Field::inits))
    object.set(Field::inits, tree_.list(properties));
}

void Lifter::lift_property(Node property, bool holds_method) {
  if (!property.is(J2SPropertyInit)) return;
  const Node key = property.optional(Field::name);
  const Node value = property.optional(Field::val);
  if (holds_method && value.is(J2SFun)) recast(property, J2SMethodPropertyInit);
  if (!is_literal_key(key)) {
    if (!value.is(J2SSpread)) property.set(Field::computed, kTrue);
  } else if (key.is(J2SString) && value && offset_of(key) == offset_of(value) &&
             spells(value, text_of(key, Field::val))) {
    property.set(Field::shorthand, kTrue);
  }
}

}  // namespace hopstage::hopc
