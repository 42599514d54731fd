// Statements and the lists that they stand in.

#include <algorithm>

#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

// Functions and classes get a blank line on each side.
bool stands_apart(Node node) {
  if (node.kind() != Class::J2SVarDecls) return node.is(Class::J2SDeclFun);
  const NodeList declarations = node.children(Field::decls);
  return declarations.size() == 1 && declarations[0].optional(Field::val).is(Class::J2SClass);
}

}  // namespace

bool can_be_body_of(Node parent, Node node) {
  const auto is_var = [](Node each) {
    return each.text(Field::binder) == "var" && !each.is(Class::J2SDeclFun) &&
           !each.is(Class::J2SDeclClass);
  };
  if (node.kind() == Class::J2SVarDecls) {
    return std::ranges::all_of(node.children(Field::decls), is_var);
  }
  if (node.kind() == Class::J2SDeclFun) {
    const Node function = without_parentheses(node.child(Field::val));
    return (parent.is(Class::J2SIf) || parent.is(Class::J2SLabel)) && function.is(Class::J2SFun) &&
           !function.flag(Field::async) && !function.flag(Field::generator);
  }
  if (node.is(Class::J2SDecl) || node.is(Class::J2SDeclPattern)) return is_var(node);
  return node.kind() != Class::J2SSeq;
}

// Puts a block's statements on `items_`. The caller cuts them off again.
SourcePrinter::Range SourcePrinter::flatten(Node block) {
  const std::size_t begin = items_.size();
  if (block.kind() == Class::J2SBlock || block == program_.root()) {
    for (const Node statement : block.children(Field::nodes)) push_items(statement);
  } else {
    push_items(block);
  }
  return {begin, items_.size()};
}

void SourcePrinter::push_items(Node statement) {
  count_work();
  if (statement.kind() != Class::J2SSeq) return items_.push_back(statement);
  const Nesting nesting(*this, statement);
  for (const Node part : statement.children(Field::nodes)) push_items(part);
}

bool SourcePrinter::is_string_statement(Node statement) {
  return statement.kind() == Class::J2SStmtExpr &&
         statement.child(Field::expr).kind() == Class::J2SString;
}

void SourcePrinter::statements(Range items) {
  bool gap = false;
  for (std::size_t index = items.begin; index < items.end; ++index) {
    const Node node = items_[index];
    // A statement lies after all its parts, and so beyond what they have prefetched.
    __builtin_prefetch(program_.slots(items_[std::min(index + 1, items.end - 1)].id()));
    const bool opens_body = out_.size() == prologue_end_;
    const bool apart = stands_apart(node);
    const bool spaced = has_kept_text(node) ? keeper_->follows_blank_line(node) : gap || apart;
    if (spaced && index > items.begin) put(style().line_end);
    gap = apart;
    new_line();
    if (opens_body && is_string_statement(node)) {
      // It would become a directive.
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
  if (may_keep_text(node) && keeper_->block(node)) return;
  const Range items = flatten(node);
  braces(items);
  items_.resize(items.begin);
}

void SourcePrinter::statement(Node node) {
  keeper_ != nullptr ? keeper_->statement(node) : spell_statement(node);
}

void SourcePrinter::spell_statement(Node node) {
  const Nesting nesting(*this, node);
  const Class kind = node.kind();
  if (kind == Class::J2SStmtExpr) {
    statement_start_ = out_.size();
    operand(node, Field::expr);
    return put(';');
  }
  mark(node);
  switch (kind) {
    case Class::J2SVarDecls:
    case Class::J2SDecl:
    case Class::J2SDeclInit:
    case Class::J2SDeclPattern:
    case Class::J2SDeclFun:
    case Class::J2SDeclSvc:
    case Class::J2SDeclClass:
      return declaration_statement(node);
    case Class::J2SReturn:
    case Class::J2SThrow:
      if (kind == Class::J2SReturn && is_left_out(node.child(Field::expr))) return put("return;");
      put(kind == Class::J2SReturn ? "return " : "throw ");
      operand(node, Field::expr);
      return put(';');
    case Class::J2SIf:
      return if_chain(node);
    case Class::J2SBlock:
      return block(node);
    case Class::J2SFor:
    case Class::J2SForIn:
    case Class::J2SWhile:
    case Class::J2SDo:
      return loop(node);
    case Class::J2SWith: {
      put("with ");
      parenthesised(node.child(Field::obj));
      const bool was_in_with = std::exchange(in_with_, true);
      nested_statement(node, Field::block);
      in_with_ = was_in_with;
      return;
    }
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
      return put(';');
    case Class::J2SDebugger:
      return put("debugger;");
    case Class::J2SImport:
      return import_statement(node);
    case Class::J2SExportList:
      return export_statement(node);
    case Class::J2SExportDefault:
      return export_default(node);
    default:
      refuse(node);
  }
}

// The body of an `if`, a loop, a `with` or a label.
void SourcePrinter::nested_statement(Node parent, Field field, bool needs_braces) {
  const Node node = parent.child(field);
  if (node.kind() == Class::J2SNop) return put(';');
  put(' ');
  const bool bare = node.kind() != Class::J2SBlock && !needs_braces && can_be_body_of(parent, node);
  bare ? statement(node) : block(node);
}

// `else;` has a position of its own.
bool SourcePrinter::has_else(Node node) {
  const Node otherwise = node.child(Field::else_);
  return otherwise.kind() != Class::J2SNop ||
         (!program_.is_new(otherwise) && !same_place(node, otherwise));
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
      return false;
    }
  }
}

void SourcePrinter::if_chain(Node node) {
  for (;;) {
    put("if ");
    parenthesised(node.child(Field::test));
    const bool goes_on = has_else(node);
    nested_statement(node, Field::then, goes_on && ends_in_open_if(node.child(Field::then)));
    if (!goes_on) return;
    out_.data()[out_.size() - 1] == '}' ? put(' ') : new_line();
    put("else");
    if (node.child(Field::else_).kind() != Class::J2SIf || has_kept_text(node.child(Field::else_)))
      return nested_statement(node, Field::else_);
    node = node.child(Field::else_);
    put(' ');
    mark(node);
  }
}

void SourcePrinter::switch_statement(Node node) {
  put("switch ");
  parenthesised(node.child(Field::key));
  put(" {");
  ++indent_;
  for (const Node each : node.children(Field::cases)) {
    new_line();
    clause(each);
  }
  --indent_;
  new_line();
  put('}');
}

void SourcePrinter::clause(Node node) {
  if (!node.is(Class::J2SCase)) refuse(node);
  mark(node);
  put(node.is(Class::J2SDefault) ? "default" : "case ");
  if (!node.is(Class::J2SDefault)) operand(node, Field::expr);
  put(':');
  // Each clause has a block, but they share one scope.
  const Range items = flatten(node.child(Field::body));
  ++indent_;
  statements(items);
  --indent_;
  items_.resize(items.begin);
}

void SourcePrinter::try_statement(Node node) {
  put("try ");
  block(node.child(Field::body));
  const Node handler = node.child(Field::catch_);
  if (handler.is(Class::J2SCatch)) {
    put(" catch ");
    if (const Node parameter = handler.optional(Field::param)) {
      put('(');
      declarator(parameter, true);
      put(") ");
    }
    block(handler.child(Field::body));
  } else if (!handler.is(Class::J2SNop)) {
    refuse(handler);
  }
  const Node finally = node.child(Field::finally);
  if (finally.is(Class::J2SNop) && handler.is(Class::J2SCatch)) return;
  put(" finally ");
  finally.is(Class::J2SNop) ? put("{}") : block(finally);
}

}  // namespace hopstage::print
