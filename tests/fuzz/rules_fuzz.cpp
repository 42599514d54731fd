// Any text, as a rule file or as a pattern and its fix, gives an error or leaves a tree that
// prints.
// Seeds: docs/examples/stages

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "schema/graph/verifier.hpp"
#include "schema/parse/parser.hpp"
#include "schema/print/printer.hpp"
#include "stages/user/rules/rule_file.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kProgram = R"(
  import fs, { a as b } from "fs";
  export let c = 1;
  let d = Math.pow(c, 2), { e = 1, ...f } = b;
  async function g(h, [i], ...j) {
    console.debug(`a${h}`, ...j);
    for (const k of i) if (k.indexOf(d) !== -1) continue; else debugger;
    return h?.l.m(await fs.readSync()) ? h : { h, n() { return this; } };
  }
  class O extends g { #p = () => d = d || c++; }
)";

template <class Read>
void try_rules(Read read) try {
  const Rulebook rules = read();
  Program program({.max_nodes = 100'000});
  program.set_source(kProgram);
  parse_javascript(program);
  program.seal();
  const Verifier verifier(program);
  Remarks remarks;
  Context context("rules", {}, remarks);
  rules.apply(program, context);
  verifier.check_edits();
  Buffer printed;
  print_javascript(program, printed);
} catch (const Error& error) {
  if (error.code == "bad-finding") std::abort();
}

}  // namespace
}  // namespace hopstage

// NOLINTNEXTLINE(bugprone-exception-escape): an escaping exception is a finding.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hopstage;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try_rules([&] { return read_rule_file(text, "rules.yaml"); });
  const std::size_t line_end = std::min(text.find('\n'), size);
  try_rules([&] {
    return Rulebook::of_pattern(text.substr(0, line_end), text.substr(line_end), size % 2 == 0);
  });
  return 0;
}
