#include "server/cli/commands.hpp"

namespace hopstage {

void add_types_command(CLI::App& /*app*/, StageSource& /*stages*/) {}

}  // namespace hopstage
