// Expressions that open with a token of their own.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

// `new a.b().c` would give the arguments to `new`, and `new a?.b` is not allowed.
bool needs_parentheses_after_new(Node callee) {
  for (std::size_t most = callee.program().node_count(); most > 0 && callee.is(Class::J2SAccess);
       --most) {
    callee = callee.child(Field::obj);
  }
  return callee.is(Class::J2SCall) || callee.is(Class::J2SImportDynamic) ||
         is_optional_mark(callee) || callee.is(Class::J2SDConsumer) ||
         callee.is(Class::J2SDProducer) ||
         (callee.is(Class::J2SBinary) && callee.text(Field::op) == "OR*");
}

}  // namespace

void SourcePrinter::operand(Node node) {
  const Class kind = node.kind();
  // At the start of a statement these would be read as a declaration or a block.
  const bool misread =
      (out_.size() == statement_start_ &&
       (kind == Class::J2SFun || kind == Class::J2SSvc || kind == Class::J2SClass)) ||
      (kind == Class::J2SObjInit &&
       (out_.size() == statement_start_ || out_.size() == arrow_body_start_));
  if (misread) return parenthesised(node);
  // An object literal's position is its closing brace.
  if (kind != Class::J2SObjInit) mark(node);
  switch (kind) {
    case Class::J2SUnresolvedRef:
    case Class::J2SGlobalRef:
    case Class::J2SRef:
    case Class::J2SLetRef:
      return reference(node);
    case Class::J2SThis:
      return put("this");
    case Class::J2SSuper:
      return put("super");
    case Class::J2SString:
      return string(node);
    case Class::J2SNumber:
    case Class::J2SOctalNumber:
      return number(node);
    case Class::J2SBool:
      return put(node.flag(Field::val) ? "true" : "false");
    case Class::J2SNull:
      return put("null");
    case Class::J2SUndefined:
      return undefined();
    case Class::J2SRegExp:
      if (append_regexp(node.text(Field::val), node.text(Field::flags), out_)) return;
      refuse(node, "the regular expression " + quoted_excerpt(node.text(Field::val)));
    case Class::J2SParen:
      return parenthesised(node.child(Field::expr));
    case Class::J2SArray:
      return array(node);
    case Class::J2SObjInit:
      return object(node);
    case Class::J2STemplate:
      return plain_template(node);
    case Class::J2SFun:
    case Class::J2SArrow:
    case Class::J2SSvc:
      return function(node, node.optional(Field::decl));
    case Class::J2SClass:
      return class_definition(node, {});
    case Class::J2SUnary:
    case Class::J2SPrefix:
      return unary(node);
    case Class::J2SNew:
      return construction(node);
    case Class::J2SYield:
      return yield(node);
    case Class::J2SImportDynamic:
      put("import(");
      enclosed(node.child(Field::path), Level::assignment);
      return put(')');
    case Class::J2SCall:
      return hop_call(node);
    case Class::J2SBindExit:
      return bind_exit(node);
    case Class::J2SBinary:
      return default_operator(node);
    case Class::J2SDProducer:
      return producer(node);
    case Class::J2SHopRef:
      if (node.text(Field::id) == "%import-meta") return put("import.meta");
      refuse(node, "Hop's own " + quoted_excerpt(node.text(Field::id)));
    case Class::J2SPragma:
      if (is_pragma(node, "new.target")) return put("new.target");
      refuse(node, "a J2SPragma, which holds code for Hop's compiler");
    default:
      refuse(node);
  }
}

void SourcePrinter::reference(Node node) {
  mark(node);
  const Node declaration = node.is(Class::J2SRef) ? node.child(Field::decl) : Node();
  const Value id = (declaration ? declaration : node).get(Field::id);
  if (!id.is(Kind::symbol) || spellings_[id.payload()].empty()) {
    const std::string_view text = program_.text(id);
    if (text == "this" || text == "super") return put(text);
  }
  if (!declaration) return name(id, node);
  // `symbol` gives each turn of a loop its own `let i = i`.
  if (initialising_ && initialising_ != declaration && initialising_.get(Field::id) == id &&
      !has(declaration, kRenamed)) {
    set(declaration, kRenamed);
    must_repeat_ = true;
  }
  if (declaration.is(Class::J2SDeclExtern) && is_temporary(declaration)) {
    if (declaration.text(Field::id) == "%import-meta") return put("import.meta");
    refuse(node, "Hop's own " + quoted_excerpt(declaration.text(Field::id)));
  }
  variable(declaration);
}

void SourcePrinter::number(Node node) {
  const Value value = node.get(Field::val);
  if (value.is(Kind::big)) {
    std::string_view digits = program_.text(value);
    if (digits.starts_with('-')) {
      put_sign("-");
      digits.remove_prefix(1);
    }
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
      refuse(node, "the number " + quoted_excerpt(digits));
    }
    put(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)));
    // The URL dialect has no BigInt: there it is only a long number.
    if (program_.dialect() != Dialect::url) put('n');
    return;
  }
  if (value.is(Kind::real)) {
    const double real = program_.number_of(value);
    if (std::isnan(real)) return put("(0 / 0)");
    if (std::signbit(real)) put_sign("-");
    return append_real(std::abs(real), out_);
  }
  const std::int64_t whole = node.integer(Field::val);
  if (whole < 0) put_sign("-");
  const bool octal = node.kind() == Class::J2SOctalNumber;
  if (octal) put('0');
  constexpr std::size_t kLongest = 24;
  char* const start = out_.prepare(kLongest);
  const std::uint64_t magnitude = whole < 0 ? 0 - static_cast<std::uint64_t>(whole) : whole;
  out_.commit_to(std::to_chars(start, start + kLongest, magnitude, octal ? 8 : 10).ptr);
}

void SourcePrinter::string(Node node) {
  if (node.has(Field::private_) && node.flag(Field::private_)) return private_name(node);
  append_string(node.text(Field::val), out_);
}

void SourcePrinter::array(Node node) {
  const NodeList items = node.children(Field::exprs);
  put('[');
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) put(", ");
    if (items[index].kind() != Class::J2SArrayAbsent) {
      list_item(items[index]);
    } else if (index + 1 == items.size()) {
      put(',');
    }
  }
  put(']');
}

void SourcePrinter::unary(Node node) {
  const std::string_view op = node.text(Field::op);
  if (node.kind() == Class::J2SPrefix && (op == "++" || op == "--")) {
    put_sign(op);
    return expression(assignment_target(node), Level::call);
  }
  if (node.kind() == Class::J2SPrefix) refuse(node, "the operator " + quoted_excerpt(op));
  if (op == "!" || op == "~") {
    put(op);
  } else if (op == "-" || op == "+") {
    put_sign(op);
  } else if (op == "typeof" || op == "void" || op == "delete") {
    put(op);
    put(' ');
  } else {
    refuse(node, op == "?." ? "a `?.` that no property or call follows"
                            : "the operator " + quoted_excerpt(op));
  }
  expression(node.child(Field::expr), Level::unary);
}

void SourcePrinter::construction(Node node) {
  const Node callee = node.child(Field::clazz);
  put("new ");
  if (needs_parentheses_after_new(callee)) {
    parenthesised(callee);
  } else {
    expression(callee, Level::call);
  }
  put('(');
  expression_list(node.children(Field::args));
  put(')');
}

void SourcePrinter::yield(Node node) {
  if (state_.in_added_arrow)
    refuse(node, "`yield` or `await` in a pattern that a stage has edited");
  const Node value = node.child(Field::expr);
  if (shape_of(node).level == Level::unary) {
    put("await ");
    return expression(value, Level::unary);
  }
  const bool delegates = node.flag(Field::generator);
  put(delegates ? "yield*" : "yield");
  if (!delegates && value.is(Class::J2SUndefined)) return;
  put(' ');
  expression(value, Level::assignment);
}

void SourcePrinter::plain_template(Node node) {
  put('`');
  // Text that followed text could join it into `${`.
  bool after_text = false;
  for (const Node part : node.children(Field::exprs)) {
    after_text = !after_text && part.kind() == Class::J2SString;
    if (after_text) {
      append_template_text(part.text(Field::val), out_);
    } else {
      put("${");
      enclosed(part, Level::comma);
      put('}');
    }
  }
  put('`');
}

// Without arguments, each substitution is a zero.
void SourcePrinter::tagged_template(Node strings, std::optional<NodeList> arguments) {
  const NodeList cooked = strings.children(Field::args)[0].children(Field::exprs);
  const NodeList raw = strings.children(Field::args)[1].children(Field::exprs);
  if (raw.size() != cooked.size()) refuse(strings, "a template whose texts differ in number");
  put('`');
  for (std::size_t index = 0; index < raw.size(); ++index) {
    if (index > 0) {
      put("${");
      arguments ? enclosed((*arguments)[index], Level::comma) : put('0');
      put('}');
    }
    const Node text = cooked[index];
    if (!raw[index].is(Class::J2SString) ||
        !(text.is(Class::J2SString) || text.is(Class::J2SUndefined))) {
      refuse(text, "a tagged template whose text is computed");
    }
    const std::string_view spelled = raw[index].text(Field::val);
    // Without an escape both are equal, unless a stage has changed the cooked one.
    const bool agrees = !text.is(Class::J2SString) || spelled == text.text(Field::val) ||
                        spelled.find('\\') != std::string_view::npos;
    if (agrees && is_raw_template_text(spelled)) {
      put(spelled);
    } else {
      append_template_text(text.text(Field::val), out_);
    }
  }
  put('`');
}

void SourcePrinter::hop_call(Node node) {
  if (const Node generator = spawned_generator(node)) return spawned(generator);
  if (is_hop_call(node, "js-jsobject-spread")) return object_rest(node);
  if (!is_hop_call(node, "js-template-raw")) {
    refuse(node, "a call of Hop's own " + quoted_excerpt(node.child(Field::fun).text(Field::id)));
  }
  put("((strings) => strings)");
  tagged_template(node, std::nullopt);
}

}  // namespace hopstage::print
