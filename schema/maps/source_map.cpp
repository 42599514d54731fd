#include "schema/maps/source_map.hpp"

#include <algorithm>
#include <array>
#include <boost/iterator/transform_iterator.hpp>
#include <limits>
#include <nlohmann/json.hpp>

#include "schema/base/error.hpp"
#include "schema/base/memory_account.hpp"
#include "schema/base/text.hpp"

namespace hopstage {
namespace {

using Segment = SourceMap::Segment;

// A number has five bits to a digit, lowest first, with its sign in the very lowest.
constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::uint64_t kMore = 32;
constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();

// Generated column, source, original line, original column and name. Each is written as its
// difference from the one before.
using Numbers = std::array<std::int64_t, 5>;

std::uint64_t order_of(LineIndex::Point point) {
  return std::uint64_t{point.line} << 32U | point.column;
}
std::uint64_t segment_order(const Segment& segment) { return order_of(segment.generated); }

[[noreturn]] void refuse_map(std::string cause) {
  throw Error(422, "bad-source-map", std::move(cause));
}

void append_vlq(std::int64_t number, std::string& out) {
  auto bits = static_cast<std::uint64_t>(number < 0 ? -number * 2 + 1 : number * 2);
  for (; bits >= kMore; bits /= kMore) out += kDigits[bits % kMore + kMore];
  out += kDigits[bits];
}

std::int64_t take_vlq(std::string_view& text) {
  std::uint64_t bits = 0;
  for (unsigned shift = 0;; shift += 5) {
    const std::size_t digit = text.empty() ? std::string_view::npos : kDigits.find(text.front());
    if (digit == std::string_view::npos || shift > 32) refuse_map("`mappings` has a bad number");
    text.remove_prefix(1);
    bits |= (digit % kMore) << shift;
    if (digit < kMore) break;
  }
  const auto size = static_cast<std::int64_t>(bits / 2);
  return bits % 2 == 0 ? size : -size;
}

std::string encode_segments(const std::vector<Segment>& segments) {
  std::string text;
  Numbers last{};
  std::uint32_t line = 0;
  std::size_t count = 0;
  for (const auto& [generated, source, original, name] : segments) {
    if (generated.line > line) {
      text.append(generated.line - std::exchange(line, generated.line), ';');
      last[0] = 0;
    } else if (!text.empty()) {
      text += ',';
    }
    const Numbers numbers{generated.column, source, original.line, original.column, name};
    count = name != SourceMap::kNone ? 5 : 4;
    if (source == SourceMap::kNone) count = 1;
    for (std::size_t index = 0; index < count; ++index) {
      append_vlq(numbers[index] - last[index], text);
      last[index] = numbers[index];
    }
  }
  // Node misreads a segment of one number at the very end.
  if (count == 1) text += ';';
  return text;
}

// Appends one plain map, whose generated code starts at `start`.
class SectionReader {
 public:
  SectionReader(SourceMap& map, LineIndex::Point start)
      : map_(map), start_(start), sources_(map.sources.size()), names_(map.names.size()) {}

  void read(const nlohmann::json& section) {
    read_sources(section);
    for (const auto& name : list(section, "names")) map_.names.push_back(name.get<std::string>());
    read_segments(section.at("mappings").get_ref<const std::string&>());
  }

 private:
  static const nlohmann::json::array_t& list(const nlohmann::json& section, const char* key) {
    static const nlohmann::json::array_t kEmpty;
    const auto found = section.find(key);
    if (found == section.end() || found->is_null()) return kEmpty;
    return found->get_ref<const nlohmann::json::array_t&>();
  }

  void read_sources(const nlohmann::json& section) {
    const auto given = section.find("sourceRoot");
    std::string root =
        given != section.end() && given->is_string() ? given->get<std::string>() : "";
    if (!root.empty() && !root.ends_with('/')) root += '/';
    const auto& urls = list(section, "sources");
    const auto& contents = list(section, "sourcesContent");
    for (std::size_t index = 0; index < urls.size(); ++index) {
      SourceMap::Source& source = map_.sources.emplace_back();
      if (!urls[index].is_null()) source.url = root + urls[index].get<std::string>();
      if (index < contents.size() && contents[index].is_string()) {
        source.content = contents[index].get<std::string>();
      }
      // A long root before each of many sources would outgrow the map's text.
      if (root.size() * index > kLargest / 16) refuse_map("`sourceRoot` is too long");
    }
    for (const auto& index : list(section, "ignoreList")) {
      if (!index.is_number_unsigned() || index.get<std::size_t>() >= urls.size()) continue;
      map_.sources[sources_ + index.get<std::size_t>()].ignored = true;
    }
  }

  void read_segments(std::string_view text) {
    Numbers now{start_.column};
    for (std::uint32_t line = start_.line; !text.empty();) {
      std::size_t count = 0;
      for (; !text.empty() && text.front() != ',' && text.front() != ';'; ++count) {
        if (count == now.size()) refuse_map("a segment of `mappings` has over 5 numbers");
        now[count] += take_vlq(text);
        if (now[count] < 0 || now[count] > kLargest) refuse_map("`mappings` leaves its range");
      }
      if (count != 0) add_segment(line, now, count);
      if (text.starts_with(';')) {
        ++line;
        now[0] = 0;
      }
      if (!text.empty()) text.remove_prefix(1);
    }
  }

  void add_segment(std::uint32_t line, const Numbers& now, std::size_t count) {
    const auto at = [&](std::size_t index) { return static_cast<std::uint32_t>(now[index]); };
    Segment& segment = map_.segments.emplace_back(Segment{{line, at(0)}});
    if (count == 1) return;
    if (count < 4) refuse_map("a segment of `mappings` has 2 or 3 numbers");
    segment.source = sources_ + at(1);
    segment.original = {at(2), at(3)};
    if (segment.source >= map_.sources.size()) refuse_map("`mappings` runs past `sources`");
    if (count == 4) return;
    segment.name = names_ + at(4);
    if (segment.name >= map_.names.size()) refuse_map("`mappings` runs past `names`");
  }

  SourceMap& map_;
  LineIndex::Point start_;
  std::uint32_t sources_;  // how many earlier sections had
  std::uint32_t names_;
};

}  // namespace

const Segment* SourceMap::find(LineIndex::Point generated) const {
  const auto later = std::ranges::upper_bound(segments, order_of(generated), {}, segment_order);
  if (later == segments.begin()) return nullptr;
  const Segment& segment = later[-1];
  return segment.generated.line == generated.line && segment.source != kNone ? &segment : nullptr;
}

SourceMap read_source_map(std::string_view json) try {
  // A server may put this line first, so that the map cannot be run as a script.
  if (json.starts_with(")]}'")) json.remove_prefix(std::min(json.find('\n'), json.size()));
  // The parser has no other place where a request can be stopped for its memory.
  const auto checked = [](char byte) {
    MemoryAccount::check();
    return byte;
  };
  const nlohmann::json whole =
      nlohmann::json::parse(boost::make_transform_iterator(json.begin(), checked),
                            boost::make_transform_iterator(json.end(), checked));
  if (whole.at("version") != 3) refuse_map("its `version` is not 3");
  SourceMap map;
  if (!whole.contains("sections")) {
    SectionReader(map, {0, 0}).read(whole);
  } else {
    for (const auto& section : whole.at("sections")) {
      const auto& offset = section.at("offset");
      const auto number = [&](const char* key) -> std::uint32_t {
        const nlohmann::json& given = offset.at(key);
        if (given.is_number_unsigned() && given.get<std::uint64_t>() <= kLargest) return given;
        refuse_map(std::string("a section's `") + key + "` is not a whole number in range");
      };
      SectionReader(map, {number("line"), number("column")}).read(section.at("map"));
    }
  }
  if (!std::ranges::is_sorted(map.segments, {}, segment_order)) {
    std::ranges::sort(map.segments, {}, segment_order);
  }
  return map;
} catch (const nlohmann::json::exception& error) {
  const std::string_view cause = error.what();
  refuse_map(printable(cause.substr(cause.find(' ') + 1, 200)));
}

std::string source_map_json(const SourceMap& map) {
  using Json = nlohmann::ordered_json;
  const auto text = [](const auto& given) { return given ? Json(valid_utf8(*given)) : Json(); };
  Json urls = Json::array();
  Json contents = Json::array();
  Json ignored = Json::array();
  for (const SourceMap::Source& source : map.sources) {
    if (source.ignored) ignored.push_back(urls.size());
    urls.push_back(text(source.url));
    contents.push_back(text(source.content));
  }
  Json json = {{"version", 3}};
  if (!map.file.empty()) json["file"] = map.file;
  json["sources"] = std::move(urls);
  json["sourcesContent"] = std::move(contents);
  if (!ignored.empty()) json["ignoreList"] = std::move(ignored);
  json["names"] = map.names;
  json["mappings"] = encode_segments(map.segments);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace hopstage
