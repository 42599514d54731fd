// One pass over a trace: it validates every record, and notes where each call's records are.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "stages/trace/reader/format.hpp"
#include "stages/trace/reader/tables.hpp"

namespace hopstage::trace {

// Calls are numbered from 1 in the order that they start. 0 is the run itself.
using CallId = std::uint32_t;

// The memo's Red node: it joins a call to its result. This is all the memory that a call takes.
struct Red {
  Offset start = 0;
  Offset finish = 0;  // the record with which it last left the stack; 0 while it is on it
  CallId parent = 0;
  std::uint32_t definition = 0;
  Code receiver = kUndefined;
};

struct Event {
  Offset offset;
  CallId call;
};

// A READ, WRITE or ASSIGN record.
struct VariableUse {
  Offset offset;
  CallId call;
  std::uint32_t number;  // of the variable in `accesses`, and of the assignment in `assignments`
  CallId owner;          // the call whose variable it is; 0 if that was not recorded
};

// What a record says of a promise and a call.
struct PromiseEvent {
  Offset offset;
  Record kind;  // await, promise, settle, resolve or cause
  bool rejects;
  CallId call;  // that awaited, gave the promise, resolved it, or was caused
  // The promise, or the timer; for `resolve`, the call that made the promise.
  std::uint32_t subject;
  Code value;  // for `settle`
};

struct Turns {
  Offset offset;
  std::uint32_t chunk;
  std::uint32_t loop;
  std::uint32_t count;
};

// A stretch for which the program paused the recording.
struct Pause {
  Offset from;
  Offset to;
};

enum class Stopped : std::uint8_t { no, size_cap, lost_place };

struct Index {
  struct Tally {
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
  };

  Tables tables;
  std::deque<Red> calls{1};
  std::vector<Offset> things;  // their defining records, from kFirstThing on
  // Thing n's STATE, SAME and SET records are history[history_start[n] .. history_start[n + 1]).
  std::vector<std::uint32_t> history_start;
  std::vector<Offset> history;
  std::vector<Offset> forgets;
  std::vector<Event> outputs;
  std::vector<Event> yields;         // by call, then by time
  std::vector<Event> switches;       // the call on top, after a resumption or the end of one
  std::deque<VariableUse> accesses;  // by functions within the one that has the variable
  std::deque<VariableUse> assignments;
  std::vector<PromiseEvent> promise_events;
  std::vector<Turns> turns;
  std::vector<Pause> pauses;
  std::vector<CallId> open_calls;
  Offset uncaught = 0;   // the last such record
  CallId last_left = 0;  // the last call to leave the stack
  bool ended = false;
  Stopped stopped = Stopped::no;

  std::uint32_t version = 0;
  std::uint64_t chunks = 0;
  std::uint64_t incomplete_bytes = 0;  // of a last chunk that was cut short
  std::uint64_t indirections = 0;      // returns of a value that existed already
  std::uint64_t uses = 0;              // values written at run time
  std::array<Tally, kRecordKinds> tallies{};
};

// Raises `not-a-trace`, `newer-trace` or `damaged-trace`. The bytes must outlive the index.
Index index_trace(std::string_view file);

}  // namespace hopstage::trace
