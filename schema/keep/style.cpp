#include "schema/keep/style.hpp"

#include <algorithm>
#include <map>

#include "schema/keep/layout.hpp"

namespace hopstage::print {
namespace {

constexpr std::size_t kVoters = 3000;  // tokens or nodes

// How much further in the line after a `{` usually begins.
std::string_view usual_indent(std::string_view source, std::span<const Token> tokens) {
  std::map<std::string_view, int> votes{{Style().indent, 0}};
  for (std::size_t index = 1; index < tokens.size(); ++index) {
    if (!tokens[index].after_newline || tokens[index - 1].kind != TokenKind::open_brace) continue;
    const std::string_view outer = margin_at(source, tokens[index - 1].begin);
    const std::string_view inner = margin_at(source, tokens[index].begin);
    if (inner.size() > outer.size()) ++votes[inner.substr(outer.size())];
  }
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

bool usually_has_semicolons(Program& program, const Layout& layout) {
  int lead = 0;
  for (NodeId id = 0; id < std::min(program.original_count(), kVoters); ++id) {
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

Style style_of(Program& program, const SourceRecord& record) {
  const std::string_view source = program.source().value_or("");
  const std::span tokens(record.tokens.begin(), std::min(record.tokens.size(), kVoters));
  const auto strings_in = [&](char quote) {
    return std::ranges::count_if(tokens, [&](const Token& token) {
      return token.kind == TokenKind::string && source[token.begin] == quote;
    });
  };
  const std::size_t line_end = source.find('\n');
  const bool crlf =
      line_end != std::string_view::npos && source.substr(0, line_end).ends_with('\r');
  return {.line_end = crlf ? "\r\n" : "\n",
          .indent = usual_indent(source, tokens),
          .quote = strings_in('\'') > strings_in('"') ? '\'' : '"',
          .semicolons = usually_has_semicolons(program, Layout(source, record))};
}

}  // namespace hopstage::print
