// The whole hopstage command, with one more stage.
//
//   n * n   becomes   n + n
//
// This changes what the program computes: it shows that an edit reaches the compiler.

#include <utility>

#include "server/command_line.hpp"
#include "stages/stage.hpp"

using namespace hopstage;

static void multiply_to_add(Program& program, Context& context) {
  walk(program, after([&](J2SBinary binary) {
         if (binary.text(Field::op) != "*") return;
         binary.set(Field::op, program.symbol("+"));
         context.note(binary, "replaced `*` with `+`");
       }));
}

int main(int argc, char** argv) {
  StageTable stages = StageTable::built_in();
  stages.add({.name = "multiply-to-add",
              .summary = "Turns each multiplication into an addition",
              .run = multiply_to_add});
  return run_command_line(argc, argv, std::move(stages));
}
