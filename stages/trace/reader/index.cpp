#include "stages/trace/reader/index.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <numeric>

#include "schema/base/error.hpp"

namespace hopstage::trace {
namespace {

constexpr std::uint32_t kMostThings = 1U << 28U;

const unsigned char* bytes_at(std::string_view file, std::size_t offset) {
  return reinterpret_cast<const unsigned char*>(file.data() + offset);
}

std::uint32_t word_at(std::string_view file, std::size_t offset) {
  return boost::endian::load_little_u32(bytes_at(file, offset));
}

class Indexer {
 public:
  explicit Indexer(std::string_view file) : file_(file), in_(file, 0, 0) {}

  Index run() && {
    read_header();
    std::size_t at = kFileHeaderSize;
    while (file_.size() - at >= kChunkHeaderSize) {
      const std::uint32_t size = word_at(file_, at);
      if (size != ~word_at(file_, at + 4)) refuse_damage(at, "a chunk with a wrong length");
      const std::size_t first = at + kChunkHeaderSize;
      if (size > file_.size() - first) break;
      if (adler32(1, bytes_at(file_, first), size) != word_at(file_, at + 8)) {
        refuse_damage(at, "a chunk with a wrong checksum");
      }
      at = first + size;
      ++index_.chunks;
      for (in_ = RecordReader(file_, first, at); !in_.done();) read_record();
    }
    index_.incomplete_bytes = file_.size() - at;
    finish();
    return std::move(index_);
  }

 private:
  struct Frame {
    Red* red;
    CallId call;
    std::uint32_t site;  // kNoSite once its callee can no longer be corrected
    bool resumed;
  };
  struct Change {
    std::uint32_t thing;
    Offset offset;
  };
  static constexpr std::uint32_t kNoSite = UINT32_MAX;

  void read_header() {
    if (!file_.starts_with(kSignature) || file_.size() < kFileHeaderSize) {
      // The signature's line ends show what a copy as text has done.
      if (file_.substr(0, 10).find("HAT") != std::string_view::npos) {
        refuse_damage(0, "a header that was cut short or changed");
      }
      throw Error(422, "not-a-trace", "this is not a trace file")
          .hint("Run a program that went through the `trace` stage: it writes NAME.hat.");
    }
    index_.version = word_at(file_, kSignature.size());
    if (index_.version == 0) refuse_damage(kSignature.size(), "version 0");
    if (index_.version > kVersion) {
      throw Error(422, "newer-trace",
                  fmt::format("this trace has version {}, and this hopstage reads up to version {}",
                              index_.version, kVersion))
          .hint("Open it with the release of hopstage that traced the program, or a later one.");
    }
    if (file_.size() > kLargestFile) refuse_damage(kLargestFile, "more than a trace can hold");
  }

  std::uint32_t thing_count() const {
    return kFirstThing + static_cast<std::uint32_t>(index_.things.size());
  }

  Code value() {
    const Code code = in_.number();
    ++index_.uses;
    if ((code & 7U) == 3) {
      if (code >> 3U >= thing_count()) in_.refuse("a value that was never defined");
      return thing_code(thing_count() - 1 - (code >> 3U));
    }
    if (is_thing(code) && code >> 2U >= thing_count()) in_.refuse("a value that was never defined");
    return code;
  }

  void values(std::uint32_t count) {
    for (; count > 0; --count) value();
  }

  std::uint32_t definition() {
    const std::uint32_t number = in_.number();
    if (number >= index_.tables.definitions.size()) in_.refuse("a function that was never defined");
    return number;
  }

  Frame& top() {
    if (stack_.empty()) in_.refuse("a record that belongs to a call, outside any call");
    return stack_.back();
  }

  CallId current() const { return stack_.empty() ? 0 : stack_.back().call; }

  void push(std::uint32_t callee, Code receiver, std::uint32_t site) {
    Red& red = index_.calls.emplace_back(Red{start_, 0, current(), callee, receiver});
    stack_.push_back({&red, ++call_count_, site, false});
  }

  void pop(bool may_resume) {
    const Frame frame = top();
    frame.red->finish = start_;
    index_.last_left = frame.call;
    stack_.pop_back();
    if (may_resume || frame.resumed) index_.switches.push_back({start_, current()});
  }

  void read_call(std::uint32_t head) {
    Frame& caller = top();
    const Definition& body = index_.tables.definitions[caller.red->definition];
    if (head >> 2U >= body.site_count) in_.refuse("a call from a site that was never defined");
    caller.site = kNoSite;
    const std::uint32_t number = body.first_site + (head >> 2U);
    const Site& site = index_.tables.sites[number];
    Code receiver = kUndefined;
    if (site.has_receiver) receiver = (head & 2U) != 0 ? caller.red->receiver : value();
    values(site.spreads ? in_.number() : site.recorded_arguments);
    push(last_callee_[number], receiver, number);
  }

  void read_return(std::uint32_t head) {
    using From = Occurrence::From;
    const auto& results = index_.tables.definitions[top().red->definition].results;
    if (head >> 2U >= results.size()) in_.refuse("a return that was never defined");
    const From from = results[head >> 2U].from;
    if (from != From::literal) value();
    if (from != From::literal && from != From::computed) ++index_.indirections;
    pop(false);
  }

  void read_callee() {
    const Frame& frame = top();
    if (frame.site == kNoSite) in_.refuse("a callee for a call that has one");
    last_callee_[frame.site] = frame.red->definition = definition();
    entered_by_[frame.red->definition] = frame.call;
  }

  void read_enter() {
    const std::uint32_t callee = definition();
    if (callee == 0) in_.refuse("an entry into code that was not traced");
    const Code receiver = value();
    values(in_.number());
    push(callee, receiver, kNoSite);
    entered_by_[callee] = call_count_;
  }

  // By its age. 0 stands for one that was not recorded.
  CallId earlier_call() {
    const std::uint32_t age = in_.number();
    if (age > call_count_) in_.refuse("a call that was never made");
    return call_count_ - age;
  }

  void read_variable(Record kind) {
    const Tables& tables = index_.tables;
    const std::uint32_t number = in_.number();
    const bool reads = kind == Record::read;
    if (number >= (reads ? tables.variables.size() : tables.assignments.size())) {
      in_.refuse("a variable that was never defined");
    }
    CallId owner = current();
    if (kind != Record::assign) {
      const std::uint32_t which = reads ? number : tables.assignments[number].variable;
      const Variable& variable = tables.variables[which];
      value();
      owner = variable.once ? entered_by_[variable.definition] : earlier_call();
      index_.accesses.push_back({start_, current(), which, owner});
    }
    if (!reads) index_.assignments.push_back({start_, current(), number, owner});
  }

  void read_promise(Record kind) {
    PromiseEvent event{.offset = start_,
                       .kind = kind,
                       .rejects = false,
                       .call = current(),
                       .subject = 0,
                       .value = kUnknown};
    event.subject = kind == Record::resolve ? earlier_call() : value();
    if (kind == Record::promise) event.call = earlier_call();
    if (kind == Record::settle) event.value = value();
    if (kind == Record::settle || kind == Record::resolve) event.rejects = in_.number() != 0;
    if (event.call == 0 || (kind == Record::resolve && event.subject == 0)) {
      in_.refuse("a promise that belongs to no call");
    }
    index_.promise_events.push_back(event);
    if (kind == Record::await) pop(true);
  }

  void read_turns() {
    for (std::uint32_t left = in_.number(); left > 0; --left) {
      const std::uint32_t loop = in_.number();
      if (loop >= index_.tables.loops.size()) in_.refuse("a loop that was never defined");
      index_.turns.push_back(
          {start_, static_cast<std::uint32_t>(index_.chunks), loop, in_.number()});
    }
  }

  void read_recording() {
    const bool is_paused = !index_.pauses.empty() && index_.pauses.back().to == UINT32_MAX;
    if ((in_.number() != 0) != is_paused)
      in_.refuse("a pause of the recording that is out of turn");
    if (is_paused) {
      index_.pauses.back().to = start_;
    } else {
      index_.pauses.push_back({start_, UINT32_MAX});
    }
  }

  void read_resume() {
    const std::uint32_t age = in_.number();
    if (age >= call_count_) in_.refuse("a resumption of a call that was never made");
    const CallId call = call_count_ - age;
    Red& red = index_.calls[call];
    if (red.finish == 0) in_.refuse("a resumption of a call that is running");
    red.finish = 0;
    stack_.push_back({&red, call, kNoSite, true});
    index_.switches.push_back({start_, call});
  }

  void read_module() {
    const std::uint32_t table_size = in_.number();
    const std::uint32_t source_size = in_.number();
    const std::string_view table = in_.bytes(table_size);
    index_.tables.add_module(table, in_.bytes(source_size), start_);
    last_callee_.resize(index_.tables.sites.size());
    entered_by_.resize(index_.tables.definitions.size());
  }

  void read_thing(Record kind) {
    if (kind == Record::double_) {
      in_.bytes(8);
    } else if (kind == Record::function) {
      definition();
      value();
    } else if (kind == Record::longer) {
      value();
      in_.number();
    } else if (kind == Record::literal) {
      in_.number();
    } else if (kind != Record::object) {
      in_.skip_text();
    }
    if (thing_count() == kMostThings) in_.refuse("more values than a trace can hold");
    index_.things.push_back(start_);
  }

  void read_change(Record kind) {
    const Code object = value();
    if (!is_thing(object) || object >> 2U < kFirstThing) in_.refuse("contents without an object");
    changes_.push_back({object >> 2U, start_});
    if (kind == Record::set) values(2);
    if (kind != Record::state) return;
    const std::uint32_t count = in_.number();
    const Code shape = count >= 3 ? value() : kUnknown;
    if ((shape & 1U) != 0 || (shape >> 1U) % kPerField > static_cast<Code>(Shape::promise)) {
      in_.refuse("an object of an unknown shape");
    }
    values(count - 1);
  }

  void read_other(Record kind) {
    switch (kind) {
      case Record::callee:
        return read_callee();
      case Record::enter:
        return read_enter();
      case Record::resume:
        return read_resume();
      case Record::module:
        return read_module();
      case Record::throw_:
        in_.number();
        [[fallthrough]];
      case Record::result:
        value();
        [[fallthrough]];
      case Record::close:
        return pop(false);
      case Record::yield:
        index_.yields.push_back({start_, top().call});
        [[fallthrough]];
      case Record::made:
        value();
        [[fallthrough]];
      case Record::pause:
        return pop(true);
      case Record::output:
        in_.number();
        in_.skip_text();
        return index_.outputs.push_back({start_, current()});
      case Record::uncaught:
        value();
        index_.uncaught = start_;
        return;
      case Record::end:
        index_.ended = true;
        return;
      case Record::stop:
        index_.stopped = in_.number() == 0 ? Stopped::size_cap : Stopped::lost_place;
        return;
      case Record::forget:
        return index_.forgets.push_back(start_);
      case Record::read:
      case Record::write:
      case Record::assign:
        return read_variable(kind);
      case Record::await:
      case Record::promise:
      case Record::settle:
      case Record::resolve:
      case Record::cause:
        return read_promise(kind);
      case Record::turns:
        return read_turns();
      case Record::recording:
        return read_recording();
      case Record::state:
      case Record::same:
      case Record::set:
        return read_change(kind);
      default:
        return read_thing(kind);
    }
  }

  void read_record() {
    start_ = in_.offset();
    const std::uint32_t head = in_.number();
    const Record kind = in_.kind_of(head);
    if (kind == Record::call) {
      read_call(head);
    } else if (kind == Record::return_) {
      read_return(head);
    } else {
      read_other(kind);
    }
    Index::Tally& tally = index_.tallies[static_cast<std::size_t>(kind)];
    ++tally.records;
    tally.bytes += in_.offset() - start_;
  }

  // A counting sort, which keeps each object's records in the order of time.
  void sort_history() {
    if (changes_.empty()) return;
    std::vector<std::uint32_t>& starts = index_.history_start;
    starts.assign(thing_count() + 2, 0);
    for (const Change& change : changes_) ++starts[change.thing + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    index_.history.resize(changes_.size());
    for (const Change& change : changes_)
      index_.history[starts[change.thing + 1]++] = change.offset;
  }

  void finish() {
    for (const Frame& frame : stack_) index_.open_calls.push_back(frame.call);
    std::ranges::sort(index_.yields, {},
                      [](const Event& event) { return std::pair(event.call, event.offset); });
    sort_history();
  }

  std::string_view file_;
  RecordReader in_;
  Index index_;
  Offset start_ = 0;  // of the record being read
  CallId call_count_ = 0;
  std::vector<Frame> stack_;
  std::vector<std::uint32_t> last_callee_;  // by site
  std::vector<CallId> entered_by_;  // by definition: its last call with an ENTER or a CALLEE
  std::deque<Change> changes_;
};

}  // namespace

Index index_trace(std::string_view file) { return Indexer(file).run(); }

}  // namespace hopstage::trace
