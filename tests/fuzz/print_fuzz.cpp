// Rewires a program as a careless stage might, then prints it and covers it. Either may refuse the
// result, but neither may crash. A hash of the input chooses the edits.
//
// Seeds: tests/fixtures/printing tests/fixtures/hopc/programs tests/fixtures/hopc/captures/3.3/graph-symbol

#include <random>

#include "schema/graph/verifier.hpp"
#include "schema/hopc/lift.hpp"
#include "schema/print/printer.hpp"
#include "schema/wire/intern.hpp"
#include "stages/pipeline/stage_table.hpp"
#include "tests/fuzz/rewire.hpp"

namespace hopstage {
namespace {

void print(Program& program) {
  Buffer out;
  out.set_limit(1 << 20);
  print_formatted(program, out);
  print_javascript(program, out);
}

void exercise(std::string_view input) {
  Buffer body(input);
  Program arrived;
  intern(arrived, body, BodyType::unknown, "fuzz.js");
  Lifted lifted;
  if (arrived.tree() == TreeKind::hopc) {
    const Verifier has_no_cycle(arrived);
    arrived.set_phase(find_phase(arrived));
    if (arrived.phase() == Phase::later) return;
    lifted = lift(arrived);
  }
  Program& program = lifted.tree ? *lifted.tree : arrived;
  std::minstd_rand random(std::hash<std::string_view>()(input));
  for (unsigned edits = random() % 24; edits > 0; --edits) rewire(program, random);
  // The verifier trusts a parsed program, which this no longer is.
  if (program.dialect() == Dialect::source) program.set_dialect(Dialect::json);
  // As in the pipeline, a cycle of children never reaches a stage or the printer.
  const Verifier verifier(program);
  if (random() % 2 == 0) {
    Remarks remarks;
    Context context("cover", {}, remarks);
    StageTable::built_in().find("cover")->run(program, context);
    verifier.check_edits();
  }
  print(program);
}

}  // namespace
}  // namespace hopstage

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    hopstage::exercise({data, size});
  } catch (const hopstage::Error&) {
  }
  return 0;
}
