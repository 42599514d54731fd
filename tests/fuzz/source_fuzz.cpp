// Any bytes, as source, give a graph that verifies or an error with a place; and tokens in order.
// Seeds: tests/fixtures/hopc/programs

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "schema/graph/verifier.hpp"
#include "schema/parse/parser.hpp"
#include "schema/source/lexer.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): an escaping exception is a finding.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hopstage;
  const std::string_view source(reinterpret_cast<const char*>(data), size);

  std::size_t reached = 0;
  for (const Token& token : tokenize_javascript(source)) {
    if (token.begin < reached || token.end <= token.begin || token.end > size) std::abort();
    reached = token.end;
  }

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
  return 0;
}
