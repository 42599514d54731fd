#include "server/cli/commands.hpp"

namespace hopstage {

void add_check_command(CLI::App& /*app*/, StageSource& /*stages*/) {}

}  // namespace hopstage
