// A trace, presented as the memo's graph: calls that lead to their arguments, their results and
// each other. All the viewers read through it. It never changes, so threads can share one.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "stages/trace/reader/index.hpp"

namespace hopstage::trace {

// Red A is `unstarted`; Red B is `running` or `suspended`; the others are Red C.
enum class State : std::uint8_t { unstarted, running, suspended, returned, threw, closed };

struct Call : Red {
  CallId id = 0;
  const Definition* callee = nullptr;
  const Site* site = nullptr;  // null if no traced site made it
  std::vector<Code> arguments;
  State state = State::running;
  Code result = kUnknown;  // or what it threw, or the generator that has not started
  const Occurrence* returned_at = nullptr;
  std::uint32_t thrown_at = 0;  // 1 + the position of its `throw`, or 0

  // The definition's own name, else the one that the site wrote.
  const std::string& name() const {
    return definition == 0 && site != nullptr ? site->name : callee->name;
  }
  // The moment at which it last left the stack, or else the end of the trace.
  Offset end() const { return finish == 0 ? UINT32_MAX : finish; }
  bool has_result() const { return state == State::returned || state == State::threw; }
};

// A value without its contents.
struct Datum {
  enum class Type : std::uint8_t {
    constant,
    number,
    string,
    bigint,
    symbol,
    name,
    object,
    function
  };

  Type type = Type::constant;
  double number = 0;
  Text text;                     // also an untraced function's name
  std::uint32_t definition = 0;  // of a function
  Offset defined = 0;            // the record of a thing
  std::uint32_t literal_at = 0;  // 1 + the position of the literal that made an object, or 0
};

struct Output {
  std::uint32_t stream;  // 1 or 2; 0 if only the call is known
  Text text;
};

// What only some viewers need is worked out on first use.
template <class Facts>
class OnFirstUse {
 public:
  template <class Make>
  const Facts& get(Make make) const {
    std::call_once(once_, [&] { facts_ = std::make_shared<const Facts>(make()); });
    return *facts_;
  }

 private:
  mutable std::once_flag once_;
  mutable std::shared_ptr<const Facts> facts_;
};

struct VariableFacts;
struct PromiseFacts;
struct Digests;

class TraceFile {
 public:
  // Both raise Error for what is not a sound trace.
  explicit TraceFile(std::string bytes);
  static TraceFile open(const std::string& path);

  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;

  const Index& index() const { return index_; }
  const Tables& tables() const { return index_.tables; }
  std::size_t size() const { return bytes_.size(); }
  CallId call_count() const { return static_cast<CallId>(index_.calls.size() - 1); }
  const Red& red(CallId id) const { return index_.calls[id]; }
  const Definition& definition_of(CallId id) const {
    return tables().definitions[red(id).definition];
  }

  // True also for the call itself. Callers have lower numbers than their callees.
  bool is_under(CallId inner, CallId outer) const {
    while (inner > outer) inner = red(inner).parent;
    return inner == outer;
  }

  // Raises `no-such-call`. The second form reuses the memory of `call`.
  Call call(std::uint64_t id) const;
  void read_call(CallId id, Call& call) const;
  const Site* site_of(CallId id) const;
  State state_of(CallId id) const;
  std::span<const CallId> children(CallId id) const;
  std::span<const Event> yields(CallId id) const;
  // The call on top of the stack just before that record.
  CallId call_at(Offset moment) const;

  Datum datum(Code code) const;
  bool is_object(Code code) const;  // and not a function
  bool same_value(Code left, Code right) const;
  Output output(const Event& event) const;
  // The value in a YIELD or UNCAUGHT record.
  Code value_in(Offset record) const;

  RecordReader reader(Offset record) const { return {bytes_, record, bytes_.size()}; }
  Code read_value(RecordReader& in, Offset record) const;

  OnFirstUse<VariableFacts> variable_facts;
  OnFirstUse<PromiseFacts> promise_facts;
  OnFirstUse<Digests> digests;

 private:
  void read_outcome(Call& call) const;

  std::string bytes_;
  Index index_;
  // Made on first use: `observe` does without them.
  mutable std::once_flag children_once_;
  mutable std::vector<std::uint32_t> children_start_;
  mutable std::vector<CallId> children_;
};

}  // namespace hopstage::trace
