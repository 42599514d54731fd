// The viewers. Each gives JSON, which the command line prints as text and the page shows.
// docs/trace.md describes the members. All raise Error for a bad query, part or number.
//
// A position is {file, module, offset, line, column, excerpt}: `module` indexes the summary's
// modules, `offset` counts bytes, and the last three need the source.
//
// A call is {id, parent, function, state, equation, left, trusted, arguments, this?, result?,
// yields?, changes?, printed?, site?, definition?, returnedAt?}. Values are text. `site` is where
// it was called, `returnedAt` where it returned or threw, and `definition` a position that also has
// the function's `start` and `end`. Trusted code has no positions, only `module`, its file's name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "stages/trace/reader/trace_file.hpp"

namespace hopstage::trace {

using Json = nlohmann::ordered_json;

struct View {
  std::size_t width = 120;  // about how many characters one value may take
  std::size_t limit = 100;  // how many rows a list may have
};

// {calls, notices, modules: [{file, source?}]}. Notices say why a trace is incomplete.
Json summary(const TraceFile& trace);

// {parent, from, total, calls}: the children of a call, or with 0 the outermost calls, starting
// at index `from`. Each call also has `children`, a count, and `fatal` if it threw the error that
// ended the run.
Json call_tree(const TraceFile& trace, std::uint64_t parent, std::size_t from, View view = {});

// {path: [{id, index}]}: the way down to a call, itself last; `index` is among siblings.
Json call_path(const TraceFile& trace, std::uint64_t id);

// {call, parts, notices}. The call also has `topLevel`, its function's `source` if the trace has
// that, and `gaps`: what the equation lacks. `parts` are those that can be opened.
Json show_call(const TraceFile& trace, std::uint64_t id, View view = {});

// As `part_json`, with all its members; a value that has none, such as a long string, is not cut.
Json open_part(const TraceFile& trace, std::uint64_t id, std::string_view path, View view = {});

// The text of a function; empty for a module, and where the trace lacks it.
std::string_view source_of(const TraceFile& trace, const Definition& function);

// With an empty query {functions: [{name, query, calls, trusted, definition?}], notices}; else
// {calls, more, notices}, the distinct calls that match. Unless `more`, each has a `count`. One
// that looks like an earlier one, but was not recorded whole, names that in `resembles`.
Json observe(const TraceFile& trace, std::string_view query, View view = {},
             bool hides_recursive = false);

struct TrailStart {
  enum class From : std::uint8_t { last_event, output, error, call };

  From from = From::last_event;  // the error if there is one, else the last output
  std::uint64_t number = 0;      // of the output or the call, from 1
};

// {start, steps, parts, notices}. Each part, such as `1`, `this`, `result[0].name` or `caller`,
// takes one step from the call that the last step reached.
Json trail(const TraceFile& trace, TrailStart start, const std::vector<std::string>& parts,
           View view = {});

// {reason, error?, frames: [{depth, call, how?, position?}], omitted, notices}, innermost first.
Json stack(const TraceFile& trace, View view = {});

// {reason, cycle?, loop?, unfinished?, notices}: what kept the run from ending.
Json nonterm(const TraceFile& trace, View view = {});

// {differences: [{good, bad, kind, edited, part?, parting?}], edited, compared, notices}, the
// likeliest cause first. With `uses_source`, functions whose text differs come before the others.
Json diff(const TraceFile& good, const TraceFile& bad, bool uses_source = true, View view = {});

// {version, bytes, chunks, calls, nodes, records, notices}.
Json check(const TraceFile& trace);

struct Suspects;

// Algorithmic debugging: asks about equations until one is wrong and all its children are right.
class Detector {
 public:
  enum class Answer : std::uint8_t { right, wrong, skip, trust };

  // The root is taken to be wrong; 0 is the whole run.
  explicit Detector(const TraceFile& trace, std::uint64_t root = 0, View view = {});

  // Cheap, so a page can keep its answers and give them again to a new Detector.
  void answer(std::uint64_t call, Answer answer);
  bool undo();  // false if there is no answer left

  // {question: CALL, suspects, answers}, or {verdict: {function, topLevel, sure, call?,
  // definition?, source?, modules, right: [CALL], unsure: [CALL], doubts, paragraphs}, answers}.
  // Both have `notices`.
  Json next();

 private:
  struct Given {
    CallId call;
    Answer answer;
  };

  std::uint64_t fingerprint(CallId call);
  bool narrow(Suspects& suspects, CallId wrong) const;
  void apply_answers(Suspects& suspects);

  const TraceFile* trace_;
  CallId root_;
  View view_;
  std::vector<Offset> outcomes_;  // by call, as outcomes.hpp has them
  std::vector<Given> given_;
  std::vector<std::uint64_t> fingerprints_;  // by call; 0 until it is needed
};

}  // namespace hopstage::trace
