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

// Empty if the contents are not known.
std::span<const Offset> known_history(const TraceFile& trace, Seen value) {
  if (!value.thrown && !trace.tables().shows_objects) return {};
  const std::span<const Offset> history = history_before(trace.index(), value.code, value.moment);
  if (history.empty()) return {};
  // Writers report assignments only to objects that they have read since the last FORGET.
  const std::vector<Offset>& forgets = trace.index().forgets;
  const auto next_forget = std::ranges::lower_bound(forgets, value.moment);
  if (next_forget != forgets.begin() && *(next_forget - 1) > history.back()) return {};
  return history;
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
  const std::uint32_t head = next() >> 1U;
  Contents contents{.shape = static_cast<Shape>(head % kPerField), .class_name = next()};
  contents.length = count_in(trace, next());
  contents.cut = contents.length > 0;
  while (left > 0 &&
         contents.others.size() < std::min<std::size_t>(head / kPerField, kMostMembers)) {
    contents.others.push_back({next(), next()});
  }
  if (contents.has_inner()) contents.inner = next();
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

using Members = std::vector<Contents::Member>;

// Its place, or the end.
std::size_t place_of(const TraceFile& trace, const Members& members, Code key) {
  auto found = std::ranges::find(members, key, &Contents::Member::key);
  if (found == members.end()) {
    // A writer may have defined the same string twice.
    found = std::ranges::find_if(
        members, [&](const Contents::Member& member) { return trace.same_value(member.key, key); });
  }
  return static_cast<std::size_t>(found - members.begin());
}

bool is_private(const TraceFile& trace, Code key) {
  if (!is_thing(key) || key >> 2U < kFirstThing) return false;
  return kind_at(trace, trace.index().things[(key >> 2U) - kFirstThing]) == Record::name;
}

void assign(const TraceFile& trace, Contents& contents, Contents::Member assigned) {
  const bool is_field = is_private(trace, assigned.key);
  if (!is_field && contents.shape == Shape::array) return assign_element(trace, contents, assigned);
  Members& members = is_field ? contents.others : contents.members;
  const std::size_t place = place_of(trace, members, assigned.key);
  if (place == members.size()) members.emplace_back();
  members[place] = assigned;
}

bool differ(const TraceFile& trace, const Members& a, const Members& b, bool in_any_order) {
  if (a.size() != b.size()) return true;
  for (std::size_t index = 0; index < a.size(); ++index) {
    std::size_t other = index;
    if (!trace.same_value(a[index].key, b[index].key)) {
      other = in_any_order ? place_of(trace, b, a[index].key) : b.size();
    }
    if (other == b.size() || !trace.same_value(a[index].value, b[other].value)) return true;
  }
  return false;
}

bool differ(const TraceFile& trace, const Contents& a, const Contents& b) {
  if (a.length != b.length || !trace.same_value(a.inner, b.inner)) return true;
  if (differ(trace, a.others, b.others, true)) return true;
  // A dictionary that was cut shows different members at different times.
  if (a.cut && b.cut && a.shape == Shape::plain) return false;
  return differ(trace, a.members, b.members, a.shape == Shape::plain);
}

// Asks about the object and those that it leads to, nearest first, until the answer is yes.
template <class Question>
bool any_within(const TraceFile& trace, Seen root, Question question) {
  std::vector<Code> queue = {root.code};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto contents = contents_of(trace, {queue[next], root.moment});
    if (!contents) continue;
    if (question(queue[next], *contents)) return true;
    for (const Members* members : {&contents->others, &contents->members}) {
      for (const Contents::Member& member : *members) {
        if (queue.size() < kMostCompared && trace.is_object(member.value) &&
            std::ranges::find(queue, member.value) == queue.end()) {
          queue.push_back(member.value);
        }
      }
    }
  }
  return false;
}

}  // namespace

Offset edition_of(const TraceFile& trace, Seen value) {
  std::span<const Offset> history = known_history(trace, value);
  if (history.empty()) return 0;
  history = history.last(std::min(history.size(), kLongestReplay));
  return *std::find_if(history.rbegin(), history.rend() - 1,
                       [&](Offset record) { return kind_at(trace, record) != Record::same; });
}

std::optional<Contents> contents_of(const TraceFile& trace, Seen value) {
  const std::span<const Offset> history = known_history(trace, value);
  if (history.empty()) return std::nullopt;
  std::size_t first = history.size() - 1;
  while (kind_at(trace, history[first]) != Record::state) {
    if (first == 0 || history.size() - first > kLongestReplay) return std::nullopt;
    --first;
  }
  Contents contents = read_state(trace, history[first]);
  for (const Offset record : history.subspan(first + 1)) {
    if (kind_at(trace, record) == Record::set)
      assign(trace, contents, assignment_at(trace, record));
  }
  if (contents.shape == Shape::array) contents.cut = contents.length > contents.members.size();
  return contents;
}

bool is_function_with_state(const TraceFile& trace, Code code) {
  return !history_before(trace.index(), code, UINT32_MAX).empty() && !trace.is_object(code);
}

bool has_changed(const TraceFile& trace, Code object, Offset before, Offset after) {
  return any_within(trace, {object, before}, [&](Code each, const Contents& earlier) {
    const auto later = contents_of(trace, {each, after});
    return later && differ(trace, earlier, *later);
  });
}

bool changes_later(const TraceFile& trace, Seen object) {
  return any_within(trace, object, [&](Code each, const Contents& earlier) {
    const std::size_t past = history_before(trace.index(), each, object.moment).size();
    const auto later = history_before(trace.index(), each, UINT32_MAX).subspan(past);
    return std::ranges::any_of(later, [&](Offset record) {
      const Record kind = kind_at(trace, record);
      return kind == Record::set ||
             (kind == Record::state && differ(trace, earlier, read_state(trace, record)));
    });
  });
}

bool member_has_changed(const TraceFile& trace, Code object, Contents::Member member, Offset before,
                        Offset after) {
  const auto earlier = contents_of(trace, {object, before});
  if (!earlier) return false;
  const bool is_other = place_of(trace, earlier->others, member.key) < earlier->others.size();
  const Members& members = is_other ? earlier->others : earlier->members;
  const std::size_t place = place_of(trace, members, member.key);
  return place == members.size() || !trace.same_value(members[place].value, member.value) ||
         (trace.is_object(member.value) && has_changed(trace, member.value, before, after));
}

std::string key_text(const TraceFile& trace, Code key) {
  Datum datum = trace.datum(key);
  if (datum.type == Datum::Type::number) return fmt::format("{}", datum.number);
  const bool is_text = datum.type == Datum::Type::string || datum.type == Datum::Type::name;
  return is_text ? std::move(datum.text.kept) : "";
}

const Contents::Member* find_member(const TraceFile& trace, const Contents& contents,
                                    std::string_view key) {
  for (const Members* members : {&contents.members, &contents.others}) {
    for (const Contents::Member& member : *members) {
      if (key_text(trace, member.key) == key) return &member;
    }
  }
  return nullptr;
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
