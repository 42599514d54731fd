// What the fuzz targets of the three wire readers share.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "stages/pipeline/pipeline.hpp"

namespace hopstage::fuzz {

inline Outcome answer(Buffer& body, std::string_view pipeline, std::string_view emit,
                      std::string_view tree = {}) {
  static const StageTable stages = StageTable::built_in();
  const Job job{.pipeline = pipeline,
                .emit = emit,
                .tree = tree,
                .body_type = BodyType::json,
                .limits = {.max_reply = 1 << 20}};
  return compile(body, job, stages);
}

// Reads a request and, by its length, runs some stages and writes some form.
inline int try_request(std::string_view request) {
  const std::size_t size = request.size();
  constexpr std::string_view kEmits[] = {"", "", "json", "outline", "dot", "js"};
  const std::string_view emit = kEmits[size % std::size(kEmits)];
  const bool shows_hopc = size % 7 < 3 && !emit.empty() && emit != "js";
  Buffer body(request);
  Outcome outcome;
  try {
    outcome =
        answer(body, size % 5 == 0 ? "js2http+stats" : "identity", emit, shows_hopc ? "hopc" : "");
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

}  // namespace hopstage::fuzz
