// Lists of statements, and lists with commas. Items that keep their order stay where they are, with
// all that stands between them.

#include <algorithm>

#include "schema/keep/planner.hpp"

namespace hopstage::print {

struct Planner::ListPlan {
  Node parent;
  Field field;
  Fill fill;
  bool has_commas = false;
  bool opens_body = false;
  Offset end = 0;  // no splice may reach past this
};

namespace {

using enum Class;

constexpr std::size_t kNowhere = SIZE_MAX;

// What kind of item a class has in that list; nothing if only the printer knows how to write it.
std::optional<Fill> fill_for_items(Node node, Field field) {
  switch (node.kind()) {
    case J2SCall:
    case J2SNew:
    case J2SArray:
      return Fill::argument;
    case J2SSequence:
    case J2STemplate:
    case J2STaggedTemplate:
      return Fill::expression;
    case J2SObjInit:
      return Fill::property;
    case J2SArrayPattern:
    case J2SObjectPattern:
      return Fill::pattern_item;
    case J2SVarDecls:
      return Fill::declarator;
    case J2SSwitch:
      return Fill::clause;
    default:
      if (field == Field::params) return Fill::parameter;
      if (field == Field::elements) return Fill::element;
      if (field == Field::names) return Fill::module_name;
      return std::nullopt;
  }
}

// Keeps the longest rising run of the places, and forgets the others.
void keep_longest_run(std::vector<std::size_t>& places) {
  std::vector<std::size_t> run_ends;
  std::vector<std::size_t> previous(places.size(), kNowhere);
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (places[index] == kNowhere) continue;
    const auto end = std::ranges::lower_bound(run_ends, places[index], {},
                                              [&](std::size_t item) { return places[item]; });
    if (end != run_ends.begin()) previous[index] = end[-1];
    end == run_ends.end() ? run_ends.push_back(index) : void(*end = index);
  }
  std::size_t kept = run_ends.empty() ? kNowhere : run_ends.back();
  for (std::size_t index = places.size(); index-- > 0;) {
    index == kept ? void(kept = previous[index]) : void(places[index] = kNowhere);
  }
}

}  // namespace

void Planner::gather_as_read(Node node, Field field) {
  for (const Value item : program_.item_span(changes_.as_read(node, node.info().slot_of(field)))) {
    olds_.push_back(program_.node(item));
  }
}

bool Planner::patch_list(Node node, Field field) {
  if (field == Field::Unknown) return false;
  const std::optional<Fill> fill = fill_for_items(node, field);
  const bool edited = changes_.edited(node, field);
  const bool is_class = fill == Fill::declarator && node.children(field).front().is(J2SDeclClass);
  const bool is_parameters = fill == Fill::parameter;
  if (!edited) {
    const NodeList items = node.children(field);
    if (std::ranges::none_of(items, [&](Node item) { return is_touched(item); })) return true;
    if (!fill || is_class) {
      return std::ranges::all_of(items,
                                 [&](Node item) { return !is_touched(item) || patch(item); });
    }
  }
  if (!fill) return false;
  olds_.clear();
  gather_as_read(node, field);
  news_.assign(node.children(field).begin(), node.children(field).end());
  // `x => y` has no parentheses to hold anything but a name.
  const bool is_bare = is_parameters && olds_.size() == 1 &&
                       layout_.token_from(span(olds_[0]).end).kind == TokenKind::arrow;
  if ((edited && is_bare) || !can_splice_list(node, field)) return false;
  const ListPlan list{.parent = node,
                      .field = field,
                      .fill = *fill,
                      .has_commas = fill != Fill::clause && fill != Fill::element,
                      .end = span(node).end};
  !edited || fill == Fill::expression ? splice_in_place(list) : splice_list(list);
  return true;
}

bool Planner::can_splice_list(Node node, Field field) const {
  const bool edited = changes_.edited(node, field);
  const Class kind = node.kind();
  if (kind == J2SSequence || kind == J2STemplate || kind == J2STaggedTemplate) {
    if (olds_.size() != news_.size()) return false;
    // Every other item of a template is its text.
    for (std::size_t index = 0; kind == J2STemplate && index < olds_.size(); index += 2) {
      if (olds_[index] != news_[index] || is_touched(news_[index])) return false;
    }
  }
  const auto is_hole = [](Node item) { return without_parentheses(item).kind() == J2SArrayAbsent; };
  const auto is_placed = [&](Node item) {
    return span(item).end != 0 || (!edited && !is_touched(item));
  };
  if (olds_.empty() || !std::ranges::all_of(olds_, is_placed)) return false;
  if (field == Field::names) {
    // Only the names between braces are alike.
    const auto is_apart = [&](Node name) {
      return name.text(Field::id) == "*" ||
             (kind == J2SImport && name.text(Field::id) == "default");
    };
    const auto blocks = [&](Node name) {
      return (edited || is_touched(name)) && (is_apart(name) || changes_.edited(name, Field::id));
    };
    return !news_.empty() && std::ranges::none_of(olds_, blocks) &&
           std::ranges::none_of(news_, blocks);
  }
  if (!edited) return true;
  // Nothing may follow `...` in a pattern or among parameters, not even a comma.
  const auto rest = std::ranges::find_if(news_, is_rest);
  const bool ends_in_comma = layout_.token_from(span(olds_.back()).end).kind == TokenKind::comma;
  return (rest == news_.end() || (rest + 1 == news_.end() && !ends_in_comma)) &&
         std::ranges::none_of(news_, is_hole);
}

// `before` has the place in the source, and `now` the statements.
bool Planner::patch_statements(Node holder, Node before, Node now) {
  const bool is_root = holder == program_.root();
  const bool has_directives = holder.has(Field::directives);
  olds_.clear();
  news_.clear();
  if (has_directives) {
    gather_as_read(holder, Field::directives);
    news_.assign(holder.children(Field::directives).begin(),
                 holder.children(Field::directives).end());
  }
  gather_as_read(before, Field::nodes);
  const SourcePrinter::Range items = printer_.flatten(now);
  news_.insert(news_.end(), printer_.items_.begin() + items.begin, printer_.items_.end());
  printer_.items_.resize(items.begin);
  if (std::ranges::any_of(olds_, [&](Node item) { return span(item).end == 0; })) return false;

  printer_.forbids_in_ = false;
  const ListPlan list{
      .parent = holder,
      .field = Field::nodes,
      .fill = Fill::statement,
      .opens_body = has_directives,
      .end = is_root ? static_cast<Offset>(layout_.source.size()) : span(before).end};
  if (olds_ == news_) return splice_in_place(list), true;
  if (!olds_.empty()) return splice_list(list), true;

  // There is no statement to go by, so they go just before the closing brace, if there is one.
  const bool is_closed = !is_root && !holder.is(J2SCase) && before.kind() == J2SBlock;
  const Offset close = list.end - (is_closed ? 1 : 0);
  const Offset at = is_closed ? layout_.before_blanks(close) : close;
  const bool has_line = (is_root || is_closed) && begins_line(layout_.source, at);
  const Offset margin = is_root ? close : span(has_line ? before : holder).begin;
  const Offset outer = is_closed && has_line ? close : margin;
  for (std::size_t index = 0; index < news_.size(); ++index) {
    // The margin of a closing brace is written anew.
    if (index > 0 || !has_line) {
      Splice& line = add({at, at}, Fill::line);
      line.margin = outer;
      line.deeper = !is_root;
    } else if (!is_root) {
      add_text({at, at}, margin_at(layout_.source, outer));
      add_text({at, at}, printer_.style().indent);
    }
    add_item(list, index, 0, {at, at}, outer);
    splices.back().deeper = !is_root;
  }
  if (is_root || is_closed) add({at, close}, Fill::line).margin = outer;
  return true;
}

std::size_t Planner::old_place_of(Node item, std::size_t guess) const {
  if (guess < olds_.size() && olds_[guess] == item) return guess;
  if (program_.is_new(item)) return kNowhere;
  const auto begin_of = [&](Node each) { return span(each).begin; };
  const auto old = std::ranges::lower_bound(olds_, begin_of(item), {}, begin_of);
  return old != olds_.end() && *old == item ? old - olds_.begin() : kNowhere;
}

// Puts a new item at the place of an old one.
void Planner::add_item(const ListPlan& list, std::size_t index, std::size_t old, Span place,
                       Offset margin) {
  const Node item = news_[index];
  const bool is_first = list.opens_body && (index == 0 || news_[index - 1].kind() == J2SDirective);
  Splice& splice =
      add(place, is_first ? Fill::first_statement : list.fill, item, list.parent, list.field);
  splice.at_home = old_place_of(item, old) != kNowhere;
  // A template's text is no expression.
  if (list.fill == Fill::expression) splice.at_home = olds_[index] == item;
  splice.margin = margin;
}

// Item for item.
void Planner::splice_in_place(const ListPlan& list) {
  bool follows_change = false;
  for (std::size_t index = 0; index < olds_.size(); ++index) {
    const bool changes = olds_[index] != news_[index] || is_touched(news_[index]);
    if (changes && index > 0 && !follows_change && !list.has_commas) {
      const Offset end = span(olds_[index - 1]).end;
      add({end, end}, Fill::open_end, olds_[index - 1]);
    }
    if (changes) add_item(list, index, index, span(olds_[index]), span(olds_[index]).begin);
    follows_change = changes;
  }
}

// A new line if the item at `like` has one, and otherwise a space.
void Planner::add_separator(Offset at, Offset like) {
  if (!begins_line(layout_.source, like)) return add_text({at, at}, " ");
  add({at, at}, Fill::line).margin = like;
}

// `end` is past its comma. Past the last item that stays, the space before it goes, not that after.
void Planner::remove_item(const ListPlan& list, std::size_t index, Offset end, bool is_past_last) {
  const Offset begin = span(olds_[index]).begin;
  const Offset tail = layout_.with_comments_beside(end);
  const bool is_first_in_line = begins_line(layout_.source, begin);
  const bool is_last_in_line = tail <= list.end && ends_line(layout_.source, tail);
  Span cut{begin, layout_.past_blanks(end)};
  if (is_first_in_line && is_last_in_line && layout_.next_line(tail) <= list.end) {
    cut = {layout_.before_blanks(layout_.with_comments_above(begin)), layout_.next_line(tail)};
  } else if (is_past_last && is_first_in_line && list.parent != program_.root()) {
    const Offset above = layout_.with_comments_above(begin);
    cut = {layout_.before_space(above), end};
  } else if (index == 0 && list.has_commas && !is_past_last) {
    cut.end = layout_.past_space(end);
  } else if (is_past_last || is_last_in_line) {
    cut = {layout_.before_blanks(begin), end};
  }
  add_text(cut, "");
  removals.emplace_back(cut, olds_[index]);
}

void Planner::place_items() {
  const std::size_t count = olds_.size();
  const auto begin_of = [&](Node item) { return span(item).begin; };
  places_.clear();
  bool in_order = true;
  for (std::size_t expected = 0; const Node item : news_) {
    const std::size_t old = places_.emplace_back(old_place_of(item, expected));
    if (old == kNowhere) continue;
    in_order = in_order && old >= expected;
    expected = old + 1;
  }
  if (!in_order) keep_longest_run(places_);

  // Each other item goes where an old one was: the one that it has its position from, if any.
  // With no such place free, it goes before the next that stays.
  stays_.assign(count + 1, 0);
  for (std::size_t index = 0, free = 0; index < news_.size();) {
    std::size_t next = index;
    while (next < news_.size() && places_[next] == kNowhere) ++next;
    const std::size_t limit = next < news_.size() ? places_[next] : count;
    const bool one_for_one = next - index == limit - free;
    for (; index < next; ++index) {
      const std::int64_t position = free + 1 < limit ? printer_.offset_of(news_[index]) : -1;
      while (!one_for_one && free + 1 < limit && begin_of(olds_[free + 1]) <= position &&
             position < span(olds_[limit - 1]).end) {
        ++free;
      }
      places_[index] = one_for_one ? free++ : free;
    }
    stays_[limit] = 1;
    free = limit + 1;
    ++index;
  }
}

void Planner::splice_list(const ListPlan& list) {
  place_items();
  const std::size_t count = olds_.size();
  const auto comma_after = [&](std::size_t index) {
    const Offset end = span(olds_[index]).end;
    const Token next = list.has_commas ? layout_.token_from(end) : Token();
    const bool is_own = next.kind == TokenKind::comma && next.end <= list.end;
    return is_own ? Span{next.begin, next.end} : Span{end, end};
  };
  const bool ends_in_comma = comma_after(count - 1).end != comma_after(count - 1).begin;
  const std::string_view comma = list.has_commas ? "," : "";
  std::size_t next = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const Span old = span(olds_[index]);
    const std::size_t first = next;
    while (next < news_.size() && places_[next] == index) ++next;
    if (first == next) {
      remove_item(list, index, comma_after(index).end, next == news_.size());
      continue;
    }
    const bool is_replaced = stays_[index] == 0;
    // What was moved brings its own comments.
    const bool drops_comments = is_replaced && span(news_[first]).end != 0 &&
                                begins_line(layout_.source, old.begin) && !list.has_commas;
    const bool moves_up = drops_comments || (!is_replaced && next - first > 1);
    const Offset lead = moves_up && begins_line(layout_.source, old.begin)
                            ? layout_.with_comments_above(old.begin)
                            : old.begin;
    for (std::size_t item = first; item + 1 < next; ++item) {
      add_item(list, item, index, {lead, lead}, old.begin);
      if (list.has_commas) add_text({lead, lead}, comma);
      add_separator(lead,
                    list.has_commas && count > 1 && index == 0 ? span(olds_[1]).begin : old.begin);
    }
    const bool follows_on = next < news_.size() && index + 1 < count && stays_[index + 1] != 0 &&
                            news_[next] == olds_[index + 1] && !is_touched(news_[next]);
    const bool becomes_first = list.opens_body && first + 1 == next &&
                               (first == 0 || news_[first - 1].kind() == J2SDirective) &&
                               first != index;
    if (is_replaced || is_touched(olds_[index]) || becomes_first ||
        (list.opens_body && next - first > 1)) {
      add_item(list, next - 1, index, {is_replaced ? lead : old.begin, old.end}, old.begin);
    } else if (!list.has_commas && !follows_on) {
      add({old.end, old.end}, Fill::open_end, olds_[index]);
    }
    if (drops_comments) {
      const Offset tail = layout_.with_comments_beside(old.end);
      if (tail <= list.end) add_text({old.end, tail}, "");
      removals.emplace_back(Span{lead, tail <= list.end ? tail : old.end}, olds_[index]);
    }
    if (next == news_.size() && index + 1 < count && !ends_in_comma)
      add_text(comma_after(index), "");
  }
  if (next == news_.size()) return;

  const Span last = span(olds_.back());
  const Offset end = comma_after(count - 1).end;
  const Offset beside = layout_.with_comments_beside(end);
  const Offset tail = beside <= list.end && begins_line(layout_.source, last.begin) ? beside : end;
  if (!ends_in_comma) add_text({end, end}, comma);
  for (; next < news_.size(); ++next) {
    add_separator(tail, last.begin);
    add_item(list, next, count, {tail, tail}, last.begin);
    if (ends_in_comma || next + 1 < news_.size()) add_text({tail, tail}, comma);
  }
}

}  // namespace hopstage::print
