// Edits that add code and leave the program's behaviour as it was.
//
// They keep directive prologues, `this` in calls, the names that anonymous functions are given,
// short circuits, labels on their loops, and the order and number of evaluations.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"
#include "schema/graph/walker.hpp"

namespace hopstage {

// Runs the statements first in a function or the program, after its directives and parameters.
void insert_at_start(Node function, std::span<const Node> statements);

// Puts the statements at an index of a block.
void insert_into(Node block, std::size_t index, std::span<const Node> statements);

// Runs what `make` gives just before each statement that stands directly in the node that the
// cursor is leaving. Directives and what hopc made up are skipped. A labelled loop is one
// statement.
void insert_before_each(const Cursor& cursor, const std::function<std::vector<Node>(Node)>& make);

// `(probe, value)`, for a place that only reads the value. `name` is what that place would call an
// anonymous function, as `var name = value` does; the function keeps it.
Node before_value(Node probe, Node value, std::string_view name = {});

// Evaluates `probe` just before the expression that the cursor is leaving, wherever it stands: as a
// callee, a target, a link of `a?.b.c`, or an operand of `delete` or `typeof`. The probe may move
// down to the expression's first operand. False, with nothing changed, where no place is safe, as
// for the `x` of `x = 1` or of `typeof x`.
bool insert_before_expression(Cursor& cursor, Node probe);

// True for a function or class that takes its name from the place where it stands.
bool is_anonymous_function(Node value);

}  // namespace hopstage
