// What a node says, whatever its spacing, quotes and parentheses, and before or after `symbol`.
// Two nodes that are compared may belong to different programs.
#pragma once

#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage::patterns {

// `$A`, `$_` and `$$$REST`, as ast-grep spells them. `$a` and `$1` are ordinary names.
bool is_hole(std::string_view name);
inline bool is_list_hole(std::string_view name) { return name.starts_with("$$$") && is_hole(name); }
// `$_`, `$_A` and `$$$` capture nothing, so each may match something else.
bool is_nameless(std::string_view hole);

// One class for those that are written alike: every name is a J2SUnresolvedRef.
Class form_of(const ClassInfo& info);
inline Class form_of(Node node) { return node ? form_of(node.info()) : Class::Unknown; }

// Without parentheses, and without the node that stands around an optional chain.
Node bare(Node node);
// True for an access or a call that a `?.` of its own chain can skip.
bool can_be_skipped(Node link);

// Of a name, `undefined` and `this` included; otherwise empty.
std::string_view name_used(Node node);
// The name that follows the dot, if the key of an access is one; otherwise empty.
std::string_view dotted_name(Node key);
// Of a string. `symbol` adds its class to a private name, and this takes it off.
std::string_view string_in(Node string);

// True if the field holds nothing, or a node that stands for nothing written, as in `return;`.
bool is_left_out(Node holder, Field field);

// The fields that hold a name which is no node: a declaration's, a function's, a label.
bool holds_word(Field field);
std::string_view word_in(Node node, Field field);  // empty if it has none

// Those that hold no child and tell this node from others of its form.
std::vector<Field> spelled_fields(Node node);
bool spell_alike(Node one, Node other, Field field);
std::vector<Field> child_fields(Node node);
// A step of a walk of a small part, for which a Cursor costs too much to set up.
void append_children(Node node, std::vector<Node>& nodes);

}  // namespace hopstage::patterns
