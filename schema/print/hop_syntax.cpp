// Hop's own syntax: tags, client code, escapes to Scheme and types.

#include <algorithm>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"
#include "schema/source/tags.hpp"

namespace hopstage::print {
namespace {

// `ui.BOX`; empty if what is called is no such path, or its end is not in capitals.
std::string path_called(Node tag) {
  std::vector<std::string_view> parts;
  Node called = without_parentheses(tag.child(Field::tag));
  for (; called.kind() == Class::J2SAccess && called.child(Field::field).is(Class::J2SString);
       called = without_parentheses(called.child(Field::obj))) {
    parts.push_back(called.child(Field::field).text(Field::val));
  }
  if (!name_spelled(called).is(Kind::symbol)) return {};
  parts.push_back(tag.program().text(name_spelled(called)));
  std::string path;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (part->empty() || part->find('.') != std::string_view::npos) return {};
    path.append(path.empty() ? "" : ".").append(*part);
  }
  return tags::tag_name_length(path) == path.size() && tags::called(path) == path ? path : "";
}

std::string as_written(std::string path) {
  for (std::size_t index = path.rfind('.') + 1; index < path.size(); ++index) {
    if (tags::is_letter(path[index])) path[index] = static_cast<char>(path[index] | 0x20);
  }
  return path;
}

bool is_script(Node tag, std::string_view path) {
  return tags::holds_client_code(path, tag.children(Field::attributes));
}

// False if Hop would read the tag's content as something else.
bool can_be_tag(Node tag, std::string_view path) {
  const NodeList nodes = tag.children(Field::nodes);
  if (path.empty() || nodes.empty()) return !path.empty();
  if (is_script(tag, path)) return nodes.size() == 1 && nodes[0].is(Class::J2STilde);
  return !tags::is_void(path);
}

}  // namespace

// `choosy` is the nearest open element that some tags would end.
void SourcePrinter::tag(Node node, std::string_view choosy) {
  const Nesting nesting(*this, node);
  const std::string path = path_called(node);
  if (!can_be_tag(node, path)) return tag_as_call(node);
  const std::string name = as_written(path);
  mark(node);
  put('<');
  put(name);
  for (const Node each : node.children(Field::attributes)) attribute(each);
  const NodeList nodes = node.children(Field::nodes);
  if (nodes.empty()) return put("/>");
  put('>');
  if (is_script(node, path)) {
    client_statements(nodes[0]);
  } else {
    tag_content(node, tags::is_choosy(path) ? path : choosy);
  }
  put("</");
  put(name);
  put('>');
}

void SourcePrinter::tag_content(Node node, std::string_view choosy) {
  const NodeList nodes = node.children(Field::nodes);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    count_work();
    const Node each = nodes[index];
    const Node next = index + 1 < nodes.size() ? nodes[index + 1] : Node();
    if (each.is(Class::J2SText)) {
      // A last `$` or `~` would join what follows, unless that is a closing tag.
      const std::string text = std::string(each.text(Field::val)) + (next ? "${" : "<");
      const std::size_t length = each.text(Field::val).size();
      const bool is_bare = length != 0 && tags::text_length(text) == length;
      is_bare ? put(each.text(Field::val)) : embedded(each);
    } else if (each.is(Class::J2STagComment)) {
      if (each.text(Field::val).find("-->") != std::string_view::npos)
        refuse(each, "a comment that holds `-->`");
      put("<!--");
      put(each.text(Field::val));
      put("-->");
    } else if (each.is(Class::J2STag) && can_be_tag(each, path_called(each)) &&
               (choosy.empty() || each.list(Field::nodes).empty() ||
                !tags::is_ended_by(choosy, path_called(each)))) {
      tag(each, choosy);
    } else {
      embedded(each);
    }
  }
}

// What stands in a tag, and is neither text nor a tag.
void SourcePrinter::embedded(Node node) {
  if (node.is(Class::J2STilde)) return client_code(node);
  put("${");
  tag_value(node, Level::comma);
  put('}');
}

void SourcePrinter::tag_value(Node node, Level level) {
  if (!node) return put("\"\"");
  if (node.is(Class::J2SText)) return quoted(node.text(Field::val));
  const bool forbade_in = std::exchange(forbids_in_, false);
  expression(node, level);
  forbids_in_ = forbade_in;
}

void SourcePrinter::attribute(Node node) {
  if (!node.is(Class::J2SAttribute)) refuse(node);
  const Node value = node.optional(Field::val);
  put(' ');
  if (!node.flag(Field::name)) {
    // Of a bare object, Hop would take the first property.
    put("${");
    value.is(Class::J2SObjInit) ? parenthesised(value) : tag_value(value, Level::comma);
    return put('}');
  }
  const std::string_view name = node.text(Field::name);
  if (name.empty() || tags::attribute_name_length(name) != name.size()) {
    put("${{ ");
    attribute_as_property(node);
    return put(" }}");
  }
  put(name);
  if (!value) return;
  put('=');
  for (const char quote : {'"', '\''}) {
    if (!value.is(Class::J2SText) ||
        tags::quoted_length(value.text(Field::val), quote) != value.text(Field::val).size())
      continue;
    put(quote);
    put(value.text(Field::val));
    return put(quote);
  }
  embedded(value);
}

void SourcePrinter::attribute_as_property(Node node) {
  if (!node.flag(Field::name)) {
    put('[');
    tag_value(node.optional(Field::val), Level::assignment);
    return put("]: \"\"");
  }
  quoted(node.text(Field::name));
  put(": ");
  tag_value(node.optional(Field::val), Level::assignment);
}

// What Hop makes of a tag, for one that a stage has left with no other spelling.
void SourcePrinter::tag_as_call(Node node) {
  const NodeList attributes = node.children(Field::attributes);
  put('(');
  enclosed(node, Field::tag);
  put('(');
  if (attributes.empty()) undefined();
  for (std::size_t index = 0; index < attributes.size(); ++index) {
    put(index == 0 ? "{ " : ", ");
    attribute_as_property(attributes[index]);
  }
  if (!attributes.empty()) put(" }");
  for (const Node each : node.children(Field::nodes)) {
    put(", ");
    tag_value(each, Level::assignment);
  }
  put("))");
}

void SourcePrinter::client_code(Node node) {
  mark(node);
  put("~{");
  client_statements(node);
  put('}');
}

void SourcePrinter::client_statements(Node node) {
  const Nesting nesting(*this, node);
  const bool forbade_in = std::exchange(forbids_in_, false);
  const std::size_t outer_depth = std::exchange(client_depth_, depth_ + 1);
  const Range items = flatten(node.child(Field::stmt));
  ++indent_;
  statements(items);
  --indent_;
  if (items.size() != 0) new_line();
  items_.resize(items.begin);
  client_depth_ = outer_depth;
  forbids_in_ = forbade_in;
}

void SourcePrinter::server_value(Node node) {
  if (client_depth_ == 0) refuse(node, "`${}` outside client code");
  const std::size_t inner_depth = std::exchange(client_depth_, 0);
  put("${");
  enclosed(node, Field::node);
  put('}');
  client_depth_ = inner_depth;
}

void SourcePrinter::scheme_escape(Node node) {
  if (node.is(Class::J2SSchemeCode)) {
    put("#:pragma(");
    quoted(node.text(Field::val));
    return put(')');
  }
  const std::string_view id = node.text(Field::id);
  if (id.empty() || id == "pragma" || tags::escape_length(id) != id.size())
    refuse(node, "the Scheme name " + quoted_excerpt(id));
  put("#:");
  put(id);
}

// Nothing for a field that holds no type.
void SourcePrinter::annotation(Node holder, Field field) {
  Value type = holder.has(field) ? holder.get(field) : Value();
  if (type == Value() || type == known_symbol("unknown") ||
      type == holder.info().fields[holder.info().slot_of(field)].default_value)
    return;
  for (std::string_view before = ": "; type.is(Kind::symbol) || type.is(Kind::node); count_work()) {
    const Node form = program_.node(type);
    const bool is_binary = form.is(Class::TsTypeBinary);
    // `symbol` puts a class in place of its name.
    Value named = form.is(Class::J2SClass) ? form.get(Field::name) : type;
    if (is_binary || form.is(Class::TsTypeArray))
      named = form.get(is_binary ? Field::lhs : Field::of);
    const std::string_view name = named.is(Kind::symbol) ? program_.text(named) : "any";
    if (tags::tag_name_length(name) != name.size() && !is_identifier(name))
      refuse(holder, "the type " + quoted_excerpt(name));
    put(before);
    put(name == "jsvector" ? "vector" : name);
    if (form.is(Class::TsTypeArray)) put("[]");
    if (!is_binary) return;
    before = form.text(Field::op) == "&" ? " & " : " | ";
    type = form.get(Field::rhs);
  }
}

}  // namespace hopstage::print
