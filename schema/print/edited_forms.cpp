// The parts of a pattern, for when a stage has edited it so that it cannot be turned back. The
// small arrow functions written here use no global, so no program can disturb them.

#include <fmt/core.h>

#include "schema/print/source_printer.hpp"

namespace hopstage::print {

const TemporaryUse* SourcePrinter::use_of(Node node) {
  if (!temporary_uses_) temporary_uses_ = find_temporary_uses(program_);
  const auto found = node ? temporary_uses_->find(node.id()) : temporary_uses_->end();
  return found != temporary_uses_->end() ? &found->second : nullptr;
}

// A block that gives the value of its last statement.
void SourcePrinter::bind_exit(Node node) {
  if (const std::optional<Pattern> whole = assignment_pattern(node)) {
    return pattern_with_value(*whole);
  }
  const Range items = flatten(node.child(Field::stmt));
  if (items.size() == 0 || !items_[items.end - 1].is(Class::J2SStmtExpr)) refuse(node);
  const FunctionState outer = std::exchange(state_, {.in_added_arrow = true});
  put("(() => {");
  ++indent_;
  statements({items.begin, items.end - 1});
  new_line();
  put("return ");
  expression(items_[items.end - 1].child(Field::expr), Level::comma);
  put(';');
  --indent_;
  new_line();
  put("})()");
  state_ = outer;
  items_.resize(items.begin);
}

// `a = item ||* 1` as `[a = 1] = [item]`, which still names an anonymous function after `a`.
bool SourcePrinter::step_with_default(const Step& step) {
  const bool consumes = step.value.kind() == Class::J2SDConsumer;
  const Node value = consumes ? step.value.child(Field::expr) : step.value;
  if (value.kind() != Class::J2SBinary) return false;
  const std::string_view op = value.text(Field::op);
  if (op != "OR*" && !(op == "OR" && (consumes || is_temporary(step.declaration)))) return false;
  put('[');
  target(step);
  put(" = ");
  enclosed(value.child(Field::rhs), Level::assignment);
  put("] = [");
  enclosed(value.child(Field::lhs), Level::assignment);
  put(']');
  return true;
}

void SourcePrinter::default_operator(Node node) {
  const std::string_view value = unused_name("$value");
  put(fmt::format("(({} = ", value));
  const FunctionState outer = std::exchange(state_, {.in_added_arrow = true});
  expression(node.child(Field::rhs), Level::assignment);
  state_ = outer;
  put(fmt::format(") => {})(", value));
  enclosed(node.child(Field::lhs), Level::assignment);
  put(')');
}

// Takes from an iterator as many items as the pattern reads, since it may never end.
void SourcePrinter::producer(Node node) {
  const Node value = node.child(Field::expr);
  if (node.integer(Field::size) < 0) return expression(value, Level::call);
  const TemporaryUse* use = use_of(node);
  if (use == nullptr) use = use_of(node.optional(Field::decl));
  if (use == nullptr || use->has_rest) {
    put("[...");
    enclosed(value, Level::assignment);
    return put(']');
  }
  for (const std::string_view opening : {"(([", "]) => ["}) {
    put(opening);
    for (std::int64_t index = 0; index < use->item_count; ++index) {
      put(index == 0 ? "$" : ", $");
      out_.append_integer(index);
    }
  }
  put("])(");
  enclosed(value, Level::assignment);
  put(')');
}

void SourcePrinter::object_rest(Node call) {
  const Node from = call.children(Field::args)[0];
  if (!is_temporary(declaration_used(from))) refuse(call, "`...rest` of an edited object pattern");
  put("(({ ");
  if (const TemporaryUse* use = use_of(declaration_used(from))) {
    for (std::size_t index = 0; index < use->keys.size(); ++index) {
      const Node key = use->keys[index];
      if (!key.is(Class::J2SLiteralValue)) {
        refuse(key, "a computed key beside `...rest` in a pattern that a stage has edited");
      }
      property_key(key);
      put(fmt::format(": ${}, ", index));
    }
  }
  put("...rest }) => rest)(");
  expression(from, Level::assignment);
  put(')');
}

}  // namespace hopstage::print
