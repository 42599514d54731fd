// Counts the program's nodes, and leaves it unchanged. It counts what a stage's walk meets: the
// written tree, or hopc's graph past `symbol`. A shared node counts once.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/stage.hpp"

namespace hopstage {
namespace {

void stats(Program& program, Context& context) {
  const std::vector<ClassInfo>& classes = program.classes().classes();
  std::vector<std::size_t> counts(classes.size());
  std::size_t depth = 0;
  walk(program, [&](Node node, Cursor& cursor) {
    ++counts[node.info().index];
    depth = std::max(depth, cursor.depth() + 1);
  });

  nlohmann::json report;
  const auto total = [&](Class ancestor) {
    std::size_t sum = 0;
    for (const ClassInfo& info : classes) sum += info.is(ancestor) ? counts[info.index] : 0;
    return sum;
  };
  for (const ClassInfo& info : classes) {
    if (counts[info.index] != 0) report["classes"][info.name] = counts[info.index];
  }
  const std::size_t nodes = total(Class::Unknown);
  const std::size_t functions = total(Class::J2SFun);
  const std::size_t declarations = total(Class::J2SDecl);
  const std::size_t uses =
      total(Class::J2SRef) + total(Class::J2SUnresolvedRef) + total(Class::J2SWithRef);
  report["file"] = valid_utf8(program.file());
  report["nodes"] = nodes;
  report["depth"] = depth;
  report["functions"] = functions;
  report["declarations"] = declarations;
  report["uses"] = uses;
  context.publish("stats", "application/json", Buffer(report.dump(2) + "\n"));
  context.message(fmt::format("{}: nodes {}, depth {}, functions {}, declarations {}, uses {}",
                              printable(program.file()), nodes, depth, functions, declarations,
                              uses));
}

}  // namespace

Stage stats_stage() {
  return {.name = "stats",
          .summary = "Counts nodes by class, depth, functions, declarations and uses",
          .run = stats,
          .reports = {"stats"}};
}

}  // namespace hopstage
