// The code block: one element a line, whose texts together are exactly the source.

#include <algorithm>
#include <charconv>
#include <utility>

#include "stages/highlight/html.hpp"

namespace hopstage::highlight {
namespace {

// HTML reads a raw CR as LF and drops NUL, so both are written as references.
std::string_view reference_for(char byte) {
  switch (byte) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return "&quot;";
    case '\r':
      return "&#13;";
    case '\0':
      return "&#xFFFD;";
    default:
      return {};
  }
}

// The bytes that are escaped in text, or that may start a line end.
constexpr auto kNeedsCare = [] {
  std::array<bool, 256> table{};
  for (const unsigned char byte : {'&', '<', '>', '\r', '\n', '\0', '\xE2'}) table[byte] = true;
  return table;
}();

// The length of the line end at the start of `rest`, as LineIndex counts them; 0 for none.
std::size_t line_end_length(std::string_view rest) {
  if (rest.front() == '\n') return 1;
  if (rest.front() == '\r') return rest.starts_with("\r\n") ? 2 : 1;
  return rest.starts_with("\u2028") || rest.starts_with("\u2029") ? 3 : 0;
}

class CodeWriter {
 public:
  CodeWriter(const Highlighting& text, const Excerpt& excerpt, const OuterLinks* links, Buffer& out)
      : text_(text), excerpt_(excerpt), links_(links), out_(out) {}

  void write() {
    out_.append("<pre class=\"hopstage\"><code>");
    std::uint32_t counted_to = 0;
    for (const Piece& piece : excerpt_.pieces()) {
      count_lines(text_.source.substr(counted_to, piece.begin - counted_to));
      write_source(piece);
      counted_to = piece.end;
      const std::size_t line = line_;
      write_text(piece.glue, Aspect::markup);
      line_ = line;
    }
    if (in_line_) out_.append("</span>");
    out_.append("</code></pre>\n");
  }

 private:
  void count_lines(std::string_view skipped) {
    while (!skipped.empty()) {
      const std::size_t length = line_end_length(skipped);
      line_ += length != 0 ? 1 : 0;
      skipped.remove_prefix(std::max<std::size_t>(length, 1));
    }
  }

  // Punctuation and space get no element, so they go out in one stretch.
  void write_source(const Piece& piece) {
    std::uint32_t at = piece.begin;
    for (TokenId token = token_from(text_, at);
         token < text_.ranges.size() && text_.ranges[token].begin < piece.end; ++token) {
      const Range& range = text_.ranges[token];
      if (range.aspect == Aspect::symbol) continue;
      write_text({text_.source.data() + at, range.begin - at}, Aspect::symbol);
      write_token(token, range);
      at = range.end;
    }
    write_text(text_.source.substr(at, piece.end - at), Aspect::symbol);
  }

  // Two pieces of an excerpt may come from one line, whose id must appear once.
  void start_line() {
    if (std::exchange(in_line_, true)) return;
    if (std::exchange(last_numbered_, line_) == line_) return out_.append("<span class=\"line\">");
    std::array<char, 20> digits{};
    const std::string_view number(digits.data(),
                                  std::to_chars(digits.begin(), digits.end(), line_).ptr);
    char* to = out_.prepare(160);
    const auto put = [&](std::string_view part) { to = std::ranges::copy(part, to).out; };
    put(R"(<span class="line" id="L)");
    put(number);
    put(R"("><a href="#L)");
    put(number);
    put(R"(" data-line=")");
    put(number);
    put(R"("></a>)");
    out_.commit_to(to);
  }

  void write_classes(Aspect aspect, std::uint8_t flags) {
    out_.append(name_of(aspect));
    for_each_flag(flags, [&](std::string_view flag) {
      out_.append(' ');
      out_.append(flag);
    });
  }

  // A comment or template that spans lines gets an element on each.
  void write_text(std::string_view rest, Aspect aspect) {
    while (!rest.empty()) {
      start_line();
      if (aspect != Aspect::symbol) {
        out_.append("<span class=\"");
        out_.append(name_of(aspect));
        out_.append("\">");
      }
      const std::size_t line_end = write_to_line_end(rest);
      if (aspect != Aspect::symbol) out_.append("</span>");
      if (line_end == 0) return;
      if (rest.front() == '\n') {
        out_.append("\n</span>");
      } else {
        append_escaped(out_, rest.substr(0, line_end));
        out_.append("</span>");
      }
      rest.remove_prefix(line_end);
      in_line_ = false;
      ++line_;
    }
  }

  // Leaves `rest` at the line end, and gives its length; 0 if the text ran out first.
  std::size_t write_to_line_end(std::string_view& rest) {
    for (;;) {
      std::size_t plain = 0;
      while (plain < rest.size() && !kNeedsCare[static_cast<unsigned char>(rest[plain])]) ++plain;
      out_.append(rest.substr(0, plain));
      rest.remove_prefix(plain);
      if (rest.empty()) return 0;
      if (const std::size_t length = line_end_length(rest)) return length;
      append_escaped(out_, rest.substr(0, 1));
      rest.remove_prefix(1);
    }
  }

  const OuterLink* outer_link(TokenId token) const {
    if (links_ == nullptr) return nullptr;
    const auto found = links_->find(token);
    return found != links_->end() ? &found->second : nullptr;
  }

  // Names and anchors are spelled as words are, so neither holds a byte that HTML minds.
  void write_token(TokenId token, const Range& range) {
    const OuterLink* outer = outer_link(token);
    if (range.aspect < Aspect::name && outer == nullptr) {
      return write_text(text_.text(token), range.aspect);
    }
    const Definition* definition =
        range.definition != kNone ? &text_.definitions[range.definition] : nullptr;
    if (definition != nullptr && !excerpt_.shows(text_.ranges[definition->token].begin)) {
      definition = nullptr;
    }
    const bool is_link = definition != nullptr || outer != nullptr;
    start_line();
    out_.append(is_link ? std::string_view("<a class=\"") : std::string_view("<span class=\""));
    write_classes(outer != nullptr ? outer->aspect : range.aspect, range.flags);
    if (definition != nullptr && definition->token == token) {
      out_.append("\" id=\"");
      out_.append(definition->anchor);
    }
    if (outer != nullptr) {
      out_.append("\" href=\"");
      append_escaped(out_, outer->href);
    } else if (definition != nullptr && definition->anchor.find('#') != std::string::npos) {
      out_.append("\" href=\"");
      out_.append(fragment_for(*definition));
    } else if (definition != nullptr) {
      out_.append("\" href=\"#");
      out_.append(definition->anchor);
    }
    out_.append("\">");
    if (outer != nullptr) {
      append_escaped(out_, text_.text(token));
    } else {
      out_.append(text_.text(token));
    }
    out_.append(is_link ? std::string_view("</a>") : std::string_view("</span>"));
  }

  const Highlighting& text_;
  const Excerpt& excerpt_;
  const OuterLinks* links_;
  Buffer& out_;
  std::size_t line_ = 1;
  std::size_t last_numbered_ = 0;
  bool in_line_ = false;
};

}  // namespace

void append_escaped(Buffer& out, std::string_view text) {
  for (const char byte : text) {
    const std::string_view reference = reference_for(byte);
    if (reference.empty()) {
      out.append(byte);
    } else {
      out.append(reference);
    }
  }
}

std::string fragment_for(const Definition& definition) {
  std::string fragment = "#";
  for (const char letter : definition.anchor) {
    fragment += letter == '#' ? std::string_view("%23") : std::string_view(&letter, 1);
  }
  return fragment;
}

void write_code(const Highlighting& text, const Excerpt& excerpt, const OuterLinks* links,
                Buffer& out) {
  CodeWriter(text, excerpt, links, out).write();
}

}  // namespace hopstage::highlight
