// All that differs between hopc's releases, apart from their class tables.
#pragma once

#include <string_view>

#include "schema/classes/class_table.hpp"

namespace hopstage {

struct Traits {
  bool takes_driver_ellipsis;  // `...,syntax,STAGE`
  // Its parser.
  std::string_view of_operator;      // J2SForIn.op for `for ... of`
  std::string_view pattern_default;  // the operator between a pattern's item and its default
  std::string_view pattern_binder;   // of a pattern's variables, whatever was written
  std::string_view this_binder;
  bool steps_by_update_operator;      // the `rhs` of `x++` is `x ++ 1`, not `x + 1`
  bool defaults_have_own_block;       // around the body; otherwise they open it
  bool nests_hopscript_declarations;  // each run of them makes a J2SLetBlock
  bool declares_class_twice;          // once for the block, and once for its own body
  bool types_array_literals;
  bool places_exports;              // as statements, with positions
  bool marks_awaits;                // otherwise one is a plain J2SYield
  bool gives_runtime_calls_a_this;  // in `thisargs`, as other calls have
  bool marks_declarations_assigned;
  bool has_es2020;  // `?.`, `??`, logical assignment, BigInt, class fields, `import.meta`
  // Its `symbol`.
  std::string_view each_binder;           // of `let` in the head of a `for ... in` or `of`
  std::string_view loop_variable_prefix;  // of the Scheme name of `let` in the head of a `for`
  bool copies_every_loop_variable;        // and not only those that a function uses
  bool lists_variables_first;             // before `let` and `const`, in J2SProgram.decls
  // Its URL dialect.
  bool lists_positions;  // it cuts the file's name in a position that is a string
  bool sends_imports;
  // Its runtime.
  std::string_view global_object;
  bool pauses_within_try;  // a generator's or an async function's body may be wrapped in one
};

inline constexpr Traits kHopc33{.takes_driver_ellipsis = false,
                                .of_operator = "ID",
                                .pattern_default = "OR",
                                .pattern_binder = "var",
                                .this_binder = "var",
                                .steps_by_update_operator = false,
                                .defaults_have_own_block = false,
                                .nests_hopscript_declarations = false,
                                .declares_class_twice = true,
                                .types_array_literals = false,
                                .places_exports = false,
                                .marks_awaits = false,
                                .gives_runtime_calls_a_this = true,
                                .marks_declarations_assigned = true,
                                .has_es2020 = false,
                                .each_binder = "let-opt",
                                .loop_variable_prefix = "%I",
                                .copies_every_loop_variable = true,
                                .lists_variables_first = true,
                                .lists_positions = true,
                                .sends_imports = false,
                                .global_object = "global",
                                .pauses_within_try = false};

inline constexpr Traits kHopc37{.takes_driver_ellipsis = true,
                                .of_operator = "of",
                                .pattern_default = "OR*",
                                .pattern_binder = "let",
                                .this_binder = "let-opt",
                                .steps_by_update_operator = true,
                                .defaults_have_own_block = true,
                                .nests_hopscript_declarations = true,
                                .declares_class_twice = false,
                                .types_array_literals = true,
                                .places_exports = true,
                                .marks_awaits = true,
                                .gives_runtime_calls_a_this = false,
                                .marks_declarations_assigned = false,
                                .has_es2020 = true,
                                .each_binder = "let-forin",
                                .loop_variable_prefix = "%for_",
                                .copies_every_loop_variable = false,
                                .lists_variables_first = false,
                                .lists_positions = false,
                                .sends_imports = true,
                                .global_object = "globalThis",
                                .pauses_within_try = true};

constexpr const Traits& traits_of(Release release) {
  return release == Release::hopc_3_3 ? kHopc33 : kHopc37;
}

}  // namespace hopstage
