// Hop's tags and its escapes to Scheme.
//
//   <p title="a">text${x}</p>   becomes   P({title: "a"}, "text", x)

#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

Node Lowerer::lower_tag(Node written) {
  const Value loc = written.loc();
  const Node old = origin(written);
  const Node old_attributes = item_of(old, Field::args, 0);
  Nodes arguments{written.list(Field::attributes).empty()
                      ? put(old_attributes, J2SUndefined, loc)
                      : put(old_attributes, J2SObjInit, loc,
                            {{Field::inits, lowered(written.get(Field::attributes))}})};
  for (const Node each : written.children(Field::nodes)) arguments.push_back(result(each));
  return plain_call(old, loc, result(written, Field::tag), arguments);
}

Node Lowerer::lower_attribute(Node written) {
  const Value loc = written.loc();
  const Node old = origin(written);
  const auto text = [&](Field field, Value value) {
    // The old node may have become another's by now.
    const Node was = old.optional(field);
    const bool is_same = was.is(J2SString) && graph_.equal(was.get(Field::val), value);
    return is_same ? was : make(J2SString, loc, {{Field::val, value}});
  };
  const Node value = result(written, Field::val);
  const bool is_named = written.flag(Field::name);
  return put(old, J2SDataPropertyInit, loc,
             {{Field::name,
               is_named ? text(Field::name, graph_.string(written.text(Field::name))) : value},
              {Field::val, is_named && value ? value : text(Field::val, graph_.string(""))}});
}

Node Lowerer::lower_text(Node written, Node parent) {
  const Node text =
      put(origin(written), J2SString, written.loc(), {{Field::val, written.get(Field::val)}});
  if (graph_.is_new(text) && parent.is(J2STag))
    text.set(Field::escape, graph_.list({symbol("escape")}));
  return text;
}

Node Lowerer::lower_tag_comment(Node written) {
  const Value loc = written.loc();
  const Node old = origin(written);
  const Node text = put(item_of(old, Field::args, 0), J2SNativeString, loc,
                        {{Field::val, written.get(Field::val)}});
  return plain_call(
      old, loc,
      old ? old.child(Field::fun) : make(J2SUnresolvedRef, loc, {{Field::id, symbol("!--")}}),
      {text});
}

// The URL dialect holds the text of a pragma's datum.
Node Lowerer::new_target(Value loc) {
  const std::string_view datum = graph_.dialect() == Dialect::url ? "\"new.target\"" : "new.target";
  return make(J2SPragma, loc,
              {{Field::lang, symbol("javascript")}, {Field::expr, graph_.string(datum)}});
}

Node Lowerer::lower_scheme_code(Node written) {
  if (differs(written, Field::val))
    refuse(written, "new code in `#:pragma`, which only its own reader can read");
  return origin(written);
}

}  // namespace hopstage::hopc
