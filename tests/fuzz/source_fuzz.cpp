// Any bytes, as source, give an error with a place, or a tree that verifies and a sound record.
// Seeds: tests/fixtures/hopc/programs tests/fixtures/hopc/forms/programs

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "schema/graph/verifier.hpp"
#include "schema/parse/parser.hpp"
#include "schema/source/record.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): an escaping exception is a finding.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hopstage;
  const std::string_view source(reinterpret_cast<const char*>(data), size);

  Program program;
  program.set_file("fuzz.js");
  program.set_source(source);
  try {
    parse_javascript(program);
  } catch (const Error& error) {
    const bool expected = error.code == "syntax-error" || error.code == "unsupported-syntax" ||
                          error.code == "source-too-deep";
    if (!expected || !error.place || error.place->line == 0) std::abort();
    return 0;
  }
  verify(program);

  std::size_t reached = 0;
  for (const Token& token : program.record()->tokens) {
    if (token.begin < reached || token.end <= token.begin || token.end > size) std::abort();
    reached = token.end;
  }
  for (const Span span : program.record()->spans) {
    if (span.begin > span.end || span.end > size) std::abort();
  }
  return 0;
}
