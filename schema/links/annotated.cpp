#include <algorithm>

#include "schema/base/buffer.hpp"
#include "schema/graph/written.hpp"
#include "schema/links/module_links.hpp"
#include "schema/links/names.hpp"

namespace hopstage::links {

// Comments lead a token if they start their line, and no blank line follows them.
TokenId Annotated::with_comment(TokenId first) const {
  const auto line_ends_before = [&](TokenId token) {
    const std::uint32_t from = token == 0 ? 0 : ranges[token - 1].end;
    const std::string_view space = source.substr(from, ranges[token].begin - from);
    return std::max(std::ranges::count(space, '\n'), std::ranges::count(space, '\r'));
  };
  TokenId leading = first;
  TokenId token = first;
  while (kind(token - 1) == TokenKind::comment && line_ends_before(token) < 2) {
    if (text(--token).starts_with("#!")) break;
    if (token == 0 || line_ends_before(token) > 0) leading = token;
  }
  return leading;
}

DefinitionId Names::define(TokenId token, Aspect kind, Shape shape) {
  text.definitions.push_back({text.text(token), token, kind, shape, {token, token, kNone, true}});
  link(token, text.definitions.size() - 1);
  return text.definitions.size() - 1;
}

void Names::link(TokenId token, DefinitionId definition) {
  Range& range = text.ranges[token];
  range.definition = definition;
  range.from_tree = true;
}

Aspect kind_holding(Node value, Aspect otherwise) {
  value = without_parentheses(value);
  if (value.is(Class::J2SSvc)) return Aspect::service;
  if (value.is(Class::J2SFun)) return Aspect::function;
  return value.is(Class::J2SClass) ? Aspect::class_ : otherwise;
}

Annotated annotate(Program& program) {
  const std::optional<std::string_view> source = program.source();
  if (!source && program.dialect() == Dialect::url) {
    throw needs_bridge("highlight needs the source text, which a stage's URL is not sent");
  }
  if (!source) {
    throw Error(422, "no-source", "highlight needs the source text, and this request has none")
        .hint(
            "Compile one file at a time, from a path that hopc can read, or send the file itself.");
  }
  const auto copy = std::make_shared<std::pair<std::string, Buffer>>(program.file(), *source);
  Annotated text{copy->first, copy->second.padded_view(), read_ranges(program)};
  text.storage = copy;
  Names names(program, text);
  claim_variables(names);
  claim_structure(names);
  // A definition's kind and flags are final only now, and go to all its tokens.
  for (Range& range : text.ranges) {
    if (range.definition == kNone) continue;
    range.aspect = text.definitions[range.definition].kind;
    range.flags |= text.definitions[range.definition].flags;
  }
  assign_anchors(text);
  if (program.dialect() == Dialect::source) {
    text.facts = std::make_shared<Facts>(find_module_links(program, text));
    for (const auto& [token, foreign] : text.facts->tokens) {
      if (text.kind(token) == TokenKind::string) text.imports.push_back({token, foreign.specifier});
    }
  }
  return text;
}

}  // namespace hopstage::links
