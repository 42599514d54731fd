// Has source read as its kind, which the content decides if nothing else has.

#include "schema/parse/parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/parse/reader.hpp"

namespace hopstage {
namespace {

using parse::Reader;

// Only a guess, which spares a bundle that exports at its very end from being read twice.
bool seems_to_export(std::string_view source) {
  constexpr std::size_t kTail = 16 << 10;
  if (source.size() < kTail) return false;
  const std::string_view tail = source.substr(source.size() - kTail);
  // From its rarest letter, which the search stops at.
  return tail.find("xport {") != std::string_view::npos ||
         tail.find("xport{") != std::string_view::npos;
}

// Usual source gives a node for every 6 to 16 bytes. Room that is never used costs nothing.
void reserve_for(Program& program, std::string_view source) {
  constexpr std::size_t kMostNodes = 1 << 22;
  constexpr std::size_t kSlotsPerNode = 8;
  const std::size_t nodes = std::min(source.size() / 6, kMostNodes);
  program.reserve(nodes, nodes * kSlotsPerNode);
}

bool is_syntax_error(const Error& error) { return error.status == 422; }

Node read_module(Program& program) {
  return Reader(program, SourceGoal::program, true).read_program();
}

// Null unless the source reads as a module, and only as one.
Node read_evident_module(Program& program) {
  Reader reader(program, SourceGoal::program, true);
  try {
    const Node root = reader.read_program();
    return reader.found_module_syntax() ? root : Node();
  } catch (const Error& error) {
    if (!is_syntax_error(error)) throw;
    return {};
  }
}

Node read_script_or_module(Program& program) {
  Reader script(program, SourceGoal::program, false);
  try {
    return script.read_program();
  } catch (const parse::FoundModuleSyntax&) {
    return read_module(program);
  } catch (const Error& as_script) {
    if (!is_syntax_error(as_script) || !script.found_await_at_top_level()) throw;
    try {
      return read_module(program);
    } catch (const Error& as_module) {
      // The reading that got further is likelier to be the one that was meant.
      const auto reach = [](const Error& error) { return error.place ? error.place->offset : 0; };
      if (!is_syntax_error(as_module) || reach(as_module) > reach(as_script)) throw;
    }
    throw;
  }
}

}  // namespace

void parse_javascript(Program& program, SourceGoal goal) {
  const std::string_view source = program.source().value_or("");
  if (source.size() >= Value::kPayloadLimit) {
    throw Error(413, "source-too-large",
                fmt::format("source must be under {} bytes", Value::kPayloadLimit));
  }
  program.set_classes(ClassTable::written(ClassTable::of(Release::hopc_3_7)));
  reserve_for(program, source);
  Node root;
  if (goal != SourceGoal::program) {
    root = Reader(program, goal, false).read_program();
  } else if (program.kind() != FileKind::unknown) {
    root = Reader(program, goal, program.kind() == FileKind::module).read_program();
  } else if (seems_to_export(source)) {
    root = read_evident_module(program);
  }
  program.set_root(root ? root : read_script_or_module(program));
  // A request is parsed only if its record is wanted, which must not change what stages see.
  if (goal == SourceGoal::program && program.kind() == FileKind::unknown &&
      program.dialect() == Dialect::source) {
    program.set_kind(program.root().flag(Field::ismodule) ? FileKind::module : FileKind::commonjs);
  }
}

}  // namespace hopstage
