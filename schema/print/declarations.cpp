// Declarations, and the patterns in them. Before `symbol` a declaration holds its value; after
// it a J2SInit does. Both are read as steps.

#include <algorithm>

#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

Step step_of_assignment(Node assignment) {
  const Node left = assignment.child(Field::lhs);
  const Node declaration = assignment.kind() == Class::J2SInit ? declaration_used(left) : Node();
  return {declaration, left, assignment.child(Field::rhs)};
}

// `class C {}` is a declaration whose value is that class.
bool declares_class(const Step& step) {
  const Node declaration = step.declaration;
  if (step.value.kind() != Class::J2SClass || !declaration) return false;
  return (declaration.is(Class::J2SDeclClass) && step.value.optional(Field::decl) == declaration) ||
         ((declaration.is(Class::J2SDeclClass) || declaration.text(Field::binder) == "class") &&
          step.value.get(Field::name) == declaration.get(Field::id));
}

}  // namespace

// False if the statement is no declaration.
bool SourcePrinter::push_steps(Node statement) {
  const auto push_declaration = [&](Node declaration) {
    if (!declaration.is(Class::J2SDecl)) refuse(declaration);
    steps_.push_back({declaration, {}, declaration.optional(Field::val)});
  };
  if (statement.kind() == Class::J2SVarDecls) {
    for (const Node declaration : statement.children(Field::decls)) push_declaration(declaration);
  } else if (statement.is(Class::J2SDecl)) {
    push_declaration(statement);
  } else if (!is_initialisation(statement)) {
    return false;
  } else if (statement.kind() == Class::J2SStmtExpr) {
    steps_.push_back(step_of_assignment(statement.child(Field::expr)));
  } else {
    for (const Node part : statement.children(Field::nodes)) {
      count_work();
      steps_.push_back(step_of_assignment(part.child(Field::expr)));
    }
  }
  return true;
}

std::optional<Pattern> SourcePrinter::pattern_at(Range steps) {
  if (steps.size() == 0 || !is_temporary(steps_[steps.begin].declaration) ||
      has(steps_[steps.begin].declaration, kPinned)) {
    return {};
  }
  std::optional<Pattern> found = read_pattern(std::span(steps_).subspan(steps.begin, steps.size()));
  if (!found) return {};
  const auto is_pinned = [&](Node temporary) { return has(temporary, kPinned); };
  if (std::ranges::any_of(found->temporaries, is_pinned)) {
    for (const Node temporary : found->temporaries) set(temporary, kPinned);
    return {};
  }
  return found;
}

// `[a, b] = value` is a block of steps that ends by giving `%obj`.
std::optional<Pattern> SourcePrinter::assignment_pattern(Node node) {
  const Range items = flatten(node.child(Field::stmt));
  const std::size_t first_step = steps_.size();
  bool only_steps = items.size() > 1;
  for (std::size_t index = items.begin; only_steps && index + 1 < items.end; ++index) {
    const Node item = items_[index];
    const Node assignment = item.is(Class::J2SStmtExpr) ? item.child(Field::expr) : Node();
    if (assignment.kind() == Class::J2SAssig) {
      steps_.push_back(step_of_assignment(assignment));
    } else {
      only_steps = push_steps(item);
    }
  }
  const Range steps{first_step, steps_.size()};
  std::optional<Pattern> found = only_steps ? pattern_at(steps) : std::nullopt;
  if (found && (found->step_count != steps.size() || keyword_of(*found) != Keyword::none ||
                !items_[items.end - 1].is(Class::J2SStmtExpr) ||
                declaration_used(items_[items.end - 1].child(Field::expr)) !=
                    steps_[first_step].declaration)) {
    found.reset();
  }
  steps_.resize(first_step);
  items_.resize(items.begin);
  return found;
}

Keyword SourcePrinter::keyword_of(const Step& step) {
  if (!step.declaration) return Keyword::none;
  const std::string_view binder = step.declaration.text(Field::binder);
  const bool predeclared = has(step.declaration, kPredeclared);
  if (binder == "var" || binder == "param") return step.target ? Keyword::none : Keyword::var;
  if (step.target && predeclared) return Keyword::none;
  // The body may declare a parameter's name again with `var`.
  if (is_part_of_parameter(step.value)) return Keyword::var;
  const bool assigned_later = predeclared && (!step.value || step.value.is(Class::J2SUndefined));
  const bool is_constant = step.value && !step.declaration.flag(Field::writable) && !assigned_later;
  return is_constant ? Keyword::constant : Keyword::let;
}

// The variables say whether it is `var`; only the first temporary says whether it is `const`.
Keyword SourcePrinter::keyword_of(const Pattern& pattern) {
  const Node first = pattern.temporaries.front();
  Keyword keyword = first.text(Field::binder) == "var" ? Keyword::var : Keyword::let;
  if (first.text(Field::binder) == "let-opt" && first.text(Field::scope) != "loop") {
    keyword = Keyword::none;
  }
  for (const Pattern::Level& level : pattern.levels) {
    for (const Pattern::Element& element : level.elements) {
      if (element.leaf.declaration || element.leaf.target) keyword = keyword_of(element.leaf);
    }
  }
  const bool is_constant =
      !first.flag(Field::writable) && (keyword == Keyword::let || keyword == Keyword::var);
  return is_constant ? Keyword::constant : keyword;
}

void SourcePrinter::put(Keyword keyword) {
  constexpr std::string_view kTexts[] = {"", "var ", "let ", "const "};
  put(kTexts[static_cast<std::size_t>(keyword)]);
}

void SourcePrinter::declaration_statement(Node node) {
  const std::size_t first_step = steps_.size();
  push_steps(node);
  const Range steps{first_step, steps_.size()};
  const Step first = steps.size() == 1 ? steps_[first_step] : Step();
  if (first.declaration && first.declaration.text(Field::id) == "default") {
    default_export(first);
  } else if (first.declaration.is(Class::J2SDeclFun) && !first.target) {
    if (!first.value.is(Class::J2SFun) || first.value.is(Class::J2SArrow)) {
      refuse(first.declaration, "a function declaration whose value is no plain function");
    }
    put_export_keyword(first.declaration);
    function(first.value, first.declaration);
  } else if (declares_class(first) && !has(first.declaration, kPredeclared)) {
    put_export_keyword(first.declaration);
    class_definition(first.value, first.declaration);
  } else {
    declarators(steps, false);
    put(';');
  }
  steps_.resize(first_step);
}

// One statement for each run of steps with the same keyword.
void SourcePrinter::declarators(Range steps, bool in_for) {
  std::optional<Keyword> current;
  bool exporting = false;
  for (std::size_t index = steps.begin; index < steps.end;) {
    const Step step = steps_[index];
    const std::optional<Pattern> taken_apart = pattern_at({index, steps.end});
    const Range own{index, index + (taken_apart ? taken_apart->step_count : 1)};
    Keyword keyword = taken_apart ? keyword_of(*taken_apart) : keyword_of(step);
    // A `for` has room for one keyword, and hopc's temporaries are content with any.
    if (in_for) keyword = current ? *current : keyword_for_all(steps, keyword);
    const bool exports = !in_for && keyword != Keyword::none && is_exported(own);
    if (current == keyword && exports == exporting) {
      put(", ");
    } else {
      if (current) {
        put(';');
        new_line();
      }
      if (exports) put("export ");
      put(keyword);
      if (keyword == Keyword::none && !in_for) statement_start_ = out_.size();
    }
    if (exports) note_exported(own);
    current = keyword;
    if (taken_apart) {
      pattern_with_value(*taken_apart);
    } else {
      declarator(step, keyword);
    }
    exporting = exports;
    index = own.end;
  }
}

Keyword SourcePrinter::keyword_for_all(Range steps, Keyword first) {
  Keyword keyword = first;
  for (std::size_t index = steps.begin; index < steps.end; ++index) {
    const Step& step = steps_[index];
    const Keyword own = keyword_of(step);
    if (own == Keyword::var || (own == Keyword::none && first != Keyword::none))
      return Keyword::var;
    if (own == Keyword::let && !is_temporary(steps_[steps.begin].declaration)) keyword = own;
  }
  return keyword;
}

void SourcePrinter::target(const Step& step) {
  if (!step.declaration) return expression(step.target, Level::call);
  mark(step.declaration);
  variable(step.declaration);
}

void SourcePrinter::declarator(const Step& step, Keyword keyword) {
  if (step.value && step_with_default(step)) return;
  target(step);
  if (!step.value || (keyword == Keyword::let && step.value.kind() == Class::J2SUndefined)) return;
  put(" = ");
  const bool may_copy = resolved_ && step.declaration && !step.target;
  const Node outer = std::exchange(initialising_, may_copy ? step.declaration : Node());
  expression(step.value, Level::assignment);
  initialising_ = outer;
}

void SourcePrinter::pattern_with_value(const Pattern& whole) {
  const bool misread = !whole.levels[0].is_array &&
                       (out_.size() == statement_start_ || out_.size() == arrow_body_start_);
  if (misread) put('(');
  pattern(whole);
  put(" = ");
  expression(whole.value, Level::assignment);
  if (misread) put(')');
}

void SourcePrinter::pattern(const Pattern& whole, std::size_t level) {
  const Nesting nesting(*this, whole.temporaries.front());
  if (level == 0) {
    for (const Node temporary : whole.temporaries) set(temporary, kAbsorbed);
  }
  const auto& [is_array, elements] = whole.levels[level];
  if (elements.empty()) return put(is_array ? "[]" : "{}");
  put(is_array ? "[" : "{ ");
  std::int64_t commas = 0;
  for (const Pattern::Element& element : elements) {
    const std::int64_t place = is_array ? element.index : &element - elements.data();
    for (; commas < place; ++commas) put(", ");
    pattern_element(whole, element, is_array);
  }
  if (!elements.back().is_filled()) put(',');
  put(is_array ? "]" : " }");
}

void SourcePrinter::pattern_element(const Pattern& whole, const Pattern::Element& element,
                                    bool in_array) {
  const Step& leaf = element.leaf;
  if (!element.access) {
    put("...");
  } else if (!in_array) {
    const Node key = element.access.child(Field::field);
    if (!is_shorthand(key, leaf.declaration ? leaf.declaration : leaf.target)) {
      property_key(key);
      put(": ");
    }
  }
  const bool forbade_in = std::exchange(state_.forbids_in, false);
  if (element.nested != 0) {
    pattern(whole, element.nested);
  } else if (leaf.declaration || leaf.target) {
    target(leaf);
  }
  if (element.default_value) {
    put(" = ");
    expression(element.default_value, Level::assignment);
  }
  state_.forbids_in = forbade_in;
}

}  // namespace hopstage::print
