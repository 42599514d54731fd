// Rewrites a pattern as hopc does, into one declaration or assignment for each name.
//
//   let [a, b = 1] = x   becomes   let %obj = x, %tmp = %obj, a = %tmp[0], b = %tmp[1] OR* 1
//
// A pattern is an array or object literal that the parser has checked, with J2SAssig for defaults.
#pragma once

#include <vector>

#include "schema/parse/tree.hpp"

namespace hopstage::parse {

// Each appends its declarations to `out`.
void declare_pattern(const Tree& tree, Offset at, Node pattern, Binder binder, Node value,
                     std::vector<Value>& out);
void declare_parameter_pattern(const Tree& tree, Node parameter, Node pattern,
                               std::vector<Value>& out);

// The statement of the J2SBindExit that stands for `pattern = value`.
Node assign_pattern(const Tree& tree, Offset at, Node pattern, Node value);

}  // namespace hopstage::parse
