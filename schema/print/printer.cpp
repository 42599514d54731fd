#include "schema/print/printer.hpp"

#include "schema/print/source_printer.hpp"

namespace hopstage {

void print_formatted(Program& program, Buffer& out) {
  print::SourcePrinter(program, out, nullptr).print();
}

void print_formatted(Program& program, Buffer& out, std::vector<Mapping>& mappings) {
  print::SourcePrinter(program, out, &mappings).print();
}

}  // namespace hopstage
