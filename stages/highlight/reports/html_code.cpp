// The code block: one element a line, whose texts together are exactly the source.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "schema/base/bytes.hpp"
#include "stages/highlight/reports/html.hpp"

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

// Which of 16 bytes are escaped in text, or may start a line end.
unsigned lanes_needing_care(const char* text) {
  const simde__m128i bytes = wire::load16(text);
  const auto are = [&](char byte) { return simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(byte)); };
  const simde__m128i markup = simde_mm_or_si128(simde_mm_or_si128(are('<'), are('>')), are('&'));
  const simde__m128i line_ends =
      simde_mm_or_si128(simde_mm_or_si128(are('\n'), are('\r')), are('\xE2'));
  return simde_mm_movemask_epi8(simde_mm_or_si128(simde_mm_or_si128(markup, line_ends), are('\0')));
}

// The length of the line end at the start of `rest`, as LineIndex counts them; 0 for none.
std::size_t line_end_length(std::string_view rest) {
  if (rest.front() == '\n') return 1;
  if (rest.front() == '\r') return rest.starts_with("\r\n") ? 2 : 1;
  return rest.starts_with("\u2028") || rest.starts_with("\u2029") ? 3 : 0;
}

// A short text in a fixed room. Copying all the room is quicker than copying only the text.
template <std::size_t kRoom>
class Tag {
 public:
  Tag() = default;
  explicit Tag(std::string_view text) : size_(text.copy(bytes_.data(), kRoom)) {}

  char* append_to(Buffer& out) const {
    char* const copy = out.prepare(kRoom);
    std::memcpy(copy, bytes_.data(), kRoom);
    out.commit(size_);
    return copy;
  }

 private:
  std::array<char, kRoom> bytes_{};
  std::size_t size_ = 0;
};

// What opens a line. Nine times in ten, only the last digit differs from the line before.
class LineTag {
 public:
  void append_to(Buffer& out, std::size_t line) {
    if (std::exchange(line_, line) + 1 != line || line % 10 == 0 || text_.empty()) {
      const fmt::format_int number(line);
      text_.clear();
      for (std::size_t part = 0; part < kBefore.size(); ++part) {
        text_.append(kBefore[part]).append(number.data(), number.size());
        last_digits_[part] = text_.size() - 1;
      }
      tag_ = Tag<128>(text_.append(R"("></a>)"));
    }
    char* const copy = tag_.append_to(out);
    for (const std::size_t place : last_digits_) copy[place] = static_cast<char>('0' + line % 10);
  }
  std::size_t last_line() const { return line_; }

 private:
  static constexpr std::array<std::string_view, 4> kBefore = {
      R"(<span class="line" id="L)", R"("><a href="#L)", R"(" aria-label="Line )",
      R"(" data-line=")"};

  Tag<128> tag_;
  std::string text_;
  std::array<std::size_t, 4> last_digits_{};
  std::size_t line_ = 0;
};

// `<span class="keyword`, for each aspect.
using Tags = std::array<Tag<32>, kAspectNames.size()>;
Tags tags_for(std::string_view element) {
  Tags tags;
  std::ranges::transform(kAspectNames, tags.begin(), [&](std::string_view name) {
    return Tag<32>(fmt::format("<{} class=\"{}", element, name));
  });
  return tags;
}

// Past its first lines, a page groups them so: see `.lines` in code.css.
constexpr std::size_t kGroupSize = 200;

class CodeWriter {
 public:
  CodeWriter(const Annotated& text, const OuterLinks* links, Buffer& out)
      : text_(text), links_(links), out_(out) {}

  void write_lines(std::span<const Span> lines, std::optional<std::size_t> first_line) {
    is_sample_ = !first_line;
    line_ = first_line.value_or(1);
    out_.append("<pre class=\"hopstage\"><code>");
    for (const Span line : lines) write_source(line);
    if (in_line_) out_.append("</span>");
    out_.append("</code></pre>");
  }

  void write(const Excerpt& excerpt, const PageOptions* page) {
    constexpr std::size_t kUsualGrowth = 8;
    if (excerpt.subject() != kNone) excerpt_ = &excerpt;
    if (excerpt_ == nullptr) out_.reserve(out_.size() + kUsualGrowth * text_.source.size());
    if (page != nullptr) notes_ = page->notes;
    groups_lines_ = page != nullptr && excerpt_ == nullptr;
    out_.append("<pre class=\"hopstage\"><code>");
    std::uint32_t counted_to = 0;
    for (const Piece& piece : excerpt.pieces()) {
      count_lines(text_.source.substr(counted_to, piece.begin - counted_to));
      is_asked_ = piece.is_asked;
      write_source({piece.begin, piece.end});
      counted_to = piece.end;
      const std::size_t line = line_;
      write_text(Buffer(piece.glue).padded_view(), Aspect::markup);
      line_ = line;
    }
    if (in_line_) out_.append("</span>");
    if (groups_lines_ && line_tag_.last_line() > kGroupSize) out_.append("</span>");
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
  void write_source(Span piece) {
    std::uint32_t at = piece.begin;
    TokenId token = token_from(text_, at);
    TokenId end = token_from(text_, piece.end);
    // A line may be the middle, the end or the start of a comment or a template.
    const auto write_part = [&](const Range& range) {
      const std::uint32_t begin = std::max(at, range.begin);
      write_text(text_.source.substr(at, begin - at), Aspect::symbol);
      at = std::min(range.end, piece.end);
      write_text(text_.source.substr(begin, at - begin), range.aspect);
    };
    if (token > 0 && text_.ranges[token - 1].end > at) write_part(text_.ranges[token - 1]);
    const bool ends_within = end > token && text_.ranges[end - 1].end > piece.end;
    for (end -= ends_within ? 1 : 0; token < end; ++token) {
      const Range& range = text_.ranges[token];
      if (range.aspect == Aspect::symbol) continue;
      write_plain({text_.source.data() + at, range.begin - at});
      write_token(token, range);
      at = range.end;
    }
    if (ends_within) write_part(text_.ranges[end]);
    write_text(text_.source.substr(at, piece.end - at), Aspect::symbol);
  }

  // Most stretches between words are a few harmless bytes.
  void write_plain(std::string_view text) {
    const bool is_short = in_line_ && text.size() < wire::kLanes;
    if (!is_short || (lanes_needing_care(text.data()) & ((1U << text.size()) - 1)) != 0) {
      return write_text(text, Aspect::symbol);
    }
    std::memcpy(out_.prepare(wire::kLanes), text.data(), wire::kLanes);
    out_.commit(text.size());
  }

  // A line that an excerpt adds has no number. Nor has the second piece from one line, whose id
  // must appear once.
  void start_line(bool is_added = false) {
    if (std::exchange(in_line_, true)) return;
    if (is_added || is_sample_ || line_tag_.last_line() == line_) {
      out_.append("<span class=\"line\">");
    } else {
      start_numbered_line();
    }
    if (is_asked_) out_.append(R"(<span class="asked"></span>)");
  }

  void start_numbered_line() {
    if (groups_lines_ && line_ % kGroupSize == 1 && line_ != 1) {
      if (line_ > kGroupSize + 1) out_.append("</span>");
      out_.append("<span class=\"lines\">");
    }
    line_tag_.append_to(out_, line_);
    if (notes_ != nullptr) write_note();
  }

  void write_note() {
    const auto found = notes_->lines.find(line_);
    if (found == notes_->lines.end()) return;
    out_.append(fmt::format(R"(<span class="{}" data-note=")", found->second.kind));
    append_escaped(out_, found->second.label);
    out_.append("\" title=\"");
    append_escaped(out_, found->second.title);
    out_.append("\"></span>");
  }

  // A comment or template that spans lines gets an element on each. Padding must follow the text.
  void write_text(std::string_view rest, Aspect aspect) {
    while (!rest.empty()) {
      start_line(aspect == Aspect::markup && rest.ends_with('\n'));
      if (aspect != Aspect::symbol) {
        spans_[static_cast<std::size_t>(aspect)].append_to(out_);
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
    using wire::kLanes;
    while (!rest.empty()) {
      const std::size_t reach = std::min<std::size_t>(rest.size(), kLanes);
      const std::size_t plain = std::countr_zero(lanes_needing_care(rest.data()) | 1U << reach);
      std::memcpy(out_.prepare(kLanes), rest.data(), kLanes);
      out_.commit(plain);
      rest.remove_prefix(plain);
      if (plain == reach) continue;
      if (const std::size_t length = line_end_length(rest)) return length;
      append_escaped(out_, rest.substr(0, 1));
      rest.remove_prefix(1);
    }
    return 0;
  }

  const OuterLink* outer_link(TokenId token) const {
    if (links_ == nullptr) return nullptr;
    const auto found = links_->find(token);
    return found != links_->end() ? &found->second : nullptr;
  }

  const Definition* shown_definition(const Range& range) const {
    if (range.definition == kNone) return nullptr;
    const Definition& definition = text_.definitions[range.definition];
    const bool shown = excerpt_ == nullptr || excerpt_->shows(text_.ranges[definition.token].begin);
    return shown ? &definition : nullptr;
  }

  // Names and anchors are spelled as words are, so neither holds a byte that HTML minds.
  void write_token(TokenId token, const Range& range) {
    const OuterLink* outer = outer_link(token);
    const std::string_view word(text_.source.data() + range.begin, range.end - range.begin);
    if (range.aspect < Aspect::name && outer == nullptr) return write_text(word, range.aspect);
    // What a sample does not define is most likely defined around it.
    if (is_sample_)
      return write_text(word, range.aspect == Aspect::global ? Aspect::name : range.aspect);
    const Definition* definition = shown_definition(range);
    const bool is_link = definition != nullptr || outer != nullptr;
    const Aspect aspect = outer != nullptr ? outer->aspect : range.aspect;
    start_line();
    (is_link ? anchors_ : spans_)[static_cast<std::size_t>(aspect)].append_to(out_);
    for_each_flag(range.flags, [&](std::string_view flag) {
      out_.append(' ');
      out_.append(flag);
    });
    if (definition != nullptr && definition->token == token) {
      out_.append("\" id=\"");
      out_.append(definition->anchor);
    }
    if (outer != nullptr) {
      out_.append("\" href=\"");
      append_escaped(out_, outer->href);
      out_.append("\">");
      append_escaped(out_, word);
      return out_.append("</a>");
    }
    if (is_link) {
      out_.append("\" href=\"");
      append_fragment(out_, *definition);
    }
    out_.append("\">");
    out_.append(word);
    is_link ? out_.append("</a>") : out_.append("</span>");
  }

  const Annotated& text_;
  const Excerpt* excerpt_ = nullptr;  // unless all is shown
  const OuterLinks* links_;
  const PageNotes* notes_ = nullptr;
  Buffer& out_;
  bool groups_lines_ = false;
  bool is_sample_ = false;
  bool is_asked_ = false;
  const Tags spans_ = tags_for("span");
  const Tags anchors_ = tags_for("a");
  LineTag line_tag_;
  std::size_t line_ = 1;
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

void append_fragment(Buffer& out, const Definition& definition) {
  out.append('#');
  std::string_view rest = definition.anchor;
  for (std::size_t sign = 0; (sign = rest.find('#')) != std::string_view::npos;
       rest.remove_prefix(sign + 1)) {
    out.append(rest.substr(0, sign));
    out.append("%23");
  }
  out.append(rest);
}

void write_code(const Annotated& text, const Excerpt& excerpt, const PageOptions* page,
                Buffer& out) {
  CodeWriter(text, page != nullptr ? page->links : nullptr, out).write(excerpt, page);
}

void write_block(const Annotated& text, std::span<const Span> lines,
                 std::optional<std::size_t> first_line, const OuterLinks* links, Buffer& out) {
  CodeWriter(text, links, out).write_lines(lines, first_line);
}

}  // namespace hopstage::highlight
