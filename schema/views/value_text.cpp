#include "schema/views/value_text.hpp"

#include <algorithm>

#include "schema/base/text.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/wire/text/spelling.hpp"

namespace hopstage {
namespace {

void append_printable(std::string& text, std::string_view bytes) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte < 0x7F; };
  if (std::all_of(bytes.begin(), bytes.end(), is_plain)) {
    text += bytes;
  } else {
    text += printable(bytes);
  }
}

}  // namespace

// Recurses as far as lists nest, which the readers limit.
void append_value_text(std::string& text, Program& program, Value value,
                       const std::function<std::string(Node)>& name_node) {
  switch (value.kind()) {
    case Kind::unset:
    case Kind::unspecified:
    case Kind::boolean:
      text += describe(program, value);
      break;
    case Kind::node:
      text += name_node(program.node(value));
      break;
    case Kind::list:
      text += '[';
      for (const Value item : program.items(value)) {
        if (text.back() != '[') text += ' ';
        append_value_text(text, program, item, name_node);
      }
      text += ']';
      break;
    case Kind::symbol:
      append_printable(text, program.text(value));
      break;
    case Kind::string: {
      std::string quoted = "\"";
      for (const char letter : program.text(value)) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += letter;
      }
      append_printable(text, quoted += '"');
      break;
    }
    case Kind::real:
      text += wire::spell_real(program.number_of(value));
      break;
    case Kind::big:
      (text += program.text(value)) += 'n';
      break;
    case Kind::opaque:
      text += "<opaque>";
      break;
    case Kind::u32:
    case Kind::i32:
    case Kind::integer:
      text += std::to_string(program.integer_of(value));
      break;
    case Kind::position: {
      const Position position = program.position_of(value);
      if (!position.in_main_file) append_printable(text, position.file);
      (text += '@') += std::to_string(position.offset);
      break;
    }
  }
}

bool is_shown(Node node, const FieldInfo& field) {
  if (node.program().tree() == TreeKind::hopc || field.role != Role::plain) return true;
  constexpr Field kHopcsOwn[] = {Field::headers, Field::decls,      Field::globals, Field::exports,
                                 Field::thisp,   Field::argumentsp, Field::thisargs};
  return std::ranges::count(kHopcsOwn, field.known) == 0 &&
         !(field.known == Field::expr && node.is(Class::J2SWithRef));
}

std::vector<NodeId> shown_nodes(Program& program) {
  const Value root = program.root();
  return reachable_from(program, {&root, 1}, 0, is_shown);
}

std::string plain_fields_text(Node node, const std::function<std::string(Node)>& name_node) {
  Program& program = node.program();
  std::string text;
  const std::vector<FieldInfo>& fields = node.info().fields;
  for (std::size_t slot = 0; slot < fields.size(); ++slot) {
    const FieldInfo& field = fields[slot];
    const Value value = node.get_slot(slot);
    if (value == field.default_value || program.equal(value, field.default_value)) continue;
    if (!is_shown(node, field)) continue;
    if (field.role != Role::plain && (value.is(Kind::node) || value.is(Kind::list))) continue;
    text += ' ';
    if (field.known != Field::loc) (text += field.name) += '=';
    append_value_text(text, program, value, name_node);
  }
  const Program::Annotations& annotations = program.annotations();
  for (auto note = annotations.lower_bound({node.id(), {}});
       note != annotations.end() && note->first.first == node.id(); ++note) {
    text += " {" + printable(note->first.second) + ": ";
    append_value_text(text, program, note->second, name_node);
    text += '}';
  }
  return text;
}

}  // namespace hopstage
