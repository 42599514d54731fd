// The token stream and the list of definitions. They are many times the size of the source, so
// they go straight into the reply, each entry on a line of its own.

// rapidjson 1.1 finds that its stack has no room yet by adding to a null pointer.
#ifdef __clang__
#pragma clang attribute push([[clang::no_sanitize("pointer-overflow")]], apply_to = function)
#endif
#include <rapidjson/internal/stack.h>
#ifdef __clang__
#pragma clang attribute pop
#endif
#include <rapidjson/writer.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "schema/base/bytes.hpp"
#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"
#include "stages/highlight/reports/reports.hpp"

namespace hopstage::highlight {
namespace {

// rapidjson's stream. It reserves room before each value, and finds these by their names.
struct JsonStream {
  using Ch = char;
  void Put(char byte) { out.append(byte); }
  void Flush() {}
  friend void PutReserve(JsonStream& stream, std::size_t count) { stream.out.prepare(count); }
  friend void PutUnsafe(JsonStream& stream, char byte) {
    stream.out.data()[stream.out.size()] = byte;
    stream.out.commit(1);
  }

  Buffer& out;
};

// Of 16 bytes, those that are escaped in a string or are not ASCII.
unsigned lanes_to_escape(const char* text) {
  const simde__m128i bytes = wire::load16(text);
  return simde_mm_movemask_epi8(simde_mm_cmplt_epi8(bytes, simde_mm_set1_epi8(' '))) |
         wire::equal_lanes(bytes, simde_mm_set1_epi8('"')) |
         wire::equal_lanes(bytes, simde_mm_set1_epi8('\\'));
}

}  // namespace
}  // namespace hopstage::highlight

// rapidjson's hook for copying the bytes of a string that need no escape. It has reserved the room.
template <>
bool rapidjson::Writer<hopstage::highlight::JsonStream>::ScanWriteUnescapedString(
    StringStream& is, std::size_t length) {
  using hopstage::wire::kLanes;
  for (std::size_t plain = kLanes; plain == kLanes && is.Tell() + kLanes <= length;
       is.src_ += plain) {
    plain = std::countr_zero(hopstage::highlight::lanes_to_escape(is.src_) | 1U << kLanes);
    std::memcpy(os_->out.data() + os_->out.size(), is.src_, kLanes);
    os_->out.commit(plain);
  }
  return is.Tell() < length;
}

namespace hopstage::highlight {
namespace {

class JsonWriter : public rapidjson::Writer<JsonStream> {
 public:
  explicit JsonWriter(JsonStream& stream) : Writer(stream) {}

  // For text that needs no escape.
  [[gnu::always_inline]] JsonWriter& word(std::string_view plain) {
    Prefix(rapidjson::kStringType);
    char* const at = os_->out.prepare(plain.size() + 2);
    at[0] = at[plain.size() + 1] = '"';
    plain.copy(at + 1, plain.size());
    os_->out.commit(plain.size() + 2);
    return *this;
  }

  void text(std::string_view any) {
    const bool is_ascii =
        (std::accumulate(any.begin(), any.end(), char{}, std::bit_or<char>()) & 0x80) == 0;
    const auto write = [&](std::string_view valid) {
      String(valid.empty() ? "" : valid.data(), valid.size());
    };
    is_ascii ? write(any) : write(valid_utf8(any));
  }

  void start_list(const Annotated& of, std::string_view name) {
    StartObject();
    word("file").text(of.file);
    word(name).StartArray();
  }

  // The line end goes after the comma, and so cannot be put before the entry is started.
  void start_entry() {
    StartObject();
    os_->out.truncate(os_->out.size() - 1);
    os_->out.append("\n{");
  }

  void end_list() {
    os_->Put('\n');
    EndArray();
    EndObject();
    os_->Put('\n');
  }

  void flags(std::uint8_t set) {
    for_each_flag(set, [&](std::string_view flag) { word(flag); });
  }

  void place(const LineIndex& lines, std::uint32_t offset) {
    const LineIndex::Point point = lines.point(offset);
    word("position").Uint(offset);
    word("line").Uint(point.line + 1);
    word("column").Uint(point.column + 1);
  }

  void place_object(const LineIndex& lines, std::uint32_t offset) {
    StartObject();
    place(lines, offset);
    EndObject();
  }
};

// Agda counts characters, from 1.
class CharacterCounter {
 public:
  explicit CharacterCounter(std::string_view source) : source_(source) { find_continuation(0); }

  // Offsets must not go back.
  std::uint32_t at(std::size_t offset) {
    for (; next_ < offset; ++passed_) find_continuation(next_ + 1);
    return offset + 1 - passed_;
  }

 private:
  void find_continuation(std::size_t from) {
    const auto is_ascii = [&] { return simde_mm_movemask_epi8(wire::load16(&source_[from])) == 0; };
    while (from + wire::kLanes <= source_.size() && is_ascii()) from += wire::kLanes;
    next_ = std::find_if(source_.begin() + from, source_.end(), is_continuation) - source_.begin();
  }

  std::string_view source_;
  std::size_t next_ = 0;    // byte that starts no character
  std::size_t passed_ = 0;  // of such bytes
};

std::string_view note_for(std::uint8_t flags) {
  if ((flags & links::kDynamic) != 0) return "`with` or `eval` may give this name another meaning";
  return (flags & links::kUnresolved) != 0 ? "declared nowhere in this file" : "";
}

// Writes numbers of which many are the same as the one before.
class RepeatedNumber {
 public:
  // It may write past the end that it gives.
  [[gnu::flatten]] char* put(char* at, std::uint32_t number) {
    if (number != number_) {
      number_ = number;
      length_ = wire::put_number(digits_.data(), number) - digits_.data();
    }
    std::memcpy(at, digits_.data(), kUsual);
    if (length_ > kUsual) std::memcpy(at, digits_.data(), length_);
    return at + length_;
  }

 private:
  static constexpr std::size_t kUsual = 8;
  std::array<char, wire::kLongestNumber> digits_{};
  std::uint32_t number_ = kNone;
  std::size_t length_ = 0;
};

// An entry's members from `atoms` on are the same for all tokens with the same aspects and link. So
// each such ending is written once, and then copied from where it stands in the reply.
class TokenWriter {
 public:
  TokenWriter(const Annotated& text, const LineIndex& lines, Buffer& out)
      : text_(text),
        lines_(lines),
        out_(out),
        stream_{out},
        json_(stream_),
        characters_(text.source),
        site_characters_(text.definitions.size()),
        endings_(kPlainEndings + text.definitions.size()) {
    CharacterCounter sites(text.source);
    for (const DefinitionId id : text.in_order) {
      site_characters_[id] = sites.at(text.ranges[text.definitions[id].token].begin);
    }
  }

  void add(std::uint32_t offset, std::string_view run, const Range* range) {
    while (line_ < lines_.line_count() && lines_.line_start(line_) <= offset) ++line_;
    constexpr std::size_t kLongestStart = 128;
    char* at = out_.prepare(kLongestStart);
    if (!std::exchange(is_first_, false)) *at++ = ',';
    const std::size_t end = range != nullptr ? range->end : offset + run.size();
    at = character_digits_.put(put(at, "\n{\"range\":["), characters_.at(offset));
    at = character_digits_.put(put(at, ","), characters_.at(end));
    at = position_digits_.put(put(at, "],\"position\":"), offset);
    at = line_digits_.put(put(at, ",\"line\":"), line_);
    out_.commit_to(put(at, ",\"text\":"));
    add_text(run, range);
    add_ending(range != nullptr ? *range : Range{}, range == nullptr);
  }

 private:
  static constexpr std::size_t kPlainEndings = 2 * kAspectNames.size() + 1;
  struct Ending {
    std::size_t start = 0;
    std::uint32_t length = 0;
    std::uint8_t flags = 0;
  };

  static char* put(char* at, std::string_view text) {
    std::memcpy(at, text.data(), text.size());
    return at + text.size();
  }

  // Most runs are a few bytes of the source, with nothing to escape.
  void add_text(std::string_view run, const Range* range) {
    const bool is_short =
        run.size() <= wire::kLanes && (range == nullptr || range->aspect != Aspect::markup);
    if (is_short && (lanes_to_escape(run.data()) & ((1U << run.size()) - 1)) == 0) {
      char* const at = out_.prepare(wire::kLanes + 2);
      std::memcpy(at + 1, run.data(), wire::kLanes);
      at[0] = at[run.size() + 1] = '"';
      return out_.commit(run.size() + 2);
    }
    json_.Reset(stream_);
    json_.text(run);
  }

  void add_ending(const Range& range, bool is_space) {
    const bool is_link = !is_space && range.definition != kNone;
    const bool is_site =
        is_link && text_.ranges[text_.definitions[range.definition].token].begin == range.begin;
    Ending& known = endings_[is_space  ? kPlainEndings - 1
                             : is_link ? kPlainEndings + range.definition
                                       : 2 * static_cast<std::size_t>(range.aspect) +
                                             (range.from_tree ? 1 : 0)];
    if (!is_site && known.length != 0 && known.flags == range.flags) {
      char* const at = out_.prepare(known.length);
      std::memcpy(at, out_.data() + known.start, known.length);
      return out_.commit(known.length);
    }
    const std::size_t start = out_.size();
    json_.Reset(stream_);
    json_.StartObject();
    json_.word("atoms").StartArray();
    if (!is_space) json_.word(name_of(range.aspect)).flags(range.flags);
    json_.EndArray();
    json_.word("tokenBased").word(range.from_tree ? "NotOnlyTokenBased" : "TokenBased");
    json_.word("note").word(note_for(range.flags));
    json_.word("definitionSite");
    is_link ? add_site(range.definition, is_site) : void(json_.Null());
    json_.EndObject();
    out_.data()[start] = ',';  // the entry is open already
    if (!is_site) known = {start, static_cast<std::uint32_t>(out_.size() - start), range.flags};
  }

  void add_site(DefinitionId id, bool is_here) {
    json_.StartObject();
    json_.word("filepath").text(text_.file);
    json_.word("position").Uint(site_characters_[id]);
    json_.word("anchor").text(text_.definitions[id].anchor);
    json_.word("here").Bool(is_here);
    json_.EndObject();
  }

  const Annotated& text_;
  const LineIndex& lines_;
  Buffer& out_;
  JsonStream stream_;
  JsonWriter json_;
  CharacterCounter characters_;
  std::vector<std::uint32_t> site_characters_;  // by definition
  std::vector<Ending> endings_;
  RepeatedNumber character_digits_;
  RepeatedNumber position_digits_;
  RepeatedNumber line_digits_;
  std::uint32_t line_ = 0;
  bool is_first_ = true;
};

}  // namespace

void write_tokens(const Annotated& text, const Excerpt& excerpt, const LineIndex& lines,
                  Buffer& out) {
  JsonStream stream{out};
  JsonWriter json(stream);
  json.start_list(text, "tokens");
  TokenWriter tokens(text, lines, out);
  for_each_run(text, excerpt, [&](std::uint32_t offset, std::string_view run, const Range* range) {
    tokens.add(offset, run, range);
  });
  json.end_list();
}

void write_definitions(const Annotated& text, const Excerpt& excerpt, const LineIndex& lines,
                       Buffer& out) {
  std::vector<std::vector<std::uint32_t>> uses(text.definitions.size());
  for (TokenId token = 0; token < text.ranges.size(); ++token) {
    const DefinitionId id = text.ranges[token].definition;
    if (id != kNone && text.definitions[id].token != token) {
      uses[id].push_back(text.ranges[token].begin);
    }
  }
  JsonStream stream{out};
  JsonWriter json(stream);
  json.start_list(text, "definitions");
  for (const DefinitionId id : text.in_order) {
    const Definition& definition = text.definitions[id];
    if (!excerpt.shows(text.ranges[definition.token].begin)) continue;
    json.start_entry();
    json.word("name").text(definition.name);
    json.word("kind").word(name_of(definition.kind));
    json.word("anchor").text(definition.anchor);
    json.word("flags").StartArray();
    json.flags(definition.flags);
    json.EndArray();
    json.place(lines, text.ranges[definition.token].begin);
    json.word("extent").StartObject();
    json.word("begin").place_object(lines,
                                    text.ranges[text.with_comment(definition.extent.first)].begin);
    json.word("end").place_object(lines, text.ranges[definition.extent.last].end);
    json.EndObject();
    json.word("uses").StartArray();
    for (const std::uint32_t offset : uses[id]) json.place_object(lines, offset);
    json.EndArray();
    json.EndObject();
  }
  json.end_list();
}

}  // namespace hopstage::highlight
