#include "stages/trace/viewers/query.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "schema/base/error.hpp"
#include "stages/trace/viewers/equation.hpp"

namespace hopstage::trace {
namespace {

using Form = Pattern::Form;

constexpr int kDeepestPattern = 32;
constexpr std::string_view kEndsOfName = "(= \t\r\n";
constexpr std::string_view kSpaces = " \t\r\n";

class QueryParser {
 public:
  explicit QueryParser(std::string_view text) : text_(text) {}

  Query parse() {
    Query query;
    take_word("new");
    query.name = name("a function's name");
    if (take("(")) {
      query.arguments = list(")", 0);
    } else {
      while (!at_end() && !sees("=") && !sees_word("in") && !sees_word("throws")) {
        query.arguments.members.push_back(pattern(0));
      }
    }
    query.throws = take_word("throws");
    if (query.throws && (at_end() || sees_word("in"))) {
      query.result = Pattern();
    } else if (query.throws || take("=")) {
      query.result = pattern(0);
    }
    query.has_caller = take_word("in");
    if (query.has_caller) query.caller = name("the caller's name");
    if (!at_end()) refuse("`= PATTERN`, `throws PATTERN`, `in CALLER` or the end");
    return query;
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    const std::string found = at_ < text_.size() ? quoted_excerpt(text_.substr(at_)) : "the end";
    throw Error(
        400, "bad-query",
        fmt::format("expected {} at column {} of the query, and found {}", wanted, at_ + 1, found))
        .hint("A query looks like this: insert(_, [2, ...]) = [1, _] in sort");
  }

  bool at_end() {
    at_ = std::min(text_.find_first_not_of(kSpaces, at_), text_.size());
    return at_ == text_.size();
  }

  bool sees(std::string_view mark) { return !at_end() && text_.substr(at_).starts_with(mark); }

  bool take(std::string_view mark) {
    if (!sees(mark)) return false;
    at_ += mark.size();
    return true;
  }

  bool sees_word(std::string_view keyword) {
    if (!sees(keyword)) return false;
    const std::size_t end = at_ + keyword.size();
    return end == text_.size() || kSpaces.find(text_[end]) != std::string_view::npos;
  }

  bool take_word(std::string_view keyword) { return sees_word(keyword) && take(keyword); }

  std::string word(std::string_view ends = "()[]{},:= \t\r\n") {
    at_end();
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(ends, at_), text_.size());
    return std::string(text_.substr(start, at_ - start));
  }

  std::string string() {
    const char quote = text_[at_];
    std::string json = "\"";
    for (std::size_t end = at_ + 1; end < text_.size(); ++end) {
      if (text_[end] == quote) {
        const Json value = Json::parse(json + '"', nullptr, false);
        if (!value.is_string()) break;
        at_ = end + 1;
        return value.get<std::string>();
      }
      const bool is_escape = text_[end] == '\\' && end + 1 < text_.size();
      if (is_escape) ++end;
      if (is_escape ? text_[end] != '\'' : text_[end] == '"') json += '\\';
      json += text_[end];
    }
    refuse("a complete string");
  }

  bool sees_string() { return sees("\"") || sees("'"); }

  std::optional<std::string> name(std::string_view wanted) {
    if (sees_string()) return string();
    std::string text = word(kEndsOfName);
    if (text.empty()) refuse(wanted);
    if (text == "_") return std::nullopt;
    return text;
  }

  bool take_rest() { return take("...") || take("…"); }

  Pattern list(std::string_view close, int depth) {
    Pattern pattern{.form = close == "}" ? Form::object : Form::list};
    while (!take(close)) {
      if (pattern.open || (!pattern.members.empty() && !take(","))) {
        refuse(fmt::format("{}`{}`", pattern.open ? "" : "`,` or ", close));
      }
      if ((pattern.open = take_rest())) continue;
      std::string key;
      if (pattern.form == Form::object) {
        key = sees_string() ? string() : word();
        if (!take(":")) refuse("`:`");
      }
      pattern.members.push_back(this->pattern(depth + 1));
      pattern.members.back().key = std::move(key);
    }
    return pattern;
  }

  Pattern pattern(int depth) {
    if (depth > kDeepestPattern) refuse("a pattern that is less deeply nested");
    if (take("[")) return list("]", depth);
    if (take("{")) return list("}", depth);
    if (sees_string()) return {.form = Form::string, .text = string()};
    if (take("<")) {
      Pattern function{.form = Form::object, .text = word(">")};
      if (!take(">")) refuse("`>`");
      return function;
    }
    const std::string text = word();
    if (text.empty()) refuse("a pattern");
    if (const std::optional<Pattern> simple = scalar(text)) return *simple;
    Pattern object = take("{") ? list("}", depth) : Pattern{.form = Form::object};
    if (object.members.empty() && take("(")) {
      object.members = list(")", depth).members;
      for (Pattern& message : object.members) message.key = "message";
    }
    object.text = text;
    return object;
  }

  static std::optional<Pattern> scalar(const std::string& text) {
    constexpr std::array<std::string_view, 4> kConstants = {"undefined", "null", "false", "true"};
    if (text == "_") return Pattern();
    for (std::uint32_t number = 0; number < kConstants.size(); ++number) {
      if (text == kConstants[number]) return Pattern{Form::constant, thing_code(number)};
    }
    const char* end = text.data() + text.size();
    if (std::uint32_t id = 0; text[0] == '#' && std::from_chars(&text[1], end, id).ptr == end) {
      return Pattern{Form::identity, thing_code(id)};
    }
    double number = 0;
    const char* stop = std::from_chars(text.data(), end, number).ptr;
    if (stop == end) return Pattern{.form = Form::number, .number = number};
    if (stop == text.data() || stop + 1 != end || *stop != 'n') return std::nullopt;
    return Pattern{.form = Form::bigint, .text = text.substr(0, text.size() - 1)};
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

// Recurses as deep as the pattern, which the parser has bounded.
bool matches(const TraceFile& trace, const Pattern& pattern, Seen value);

bool matches_contents(const TraceFile& trace, const Pattern& pattern, Seen value) {
  const std::optional<Contents> contents = contents_of(trace, value);
  if (!contents) return false;
  const auto matches_part = [&](const Pattern& part, Code code) {
    return matches(trace, part, {code, value.moment, value.thrown});
  };
  if (pattern.form == Form::list) {
    const std::size_t count = pattern.members.size();
    if (contents->shape != Shape::array || contents->members.size() < count) return false;
    if (!pattern.open && contents->length != count) return false;
    return std::equal(pattern.members.begin(), pattern.members.end(), contents->members.begin(),
                      [&](const Pattern& part, Contents::Member member) {
                        return matches_part(part, member.value);
                      });
  }
  if (!pattern.text.empty() && pattern.text != key_text(trace, contents->class_name)) return false;
  return std::ranges::all_of(pattern.members, [&](const Pattern& part) {
    if (contents->shape == Shape::error && part.key == "message") {
      return matches_part(part, contents->inner);
    }
    const Contents::Member* member = find_member(trace, *contents, part.key);
    return member != nullptr && matches_part(part, member->value);
  });
}

bool matches(const TraceFile& trace, const Pattern& pattern, Seen value) {
  using Type = Datum::Type;
  if (pattern.form == Form::any) return true;
  if (pattern.form == Form::constant || pattern.form == Form::identity) {
    return value.code == pattern.code;
  }
  if ((value.code & 1U) == 0) {
    return pattern.form == Form::number && pattern.number == static_cast<double>(value.code >> 1U);
  }
  const Datum datum = trace.datum(value.code);
  switch (pattern.form) {
    case Form::number:
      return datum.type == Type::number &&
             (datum.number == pattern.number ||
              (std::isnan(datum.number) && std::isnan(pattern.number)));
    case Form::string:
    case Form::bigint:
      return datum.type == (pattern.form == Form::string ? Type::string : Type::bigint) &&
             !datum.text.cut && datum.text.kept == pattern.text;
    default:
      if (datum.type != Type::function) return matches_contents(trace, pattern, value);
      return pattern.members.empty() && !pattern.text.empty() && pattern.text == datum.text.kept;
  }
}

}  // namespace

Query parse_query(std::string_view text) { return QueryParser(text).parse(); }

std::string name_in_query(const std::string& name) {
  const bool is_plain = !name.empty() && name != "_" && name != "new" && name[0] != '"' &&
                        name[0] != '\'' && name.find_first_of(kEndsOfName) == std::string::npos;
  return is_plain ? name : Json(name).dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool matches_values(const TraceFile& trace, const Query& query, const Call& call) {
  const std::vector<Pattern>& wanted = query.arguments.members;
  if (call.arguments.size() < wanted.size()) return false;
  if (!query.arguments.open && call.arguments.size() != wanted.size()) return false;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (!matches(trace, wanted[index], {call.arguments[index], call.start})) return false;
  }
  return !query.result || (call.state == (query.throws ? State::threw : State::returned) &&
                           matches(trace, *query.result, result_of(call)));
}

}  // namespace hopstage::trace
