#include "schema/views/dot.hpp"

#include "schema/base/trimming.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/views/value_text.hpp"

namespace hopstage {
namespace {

void append_label(Buffer& out, std::string_view text) {
  // Graphviz refuses a string of over 16 KiB, and no picture has room for one.
  constexpr std::size_t kLongest = 200;
  const std::string_view shown = first_characters(text, kLongest);
  for (const char letter : shown) {
    if (letter == '"' || letter == '\\') out.append('\\');
    letter == '&' ? out.append("&amp;") : out.append(letter);
  }
  if (shown.size() < text.size()) out.append("...");
}

}  // namespace

void write_dot(Program& program, Buffer& out) {
  out.append("digraph program {\n  ordering=out;\n  node [shape=box, fontname=monospace];\n");
  for (const NodeId id : shown_nodes(program)) {
    const Node node(program, id);
    const ClassInfo& info = node.info();
    out.append("  n");
    out.append_integer(id);
    out.append(" [label=\"");
    append_label(out, info.name);
    out.append("\\n");
    append_label(out, plain_fields_text(node, [](Node) { return "^"; }));
    out.append("\"];\n");
    for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
      if (!is_shown(node, info.fields[slot])) continue;
      for_each_node(program, node.get_slot(slot), [&](NodeId target) {
        out.append("  n");
        out.append_integer(id);
        out.append(" -> n");
        out.append_integer(target);
        out.append(" [label=\"");
        append_label(out, info.fields[slot].name);
        const bool refers = info.fields[slot].role == Role::plain;
        out.append(refers ? "\", style=dashed, constraint=false];\n" : "\"];\n");
      });
    }
  }
  out.append("}\n");
}

}  // namespace hopstage
