// Numbers, strings, regular expressions and template literals.

#include <fmt/core.h>

#include "schema/base/text.hpp"
#include "schema/parse/literals.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

namespace {

constexpr std::size_t kNowhere = DecodedText::kNowhere;
constexpr std::string_view kNotUtf8 = "this text is not UTF-8: save the file as UTF-8";

}  // namespace

Node Reader::read_number() {
  const std::string_view text = text_of(token_);
  if (context_.strict && has_leading_zero(text)) {
    fail(token_.begin, "a number cannot start with 0 in strict mode: write octal as 0o17");
  }
  Value value;
  if (at(bigint)) {
    const auto digits = bigint_digits(text);
    if (!digits) {
      fail_unsupported(token_.begin,
                       fmt::format("BigInts of more than {} digits that are not decimal",
                                   kMostBigintDigitsToConvert));
    }
    value = program_.big(*digits);
  } else {
    const auto parsed = number_value(text);
    const auto* whole = std::get_if<std::int64_t>(&parsed);
    value = whole != nullptr ? program_.integer(*whole) : program_.real(std::get<double>(parsed));
  }
  return read_token_as(is_legacy_octal(text) ? J2SOctalNumber : J2SNumber, {{Field::val, value}});
}

// hopc makes `-1` one number. Null where that would change the meaning, as for `+1n`, which throws.
Node Reader::fold_sign(Offset at, bool negate, Node number) {
  Value value = number.get(Field::val);
  if (value.is(Kind::big)) {
    const std::string_view digits = program_.text(value);
    if (!negate || digits == "0" || digits.starts_with('-')) return {};
    value = program_.big(fmt::format("-{}", digits));
  } else if (const double real = program_.number_of(value); value.is(Kind::real) || real == 0) {
    value = program_.real(negate ? -real : real);
  } else if (negate) {
    value = program_.integer(-program_.integer_of(value));
  }
  return tree_.make(J2SNumber, at, {{Field::val, value}});
}

Node Reader::read_string() {
  const std::string_view text = text_of(token_).substr(1, token_.end - token_.begin - 2);
  if (!token_.needs_decoding)
    return read_token_as(J2SString, {{Field::val, program_.string(text)}});

  const DecodedText decoded = decode_text(text);
  const Offset first = token_.begin + 1;
  const bool octal = decoded.octal_escape != kNowhere;
  if (decoded.bad_byte != kNowhere) fail(first + decoded.bad_byte, kNotUtf8);
  if (decoded.bad_escape != kNowhere) fail(first + decoded.bad_escape, "this escape is malformed");
  if (octal && context_.strict) {
    fail(first + decoded.octal_escape, "strict mode has no octal escapes: write \\x or \\u");
  }
  // hopc places a string that has an escape just after its quote.
  const bool escaped = text.find('\\') != kNowhere;
  const Node node = tree_.string(advance() + (escaped ? 1 : 0), decoded.value);
  if (octal) {
    node.set(Field::escape, tree_.list({tree_.symbol("escape"), tree_.symbol("octal")}));
  } else if (escaped) {
    node.set(Field::escape, tree_.list({tree_.symbol("escape")}));
  }
  return ended(first - 1, node);
}

Node Reader::read_regexp() {
  lexer_.reread_as_regexp(token_);
  if (at(invalid)) refuse_invalid_token();
  const std::string_view text = text_of(token_);
  if (!is_valid_utf8(text)) fail(token_.begin, kNotUtf8);
  const std::size_t close = text.rfind('/');
  const std::string_view flags = text.substr(close + 1);
  for (std::size_t index = 0; index < flags.size(); ++index) {
    if (std::string_view("dgimsuvy").find(flags[index]) == kNowhere ||
        flags.find(flags[index]) != index) {
      fail(token_.begin + close + 1 + index,
           "this flag of a regular expression is unknown or repeated");
    }
  }
  return read_token_as(J2SRegExp, {{Field::val, program_.string(text.substr(1, close - 1))},
                                   {Field::flags, program_.string(flags)}});
}

std::string_view Reader::template_text() const {
  const std::string_view text = text_of(token_).substr(1);
  return text.substr(0, text.size() - (at(template_head) || at(template_middle) ? 2 : 1));
}

Node Reader::cooked_template_text(bool tagged) {
  const Offset first = token_.begin + 1;
  if (!token_.needs_decoding) return tree_.string(first, template_text());
  const DecodedText decoded = decode_text(with_plain_line_ends(template_text()));
  if (decoded.bad_byte != kNowhere) fail(first, kNotUtf8);
  if (decoded.bad_escape == kNowhere && decoded.octal_escape == kNowhere) {
    return tree_.string(first, decoded.value);
  }
  if (tagged) return tree_.undefined(first);
  const DecodedText as_written = decode_text(template_text());
  fail(first + std::min(as_written.bad_escape, as_written.octal_escape),
       "this escape is malformed, or octal, which a template forbids");
}

// Passes a piece of text, and pushes the expression after it. False after the last piece.
bool Reader::read_template_gap() {
  const bool more = at(template_head) || at(template_middle);
  advance();
  if (!more) return false;
  stack_.push_back(read_expression());
  if (!at(close_brace)) fail_expected("`}`");
  lexer_.reread_as_template(token_);
  if (at(invalid)) refuse_invalid_token();
  return true;
}

Node Reader::read_template() {
  if (at(template_whole)) {
    const Node text = cooked_template_text(false);
    return ended(advance(), text);
  }
  const Offset start = token_.begin + 1;
  const std::size_t first = stack_.size();
  do {
    const Offset text_at = token_.begin + 1;
    const Span text{text_at, static_cast<Offset>(text_at + template_text().size())};
    stack_.push_back(tree_.with_span(cooked_template_text(false), text));
  } while (read_template_gap());
  return ended(start - 1, tree_.make(J2STemplate, start, {{Field::exprs, pop_list(first)}}));
}

Node Reader::read_tagged_template(Offset at, Node tag) {
  std::vector<Value> cooked;
  std::vector<Value> raw;
  const std::size_t first = stack_.size();
  do {
    const Node text = cooked_template_text(true);
    cooked.push_back(text.is(J2SString) ? text.get(Field::val) : kFalse);
    raw.push_back(program_.string(with_plain_line_ends(template_text())));
  } while (read_template_gap());
  return ended(tag, tree_.make(J2STaggedTemplate, at,
                               {{Field::tag, tag},
                                {Field::strings, program_.list(cooked)},
                                {Field::raw, program_.list(raw)},
                                {Field::exprs, pop_list(first)}}));
}

}  // namespace hopstage::parse
