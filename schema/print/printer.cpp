#include "schema/print/printer.hpp"

#include "schema/parse/recorded.hpp"
#include "schema/print/keep/keeper.hpp"
#include "schema/print/source_printer.hpp"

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

void print_formatted(Program& program, Buffer& out) {
  print::SourcePrinter(program, out, nullptr).print();
}

void print_formatted(Program& program, Buffer& out, std::vector<Mapping>& mappings) {
  print::SourcePrinter(program, out, &mappings).print();
}

}  // namespace hopstage
