// The token stream and the list of definitions. Each entry is written by itself, on a line of its
// own, so a large file never becomes one large JSON value in memory.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "stages/highlight/reports/reports.hpp"

namespace hopstage::highlight {
namespace {

using nlohmann::json;

class ListWriter {
 public:
  ListWriter(const Annotated& text, std::string_view list, Buffer& out) : out_(out) {
    out.append("{\"file\":" + json(valid_utf8(text.file)).dump() + "," + json(list).dump() + ":[");
  }

  void add(const json& entry) {
    out_.append(std::exchange(separator_, ",\n"));
    out_.append(entry.dump(-1, ' ', false, json::error_handler_t::replace));
  }

  void finish() { out_.append("\n]}\n"); }

 private:
  Buffer& out_;
  std::string_view separator_ = "\n";
};

// Agda counts characters, from 1.
class CharacterCounter {
 public:
  explicit CharacterCounter(std::string_view source) : source_(source) {}

  // Offsets must not go back.
  std::size_t at(std::size_t offset) {
    const std::string_view passed = source_.substr(offset_, offset - offset_);
    offset_ = offset;
    return count_ += std::ranges::count_if(passed, [](char byte) { return (byte & 0xC0) != 0x80; });
  }

 private:
  std::string_view source_;
  std::size_t offset_ = 0;
  std::size_t count_ = 1;
};

json place(const LineIndex& lines, std::size_t offset) {
  const LineIndex::Point point = lines.point(offset);
  json entry;
  entry["position"] = offset;
  entry["line"] = point.line + 1;
  entry["column"] = point.column + 1;
  return entry;
}

std::string_view note_for(std::uint8_t flags) {
  if ((flags & links::kDynamic) != 0) return "`with` or `eval` may give this name another meaning";
  return (flags & links::kUnresolved) != 0 ? "declared nowhere in this file" : "";
}

}  // namespace

void write_tokens(const Annotated& text, const Excerpt& excerpt, const LineIndex& lines,
                  Buffer& out) {
  std::vector<std::size_t> site_characters(text.definitions.size());
  CharacterCounter sites(text.source);
  for (const DefinitionId id : text.in_order) {
    site_characters[id] = sites.at(text.ranges[text.definitions[id].token].begin);
  }

  // One value is filled again and again, which saves making its members for each token.
  json entry = {{"range", {0, 0}},        {"position", 0},    {"line", 0},  {"text", ""},
                {"atoms", json::array()}, {"tokenBased", ""}, {"note", ""}, {"definitionSite", {}}};
  json site = {
      {"filepath", valid_utf8(text.file)}, {"position", 0}, {"anchor", ""}, {"here", false}};
  const auto set_text = [](json& value, std::string_view to) {
    value.get_ref<std::string&>() = to;
  };
  ListWriter list(text, "tokens", out);
  CharacterCounter characters(text.source);
  for_each_run(text, excerpt, [&](std::uint32_t offset, std::string_view run, const Range* range) {
    entry["range"][0] = characters.at(offset);
    entry["range"][1] = characters.at(range != nullptr ? range->end : offset + run.size());
    entry["position"] = offset;
    entry["line"] = lines.point(offset).line + 1;
    set_text(entry["text"], run);
    const bool from_tree = range != nullptr && range->from_tree;
    set_text(entry["tokenBased"], from_tree ? "NotOnlyTokenBased" : "TokenBased");
    set_text(entry["note"], note_for(range != nullptr ? range->flags : 0));
    json& atoms = entry["atoms"];
    atoms.clear();
    if (range != nullptr) {
      atoms.emplace_back(name_of(range->aspect));
      for_each_flag(range->flags, [&](std::string_view flag) { atoms.emplace_back(flag); });
    }
    if (range == nullptr || range->definition == kNone) return list.add(entry);
    const Definition& definition = text.definitions[range->definition];
    site["position"] = site_characters[range->definition];
    site["here"] = text.ranges[definition.token].begin == offset;
    set_text(site["anchor"], definition.anchor);
    entry["definitionSite"].swap(site);
    list.add(entry);
    entry["definitionSite"].swap(site);
  });
  list.finish();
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
  ListWriter list(text, "definitions", out);
  for (const DefinitionId id : text.in_order) {
    const Definition& definition = text.definitions[id];
    if (!excerpt.shows(text.ranges[definition.token].begin)) continue;
    const links::Extent& extent = definition.extent;
    json entry = place(lines, text.ranges[definition.token].begin);
    entry["name"] = definition.name;
    entry["kind"] = name_of(definition.kind);
    entry["anchor"] = definition.anchor;
    entry["extent"]["begin"] = place(lines, text.ranges[text.with_comment(extent.first)].begin);
    entry["extent"]["end"] = place(lines, text.ranges[extent.last].end);
    entry["flags"] = entry["uses"] = json::array();
    for_each_flag(definition.flags, [&](std::string_view flag) { entry["flags"].push_back(flag); });
    for (const std::uint32_t offset : uses[id]) entry["uses"].push_back(place(lines, offset));
    list.add(entry);
  }
  list.finish();
}

}  // namespace hopstage::highlight
