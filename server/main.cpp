#include "server/command_line.hpp"

int main(int argc, char** argv) {
  return hopstage::run_command_line(argc, argv, hopstage::StageTable::built_in());
}
