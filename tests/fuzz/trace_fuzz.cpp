// Any bytes, as a trace: the reader refuses them, or every viewer can show them.
// Seeds: tests/fixtures/trace

#include <zlib.h>

#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "schema/base/error.hpp"
#include "stages/trace/viewers/text.hpp"

namespace {

using namespace hopstage::trace;

// A mutation that had to get a checksum right would never reach the records.
void mend_chunks(std::string& file) {
  auto* bytes = reinterpret_cast<unsigned char*>(file.data());
  for (std::size_t at = kFileHeaderSize; at + kChunkHeaderSize <= file.size();) {
    const auto size = static_cast<std::uint32_t>(std::min<std::size_t>(
        boost::endian::load_little_u32(bytes + at), file.size() - at - kChunkHeaderSize));
    boost::endian::store_little_u32(bytes + at, size);
    boost::endian::store_little_u32(bytes + at + 4, ~size);
    boost::endian::store_little_u32(bytes + at + 8,
                                    adler32(1, bytes + at + kChunkHeaderSize, size));
    at += kChunkHeaderSize + size;
  }
}

// Only an Error may come out. `dump` throws for text that is not UTF-8.
template <class Viewer>
void attempt(Viewer viewer, std::string (*as_text)(const Json&) = nullptr) {
  try {
    const Json result = viewer();
    result.dump();
    if (as_text != nullptr) as_text(result);
  } catch (const hopstage::Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

void view(const TraceFile& trace, std::size_t seed, std::string_view query) {
  const View few{.width = 20 + seed % 100, .limit = 8};
  const std::uint64_t call = 1 + seed % (trace.call_count() + 1);
  attempt([&] { return summary(trace); });
  attempt([&] { return check(trace); }, check_text);
  attempt([&] { return stack(trace, few); }, stack_text);
  attempt([&] { return call_tree(trace, call - 1, 0, few); });
  attempt([&] { return call_path(trace, call); });
  attempt([&] { return show_call(trace, call, few); }, show_call_text);
  attempt([&] { return open_part(trace, call, "1", few); }, part_text);
  attempt([&] { return nonterm(trace, few); }, nonterm_text);
  attempt([&] { return diff(trace, trace, seed % 2 == 0, few); }, diff_text);
  for (const std::string_view each :
       {{}, query, std::string_view("_ _ = [_, ...] in _"), std::string_view("_")}) {
    attempt([&] { return observe(trace, each, few, seed % 2 == 0); }, observe_text);
  }
  attempt([&] { return trail(trace, {}, {"1"}, few); }, trail_text);
  for (const char* part : {"result", "1[0]", "this.cents", "caller"}) {
    attempt([&] { return trail(trace, {TrailStart::From::call, call}, {part}, few); }, trail_text);
  }
  Detector detector(trace, 0, few);
  Json step = detector.next();
  for (int turn = 0; turn < 4 && step.contains("question"); ++turn, seed /= 4) {
    question_text(step);
    detector.answer(step["question"]["id"].get<CallId>(), static_cast<Detector::Answer>(seed % 4));
    step = detector.next();
  }
  if (step.contains("verdict")) verdict_text(step);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string file(reinterpret_cast<const char*>(data), size);
  const std::size_t seed = adler32(1, data, static_cast<unsigned>(size));
  const std::string query = "_ " + file.substr(size - std::min<std::size_t>(size, 24));
  if (seed % 16 != 0) mend_chunks(file);
  std::optional<TraceFile> trace;
  try {
    trace.emplace(std::move(file));
  } catch (const hopstage::Error&) {
    return 0;
  }
  view(*trace, seed / 16, query);
  return 0;
}
