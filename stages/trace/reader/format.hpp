// The bytes of a trace file, as docs/trace-format.md specifies them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hopstage::trace {

inline constexpr std::string_view kSignature = "\x89HAT\r\n\x1a\n";
inline constexpr std::uint32_t kVersion = 2;
inline constexpr std::size_t kFileHeaderSize = 16;
inline constexpr std::size_t kChunkHeaderSize = 12;
inline constexpr std::uint64_t kLargestFile = 0xFFFF0000;

// A place in the file, and so also a moment of the run.
using Offset = std::uint32_t;

// A head of `4 * n + 3` starts record n. The last two have heads of their own.
enum class Record : std::uint8_t {
  result,
  callee,
  enter,
  throw_,
  close,
  made,
  yield,
  pause,
  resume,
  output,
  uncaught,
  end,
  stop,
  module,
  string,
  double_,
  bigint,
  symbol,
  object,
  function,
  literal,
  state,
  same,
  set,
  forget,
  read,
  write,
  assign,
  await,
  promise,
  settle,
  resolve,
  cause,
  name,
  turns,
  recording,
  longer,
  call,
  return_,
};
inline constexpr std::size_t kRecordKinds = static_cast<std::size_t>(Record::return_) + 1;
inline constexpr std::array<std::string_view, kRecordKinds> kRecordNames = {
    "result", "callee", "enter",    "throw",     "close",   "made",    "yield",  "pause",
    "resume", "output", "uncaught", "end",       "stop",    "module",  "string", "double",
    "bigint", "symbol", "object",   "function",  "literal", "state",   "same",   "set",
    "forget", "read",   "write",    "assign",    "await",   "promise", "settle", "resolve",
    "cause",  "name",   "turns",    "recording", "longer",  "call",    "return"};

// A value. Ages are resolved on reading, so their tag is free to mark the tables' literals.
using Code = std::uint32_t;

constexpr Code thing_code(std::uint32_t number) { return number << 2U | 1U; }
constexpr Code literal_code(std::uint32_t index) { return index << 3U | 3U; }
constexpr bool is_thing(Code code) { return (code & 3U) == 1; }

inline constexpr Code kUndefined = thing_code(0);
inline constexpr Code kNull = thing_code(1);
inline constexpr Code kFalse = thing_code(2);
inline constexpr Code kTrue = thing_code(3);
inline constexpr Code kHole = thing_code(4);
inline constexpr Code kAccessor = thing_code(5);
inline constexpr Code kUnknown = thing_code(6);
inline constexpr Code kLength = thing_code(7);
inline constexpr std::uint32_t kFirstThing = 8;

enum class Shape : std::uint8_t { opaque, plain, array, map, set, error, date, regexp, promise };
// A STATE's first value is its shape, plus this for each member that is not among its contents.
inline constexpr std::uint32_t kPerField = 16;

[[noreturn]] void refuse_damage(std::size_t offset, std::string_view found);

struct Text {
  std::string kept;  // as schema/base/text.hpp holds text
  std::uint32_t length = 0;
  bool cut = false;
};

// Reads the parts of records. Raises `damaged-trace` instead of passing `end`.
class RecordReader {
 public:
  RecordReader(std::string_view file, std::size_t from, std::size_t end)
      : file_(file.data()), at_(from), end_(end) {}

  Offset offset() const { return static_cast<Offset>(at_); }
  bool done() const { return at_ >= end_; }

  std::uint32_t number() {
    if (at_ < end_ && static_cast<signed char>(file_[at_]) >= 0) {
      return static_cast<unsigned char>(file_[at_++]);
    }
    return long_number();
  }

  Record kind_of(std::uint32_t head) const {
    if ((head & 1U) == 0) return Record::call;
    if ((head & 2U) == 0) return Record::return_;
    if (head >> 2U >= static_cast<std::uint32_t>(Record::call)) refuse("an unknown kind of record");
    return static_cast<Record>(head >> 2U);
  }

  std::string_view bytes(std::size_t count);
  double real();
  Text text();
  void skip_text();
  [[noreturn]] void refuse(std::string_view found) const { refuse_damage(at_, found); }

 private:
  std::uint32_t long_number();

  const char* file_;
  std::size_t at_;
  std::size_t end_;
};

}  // namespace hopstage::trace
