// Statements and the lists that they stand in.

#include <algorithm>

#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

bool is_hoisted_variable(Node node) {
  return node.kind() == Class::J2SDecl && node.text(Field::binder) == "var";
}

// Functions and classes get a blank line on each side.
bool stands_apart(Node node) {
  if (node.kind() != Class::J2SVarDecls) return node.is(Class::J2SDeclFun);
  const NodeList declarations = node.children(Field::decls);
  return declarations.size() == 1 && declarations[0].optional(Field::val).is(Class::J2SClass);
}

// hopc reads `debugger` as an empty statement.
bool is_debugger(Node nop) {
  const auto source = nop.program().source();
  const auto offset = static_cast<std::size_t>(offset_of(nop));
  return source && offset < source->size() && source->substr(offset).starts_with("debugger") &&
         !nop.program().is_new(nop) && nop.program().dialect() != Dialect::source;
}

}  // namespace

// Puts a block's statements on `items_`. The caller cuts them off again.
SourcePrinter::Range SourcePrinter::flatten(Node block) {
  const std::size_t begin = items_.size();
  block.is(Class::J2SBlock) ? push_contents(block) : push_items(block);
  return {begin, items_.size()};
}

void SourcePrinter::push_items(Node statement) {
  count_work();
  const Class kind = statement.kind();
  if (kind == Class::J2SSeq && !is_initialisation(statement) && !is_combined_import(statement)) {
    const Nesting nesting(*this, statement);
    for (const Node part : statement.children(Field::nodes)) push_items(part);
  } else if (kind != Class::J2SNop || !resolved_) {
    // `symbol` leaves a J2SNop where each declaration was.
    items_.push_back(statement);
  }
}

void SourcePrinter::push_contents(Node block) {
  const std::size_t begin = items_.size();
  for (const Node statement : block.children(Field::nodes)) push_items(statement);
  if (!block.has(Field::decls) || block.list(Field::decls).empty()) return;

  // After `symbol` a block lists its declarations. A `let` is printed where it gets its value,
  // unless a stage has moved that place out of the block's own statements.
  const std::size_t first_step = steps_.size();
  for (std::size_t index = begin; index < items_.size(); ++index) {
    if (is_initialisation(items_[index])) push_steps(items_[index]);
  }
  for (std::size_t index = first_step; index < steps_.size(); ++index) {
    if (steps_[index].declaration) set(steps_[index].declaration, kInitialised);
  }
  steps_.resize(first_step);

  std::vector<Node> at_top;
  for (const Node declaration : block.children(Field::decls)) {
    count_work();
    if (!is_programs_own(declaration)) continue;
    const Node value = declaration.optional(Field::val);
    const bool holds_value = value && !value.is(Class::J2SUndefined);
    if (declaration.text(Field::binder) != "var" && has(declaration, kInitialised) &&
        !holds_value) {
      continue;
    }
    set(declaration, kPredeclared);
    at_top.push_back(declaration);
  }
  // They follow the directives.
  std::size_t place = begin;
  while (place < items_.size() && is_string_statement(items_[place])) ++place;
  items_.insert(items_.begin() + static_cast<std::ptrdiff_t>(place), at_top.begin(), at_top.end());
}

// False for globals, imports, and what hopc declares for itself.
bool SourcePrinter::is_programs_own(Node declaration) {
  return !declaration.is(Class::J2SDeclImport) && !declaration.is(Class::J2SDeclExtern) &&
         declaration.text(Field::scope) != "unbound" && declaration.text(Field::id) != "default" &&
         declaration.text(Field::binder) != "class";
}

// Prints the run of hoisted `var`s that `items` opens with, and returns its end.
std::size_t SourcePrinter::hoisted_variables(Range items) {
  bool first = true;
  for (; items.size() > 0 && is_hoisted_variable(items_[items.begin]); ++items.begin) {
    const Node declaration = items_[items.begin];
    // The temporary of `for ([a] of b)` is declared in its loop, if it is needed at all.
    if (declaration.text(Field::id).starts_with("%i")) continue;
    if (first) new_line();
    put(std::exchange(first, false) ? "var " : ", ");
    mark(declaration);
    variable(declaration);
  }
  if (!first) put(';');
  return items.begin;
}

void SourcePrinter::statements(Range items) {
  bool gap = false;
  for (std::size_t index = items.begin; index < items.end; ++index) {
    const Node node = items_[index];
    if (is_hoisted_variable(node)) {
      index = hoisted_variables({index, items.end}) - 1;
      continue;
    }
    // 3.3 hoists the name of a class; here its J2SInit declares it.
    if (node.kind() == Class::J2SDecl && !is_programs_own(node)) continue;
    if (depth_ == 0 && is_added_export(node)) continue;
    if (node.kind() == Class::J2SNop && out_.size() == semicolon_place_ && !is_debugger(node) &&
        !export_lists_.contains(offset_of(node))) {
      if (out_.data()[out_.size() - 1] != ';') put(';');
      semicolon_place_ = SIZE_MAX;
      continue;
    }
    const bool opens_body = out_.size() == prologue_end_;
    const bool apart = stands_apart(node);
    if ((gap || apart) && index > items.begin && out_.size() > start_) put('\n');
    gap = apart;
    new_line();
    if (opens_body && is_string_statement(node)) {
      // It would become a directive, now that what stood before it is gone.
      parenthesised(node.child(Field::expr));
      put(';');
    } else {
      statement(node);
    }
  }
}

void SourcePrinter::braces(Range items) {
  put('{');
  const std::size_t opened = out_.size();
  ++indent_;
  statements(items);
  --indent_;
  if (out_.size() > opened) new_line();
  put('}');
}

void SourcePrinter::block(Node node) {
  const Range items = flatten(node);
  braces(items);
  items_.resize(items.begin);
}

// A statement that may end without its `;`, which hopc reads as the next statement.
void SourcePrinter::end_open_statement() {
  if (resolved_) put(';');
  semicolon_place_ = out_.size();
}

void SourcePrinter::parenthesised(Node node) {
  put('(');
  enclosed(node, Level::comma);
  put(')');
}

void SourcePrinter::expression_statement(Node node) {
  const Node value = node.child(Field::expr);
  if (value.kind() == Class::J2SInit) return declaration_statement(node);
  if (is_pragma(value, "debugger")) {
    mark(value);
    return put("debugger;");
  }
  // An edited pattern needs no function around it here, so it may `yield` or `await`.
  if (value.kind() == Class::J2SBindExit && !value.get(Field::lbl).is(Kind::symbol) &&
      !assignment_pattern(value)) {
    return block(value.child(Field::stmt));
  }
  statement_start_ = out_.size();
  const bool is_step = value.kind() == Class::J2SAssig &&
                       step_with_default({{}, assignment_target(value), value.child(Field::rhs)});
  if (!is_step) expression(value, Level::comma);
  put(';');
}

void SourcePrinter::statement(Node node) {
  const Nesting nesting(*this, node);
  const Class kind = node.kind();
  if (kind == Class::J2SStmtExpr) return expression_statement(node);
  mark(node);
  switch (kind) {
    case Class::J2SVarDecls:
      return declaration_statement(node);
    case Class::J2SReturn:
    case Class::J2SThrow: {
      const Node value = node.child(Field::expr);
      if (kind == Class::J2SReturn && state_.in_added_arrow) refuse(node, "a J2SBindExit's exit");
      if (kind == Class::J2SReturn && value.kind() == Class::J2SUndefined) return put("return;");
      put(kind == Class::J2SReturn ? "return " : "throw ");
      expression(value, Level::comma);
      return put(';');
    }
    case Class::J2SIf:
    case Class::J2SIfArgDefVal:
      return if_chain(node);
    case Class::J2SBlock:
    case Class::J2SLetBlock:
      if (!lifted_loop(node)) block(node);
      return;
    case Class::J2SSeq:
      if (is_initialisation(node)) return declaration_statement(node);
      return is_combined_import(node) ? import_statement(node) : block(node);
    case Class::J2SFor:
      return for_loop(node, {});
    case Class::J2SForIn:
      return for_in_loop(node, {});
    case Class::J2SWhile:
    case Class::J2SWith:
      put(kind == Class::J2SWhile ? "while " : "with ");
      parenthesised(node.child(kind == Class::J2SWhile ? Field::test : Field::obj));
      return nested_statement(node.child(kind == Class::J2SWhile ? Field::body : Field::block));
    case Class::J2SDo:
      put("do");
      nested_statement(node.child(Field::body));
      put(" while ");
      parenthesised(node.child(Field::test));
      return end_open_statement();
    case Class::J2SBreak:
    case Class::J2SContinue:
      put(kind == Class::J2SBreak ? "break" : "continue");
      if (node.get(Field::id).is(Kind::symbol)) {
        put(' ');
        name(node.get(Field::id), node);
      }
      return put(';');
    case Class::J2SLabel:
      return labelled(node);
    case Class::J2SSwitch:
      return switch_statement(node);
    case Class::J2STry:
      return try_statement(node);
    case Class::J2SNop:
      if (is_top_level() && export_list_at(node)) return;
      if (!is_debugger(node)) return put(';');
      put("debugger;");
      semicolon_place_ = out_.size();
      return;
    case Class::J2SImport:
      return import_statement(node);
    case Class::J2SExportVars:
      return export_variables(node);
    default:
      if (!node.is(Class::J2SDecl) || !is_programs_own(node)) refuse(node);
      return declaration_statement(node);
  }
}

// The body of an `if`, a loop or a label.
void SourcePrinter::nested_statement(Node node, bool needs_braces) {
  const Class kind = node.kind();
  if (kind == Class::J2SNop) return put(';');
  put(' ');
  // Any other declaration may print as a `let`, or as several statements.
  const bool declares =
      kind == Class::J2SVarDecls
          ? !std::ranges::all_of(node.children(Field::decls),
                                 [](Node each) { return each.text(Field::binder) == "var"; })
          : is_initialisation(node) || (node.is(Class::J2SDecl) && kind != Class::J2SDeclFun);
  if (node.is(Class::J2SBlock) && !loop_lifted_from(node)) return block(node);
  if (!needs_braces && !declares && !node.is(Class::J2SSeq)) return statement(node);
  const std::size_t begin = items_.size();
  push_items(node);
  braces({begin, items_.size()});
  items_.resize(begin);
}

bool SourcePrinter::has_else(Node node) {
  const Node otherwise = node.child(Field::else_);
  return otherwise.kind() != Class::J2SNop ||
         (!resolved_ && !program_.is_new(otherwise) && !same_place(node, otherwise));
}

// True if an `else` after this statement would belong to an `if` inside it.
bool SourcePrinter::ends_in_open_if(Node node) {
  for (;; count_work()) {
    if (node.is(Class::J2SIf)) {
      if (!has_else(node)) return true;
      node = node.child(Field::else_);
    } else if (node.is(Class::J2SWith)) {
      node = node.child(Field::block);
    } else if (node.is(Class::J2SLabel) || (node.is(Class::J2SLoop) && !node.is(Class::J2SDo))) {
      node = node.child(Field::body);
    } else {
      return static_cast<bool>(loop_lifted_from(node));
    }
  }
}

void SourcePrinter::if_chain(Node node) {
  for (;;) {
    put("if ");
    parenthesised(node.child(Field::test));
    const Node then = node.child(Field::then);
    const bool goes_on = has_else(node);
    nested_statement(then, goes_on && ends_in_open_if(then));
    if (!goes_on) return;
    out_.data()[out_.size() - 1] == '}' ? put(' ') : new_line();
    put("else");
    node = node.child(Field::else_);
    if (node.kind() != Class::J2SIf) return nested_statement(node);
    put(' ');
    mark(node);
  }
}

void SourcePrinter::switch_statement(Node node) {
  put("switch ");
  parenthesised(node.child(Field::key));
  put(" {");
  ++indent_;
  for (const Node clause : node.children(Field::cases)) {
    if (!clause.is(Class::J2SCase)) refuse(clause);
    new_line();
    mark(clause);
    put(clause.is(Class::J2SDefault) ? "default" : "case ");
    if (!clause.is(Class::J2SDefault)) expression(clause.child(Field::expr), Level::comma);
    put(':');
    // hopc gives each clause a block, but in JavaScript they share one scope.
    const Range items = flatten(clause.child(Field::body));
    ++indent_;
    statements(items);
    --indent_;
    items_.resize(items.begin);
  }
  --indent_;
  new_line();
  put('}');
}

void SourcePrinter::try_statement(Node node) {
  put("try ");
  block(node.child(Field::body));
  const Node handler = node.child(Field::catch_);
  if (handler.is(Class::J2SCatch)) {
    put(" catch");
    const Node parameter = handler.child(Field::param);
    Range items = flatten(handler.child(Field::body));
    const std::size_t begin = items.begin;
    const std::optional<Pattern> taken_apart = opening_pattern(items, parameter);
    if (!taken_apart && parameter.text(Field::id) == "%nil" && !has(parameter, kPinned)) {
      set(parameter, kAbsorbed);
    } else {
      put(" (");
      taken_apart ? pattern(*taken_apart) : variable(parameter);
      put(')');
    }
    put(' ');
    if (taken_apart) ++items.begin;
    const bool one_block =
        taken_apart && items.size() == 1 && items_[items.begin].is(Class::J2SBlock);
    one_block ? block(items_[items.begin]) : braces(items);
    items_.resize(begin);
  } else if (!handler.is(Class::J2SNop)) {
    refuse(handler);
  }
  const Node finally = node.child(Field::finally);
  if (finally.is(Class::J2SNop) && handler.is(Class::J2SCatch)) return;
  put(" finally ");
  finally.is(Class::J2SNop) ? put("{}") : block(finally);
}

}  // namespace hopstage::print
