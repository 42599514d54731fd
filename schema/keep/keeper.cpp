#include "schema/keep/keeper.hpp"

#include <algorithm>

#include "schema/graph/reachable.hpp"

namespace hopstage::print {
namespace {

using enum Class;

// The statement that the text of another ends with.
Node last_statement_of(Node node, bool has_else) {
  if (node.kind() == J2SIf) return node.child(has_else ? Field::else_ : Field::then);
  if (node.kind() == J2SWith) return node.child(Field::block);
  if (node.kind() == J2SLabel || (node.is(J2SLoop) && !node.is(J2SDo)))
    return node.child(Field::body);
  const Node list = node.is(J2SCase)        ? node.child(Field::body)
                    : node.kind() == J2SSeq ? node
                                            : Node();
  if (!list.is(J2SSeq)) return list;
  return list.list(Field::nodes).empty() ? Node() : list.children(Field::nodes).back();
}

bool ends_in_semicolon(Node statement) {
  switch (statement.kind()) {
    case J2SVarDecls:
      return !declared_class(statement);
    case J2SExportDefault:
      return !statement.flag(Field::declaration) ||
             !is_anonymous_function(statement.child(Field::expr));
    case J2SStmtExpr:
    case J2SReturn:
    case J2SThrow:
    case J2SBreak:
    case J2SContinue:
    case J2SDo:
    case J2SDebugger:
    case J2SDirective:
    case J2SImport:
    case J2SExportList:
    case J2SDecl:
    case J2SDeclInit:
    case J2SDeclPattern:
      return true;
    default:
      return false;
  }
}

}  // namespace

Keeper::Keeper(Program& program, const SourceRecord& record, Buffer& out,
               std::vector<Mapping>* mappings)
    : program_(program),
      out_(out),
      layout_(program.source().value_or(""), record),
      printer_(program, out, mappings),
      planner_(printer_, layout_),
      patchwork_(layout_, out, mappings) {
  printer_.keeper_ = this;
}

void Keeper::print() {
  const Node root = program_.root();
  const std::size_t start = out_.size();
  constexpr std::size_t kBytesPerNode = 6;
  out_.reserve(start + layout_.source.size() + Buffer::kPadding +
               kBytesPerNode * (program_.node_count() - program_.original_count()));
  if (!planner_.is_touched(root)) {
    patchwork_.copy(0, layout_.source.size());
  } else if (planner_.plan(root)) {
    open({0, static_cast<Offset>(layout_.source.size())}, 0);
    frames_.back().depth = 0;
    write_frames(0);
    if (printer_.has_last_exports()) {
      margin_ = printer_.indent_ = 0;
      if (!begins_line(out_.view(), out_.size())) printer_.break_line();
      printer_.last_exports();
      printer_.break_line();
    }
  } else {
    // What stands before the first statement speaks of the file.
    const Offset first = layout_.token_from(0).begin;
    const Offset head =
        begins_line(layout_.source, first) ? layout_.with_comments_above(first) : first;
    patchwork_.copy(0, layout_.before_blanks(head));
    if (!begins_line(out_.view(), out_.size())) printer_.break_line();
    printer_.start_of_code_ = out_.size();
    printer_.print_statements();
  }
  const std::vector<Token> rescued = comments_to_rescue();
  patchwork_.finish(rescued, rescued.empty() ? "" : printer_.style().line_end);
}

// A comment belongs to the innermost node around it, and lasts as long as that or a child of it.
std::vector<Token> Keeper::comments_to_rescue() {
  const std::vector<Token> strays = patchwork_.stray_comments();
  if (strays.empty()) return {};
  std::vector<bool> goes(strays.size());
  const auto strays_in = [&](Span span) {
    const auto from = [&](Offset at) {
      return std::ranges::lower_bound(strays, at, {}, &Token::begin) - strays.begin();
    };
    return std::pair(from(span.begin), from(span.end));
  };
  std::vector<bool> seen(program_.node_count());
  for (std::vector<Node> pending{program_.root()}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    bool lasts = planner_.is_in_tree(node);
    for (const std::uint8_t slot : node.info().walked_slots) {
      for_each_node(program_, planner_.changes().as_read(node, slot), [&](NodeId id) {
        const Node child(program_, id);
        const auto [first, last] = strays_in(planner_.span(child));
        lasts = lasts || planner_.is_in_tree(child);
        if (first == last || seen[id]) return;
        seen[id] = true;
        pending.push_back(child);
      });
    }
    const auto [first, last] = strays_in(planner_.span(node));
    std::fill(goes.begin() + first, goes.begin() + last, !lasts);
  }
  for (const auto& [cut, node] : planner_.removals) {
    const Span own = planner_.span(node);
    for (const Span around : {Span{cut.begin, own.begin}, Span{own.end, cut.end}}) {
      const auto [first, last] = strays_in(around);
      // In a list with commas, only whole lines are an item's own.
      const bool is_own = node.is(J2SStmt) || begins_line(layout_.source, own.begin);
      if (first < last && is_own && !planner_.is_in_tree(node)) {
        std::fill(goes.begin() + first, goes.begin() + last, true);
      }
    }
  }
  std::vector<Token> rescued;
  for (std::size_t index = 0; index < strays.size(); ++index) {
    if (!goes[index] || layout_.belongs_to_file(strays[index])) rescued.push_back(strays[index]);
  }
  return rescued;
}

bool Keeper::follows_blank_line(Node statement) const {
  return layout_.follows_blank_line(layout_.with_comments_above(planner_.span(statement).begin));
}

void Keeper::open(Span text, std::size_t first, Node statement, bool parenthesised) {
  if (parenthesised) out_.append('(');
  frames_.push_back({text.begin, text.end, first, first, planner_.splices.size(),
                     std::max<std::size_t>(printer_.depth_, 1), statement, parenthesised});
}

bool Keeper::open(Node node, bool is_statement) {
  const std::size_t first = planner_.splices.size();
  if (!planner_.plan(node)) return false;
  open(planner_.span(node), first, is_statement ? node : Node());
  return true;
}

// True if the text opens with something that its place would take for a block or a declaration.
bool Keeper::is_misread(Node node) {
  const bool opens_statement = out_.size() == printer_.statement_start_;
  const bool opens_head = out_.size() == printer_.loop_head_start_;
  if (!opens_head && !printer_.brace_is_misread()) return false;
  Node first = node;
  for (Node operand = node; operand; operand = printer_.first_operand(operand)) first = operand;
  return printer_.is_misread_first(first) ||
         ((opens_statement || opens_head) && first != node && spells(first, "let"));
}

bool Keeper::open_expression(Node node, Level level, bool at_home, bool opens_place) {
  if (!at_home && !planner_.reads_as_expression(node)) return false;
  const Span text = planner_.span(node);
  bool wraps = level > Level::comma && printer_.precedence_.level_of(node) < level;
  if (!at_home && printer_.forbids_in_ && node.kind() != J2SParen && !node.is(J2SPattern)) {
    const SourceRecord& record = layout_.record;
    wraps =
        wraps || std::any_of(record.tokens.begin() + record.token_from(text.begin),
                             record.tokens.begin() + record.token_from(text.end),
                             [](const Token& token) { return token.kind == TokenKind::word_in; });
  }
  const std::size_t first = planner_.splices.size();
  if (!planner_.plan(node)) return false;
  // The printer has put parentheses around an assignment to a pattern.
  wraps = wraps || ((opens_place || !at_home) && !node.is(J2SPattern) && is_misread(node));
  open(text, first, {}, wraps);
  return true;
}

bool Keeper::open_statement(Node node, bool at_home) {
  // As the printer counts, so that `export` knows the top level.
  ++printer_.depth_;
  const bool opened = (at_home || planner_.reads_as_statement(node)) && open(node, true);
  --printer_.depth_;
  if (opened) frames_.back().depth = std::max<std::size_t>(printer_.depth_, 1);
  return opened;
}

// Writes the frames above `outer`, and leaves the printer as it was.
void Keeper::write_frames(std::size_t outer) {
  const SourcePrinter::Surroundings surroundings = printer_.surroundings();
  const std::tuple before(printer_.depth_, printer_.indent_, margin_);
  while (frames_.size() > outer) {
    Frame& frame = frames_.back();
    if (frame.next == frame.last) {
      patchwork_.copy(frame.done, frame.end);
      if (frame.parenthesised) out_.append(')');
      if (frame.statement) note_end(frame.statement);
      planner_.splices.truncate(frame.first);
      frames_.pop_back();
      continue;
    }
    const Splice splice = planner_.splices[frame.next++];
    patchwork_.copy(frame.done, splice.from);
    frame.done = std::max(frame.done, splice.to);
    printer_.set_surroundings(splice.surroundings);
    printer_.depth_ = frame.depth;
    if (printer_.client_depth_ != 0) printer_.client_depth_ = frame.depth + 1;
    printer_.indent_ = splice.deeper ? 1 : 0;
    margin_ = splice.margin;
    fill(splice);
  }
  printer_.set_surroundings(surroundings);
  std::tie(printer_.depth_, printer_.indent_, margin_) = before;
}

bool Keeper::finished(bool opened) {
  if (!opened) return false;
  // The printer has called us, and we may call it again.
  ++frames_.back().depth;
  write_frames(frames_.size() - 1);
  return true;
}

bool Keeper::expression(Node node, Level level) {
  return finished(open_expression(node, level, false, true));
}

bool Keeper::function_body(Node function) {
  const std::size_t first = planner_.splices.size();
  if (!planner_.plan_body(function)) return false;
  open(planner_.span(planner_.child_as_read(function, Field::body)), first);
  return finished(true);
}

bool Keeper::block(Node node) { return finished(planner_.has_braces(node) && open(node)); }

bool Keeper::class_element(Node node) { return finished(open(node, true)); }

void Keeper::statement(Node node) {
  if (!finished(open_statement(node, false))) print_statement(node);
}

void Keeper::print_statement(Node node) {
  const Span text = planner_.span(node);
  if (text.end != 0) patchwork_.pass(text.begin);
  node.kind() == J2SDirective ? printer_.directive(node) : printer_.spell_statement(node);
  if (!printer_.style().semicolons && ends_in_semicolon(node) && out_.view().ends_with(';')) {
    out_.truncate(out_.size() - 1);
    patchwork_.end_open();
  }
  noted_end_ = out_.size();
  if (text.end != 0) patchwork_.pass(text.end);
}

void Keeper::note_end(Node statement) {
  if (out_.view().ends_with(';') || patchwork_.has_ended_open() || out_.size() == noted_end_)
    return;
  noted_end_ = out_.size();
  if (statement.kind() == J2SClassElement) {
    // A field named `get` or `static` would take the next member for its own.
    const Class kind = statement.child(Field::prop).kind();
    if (kind == J2SPropertyInit || kind == J2SDataPropertyInit) out_.append(';');
    return;
  }
  while (const Node last =
             last_statement_of(statement, statement.is(J2SIf) && printer_.has_else(statement))) {
    statement = last;
  }
  if (ends_in_semicolon(statement)) patchwork_.end_open();
}

void Keeper::fill(const Splice& splice) {
  const Node node = splice.node;
  switch (splice.fill) {
    case Fill::text:
      if (!splice.text.empty() && splice.from != splice.to) patchwork_.map_to(splice.from);
      return out_.append(splice.text);
    case Fill::line:
      return printer_.break_line();
    case Fill::open_end:
      return note_end(node);
    case Fill::name:
      patchwork_.map_to(splice.from, node);
      return printer_.name(node.get(splice.field), node);
    case Fill::path:
      return printer_.quoted(node.text(Field::path));
    case Fill::key:
      return printer_.property_key(node);
    case Fill::body: {
      const SourcePrinter::Range items = printer_.flatten(node.child(Field::body));
      printer_.forbids_in_ = false;
      printer_.function_body(node, items);
      return printer_.items_.resize(items.begin);
    }
    case Fill::for_target:
      printer_.loop_head_start_ = out_.size();
      return printer_.for_in_target(node, node.text(Field::op));
    case Fill::expression:
    case Fill::argument:
      return fill_expression(splice);
    case Fill::statement:
    case Fill::first_statement:
    case Fill::branch:
      return fill_statement(splice);
    default:
      return fill_item(splice);
  }
}

void Keeper::fill_expression(const Splice& splice) {
  const auto [node, parent, field] = std::tuple(splice.node, splice.parent, splice.field);
  const bool is_argument = splice.fill == Fill::argument;
  if (is_argument) printer_.forbids_in_ = false;
  if (parent.kind() == J2SStmtExpr ||
      (parent.kind() == J2SExportDefault && without_parentheses(node).kind() != J2SObjInit)) {
    printer_.statement_start_ = out_.size();
  }
  if (field == Field::body) printer_.arrow_body_start_ = out_.size();
  if (field == Field::init) printer_.loop_head_start_ = out_.size();
  const bool opens_place = !parent.is(J2SExpr) || field == Field::body;
  const Level level = printer_.precedence_.operand_level(parent, field);
  const bool is_spread = is_argument && without_parentheses(node).kind() == J2SSpread;
  if (is_spread ? node.kind() == J2SSpread && splice.at_home && open(node)
                : open_expression(node, level, splice.at_home, opens_place)) {
    return;
  }
  is_argument ? printer_.list_item(node, parent, field) : printer_.expression(node, level);
}

void Keeper::fill_statement(const Splice& splice) {
  const auto [node, parent] = std::pair(splice.node, splice.parent);
  if (splice.fill == Fill::first_statement && SourcePrinter::is_string_statement(node)) {
    printer_.parenthesised(node.child(Field::expr));
    return out_.append(';');
  }
  if (splice.fill == Fill::branch) {
    const bool takes_else =
        splice.field == Field::then && printer_.has_else(parent) && printer_.ends_in_open_if(node);
    if (takes_else || (node.kind() != J2SBlock && !can_be_body_of(parent, node))) {
      printer_.block(node);
      noted_end_ = out_.size();
      return;
    }
  }
  if (!open_statement(node, splice.at_home)) print_statement(node);
}

void Keeper::fill_item(const Splice& splice) {
  const auto [node, parent] = std::pair(splice.node, splice.parent);
  if (splice.fill != Fill::declarator) printer_.forbids_in_ = false;
  if (splice.at_home && open(node, splice.fill == Fill::element || splice.fill == Fill::clause)) {
    return;
  }
  const Span text = planner_.span(node);
  if (text.end != 0) patchwork_.pass(text.begin);
  switch (splice.fill) {
    case Fill::declarator:
      printer_.declarator(node, node.is(J2SDecl) && keyword_of(node) == "let ");
      break;
    case Fill::parameter:
      printer_.parameter(node);
      break;
    case Fill::property:
      printer_.property(node, {}, "");
      break;
    case Fill::element:
      printer_.class_element(node);
      break;
    case Fill::pattern_item:
      if (without_parentheses(node).kind() != J2SPatternItem) refuse(node);
      printer_.pattern_item(without_parentheses(node), parent.kind() == J2SArrayPattern);
      break;
    case Fill::clause:
      printer_.clause(node);
      break;
    default:
      parent.is(J2SImport) ? printer_.imported_name(node)
                           : printer_.exported_name(node, !parent.flag(Field::path));
  }
  if (text.end != 0) patchwork_.pass(text.end);
}

}  // namespace hopstage::print
