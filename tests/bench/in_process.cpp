// Times one pipeline in process, beside simdjson if the input is strict JSON.
//
//   hopstage_bench PIPELINE EMIT FILE [SECONDS]     EMIT may be "" or "-" for the default
//
// Prints one JSON object. Each time is the median of the rounds, in milliseconds.

#include <fmt/core.h>
#include <malloc.h>
#include <simdjson.h>

#include <map>
#include <nlohmann/json.hpp>

#include "stages/pipeline/pipeline.hpp"

namespace {

using Clock = std::chrono::steady_clock;

using Times = std::vector<Clock::duration>;

double median_of(Times& times) {
  std::ranges::sort(times);
  return std::chrono::duration<double, std::milli>(times[times.size() / 2]).count();
}

// `touch` costs a lift and the least that lowering can cost.
hopstage::StageTable stages_to_measure() {
  using namespace hopstage;
  StageTable stages = StageTable::built_in();
  stages.add({.name = "touch", .run = [](Program& program, Context&) {
                std::vector<Node> statements = program.root().children(Field::nodes).to_vector();
                statements.push_back(Builder(program.root()).node(Class::J2SNop));
                program.root().set(Field::nodes, program.list(statements));
              }});
  // Looks through the whole program, as a real stage would, and changes one operator.
  stages.add({.name = "edit-once", .run = [](Program& program, Context&) {
                bool done = false;
                walk(program, [&](J2SBinary binary) {
                  if (!std::exchange(done, true)) binary.set_op(binary.op() == "+" ? "-" : "+");
                });
              }});
  return stages;
}

nlohmann::json measure(const hopstage::Job& job, std::chrono::duration<double> budget) {
  const simdjson::padded_string text = simdjson::padded_string::load(job.file);
  hopstage::Buffer body(std::string_view{text});
  const auto stages = stages_to_measure();
  simdjson::dom::parser parser;
  const bool strict = parser.parse(text).error() == simdjson::SUCCESS;

  nlohmann::json result;
  std::map<std::string, Times> phases;
  Times ours;
  Times simdjsons;
  const auto stop = Clock::now() + budget;
  for (int round = 0; round < 3 || Clock::now() < stop; ++round) {
    auto start = Clock::now();
    const hopstage::Outcome outcome = hopstage::compile(body, job, stages);
    ours.push_back(Clock::now() - start);
    for (const auto& [name, time] : outcome.timings) phases[name].push_back(time);
    result["nodes"] = outcome.node_count;
    result["replyBytes"] = outcome.body.size();
    if (!strict) continue;
    start = Clock::now();
    const std::string minified = simdjson::minify(parser.parse(text).value());
    simdjsons.push_back(Clock::now() - start);
  }
  result["medianMs"] = median_of(ours);
  if (strict) result["simdjsonMs"] = median_of(simdjsons);
  result["bytes"] = body.size();
  for (auto& [name, times] : phases) result["phases"][name] = median_of(times);
  return result;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::runtime_error("usage: hopstage_bench PIPELINE EMIT FILE [SECONDS]");
  // As in the server, freed memory is used again; simdjson gains from that too.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  const std::string_view emit = argv[2];
  const hopstage::Job job{.pipeline = argv[1], .emit = emit == "-" ? "" : emit, .file = argv[3]};
  const std::chrono::duration<double> budget(argc > 4 ? std::stod(argv[4]) : 0.5);
  std::puts(measure(job, budget).dump().c_str());
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
