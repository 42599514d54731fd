// What hopc's class tables leave out: which fields are really children, the order in which its
// walker visits them, and the values of the defaults.
#pragma once

#include "schema/classes/class_table.hpp"

namespace hopstage {

Role role_of(const ClassInfo& holder, const FieldInfo& field, bool marked_as_child);

// Children are walked by rising rank, and otherwise in the order of their slots.
int walk_rank(const ClassInfo& holder, const FieldInfo& field);

Value default_of(const FieldInfo& field);

}  // namespace hopstage
