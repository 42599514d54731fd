#include <algorithm>

#include "schema/base/buffer.hpp"
#include "schema/links/names.hpp"
#include "schema/parse/recorded.hpp"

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

DefinitionId Annotated::meant_at(TokenId token) const {
  if (definition_at(token) != kNone) return definition_at(token);
  const auto found = std::ranges::lower_bound(likely, token, {}, &Likely::token);
  return found != likely.end() && found->token == token ? found->definition : kNone;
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
  const auto record = source_places(program);
  Annotated text{copy->first, copy->second.padded_view(), read_ranges(program, *record)};
  text.storage = copy;
  Names names(program, *record, text);
  claim_variables(names);
  text.facts = find_facts(names);
  claim_structure(names);
  // A definition's kind and flags are final only now, and go to all its tokens.
  for (Range& range : text.ranges) {
    if (range.definition == kNone) continue;
    range.aspect = text.definitions[range.definition].kind;
    range.flags |= text.definitions[range.definition].flags;
  }
  assign_anchors(text);
  return text;
}

}  // namespace hopstage::links
