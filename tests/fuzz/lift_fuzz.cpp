// Rewires a capture, lifts it, rewires the tree and lowers it. Each step may refuse what it gets,
// but none may crash. The input chooses the capture and the edits; run it from the project's root.
//
// Seeds: tests/fuzz/packet_seeds

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "schema/graph/verifier.hpp"
#include "schema/hopc/lift.hpp"
#include "schema/wire/intern.hpp"
#include "tests/fuzz/rewire.hpp"

namespace hopstage {
namespace {

std::vector<std::string> read_captures() {
  constexpr std::uintmax_t kLargest = 100'000;
  std::vector<std::string> requests;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/fixtures/hopc")) {
    if (entry.path().extension() != ".request" || entry.file_size() > kLargest) continue;
    requests.push_back((std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str());
  }
  std::ranges::sort(requests);
  return requests;
}

void exercise(FuzzedDataProvider& input) {
  static const std::vector<std::string> requests = read_captures();
  const auto random = [&] { return input.ConsumeIntegral<std::uint16_t>(); };
  const auto edit = [&](Program& program) {
    const Verifier verifier(program);
    for (unsigned edits = random() % 4; edits > 0; --edits) rewire(program, random);
    verifier.check_edits();
  };
  Buffer body(requests[random() % requests.size()]);
  Program graph({.max_nodes = 100'000});
  intern(graph, body, BodyType::json, "fuzz.js");
  graph.set_phase(find_phase(graph));
  if (graph.phase() == Phase::later) return;
  // hopc's own graph is checked for cycles alone.
  for (unsigned edits = random() % 4; edits > 0; --edits) rewire(graph, random);
  const Verifier verifier(graph);
  const Lifted lifted = lift(graph);
  edit(*lifted.tree);
  if (random() % 4 == 0) {
    lower_whole(*lifted.tree, graph.shared_classes());
  } else {
    lower(lifted, graph);
  }
}

}  // namespace
}  // namespace hopstage

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  try {
    hopstage::exercise(input);
  } catch (const hopstage::Error&) {
  }
  return 0;
}
