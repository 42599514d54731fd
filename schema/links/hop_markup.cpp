#include "schema/links/hop_markup.hpp"

#include "schema/graph/written.hpp"

namespace hopstage::links {

void link_tag(Names& names, Node tag) {
  Node called = tag.child(Field::tag);
  TokenId width = 1;  // of its name, in tokens
  for (; called.is(Class::J2SAccess); width += 2) called = called.child(Field::obj);
  const DefinitionId definition = names.definition_of(called);
  const TokenId first = names.tokens.first(tag);
  const TokenId last = names.tokens.last(tag);
  if (definition == kNone || first == kNone || last < first + width) return;
  const Annotated& text = names.text;
  const auto link = [&](TokenId token) {
    if (text.ranges[token].aspect == Aspect::tag) names.link(token, definition);
  };
  link(first + 1);
  // A tag that stays open ends with its content, which may be another tag.
  const TokenId closing = last - width;
  if (text.text(closing - 1) == "</" && text.text(closing) == text.text(first + 1)) link(closing);
}

void ClientCode::note(Node escape) {
  const TokenId first = names_.tokens.first(escape);
  if (first == kNone) return;
  changes_.resize(names_.text.ranges.size() + 1);
  const int step = escape.is(Class::J2STilde) ? 1 : -1;
  changes_[first] += step;
  changes_[names_.tokens.last(escape) + 1] -= step;
}

void ClientCode::flag_names() {
  int depth = 0;
  for (TokenId token = 0; token + 1 < changes_.size(); ++token) {
    depth += changes_[token];
    Range& range = names_.text.ranges[token];
    if (depth > 0 && range.aspect >= Aspect::name) range.flags |= kClient;
  }
}

}  // namespace hopstage::links
