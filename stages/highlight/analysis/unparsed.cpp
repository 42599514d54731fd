#include "stages/highlight/analysis/unparsed.hpp"

#include <vector>

#include "schema/parse/recorded.hpp"

namespace hopstage::highlight {
namespace {

// Only the grammar can tell a regular expression from a division, and the tree has.
std::vector<bool> regexp_starts(Program& program, std::size_t source_size) {
  const SourceRecord& record = source_record(program);
  std::vector<bool> starts(source_size);
  for (NodeId id = 0; id < record.spans.size(); ++id) {
    const Node node(program, id);
    const auto span = node.kind() == Class::J2SRegExp ? record.span(node) : std::nullopt;
    if (span && span->begin < source_size) starts[span->begin] = true;
  }
  return starts;
}

// True if its last brace ends it.
bool ends_in_body(Node node) {
  for (const Field field : {Field::prop, Field::val}) {
    if (const Node inner = node.optional(field)) node = inner;
  }
  return node.is(Class::J2SClass) || node.is(Class::J2SAccessorPropertyInit) ||
         (node.is(Class::J2SFun) && !node.is(Class::J2SArrow));
}

}  // namespace

SourceRecord lex_plainly(Program& program) {
  using enum TokenKind;
  const std::string_view source = program.source().value_or("");
  const std::vector<bool> opens_regexp = regexp_starts(program, source.size());
  SourceRecord found;
  Lexer lexer(source, {&found.comments, program.kind() != FileKind::module});
  std::vector<bool> brace_opened_template;
  Token token;
  for (lexer.next(token); token.kind != end; lexer.next(token)) {
    if (token.kind == close_brace && !brace_opened_template.empty()) {
      if (brace_opened_template.back()) lexer.reread_as_template(token);
      brace_opened_template.pop_back();
    } else if (token.kind != invalid && source[token.begin] == '/' && opens_regexp[token.begin]) {
      lexer.reread_as_regexp(token);
    }
    if (token.kind == open_brace || token.kind == template_head || token.kind == template_middle) {
      brace_opened_template.push_back(token.kind != open_brace);
    }
    if (token.end <= token.begin) break;
    found.tokens.push_back(token);
    if (found.tokens.size() % 65536 == 0) program.deadline().check();
  }
  return found;
}

Completion::Completion(const Highlighting& text)
    : text_(text), open_after_(text.ranges.size()), closers_(text.ranges.size(), kNone) {
  using enum TokenKind;
  TokenId open = kNone;
  for (TokenId token = 0; token < text.ranges.size(); ++token) {
    const TokenKind kind = text.kind(token);
    if (kind == open_brace || kind == open_paren || kind == open_bracket || kind == template_head) {
      open = token;
    } else if (open != kNone && (kind == close_brace || kind == close_paren ||
                                 kind == close_bracket || kind == template_tail)) {
      closers_[open] = token;
      open = open != 0 ? open_after_[open - 1] : kNone;
    }
    open_after_[token] = open;
  }
}

void Completion::complete(Extent& extent, Node last_part) const {
  using enum TokenKind;
  last_part.program().deadline().check();
  for (const TokenKind word : {word_var, word_let, word_const, word_class, word_import, word_async,
                               word_static, word_default, word_export}) {
    const TokenId before = text_.previous(extent.first);
    if (text_.is_keyword(before, word)) extent.first = before;
  }
  for (TokenId open = open_after_[extent.last]; open != kNone && open >= extent.first;
       open = open_after_[extent.last]) {
    if (closers_[open] == kNone) break;
    extent.last = closers_[open];
  }
  if (ends_in_body(last_part) && text_.kind(extent.last) == close_brace) return;
  if (text_.kind(text_.next(extent.last)) == semicolon) extent.last = text_.next(extent.last);
  extent.has_end = text_.kind(extent.last) == semicolon;
}

}  // namespace hopstage::highlight
