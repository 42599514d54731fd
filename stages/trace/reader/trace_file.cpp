#include "stages/trace/reader/trace_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "schema/base/error.hpp"

namespace hopstage::trace {
namespace {

std::string read_file(const std::string& path) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  std::ifstream file;
  if (!failure) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    if (!failure) failure.assign(errno, std::generic_category());
    throw Error(404, "unreadable-trace",
                fmt::format("cannot read {}: {}", path, failure.message()));
  }
  if (size > kLargestFile) {
    throw Error(413, "not-a-trace", fmt::format("{} is larger than any trace can be", path));
  }
  // A copy, not a mapping: the program may run again, and empty the file, while it is viewed.
  std::string bytes(size, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(size));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

}  // namespace

TraceFile::TraceFile(std::string bytes) : bytes_(std::move(bytes)), index_(index_trace(bytes_)) {}

TraceFile TraceFile::open(const std::string& path) { return TraceFile(read_file(path)); }

Code TraceFile::read_value(RecordReader& in, Offset record) const {
  const Code code = in.number();
  if ((code & 7U) != 3) return code;
  const auto before = std::ranges::lower_bound(index_.things, record) - index_.things.begin();
  return thing_code(kFirstThing + static_cast<std::uint32_t>(before) - 1 - (code >> 3U));
}

Call TraceFile::call(std::uint64_t id) const {
  if (id == 0 || id > call_count()) {
    throw Error(404, "no-such-call",
                fmt::format("there is no call {}: the trace has {} calls", id, call_count()));
  }
  Call call;
  read_call(static_cast<CallId>(id), call);
  return call;
}

const Site* TraceFile::site_of(CallId id) const {
  const std::uint32_t head = reader(red(id).start).number();
  if ((head & 1U) != 0) return nullptr;
  return &tables().sites[definition_of(red(id).parent).first_site + (head >> 2U)];
}

void TraceFile::read_call(CallId id, Call& call) const {
  static_cast<Red&>(call) = red(id);
  call.id = id;
  call.callee = &tables().definitions[call.definition];
  call.site = site_of(id);
  call.arguments.clear();
  RecordReader in = reader(call.start);
  const std::uint32_t head = in.number();
  if (call.site == nullptr) in.number();
  if (call.site == nullptr || (call.site->has_receiver && (head & 2U) == 0)) in.number();
  if (call.site == nullptr || call.site->spreads) {
    for (std::uint32_t left = in.number(); left > 0; --left) {
      call.arguments.push_back(read_value(in, call.start));
    }
  } else {
    for (const Occurrence& argument : call.site->arguments) {
      const bool is_literal = argument.from == Occurrence::From::literal;
      call.arguments.push_back(is_literal ? argument.detail : read_value(in, call.start));
    }
  }
  read_outcome(call);
}

State TraceFile::state_of(CallId id) const {
  if (red(id).finish == 0) return State::running;
  RecordReader in = reader(red(id).finish);
  switch (in.kind_of(in.number())) {
    case Record::return_:
    case Record::result:
      return State::returned;
    case Record::throw_:
      return State::threw;
    case Record::made:
      return State::unstarted;
    case Record::close:
      return State::closed;
    default:
      return State::suspended;
  }
}

void TraceFile::read_outcome(Call& call) const {
  call.state = state_of(call.id);
  call.result = kUnknown;
  call.returned_at = nullptr;
  call.thrown_at = 0;
  if (!call.has_result() && call.state != State::unstarted) return;
  RecordReader in = reader(call.finish);
  const std::uint32_t head = in.number();
  if (call.state == State::threw) call.thrown_at = in.number();
  if (in.kind_of(head) == Record::return_) call.returned_at = &call.callee->results[head >> 2U];
  const bool is_literal =
      call.returned_at != nullptr && call.returned_at->from == Occurrence::From::literal;
  call.result = is_literal ? call.returned_at->detail : read_value(in, call.finish);
}

std::span<const CallId> TraceFile::children(CallId id) const {
  std::call_once(children_once_, [this] {
    children_start_.assign(call_count() + 3, 0);
    for (CallId call = 1; call <= call_count(); ++call) ++children_start_[red(call).parent + 2];
    std::partial_sum(children_start_.begin(), children_start_.end(), children_start_.begin());
    children_.resize(call_count());
    for (CallId call = 1; call <= call_count(); ++call) {
      children_[children_start_[red(call).parent + 1]++] = call;
    }
  });
  return {children_.data() + children_start_[id], children_.data() + children_start_[id + 1]};
}

std::span<const Event> TraceFile::yields(CallId id) const {
  return {std::ranges::lower_bound(index_.yields, id, {}, &Event::call),
          std::ranges::upper_bound(index_.yields, id, {}, &Event::call)};
}

CallId TraceFile::call_at(Offset moment) const {
  const auto next = std::ranges::lower_bound(index_.calls, moment, {}, &Red::start);
  auto call = static_cast<CallId>(std::max<std::ptrdiff_t>(next - index_.calls.begin(), 1) - 1);
  const auto later = std::ranges::lower_bound(index_.switches, moment, {}, &Event::offset);
  if (later != index_.switches.begin() && (later - 1)->offset > red(call).start) {
    call = (later - 1)->call;
  }
  // Since then only plain returns have happened, and each went back to the parent.
  while (call != 0 && red(call).finish != 0 && red(call).finish < moment) call = red(call).parent;
  return call;
}

Datum TraceFile::datum(Code code) const {
  using Type = Datum::Type;
  if ((code & 1U) == 0) return {.type = Type::number, .number = static_cast<double>(code >> 1U)};
  if ((code & 7U) == 7) return {.type = Type::number, .number = -1.0 - (code >> 3U)};
  if ((code & 7U) == 3) {
    const auto& literal = tables().literals[code >> 3U];
    const auto* text = std::get_if<std::string>(&literal);
    if (text != nullptr) return {.type = Type::string, .text = {.kept = *text}};
    return {.type = Type::number, .number = std::get<double>(literal)};
  }
  if (code >> 2U < kFirstThing) return {};
  Datum datum{.type = Type::object, .defined = index_.things[(code >> 2U) - kFirstThing]};
  RecordReader in = reader(datum.defined);
  const Record kind = in.kind_of(in.number());
  // The text of the STRING that the record's next value is.
  const auto string_named = [&] {
    const Code name = read_value(in, datum.defined);
    if (!is_thing(name) || name >> 2U < kFirstThing) return Text();
    RecordReader string = reader(index_.things[(name >> 2U) - kFirstThing]);
    return string.kind_of(string.number()) == Record::string ? string.text() : Text();
  };
  if (kind == Record::literal) {
    datum.literal_at = in.number() + 1;
  } else if (kind == Record::longer) {
    datum.type = Type::string;
    datum.text = {.kept = string_named().kept, .length = in.number(), .cut = true};
  } else if (kind == Record::double_) {
    datum.type = Type::number;
    datum.number = in.real();
  } else if (kind == Record::function) {
    datum.type = Type::function;
    datum.definition = in.number();
    datum.text = string_named();
    if (datum.definition != 0) datum.text = {.kept = tables().definitions[datum.definition].name};
  } else if (kind != Record::object) {
    datum.type = kind == Record::string ? Type::string : Type::bigint;
    if (kind == Record::symbol) datum.type = Type::symbol;
    if (kind == Record::name) datum.type = Type::name;
    datum.text = in.text();
  }
  return datum;
}

bool TraceFile::is_object(Code code) const {
  if (!is_thing(code) || code >> 2U < kFirstThing) return false;
  RecordReader in = reader(index_.things[(code >> 2U) - kFirstThing]);
  const Record kind = in.kind_of(in.number());
  return kind == Record::object || kind == Record::literal;
}

bool TraceFile::same_value(Code left, Code right) const {
  using Type = Datum::Type;
  if (left == right) return true;
  const Datum a = datum(left);
  const Datum b = datum(right);
  if (a.type != b.type) return false;
  if (a.type == Type::number) {
    return std::bit_cast<std::uint64_t>(a.number) == std::bit_cast<std::uint64_t>(b.number);
  }
  return (a.type == Type::string || a.type == Type::bigint) && a.text.kept == b.text.kept &&
         a.text.cut == b.text.cut && (!a.text.cut || a.text.length == b.text.length);
}

Output TraceFile::output(const Event& event) const {
  RecordReader in = reader(event.offset);
  in.number();
  const std::uint32_t stream = in.number();
  return {stream, in.text()};
}

Code TraceFile::value_in(Offset record) const {
  RecordReader in = reader(record);
  in.number();
  return read_value(in, record);
}

}  // namespace hopstage::trace
