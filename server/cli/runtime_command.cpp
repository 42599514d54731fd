#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "server/cli/basic_commands.hpp"
#include "server/cli/commands.hpp"

namespace hopstage {

void add_runtime_command(CLI::App& app, StageSource& stages) {
  CLI::App& command = *app.add_subcommand(
      "runtime", "Print a stage's runtime as one CommonJS file, for its option runtime=PATH");
  const auto name = std::make_shared<std::string>();
  command.add_option("STAGE", *name, "cover or trace")->required();
  command.callback([name, &stages] {
    const std::shared_ptr<const StageTable> table = stages.current();
    const Stage* stage = table->find(*name);
    if (stage != nullptr && stage->runtime) return print(stage->runtime());
    std::vector<std::string_view> known;
    for (const Stage& other : table->stages()) {
      if (other.runtime) known.emplace_back(other.name);
    }
    throw Error(404, "no-runtime", quoted_excerpt(*name) + " is not a stage that has a runtime")
        .hint(fmt::format("Choose from: {}.", fmt::join(known, ", ")));
  });
}

}  // namespace hopstage
