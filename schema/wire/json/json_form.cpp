#include "schema/wire/json/json_form.hpp"

#include <algorithm>

#include "schema/bindings/binding_table.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/wire/json/json_form_reader.hpp"
#include "schema/wire/json/node_places.hpp"
#include "schema/wire/text/tagged_value.hpp"

namespace hopstage {
namespace {

constexpr wire::Audience kAudience = wire::Audience::any_parser;

// What is known of a program beyond its nodes. Either may be null.
struct Analyses {
  const wire::NodePlaces* places = nullptr;
  const BindingTable* bindings = nullptr;
};

void write_span(std::string_view opening, std::optional<Span> span, Buffer& out) {
  if (!span) return;
  out.append(opening);
  out.append_integer(span->begin);
  out.append(',');
  out.append_integer(span->end);
  out.append(']');
}

void write_node(Node node, const Analyses& known, Buffer& out) {
  const ClassInfo& info = node.info();
  out.append("\n{\"id\":");
  out.append_integer(node.id());
  out.append(R"(,"class":")");
  out.append(info.name);
  out.append('"');
  if (known.places != nullptr) {
    write_span(R"(,"span":[)", known.places->span(node), out);
    write_span(R"(,"name_span":[)", known.places->name(node), out);
  }
  if (const Binding* binding =
          known.bindings != nullptr ? known.bindings->binding_of(node) : nullptr) {
    out.append(R"(,"binding":)");
    out.append_integer(binding->index);
  }
  out.append(R"(,"fields":{)");
  for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
    const Value value = node.get_slot(slot);
    if (value == Value()) continue;
    out.append(out.view().back() == '{' ? "\"" : ",\"");
    out.append(info.fields[slot].name);
    out.append("\":");
    wire::append_tagged(out, node.program(), value, kAudience);
  }
  out.append("}}");
}

// So that a reader can walk the tree without knowing hopc's tables.
void write_child_fields(Program& program, const std::vector<NodeId>& written, Buffer& out) {
  std::vector<bool> in_use(program.classes().classes().size());
  for (const NodeId id : written) in_use[program.class_index(id)] = true;
  for (const ClassInfo& info : program.classes().classes()) {
    if (!in_use[info.index]) continue;
    out.append(out.view().back() == '{' ? "\"" : ",\"");
    out.append(info.name);
    out.append("\":[");
    for (const std::uint8_t slot : info.walked_slots) {
      out.append(out.view().back() == '[' ? "\"" : ",\"");
      out.append(info.fields[slot].name);
      out.append('"');
    }
    out.append(']');
  }
}

void write_annotations(Program& program, const std::vector<NodeId>& written, Buffer& out) {
  for (const auto& [subject, value] : program.annotations()) {
    if (!std::ranges::binary_search(written, subject.first)) continue;
    out.append(out.view().back() == '[' ? "[" : ",[");
    out.append_integer(subject.first);
    out.append(',');
    wire::append_text(out, program.text(program.symbol(subject.second)), kAudience);
    out.append(',');
    wire::append_tagged(out, program, value, kAudience);
    out.append(']');
  }
}

void write_binding(Program& program, const Binding& binding, Buffer& out) {
  const auto add_id = [&](Node node) {
    if (out.view().back() != '[') out.append(',');
    out.append_integer(node.id());
  };
  out.append("\n{\"name\":");
  wire::append_text(out, program.text(program.symbol(binding.name)), kAudience);
  out.append(R"(,"kind":")");
  out.append(name_of(binding.kind));
  out.append(R"(","declarations":[)");
  std::ranges::for_each(binding.declarations, add_id);
  for (const Access access : {Access::read, Access::write}) {
    out.append(access == Access::read ? R"(],"reads":[)" : R"(],"writes":[)");
    for (const Use& use : binding.uses) {
      if (use.access == access || use.access == Access::update) add_id(use.node);
    }
  }
  out.append(']');
  if (binding.scope != nullptr && binding.scope->node) {
    out.append(R"(,"scope":)");
    out.append_integer(binding.scope->node.id());
  }
  if (binding.captured) out.append(R"(,"captured":true)");
  if (binding.reassigned) out.append(R"(,"reassigned":true)");
  if (binding.exported) out.append(R"(,"exported":true)");
  if (binding.dynamic) out.append(R"(,"dynamic":true)");
  out.append('}');
}

void write_members(Program& program, const Analyses& known, Buffer& out) {
  std::vector<Value> starts{program.root()};
  for (const auto& [subject, value] : program.annotations()) starts.push_back(value);
  std::vector<NodeId> written;
  std::vector<bool> reached(program.node_count());
  for (const NodeId id : reachable_from(program, starts)) reached[id] = true;
  for (NodeId id = 0; id < reached.size(); ++id) {
    if (reached[id]) written.push_back(id);
  }

  out.append(R"({"hopstage":1,"release":")");
  out.append(name_of(program.release()));
  out.append(R"(","tree":")");
  out.append(name_of(program.tree()));
  const bool is_written = program.tree() == TreeKind::written;
  if (is_written) {
    out.append(R"(","phase":")");
    out.append(program.phase() == Phase::symbol ? "symbol" : "syntax");
  }
  out.append(R"(","file":)");
  wire::append_text(out, program.file(), kAudience);
  const auto& hopc = is_written ? program.classes().hopc() : program.shared_classes();
  if (hopc != ClassTable::of(program.release())) {
    out.append(",\n\"classes\":");
    out.append(hopc->to_json());
  }
  out.append(",\n\"children\":{");
  write_child_fields(program, written, out);
  out.append("},\n\"root\":");
  out.append_integer(program.root().id());
  out.append(R"(,"nodes":[)");
  for (const NodeId id : written) {
    if (id != written.front()) out.append(',');
    write_node(Node(program, id), known, out);
  }
  if (known.bindings != nullptr) {
    out.append("],\n\"bindings\":[");
    for (const Binding& binding : known.bindings->bindings()) {
      if (binding.index != 0) out.append(',');
      write_binding(program, binding, out);
    }
  }
  out.append("],\n\"annotations\":[");
  write_annotations(program, written, out);
  out.append("],\n\"config\":{");
  for (const auto& [key, value] : program.config()) {
    if (out.view().back() != '{') out.append(',');
    wire::append_text(out, key, kAudience);
    out.append(':');
    wire::append_tagged(out, program, value, kAudience);
  }
  out.append('}');
  if (const auto source = program.source()) {
    out.append(",\n\"source\":");
    wire::append_text(out, *source, kAudience);
  }
  out.append("}\n");
}

}  // namespace

void write_json_form(Program& program, Buffer& out) { write_members(program, {}, out); }

void write_analysed_json_form(Program& program, Buffer& out) {
  if (program.phase() == Phase::later) return write_json_form(program, out);
  const BindingTable bindings(program);
  const wire::NodePlaces places(program, bindings);
  write_members(program, {&places, &bindings}, out);
}

void apply_json_form(Program& program, Buffer& form) {
  wire::Scanner scanner(form.padded_view());
  wire::JsonFormReader reader(scanner, program);
  scanner.members([&](std::string_view key) {
    if (!reader.take(key)) scanner.skip_value();
  });
  scanner.expect_end();
  reader.finish();
}

}  // namespace hopstage
