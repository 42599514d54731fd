#include <CLI/CLI.hpp>

#include "server/cli/basic_commands.hpp"
#include "server/cli/commands.hpp"
#include "stages/user/script/declarations.hpp"

namespace hopstage {

void add_types_command(CLI::App& app, StageSource& /*stages*/) {
  CLI::App& command =
      *app.add_subcommand("types", "Print TypeScript declarations for stages in JavaScript");
  const auto release = std::make_shared<std::string>("3.7");
  command.add_option("--release", *release, "The hopc whose classes they describe")
      ->capture_default_str()
      ->check(CLI::IsMember({"3.3", "3.7"}));
  const auto tree = std::make_shared<std::string>("written");
  command.add_option("--tree", *tree, "The tree that the stages ask for")
      ->capture_default_str()
      ->check(CLI::IsMember({"written", "hopc"}));
  command.callback([release, tree] {
    print(typescript_declarations(*release == "3.3" ? Release::hopc_3_3 : Release::hopc_3_7,
                                  *tree == "hopc" ? TreeKind::hopc : TreeKind::written));
  });
}

}  // namespace hopstage
