// Chooses the printer for `emit=js`: text can be kept only where there is some that parses.

#include "schema/keep/keeper.hpp"
#include "schema/parse/recorded.hpp"
#include "schema/print/printer.hpp"

namespace hopstage {
namespace {

void print_keeping_text(Program& program, Buffer& out, std::vector<Mapping>* mappings) {
  if (program.source() && program.tree() == TreeKind::written && source_record(program).exact) {
    print::Keeper(program, source_record(program), out, mappings).print();
  } else {
    print::SourcePrinter(program, out, mappings).print();
  }
}

}  // namespace

void print_javascript(Program& program, Buffer& out) { print_keeping_text(program, out, nullptr); }

void print_javascript(Program& program, Buffer& out, std::vector<Mapping>& mappings) {
  print_keeping_text(program, out, &mappings);
}

}  // namespace hopstage
