// The strict JSON form: a flat list of nodes with ids and named fields.
#pragma once

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

// Writes the nodes that the root reaches, under the program's own ids.
void write_json_form(Program& program, Buffer& out);
// The same, with its bindings, and the bytes of the source that each node came from. Past
// `symbol` it has neither.
void write_analysed_json_form(Program& program, Buffer& out);

// Takes back a form that write_json_form made of this program and that something has edited. A
// known id updates its node in place, so only real changes count as edits; any other id is a new
// node.
void apply_json_form(Program& program, Buffer& form);

}  // namespace hopstage
