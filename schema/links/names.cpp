#include "schema/links/names.hpp"

#include <algorithm>

#include "schema/links/commonjs.hpp"
#include "schema/source/characters.hpp"

namespace hopstage::links {

DefinitionId Names::define(TokenId token, Aspect kind, Shape shape) {
  text.definitions.push_back(
      {text.name_at(token), token, kind, shape, {token, token, kNone, true}});
  link(token, text.definitions.size() - 1);
  return text.definitions.size() - 1;
}

void Names::link(TokenId token, DefinitionId definition) {
  Range& range = text.ranges[token];
  range.definition = definition;
  range.from_tree = true;
}

bool Names::is_global(Node node) const {
  const Binding* binding = bindings.binding_of(node);
  return binding != nullptr && binding->kind == BindingKind::global;
}

bool Names::means_exports(Node node) const {
  return is_global(node.is(Class::J2SAccess) ? node.child(Field::obj) : node) && is_exports(node);
}

std::size_t word_length(std::string_view text) {
  const auto is_word_byte = [](unsigned char byte) { return parse::kAsciiNamePart[byte]; };
  return std::ranges::find_if_not(text, is_word_byte) - text.begin();
}

Node Names::wrapped_value(Node node) const {
  switch (node.kind()) {
    case Class::J2SParen:
    case Class::J2SOptionalChain:
      return node.child(Field::expr);
    case Class::J2SAssig:
      return node.child(Field::rhs);
    case Class::J2SCall: {
      const std::string_view method = object_method(node);
      const bool gives_back =
          method == "freeze" || method == "seal" || method == "preventExtensions";
      return gives_back ? argument_of(node, 0) : Node();
    }
    default:
      return {};
  }
}

std::string_view Names::object_method(Node call) const {
  const Node callee = call.is(Class::J2SCall) ? call.child(Field::fun) : Node();
  const Node object = callee.is(Class::J2SAccess) ? callee.child(Field::obj) : Node();
  if (!is_global(object) || !spells(object, "Object")) return {};
  return property_in(callee).value_or("");
}

Node Names::held_value(Node node) const {
  constexpr int kMostWrappers = 16;
  for (int count = 0; count < kMostWrappers; ++count) {
    const Node inner = wrapped_value(node);
    if (!inner) break;
    node = inner;
  }
  return node;
}

Aspect Names::kind_holding(Node value, Aspect otherwise) const {
  value = held_value(value);
  if (value.is(Class::J2SSvc)) return Aspect::service;
  if (value.is(Class::J2SFun)) return Aspect::function;
  return value.is(Class::J2SClass) ? Aspect::class_ : otherwise;
}

}  // namespace hopstage::links
