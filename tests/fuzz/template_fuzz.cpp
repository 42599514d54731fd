// Any text, as a template, gives nodes that verify or an error, before and after `symbol`.
// Seeds: tests/fixtures/hopc/programs

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "schema/graph/builder.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/parse/parser.hpp"
#include "schema/template/template.hpp"

namespace hopstage {
namespace {

void try_template(const Template& source, bool after_symbol, Placement placement) {
  Program program;
  program.set_source("var a; function f(b, require) {}");
  parse_javascript(program);
  if (after_symbol) program.set_phase(Phase::symbol);
  program.seal();
  const Builder build(program.root());
  const std::vector<Node> list{build.number(1), build.call(build.number(2), {})};
  std::vector<Node> statements = program.root().children(Field::nodes).to_vector();
  try {
    statements.push_back(
        Snippet(source, program, placement)
            .statement(program.position(0), {Name{"n"}, build.call(build.number(3), {}), list,
                                             "text", build.block({})}));
  } catch (const Error& error) {
    if (error.code == "bad-graph") std::abort();
    return;
  }
  program.root().set(Field::nodes, program.list(statements));
  verify(program);
}

}  // namespace
}  // namespace hopstage

// NOLINTNEXTLINE(bugprone-exception-escape): an escaping exception is a finding.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hopstage;
  const Template source(std::string_view(reinterpret_cast<const char*>(data), size));
  const Placement placement = size % 2 == 0 ? Placement::anywhere : Placement::top_level;
  try_template(source, false, placement);
  try_template(source, true, placement);
  return 0;
}
