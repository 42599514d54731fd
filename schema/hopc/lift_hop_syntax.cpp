// Hop's tags and its escapes to Scheme.
//
//   P({title: "a"}, "text", x)   becomes   <p title="a">text${x}</p>

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lifter.hpp"
#include "schema/source/tags.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

// False if it holds a value that stays in the compiler.
bool append_datum(Program& program, Value datum, std::string& text) {
  if (datum.is(Kind::symbol)) {
    text += program.text(datum);
  } else if (datum.is(Kind::integer)) {
    text += std::to_string(program.integer_of(datum));
  } else if (datum.is(Kind::boolean)) {
    text += datum.is_true() ? "#t" : "#f";
  } else if (datum.is(Kind::string)) {
    text += '"';
    for (const char byte : program.text(datum))
      text.append(byte == '"' || byte == '\\' ? "\\" : "").push_back(byte);
    text += '"';
  } else if (datum.is(Kind::list)) {
    const std::size_t open = text.size();
    text += '(';
    for (const Value item : program.items(datum)) {
      if (text.size() > open + 1) text += ' ';
      if (!append_datum(program, item, text)) return false;
    }
    text += ')';
  } else {
    return false;
  }
  return true;
}

bool has_no_value(Node attribute) {
  const Node value = attribute.child(Field::val);
  return value.is(J2SString) && says(value, Field::val, "") &&
         value.loc() == attribute.child(Field::name).loc();
}

bool is_attribute(Node property) {
  return property.kind() == J2SDataPropertyInit &&
         (property.child(Field::name).is(J2SString) || has_no_value(property));
}

}  // namespace

// hopc gives a tag's call, its name and its attributes one position, as no written call has.
bool Lifter::lift_tag(Node call) {
  const Node called = call.optional(Field::fun);
  if (!called || called.loc() != call.loc()) return false;
  const Node first = item_of(call, Field::args, 0);
  const Value id = name_spelled(called);
  const std::string_view name =
      id.is(Kind::symbol) ? tree_.text(id) : text_of(called.optional(Field::field), Field::val);
  if (name.empty()) return false;
  if (name == "!--" && first.is(J2SNativeString))
    return recast(call, J2STagComment, {{Field::val, first.get(Field::val)}}), true;
  const std::string_view source = tree_.source().value_or("<");
  const std::size_t offset = tree_.source() ? offset_of(call) : 0;
  const bool stands_at_tag = offset < source.size() &&
                             std::string_view("</>").find(source[offset]) != std::string_view::npos;
  if ((!first.is(J2SUndefined) && !first.is(J2SObjInit)) || first.loc() != call.loc() ||
      tags::called(name) != name || !stands_at_tag) {
    return false;
  }
  const Nodes attributes =
      first.is(J2SObjInit) ? first.children(Field::inits).to_vector() : Nodes();
  if (!std::ranges::all_of(attributes, is_attribute)) return false;
  for (const Node attribute : attributes) {
    const Node key = attribute.child(Field::name);
    Node value = attribute.child(Field::val);
    if (value.is(J2SString)) value = has_no_value(attribute) ? Node() : recast(value, J2SText);
    recast(attribute, J2SAttribute,
           {{Field::name, key.is(J2SString) ? key.get(Field::val) : kFalse},
            {Field::val, key.is(J2SString) ? value : key}});
  }
  Nodes nodes = call.children(Field::args).to_vector();
  nodes.erase(nodes.begin());
  for (const Node each : nodes) {
    if (each.is(J2SString) && count_of(each, Field::escape) == 1) recast(each, J2SText);
  }
  recast(call, J2STag,
         {{Field::tag, called},
          {Field::attributes, tree_.list(attributes)},
          {Field::nodes, tree_.list(nodes)}});
  return true;
}

// What is left of one of hopc's own forms stays as it is, so that it is never printed.
void Lifter::lift_runtime_name(Node name) {
  const std::string_view id = text_of(name, Field::id);
  if (id == "%import-meta") {
    recast(name, J2SImportMeta);
  } else if (id != "js-spawn" && id != "js-template-raw" && id != "js-jsobject-spread") {
    recast(name, J2SEscape);
  }
}

void Lifter::lift_pragma(Node pragma) {
  std::string code;
  // The URL dialect sends the text of the datum.
  if (tree_.dialect() == Dialect::url) {
    code = text_of(pragma, Field::expr);
  } else if (!append_datum(tree_, pragma.get(Field::expr), code)) {
    return;
  }
  if (says(pragma, Field::lang, "javascript")) {
    if (code == "\"new.target\"") recast(pragma, J2SNewTarget);
  } else if (count_of(pragma, Field::vals) == 0) {
    recast(pragma, J2SSchemeCode, {{Field::val, tree_.string(code)}});
  }
}

}  // namespace hopstage::hopc
