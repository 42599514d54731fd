#include "schema/wire/graph/edits_writer.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "schema/graph/changes.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/wire/text/spelling.hpp"
#include "schema/wire/text/tagged_value.hpp"

namespace hopstage {
namespace {

void separate(Buffer& out) {
  if (out.view().back() != '[') out.append(',');
}

}  // namespace

void write_edits(Program& program, std::span<const std::string> messages, Buffer& out) {
  const std::vector<Program::Edit> edits = net_edits(program);
  std::vector<Value> values;
  values.reserve(edits.size());
  for (const Program::Edit& edit : edits) {
    values.push_back(Node(program, edit.node).get_slot(edit.slot));
  }
  // Nodes that a stage made and then dropped are left out, so the rest are numbered anew.
  std::vector<NodeId> made = reachable_from(program, values, program.original_count());
  std::ranges::sort(made);
  std::vector<NodeId> rows(made.empty() ? 0 : program.node_count());
  std::iota(rows.begin(), rows.end(), 0);

  out.append(R"({"new":[)");
  for (std::size_t index = 0; index < made.size(); ++index) {
    rows[made[index]] = program.original_count() + index;
    separate(out);
    out.append('"');
    out.append(Node(program, made[index]).info().name);
    out.append('"');
  }

  out.append(R"(],"set":[)");
  const auto write_set = [&](NodeId id, std::size_t slot, Value value) {
    const FieldInfo& field = Node(program, id).info().fields[slot];
    if (value.is(Kind::integer) && field.type == "uint32") {
      value = program.tagged(Kind::u32, program.integer_of(value));
    }
    separate(out);
    out.append('[');
    out.append_integer(rows.empty() ? id : rows[id]);
    out.append(",\"");
    out.append(field.name);
    out.append("\",");
    wire::append_tagged(out, program, value, wire::Audience::bridge, rows);
    out.append(']');
  };
  for (const NodeId id : made) {
    for (std::size_t slot = 0; slot < Node(program, id).info().fields.size(); ++slot) {
      if (const Value value = program.slots(id)[slot]; value != Value()) write_set(id, slot, value);
    }
  }
  for (std::size_t index = 0; index < edits.size(); ++index) {
    write_set(edits[index].node, edits[index].slot, values[index]);
  }

  out.append(R"(],"messages":[)");
  for (const std::string& message : messages) {
    separate(out);
    wire::append_quoted(out, program.text(program.string(message)));
  }
  out.append("]}");
}

}  // namespace hopstage
