// The readers of the URL dialect, the graph dialect and the JSON form, and the writers after them.
// Seeds: tests/fuzz/wire tests/fixtures/hopc/captures/3.3/url-syntax
// tests/fixtures/hopc/captures/3.3/graph-syntax

#include <cstdint>
#include <cstdlib>

#include "stages/pipeline.hpp"

namespace {

using namespace hopstage;

Outcome answer(Buffer& body, std::string_view pipeline, std::string_view emit) {
  static const StageTable stages = StageTable::built_in();
  const Job job{.pipeline = pipeline,
                .emit = emit,
                .body_type = BodyType::json,
                .limits = {.max_reply = 1 << 20}};
  return compile(body, job, stages);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::string_view kEmits[] = {"", "", "json", "outline", "dot", "js"};
  const std::string_view emit = kEmits[size % std::size(kEmits)];
  Buffer body({reinterpret_cast<const char*>(data), size});
  Outcome outcome;
  try {
    outcome = answer(body, size % 5 == 0 ? "js2http+stats" : "identity", emit);
  } catch (const Error& error) {
    if (error.status == 500) std::abort();
    return 0;
  }
  if (emit != "json" && !(emit.empty() && outcome.dialect == Dialect::url)) return 0;
  // What we write, we can read.
  try {
    answer(outcome.body, "identity", "messages");
  } catch (const Error& error) {
    if (error.code == "truncated-request" || error.status == 500) std::abort();
  }
  return 0;
}
