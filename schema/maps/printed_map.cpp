#include "schema/maps/printed_map.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "schema/graph/walker.hpp"
#include "schema/maps/map_urls.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage {
namespace {

// A runtime is a statement of the top level that is new all through, and that its stage placed at
// the start of the program for want of any true place.
std::vector<bool> runtime_nodes(Program& program) {
  std::vector<bool> in_runtime(program.node_count());
  const Node root = program.root();
  for (const Node statement : root.children(Field::nodes)) {
    if (!program.is_new(statement) || (!program.equal(statement.loc(), root.loc()) &&
                                       !program.equal(statement.loc(), program.position(0)))) {
      continue;
    }
    std::vector<Node> parts;
    for (Cursor cursor(statement); cursor.next();) {
      if (cursor.entering()) parts.push_back(cursor.node());
    }
    if (!std::ranges::all_of(parts, [&](Node part) { return program.is_new(part); })) continue;
    for (const Node part : parts) in_runtime[part.id()] = true;
  }
  return in_runtime;
}

class PrintedMap {
 public:
  PrintedMap(Program& program, std::string_view printed)
      : source_(program.source().value_or("")),
        record_(source_record(program)),
        source_lines_(program.lines()),
        printed_lines_(printed),
        in_runtime_(runtime_nodes(program)) {}

  SourceMap of(const std::vector<Mapping>& mappings) && {
    for (const Mapping& mapping : mappings) {
      if (mapping.source >= source_.size() || (mapping.node && in_runtime_[mapping.node.id()])) {
        add_nowhere(mapping.printed);
      } else if (mapping.kept != 0) {
        add_kept(mapping);
      } else {
        add_reprinted(mapping);
      }
    }
    return std::move(map_);
  }

 private:
  // Of several at one place, the last stands.
  void add(const SourceMap::Segment& segment, std::size_t printed) {
    if (std::exchange(last_printed_, printed) == printed) map_.segments.pop_back();
    map_.segments.push_back(segment);
  }

  void add_nowhere(std::size_t printed) {
    if (!map_.segments.empty() && map_.segments.back().source == SourceMap::kNone) return;
    add({printed_lines_.point(printed)}, printed);
  }

  void add_place(std::size_t printed, std::size_t source, std::uint32_t name) {
    add({printed_lines_.point(printed), 0, source_lines_.point(source), name}, printed);
  }

  void add_kept(const Mapping& run) {
    for (std::size_t index = record_.token_from(run.source); index < record_.tokens.size();
         ++index) {
      const Token& token = record_.tokens[index];
      if (token.begin >= run.source + run.kept) break;
      add_place(run.printed + (token.begin - run.source), token.begin, name_of(token));
    }
  }

  // A node that a stage merely put at a name's position does not stand for that name.
  void add_reprinted(const Mapping& mapping) {
    const std::size_t index = record_.token_from(mapping.source);
    const Node node = mapping.node;
    const bool named = index < record_.tokens.size() &&
                       record_.tokens[index].begin == mapping.source &&
                       (!node || !node.program().is_new(node));
    add_place(mapping.printed, mapping.source,
              named ? name_of(record_.tokens[index]) : SourceMap::kNone);
  }

  std::uint32_t name_of(const Token& token) {
    using enum TokenKind;
    const bool is_keyword = token.kind == word_let || token.kind == word_async ||
                            token.kind == word_await || token.kind == word_yield ||
                            token.kind == word_static;
    if (token.kind != private_name && (!is_name(token.kind) || is_keyword)) return SourceMap::kNone;
    const std::string_view text = source_.substr(token.begin, token.end - token.begin);
    const auto [entry, is_first] = names_.try_emplace(text, map_.names.size());
    if (is_first) map_.names.emplace_back(text);
    return entry->second;
  }

  std::string_view source_;
  const SourceRecord& record_;
  const LineIndex& source_lines_;
  LineIndex printed_lines_;
  std::vector<bool> in_runtime_;
  std::unordered_map<std::string_view, std::uint32_t> names_;
  std::size_t last_printed_ = Mapping::kNowhere;
  SourceMap map_;
};

}  // namespace

void remove_kept_text(Span cut, Buffer& printed, std::vector<Mapping>& mappings) {
  const auto run = std::ranges::find_if(mappings, [&](const Mapping& mapping) {
    return mapping.source <= cut.begin && cut.end <= mapping.source + mapping.kept;
  });
  if (run == mappings.end()) return;
  const std::size_t from = run->printed + (cut.begin - run->source);
  std::size_t size = cut.end - cut.begin;
  // A line that holds nothing else goes too.
  const std::string_view rest = printed.view().substr(from + size);
  if (from == 0 || printed.view()[from - 1] == '\n') {
    if (rest.starts_with('\n') || rest.starts_with("\r\n")) size += rest.find('\n') + 1;
  }
  std::memmove(printed.data() + from, printed.data() + from + size, printed.size() - from - size);
  printed.truncate(printed.size() - size);
  for (auto later = run + 1; later != mappings.end(); ++later) {
    later->printed = std::max(later->printed, from + size) - size;
  }
}

SourceMap map_printed(Program& program, std::string_view printed,
                      const std::vector<Mapping>& mappings, std::string source_url) {
  SourceMap map = PrintedMap(program, printed).of(mappings);
  map.sources.push_back({std::move(source_url), std::string(program.source().value_or(""))});
  return map;
}

SourceMap compose(SourceMap map, SourceMap earlier) {
  const std::string middle = map.sources.front().url.value_or("");
  map.sources = std::move(earlier.sources);
  for (SourceMap::Source& source : map.sources) {
    if (source.url) source.url = resolve_url(middle, *source.url);
  }

  std::vector<std::string> names;
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  const auto number_of = [&](const std::string& name) {
    const auto [entry, is_first] = numbers.try_emplace(name, names.size());
    if (is_first) names.push_back(name);
    return entry->second;
  };
  for (SourceMap::Segment& segment : map.segments) {
    const SourceMap::Segment* found =
        segment.source != SourceMap::kNone ? earlier.find(segment.original) : nullptr;
    if (found == nullptr) {
      segment = {segment.generated};
      continue;
    }
    // A name belongs to one token, and the earlier map may know what that was called before.
    std::uint32_t name = SourceMap::kNone;
    if (found->generated.column == segment.original.column) {
      if (found->name != SourceMap::kNone) {
        name = number_of(earlier.names[found->name]);
      } else if (segment.name != SourceMap::kNone) {
        name = number_of(map.names[segment.name]);
      }
    }
    segment = {segment.generated, found->source, found->original, name};
  }
  map.names = std::move(names);
  return map;
}

}  // namespace hopstage
