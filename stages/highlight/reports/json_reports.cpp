// The token stream and the list of definitions. They are many times the size of the source, so
// they go straight into the reply, each entry on a line of its own.

#include <rapidjson/writer.h>

#include <algorithm>

#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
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

class JsonWriter : public rapidjson::Writer<JsonStream> {
 public:
  explicit JsonWriter(JsonStream& stream) : Writer(stream) {}

  // For text that needs no escape.
  [[gnu::always_inline]] JsonWriter& word(std::string_view plain) {
    Prefix(rapidjson::kStringType);
    char* const at = os_->out.prepare(plain.size() + 2);
    at[0] = at[plain.size() + 1] = '"';
    std::memcpy(at + 1, plain.data(), plain.size());
    os_->out.commit(plain.size() + 2);
    return *this;
  }

  void text(std::string_view any) {
    if (std::ranges::all_of(any, [](char byte) { return (byte & 0x80) == 0; })) {
      String(any.empty() ? "" : any.data(), any.size());
    } else {
      const std::string valid = valid_utf8(any);
      String(valid.data(), valid.size());
    }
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
  explicit CharacterCounter(std::string_view source) : source_(source) {}

  // Offsets must not go back.
  std::uint32_t at(std::size_t offset) {
    for (; offset_ < offset; ++offset_) count_ += (source_[offset_] & 0xC0) != 0x80 ? 1 : 0;
    return count_;
  }

 private:
  std::string_view source_;
  std::size_t offset_ = 0;
  std::uint32_t count_ = 1;
};

std::string_view note_for(std::uint8_t flags) {
  if ((flags & links::kDynamic) != 0) return "`with` or `eval` may give this name another meaning";
  return (flags & links::kUnresolved) != 0 ? "declared nowhere in this file" : "";
}

}  // namespace

void write_tokens(const Annotated& text, const Excerpt& excerpt, const LineIndex& lines,
                  Buffer& out) {
  std::vector<std::uint32_t> site_characters(text.definitions.size());
  CharacterCounter sites(text.source);
  for (const DefinitionId id : text.in_order) {
    site_characters[id] = sites.at(text.ranges[text.definitions[id].token].begin);
  }

  JsonStream stream{out};
  JsonWriter json(stream);
  json.start_list(text, "tokens");
  CharacterCounter characters(text.source);
  for_each_run(text, excerpt, [&](std::uint32_t offset, std::string_view run, const Range* range) {
    json.start_entry();
    json.word("range").StartArray();
    json.Uint(characters.at(offset));
    json.Uint(characters.at(range != nullptr ? range->end : offset + run.size()));
    json.EndArray();
    json.word("position").Uint(offset);
    json.word("line").Uint(lines.point(offset).line + 1);
    json.word("text").text(run);
    json.word("atoms").StartArray();
    if (range != nullptr) json.word(name_of(range->aspect)).flags(range->flags);
    json.EndArray();
    json.word("tokenBased")
        .word(range != nullptr && range->from_tree ? "NotOnlyTokenBased" : "TokenBased");
    json.word("note").word(note_for(range != nullptr ? range->flags : 0));
    json.word("definitionSite");
    if (range == nullptr || range->definition == kNone) {
      json.Null();
    } else {
      const Definition& definition = text.definitions[range->definition];
      json.StartObject();
      json.word("filepath").text(text.file);
      json.word("position").Uint(site_characters[range->definition]);
      json.word("anchor").text(definition.anchor);
      json.word("here").Bool(text.ranges[definition.token].begin == offset);
      json.EndObject();
    }
    json.EndObject();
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
