#include "stages/trace/reader/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace hopstage::trace {
namespace {

// Writers repeat a snapshot well before this many records; it bounds the work on any other file.
constexpr std::size_t kLongestReplay = 1000;
constexpr std::size_t kMostMembers = 1000;
constexpr std::uint64_t kArrayWidth = 100;

std::span<const Offset> history_before(const Index& index, Code object, Offset moment) {
  const std::size_t thing = object >> 2U;
  if (!is_thing(object) || thing + 1 >= index.history_start.size()) return {};
  const Offset* first = index.history.data() + index.history_start[thing];
  const Offset* last = index.history.data() + index.history_start[thing + 1];
  return {first, std::lower_bound(first, last, moment)};
}

Record kind_at(const TraceFile& trace, Offset record) {
  RecordReader in = trace.reader(record);
  return in.kind_of(in.number());
}

// Positioned after the record's object.
RecordReader change_at(const TraceFile& trace, Offset record) {
  RecordReader in = trace.reader(record);
  in.number();
  in.number();
  return in;
}

Contents::Member assignment_at(const TraceFile& trace, Offset record) {
  RecordReader in = change_at(trace, record);
  const Code key = trace.read_value(in, record);
  return {key, trace.read_value(in, record)};
}

std::uint64_t count_in(const TraceFile& trace, Code code) {
  const double count = (code & 1U) == 0 ? code >> 1U : trace.datum(code).number;
  return count >= 0 && count < 1e18 ? static_cast<std::uint64_t>(count) : 0;
}

Contents read_state(const TraceFile& trace, Offset record) {
  RecordReader in = change_at(trace, record);
  std::uint32_t left = in.number();
  const auto next = [&] { return left > 0 ? (--left, trace.read_value(in, record)) : kUnknown; };
  Contents contents{.shape = static_cast<Shape>(next() >> 1U), .class_name = next()};
  contents.length = count_in(trace, next());
  contents.cut = contents.length > 0;
  if (contents.shape >= Shape::error) contents.inner = next();
  contents.members.reserve(std::min<std::size_t>(left, kMostMembers));
  while (left > 0 && contents.members.size() < kMostMembers) {
    Code key = kUnknown;
    if (contents.shape == Shape::array) {
      key = static_cast<Code>(contents.members.size()) << 1U;
    } else if (contents.shape != Shape::set) {
      key = next();
    }
    contents.members.push_back({key, next()});
  }
  return contents;
}

void assign_element(const TraceFile& trace, Contents& contents, Contents::Member assigned) {
  if (assigned.key == kLength) {
    contents.length = count_in(trace, assigned.value);
    const std::size_t shown = std::min(contents.length, kArrayWidth);
    for (auto index = static_cast<Code>(contents.members.size()); index < shown; ++index) {
      contents.members.push_back({index << 1U, kHole});
    }
    contents.members.resize(shown);
  } else if ((assigned.key & 1U) == 0 && assigned.key >> 1U < contents.members.size()) {
    contents.members[assigned.key >> 1U].value = assigned.value;
  }
}

void assign_property(const TraceFile& trace, Contents& contents, Contents::Member assigned) {
  auto found = std::ranges::find(contents.members, assigned.key, &Contents::Member::key);
  if (found == contents.members.end()) {
    // A writer may have defined the same string twice.
    found = std::ranges::find_if(contents.members, [&](const Contents::Member& member) {
      return trace.same_value(member.key, assigned.key);
    });
  }
  if (found == contents.members.end()) {
    contents.members.push_back(assigned);
  } else {
    *found = assigned;
  }
}

}  // namespace

std::optional<Contents> contents_at(const TraceFile& trace, Code object, Offset moment) {
  const std::span<const Offset> history = history_before(trace.index(), object, moment);
  const std::vector<Offset>& forgets = trace.index().forgets;
  const auto next_forget = std::ranges::lower_bound(forgets, moment);
  if (history.empty()) return std::nullopt;
  // Writers report assignments only to objects that they have read since the last FORGET.
  if (next_forget != forgets.begin() && *(next_forget - 1) > history.back()) return std::nullopt;

  std::size_t first = history.size() - 1;
  while (kind_at(trace, history[first]) != Record::state) {
    if (first == 0 || history.size() - first > kLongestReplay) return std::nullopt;
    --first;
  }
  Contents contents = read_state(trace, history[first]);
  for (const Offset record : history.subspan(first + 1)) {
    if (kind_at(trace, record) != Record::set) continue;
    const auto assign = contents.shape == Shape::array ? assign_element : assign_property;
    assign(trace, contents, assignment_at(trace, record));
  }
  if (contents.shape == Shape::array) contents.cut = contents.length > contents.members.size();
  return contents;
}

std::string key_text(const TraceFile& trace, Code key) {
  Datum datum = trace.datum(key);
  if (datum.type == Datum::Type::number) return fmt::format("{}", datum.number);
  return datum.type == Datum::Type::string ? std::move(datum.text.kept) : "";
}

const Contents::Member* find_member(const TraceFile& trace, const Contents& contents,
                                    std::string_view key) {
  const auto found = std::ranges::find_if(contents.members, [&](const Contents::Member& member) {
    return key_text(trace, member.key) == key;
  });
  return found == contents.members.end() ? nullptr : &*found;
}

Offset assignment_of(const TraceFile& trace, Code object, Contents::Member member, Offset moment) {
  const std::span<const Offset> history = history_before(trace.index(), object, moment);
  for (auto record = history.rbegin(); record != history.rend(); ++record) {
    if (kind_at(trace, *record) != Record::set) continue;
    const Contents::Member assigned = assignment_at(trace, *record);
    if (trace.same_value(assigned.key, member.key)) {
      return trace.same_value(assigned.value, member.value) ? *record : 0;
    }
  }
  return 0;
}

}  // namespace hopstage::trace
