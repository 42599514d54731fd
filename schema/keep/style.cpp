#include "schema/keep/style.hpp"

#include <algorithm>
#include <map>

namespace hopstage::print {
namespace {

constexpr std::size_t kVoters = 3000;  // tokens or nodes

// How much further in the line after a `{` usually begins.
std::string_view usual_indent(std::string_view source, std::span<const Token> tokens) {
  std::map<std::string_view, int> votes{{Style().indent, 0}};
  Offset line = tokens.empty() ? 0 : tokens.front().begin;
  for (std::size_t index = 1; index < tokens.size(); ++index) {
    if (!tokens[index].after_newline) continue;
    const Offset above = std::exchange(line, tokens[index].begin);
    if (tokens[index - 1].kind != TokenKind::open_brace) continue;
    const std::string_view outer = margin_at(source, above);
    const std::string_view inner = margin_at(source, line);
    if (inner.size() > outer.size()) ++votes[inner.substr(outer.size())];
  }
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

char usual_quote(std::string_view source, std::span<const Token> tokens) {
  int lead = 0;
  for (const Token& token : tokens) {
    if (token.kind == TokenKind::string) lead += source[token.begin] == '"' ? 1 : -1;
  }
  return lead >= 0 ? '"' : '\'';
}

bool usually_has_semicolons(Program& program, const Layout& layout) {
  int lead = 0;
  const NodeId count = std::min(program.original_count(), kVoters);
  for (NodeId id = 0; id < count; ++id) {
    const Node node(program, id);
    const Class kind = node.kind();
    if (kind != Class::J2SStmtExpr && kind != Class::J2SVarDecls && kind != Class::J2SImport &&
        kind != Class::J2SReturn && kind != Class::J2SDirective) {
      continue;
    }
    const Span span = layout.record.span(node).value_or(Span());
    if (span.end == 0) continue;
    const char last = layout.source[span.end - 1];
    // The value of a short arrow is a J2SReturn too, and a class is a J2SVarDecls.
    const bool may_have_one =
        last != '}' && (kind != Class::J2SReturn || layout.text(span).starts_with("return"));
    if (last == ';') {
      if (!begins_line(layout.source, span.end - 1)) ++lead;
    } else if (may_have_one && ends_line(layout.source, span.end)) {
      --lead;
    }
  }
  return lead >= 0;
}

}  // namespace

Style style_of(Program& program, const Layout& layout) {
  const std::string_view source = layout.source;
  const std::span tokens(layout.record.tokens.begin(),
                         std::min(layout.record.tokens.size(), kVoters));
  const std::size_t line_end = source.find('\n');
  const bool crlf =
      line_end != std::string_view::npos && source.substr(0, line_end).ends_with('\r');
  return {.line_end = crlf ? "\r\n" : "\n",
          .indent = usual_indent(source, tokens),
          .quote = usual_quote(source, tokens),
          .semicolons = usually_has_semicolons(program, layout)};
}

}  // namespace hopstage::print
