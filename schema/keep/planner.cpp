#include "schema/keep/planner.hpp"

#include <algorithm>

#include "schema/graph/reachable.hpp"
#include "schema/keep/touched.hpp"
#include "schema/print/literals.hpp"

namespace hopstage::print {
namespace {

using enum Class;

Span span_of(const Token& token) { return {token.begin, token.end}; }

// True where a class writes that child as any expression, with nothing but parentheses to decide.
bool holds_plain_expression(Node node, Field field) {
  switch (node.kind()) {
    case J2SAccess:
    case J2SArrow:
    case J2SAssig:
    case J2SAssigOp:
    case J2SBinary:
    case J2SCall:
    case J2SCase:
    case J2SClass:
    case J2SCond:
    case J2SDataPropertyInit:
    case J2SDeclInit:
    case J2SDeclPattern:
    case J2SDo:
    case J2SExportDefault:
    case J2SFor:
    case J2SForIn:
    case J2SIf:
    case J2SImportDynamic:
    case J2SNew:
    case J2SOptionalChain:
    case J2SParen:
    case J2SPatternItem:
    case J2SReturn:
    case J2SSpread:
    case J2SStmtExpr:
    case J2SSwitch:
    case J2STaggedTemplate:
    case J2SThrow:
    case J2SUnary:
    case J2SWhile:
    case J2SWith:
    case J2SYield:
    case J2SDollar:
      return field != Field::pattern;
    default:
      return false;
  }
}

bool holds_target(Node node, Field field) {
  return field == Field::target || (field == Field::lhs && node.kind() != J2SBinary);
}

bool holds_branch(Node node, Field field) {
  if (node.kind() == J2SIf) return field != Field::test;
  if (node.kind() == J2SWith) return field == Field::block;
  return field == Field::body && (node.is(J2SLoop) || node.kind() == J2SLabel);
}

// The printer leaves out parentheses around what is no value.
bool is_in_wrong_parentheses(Node node) {
  if (node.kind() != J2SParen) return false;
  const Node inner = without_parentheses(node);
  return inner.is(J2SSpread) || spells(inner, "super") || is_private_name(inner);
}

}  // namespace

Planner::Planner(SourcePrinter& printer, const Layout& layout)
    : printer_(printer),
      program_(printer.program_),
      layout_(layout),
      changes_(program_),
      outdated_(layout.record.stale) {
  outdated_.resize(program_.node_count());
  std::vector<NodeId> affected;
  for (NodeId id = 0; id < layout.record.stale.size(); ++id) {
    if (outdated_[id]) affected.push_back(id);
  }
  bool renames = false;
  for (const Program::Edit& edit : changes_.all()) {
    const Node node(program_, edit.node);
    const Node exported = node.kind() == J2SExport ? node.optional(Field::decl) : Node();
    if (exported) affected.push_back(exported.id());
    if (!node.is(J2SDecl) || edit.slot != node.info().slot_of(Field::id)) continue;
    renames = true;
    if (!node.is(J2SDeclFun) && !node.is(J2SDeclClass)) continue;
    if (const Node value = child_as_read(node, Field::val)) {
      renamed_[value.id()] = node;
      affected.push_back(value.id());
    }
  }
  for (NodeId id = 0; renames && id < program_.original_count(); ++id) {
    const Node node(program_, id);
    const Node declaration =
        node.is(J2SRef) || node.kind() == J2SExport ? node.optional(Field::decl) : Node();
    if (!declaration || !changes_.edited(declaration, Field::id)) continue;
    outdated_[id] = true;
    affected.push_back(id);
  }
  touched_ = find_touched(program_, changes_, layout.record, affected);
}

bool Planner::is_in_tree(Node node) {
  if (in_tree_.empty()) in_tree_ = nodes_in_tree(program_);
  return in_tree_[node.id()];
}

Node Planner::child_as_read(Node node, Field field) const {
  if (!node.has(field)) return {};
  return program_.node(changes_.as_read(node, node.info().slot_of(field)));
}

bool Planner::is_changed(Node node, Field field) const {
  const Node now = node.optional(field);
  return now != child_as_read(node, field) || (now && is_touched(now));
}

// The block of a `case` or of a concise arrow has none. A function's also holds its directives.
bool Planner::has_braces(Node block) const {
  const Span whole = span(block);
  if (block.kind() != J2SBlock || whole.end == 0 || layout_.at(whole.begin) != '{') return false;
  const List nodes = program_.items(changes_.as_read(block, block.info().slot_of(Field::nodes)));
  const Offset first = nodes.empty() ? whole.end - 1 : span(program_.node(nodes[0])).begin;
  return layout_.token_from(whole.begin + 1).begin == first;
}

// An empty token if it has none.
Token Planner::own_name_of(Node function_or_class) const {
  using enum TokenKind;
  const Span whole = span(function_or_class);
  Token token = layout_.token_from(whole.begin);
  while (is_word(token.kind) && token.kind != word_function && token.kind != word_class &&
         token.kind != word_service) {
    token = layout_.token_from(token.end);
  }
  if (!is_word(token.kind)) return {};
  token = layout_.token_from(token.end);
  if (token.kind == star) token = layout_.token_from(token.end);
  return is_name(token.kind) ? token : Token();
}

bool Planner::reads_as_expression(Node node) const {
  const Span whole = span(node);
  if (whole.end == 0) return false;
  const char first = layout_.at(whole.begin);
  switch (node.kind()) {
    case J2SString: {
      // It may have been a key, or the text of a template. Strict code has no octal escapes.
      const Token token = layout_.token_from(whole.begin);
      return span_of(token) == whole && node.list(Field::escape).size() < 2 &&
             (token.kind == TokenKind::string || token.kind == TokenKind::template_whole);
    }
    case J2SNumber:
      return first != '+' && first != '-';
    case J2SNew:
      return span(child_as_read(node, Field::clazz)).end != whole.end;
    case J2SFun:
    case J2SSvc:
      // A method's text is only its parameters and body, and a declaration's has a name.
      return first != '(' && (own_name_of(node).end != 0) == node.flag(Field::decl);
    case J2STilde:
      return layout_.text(whole).starts_with("~{");  // and not the content of a <script>
    case J2STag: {
      // Within another tag, it may have had no end of its own.
      const std::string_view text = layout_.text(whole);
      const std::string_view name = text.substr(1, text.find_first_of(" \t\r\n/>") - 1);
      return text.ends_with("</" + std::string(name) + ">");
    }
    case J2SSpread:
    case J2SUndefined:
    case J2SDollar:
      return false;
    default:
      return node.is(J2SExpr) || node.is(J2SPattern);
  }
}

bool Planner::reads_as_statement(Node node) const {
  const Span whole = span(node);
  if (whole.end == 0) return false;
  const std::string_view text = layout_.text(whole);
  switch (node.kind()) {
    case J2SDirective:
      return true;
    case J2SBlock:
      return has_braces(node);
    case J2SReturn:
      return whole.begin != span(child_as_read(node, Field::expr)).begin;
    case J2SImport:
    case J2SExportList:
    case J2SExportDefault:
      return printer_.is_top_level();
    case J2SDeclFun:
    case J2SDeclSvc:
      if (node.flag(Field::expression)) return false;
      [[fallthrough]];
    case J2SVarDecls:
      return printer_.is_top_level() || !text.starts_with("export");
    default:
      return node.is(J2SStmt) && !node.is(J2SDecl) && !node.is(J2SCase) && !node.is(J2SCatch) &&
             !node.is(J2SExport) && !node.is(J2SSeq);
  }
}

Splice& Planner::add(Span place, Fill fill, Node node, Node parent, Field field) {
  if (node) program_.prefetch(node.id());
  return *splices.extend(1) = {.from = place.begin,
                               .to = place.end,
                               .margin = place.begin,
                               .fill = fill,
                               .field = field,
                               .node = node,
                               .parent = parent,
                               .surroundings = printer_.surroundings()};
}

template <class Work>
bool Planner::attempt(Work work) {
  const std::size_t first = splices.size();
  const std::size_t exports = printer_.exported_apart_.size();
  const SourcePrinter::Surroundings outer = printer_.surroundings();
  const bool works = work();
  printer_.set_surroundings(outer);
  if (!works) {
    splices.truncate(first);
    printer_.exported_apart_.resize(exports);
    return false;
  }
  const auto added = std::span(splices.begin() + first, splices.end());
  if (!std::ranges::is_sorted(added, {}, &Splice::from)) {
    std::ranges::stable_sort(added, {}, &Splice::from);
  }
  return true;
}

bool Planner::plan(Node node) {
  return attempt([&] { return node == program_.root() ? patch_program(node) : patch(node); });
}

bool Planner::plan_body(Node function) {
  const Node before = child_as_read(function, Field::body);
  const bool was_concise = layout_.at(span(before).begin) != '{';
  return !program_.is_new(function) && !outdated_[function.id()] && !was_concise &&
         attempt([&] { return patch_body(function, before, function.child(Field::body)); });
}

// The formatted printer sees to a program that would no longer be a module, or strict.
bool Planner::patch_program(Node root) {
  if (outdated_[root.id()] || changes_.edited(root, Field::ismodule)) return false;
  const bool is_module = root.flag(Field::ismodule);
  if (root.text(Field::mode) == "strict" && !is_module && !has_directive(root, "use strict")) {
    return false;
  }
  if (!patch_statements(root, root, root)) return false;
  const auto shows_module = [&](Node statement) {
    if (statement.is(J2SImport) || statement.is(J2SExportList) || statement.is(J2SExportDefault)) {
      return true;
    }
    return std::ranges::any_of(declarations_in(statement),
                               [](Node each) { return each.flag(Field::export_); });
  };
  printer_.shows_module_ = !is_module || std::ranges::any_of(news_, shows_module) ||
                           std::ranges::none_of(olds_, shows_module);
  return true;
}

bool Planner::patch(Node node) {
  if (span(node).end == 0) return false;
  if (node.is(J2SLoop) && !printer_.continued_loops_.labels_of(node).empty()) return false;
  if (!is_touched(node)) return true;
  printer_.count_work();
  if (node.kind() == J2SExport || node.kind() == J2SImportName || outdated_[node.id()])
    return false;
  if (node.kind() == J2SLabel && printer_.continued_loops_.moves(node)) return false;
  if (node.kind() == J2SOptionalChain && !can_keep_links(node)) return false;
  const ClassInfo& info = node.info();
  for (const Program::Edit& edit : changes_.of(node)) {
    const FieldInfo& field = info.fields[edit.slot];
    if (is_spelled(node, field) && !patch_value(node, field.known)) return false;
  }
  if (const auto found = renamed_.find(node.id()); found != renamed_.end()) {
    const Token name = own_name_of(node);
    if (name.end == 0) return false;
    add(span_of(name), Fill::name, found->second, {}, Field::id);
  }
  if (node.kind() == J2SBlock || node.kind() == J2SSeq) return patch_statements(node, node, node);
  const bool declares = node.kind() == J2SVarDecls || node.is(J2SDeclFun);
  if (declares && keywords_may_differ(node) && !patch_keywords(node)) return false;

  const SourcePrinter::Surroundings outer = printer_.surroundings();
  const bool is_plain = !changes_.edited(node) && !node.is(J2SFun);
  for (const std::uint8_t slot : info.walked_slots) {
    const Field field = info.fields[slot].known;
    if (field == Field::directives) continue;
    const Node child = program_.node(node.get_slot(slot));
    if (is_plain && child && !is_touched(child) && field != Field::Unknown) continue;
    SourcePrinter::Surroundings inner = outer;
    if (node.is(J2SFun)) inner.in_function = true;
    if (node.kind() == J2SWith && field == Field::block) inner.in_with = true;
    if (node.kind() == J2STilde || node.kind() == J2SDollar) {
      inner.client_depth = node.kind() == J2STilde ? 1 : 0;
    }
    if (node.kind() == J2SParen) inner.forbids_in = false;
    if (field == Field::init || (node.kind() == J2SForIn && field == Field::lhs)) {
      inner.forbids_in = true;
    }
    printer_.set_surroundings(inner);
    if (!(node.get_slot(slot).is(Kind::list) ? patch_list(node, field)
                                             : patch_child(node, field))) {
      return false;
    }
  }
  printer_.set_surroundings(outer);
  return true;
}

// Parentheses that a stage has put around a link would end the chain, and only the printer, which
// starts from the chain's end, knows to leave them out.
bool Planner::can_keep_links(Node chain) {
  std::vector<Node> links;
  std::size_t parenthesised = 0;
  std::size_t wrong = 0;
  for (Node link = chain.child(Field::expr); link; link = link_before(link)) {
    if (link.kind() == J2SParen) parenthesised = links.size() + 1;
    links.push_back(link = without_parentheses(link));
    if (is_optional_link(link)) wrong = parenthesised;
  }
  for (std::size_t index = 0; index + 1 < wrong; ++index) outdated_[links[index].id()] = true;
  return wrong == 0;
}

// An edit that has one token to itself.
bool Planner::patch_value(Node node, Field field) {
  const Span whole = span(node);
  switch (field) {
    case Field::op: {
      if (node.kind() != J2SBinary && node.kind() != J2SAssigOp) return false;
      const Operator& op = printer_.precedence_.operator_of(node);
      const bool assigns = node.kind() == J2SAssigOp;
      if (assigns ? op.level == Level::equality || op.level == Level::relational
                  : op.name == "in" && printer_.forbids_in_) {
        return false;
      }
      const Token token = layout_.token_from(span(child_as_read(node, Field::lhs)).end);
      add_text({token.begin, token.end - (assigns ? 1 : 0)}, op.text);
      return true;
    }
    case Field::id: {
      if (node.is(J2SDeclFun) || node.is(J2SDeclClass)) return true;  // its value has the name
      if (!node.is(J2SDecl) && node.kind() != J2SLabel) return false;
      Token token = layout_.token_from(whole.begin);
      if (token.kind == TokenKind::ellipsis) token = layout_.token_from(token.end);
      add(span_of(token), Fill::name, node, {}, field);
      return true;
    }
    case Field::name:
      if (!node.is(J2SClass)) return false;
      if (renamed_.contains(node.id())) return true;
      if (own_name_of(node).end == 0 || !node.flag(field) || node.flag(Field::decl)) return false;
      return add(span_of(own_name_of(node)), Fill::name, node, {}, field), true;
    case Field::concise:
      return true;  // the body decides
    case Field::path:
      for (Token token = layout_.token_from(whole.begin); token.end < whole.end;) {
        const Token next = layout_.token_from(token.end);
        const bool leads = token.kind == TokenKind::word_from || token.begin == whole.begin;
        if (leads && next.kind == TokenKind::string)
          return add(span_of(next), Fill::path, node), true;
        token = next;
      }
      return false;
    case Field::binder:
    case Field::writable:
    case Field::export_:
      return true;  // the statement has the keywords
    default:
      return false;
  }
}

bool Planner::keywords_may_differ(Node statement) const {
  const auto differs = [&](Node declaring) {
    const std::uint8_t value = declaring.info().slot_of(Field::val);
    return outdated_[declaring.id()] ||
           (declaring.has(Field::export_) && declaring.flag(Field::export_)) ||
           declaring.is(J2SDeclPattern) ||
           std::ranges::any_of(changes_.of(declaring),
                               [&](const Program::Edit& edit) { return edit.slot != value; });
  };
  return differs(statement) || layout_.at(span(statement).begin) == 'e' ||
         (statement.kind() == J2SVarDecls &&
          std::ranges::any_of(statement.children(Field::decls), differs));
}

// `export`, and `var`, `let` or `const`.
bool Planner::patch_keywords(Node statement) {
  using enum TokenKind;
  const bool is_list = statement.kind() == J2SVarDecls;
  if (is_list && statement.list(Field::decls).empty()) return false;
  const Node first = is_list ? statement.children(Field::decls).front() : statement;
  const Offset begin = span(statement).begin;
  Token keyword = layout_.token_from(begin);
  std::string_view exported;
  while (keyword.kind == word_export || keyword.kind == word_default) {
    exported = keyword.kind == word_export ? "export " : "export default ";
    keyword = layout_.token_from(keyword.end);
  }
  const bool is_variable =
      is_list && keyword.kind != word_class && layout_.text(keyword) != "sealed";
  if (is_list && !is_variable && changes_.edited(statement, Field::decls)) return false;
  const auto is_variable_of_list = [&](Node each) {
    return !each.is(J2SDeclFun) && !each.is(J2SDeclClass) &&
           (each.is(J2SDecl) || each.is(J2SDeclPattern));
  };
  if (is_variable && !is_variable_of_list(first)) return false;
  const std::string_view wanted = printer_.export_keyword(first, !is_variable);
  if (wanted != exported) add_text({begin, keyword.begin}, wanted);
  if (!is_variable) return true;
  const std::string_view binder = keyword_of(first);
  const NodeList all = statement.children(Field::decls);
  for (std::size_t index = 1; index < all.size(); ++index) {
    if (!is_variable_of_list(all[index]) || keyword_of(all[index]) != binder ||
        printer_.export_keyword(all[index], false) != wanted) {
      return false;
    }
  }
  if (binder.starts_with(layout_.text(keyword))) return true;
  add_text(span_of(keyword), binder.substr(0, binder.size() - 1));
  // Only a `let` or a `var` may lack a value.
  return keyword.kind != word_await && std::ranges::all_of(all, [&](Node each) {
           return binder == "let " || (binder == "var " && !each.optional(Field::val)) ||
                  (each.optional(Field::val) && !is_left_out(each.child(Field::val)));
         });
}

bool Planner::patch_child(Node node, Field field) {
  if (field == Field::Unknown) return false;
  const Node before = child_as_read(node, field);
  const Node now = node.optional(field);
  const Class kind = node.kind();
  if (holds_branch(node, field)) return patch_branch(node, field, before, now);
  const bool is_function_body = field == Field::body && node.is(J2SFun);
  const bool depends_on_others = (kind == J2SBinary && changes_.edited(node, Field::op)) ||
                                 (is_function_body && changes_.edited(node)) ||
                                 (is_function_body && node.flag(Field::directives));
  if (!depends_on_others && !is_changed(node, field)) return true;
  if (!now || span(before).end == 0) return false;

  if (field == Field::body || field == Field::finally) {
    if (kind == J2SArrow && layout_.at(span(before).begin) != '{') {
      return patch_arrow_value(node, before, now);
    }
    return now.kind() != J2SNop && patch_body(node, before, now);
  }
  if (node.has(Field::shorthand) && node.flag(Field::shorthand) && field != Field::default_) {
    return false;
  }
  if (field == Field::name || field == Field::field) return patch_key(node, field, before, now);
  if (before.is(J2SExpr) && holds_target(node, field))
    return patch_target(node, field, before, now);
  const bool is_part =
      before.is(J2SSpread) || (kind == J2SExportDefault && node.flag(Field::declaration));
  if (before.is(J2SExpr) && !is_part && holds_plain_expression(node, field)) {
    return patch_expression(node, field, before, now);
  }
  // A tag's name is written twice.
  return before == now && kind != J2STag && patch(now);
}

bool Planner::patch_expression(Node node, Field field, Node before, Node now) {
  if (!now.is(J2SExpr) || is_in_wrong_parentheses(now)) return false;
  // What is left out has no text, nor has the `=` or the blank before it.
  if (is_left_out(now) && node.kind() != J2SBinary) return false;
  if (node.kind() == J2SAccess && field == Field::obj && now.is(J2SNumber)) return false;
  // Parentheses on the left decide whether a function on the right gets a name.
  if (node.has(Field::nameless) && is_anonymous_function(now)) {
    const Field left = node.has(Field::lhs) ? Field::lhs : Field::target;
    if (node.flag(Field::nameless) != (node.child(left).kind() == J2SParen)) return false;
  }
  Span place = span(before);
  if (before != now && (before.kind() == J2SCall || before.kind() == J2SNew)) {
    // The annotation follows its call.
    const Offset annotation = layout_.with_annotation(place.begin);
    if (annotation != place.begin && is_in_tree(before)) place.begin = annotation;
  }
  add(place, Fill::expression, now, node, field).at_home = before == now && !now.is(J2SNumber);
  return true;
}

bool Planner::patch_target(Node node, Field field, Node before, Node now) {
  if (!without_parentheses(now).is(J2SExpr)) return false;
  if (node.kind() == J2SForIn) return add(span(before), Fill::for_target, node), true;
  const Node value = node.optional(node.has(Field::rhs) ? Field::rhs : Field::default_);
  const SourcePrinter::Opening left = printer_.target_of(node, field, value);
  if (left.operand != now || left.hides_name) return false;
  add(span(before), Fill::expression, now, node, field).at_home = before == now;
  return true;
}

bool Planner::patch_key(Node node, Field field, Node before, Node now) {
  const Span place = span(before);
  if (layout_.token_before(place.begin).kind == TokenKind::open_bracket) {
    return !is_private_name(now) && patch_expression(node, field, before, now);
  }
  if (field == Field::name) return add(place, Fill::key, node), true;
  if (now.kind() != J2SString || !is_plain_name(now.text(Field::val))) return false;
  add_text(place, now.text(Field::val));
  return true;
}

bool Planner::patch_branch(Node node, Field field, Node before, Node now) {
  const Span place = span(before);
  if (field == Field::else_) {
    const Offset then_end = span(child_as_read(node, Field::then)).end;
    if (!printer_.has_else(node)) {
      if (place.end != 0) add_text({then_end, place.end}, "");
      return true;
    }
    if (place.end == 0) {
      const bool same_line = layout_.at(then_end - 1) == '}';
      add({then_end, then_end}, Fill::open_end, node.child(Field::then));
      if (!same_line) add({then_end, then_end}, Fill::line).margin = span(node).begin;
      add_text({then_end, then_end}, same_line ? " else " : "else ");
      add({then_end, then_end}, Fill::branch, now, node, field).margin = span(node).begin;
      return true;
    }
  }
  const bool gains_else = field == Field::then && changes_.edited(node, Field::else_);
  if (!is_changed(node, field) && !gains_else) return true;
  if (place.end == 0) return false;
  if (before != now && program_.is_new(now) && now.kind() == J2SBlock && has_braces(before)) {
    return patch_body(node, before, now);
  }
  add(place, Fill::branch, now, node, field).at_home = before == now;
  return true;
}

// The braces stay, even if the block is another.
bool Planner::patch_body(Node holder, Node before, Node now) {
  if (holder.kind() == J2SArrow && holder.flag(Field::concise)) return false;
  return before.is(J2SSeq) && !outdated_[before.id()] && patch_statements(holder, before, now);
}

bool Planner::patch_arrow_value(Node arrow, Node before, Node now) {
  const SourcePrinter::Range items = printer_.flatten(now);
  const Node value = printer_.concise_value(arrow, items);
  printer_.items_.resize(items.begin);
  if (!value) return add(span(before), Fill::body, arrow), true;
  const bool was_value = span(value) == span(before);
  add(span(before), Fill::expression, value, arrow, Field::body).at_home = was_value;
  return true;
}

}  // namespace hopstage::print
