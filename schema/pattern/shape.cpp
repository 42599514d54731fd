#include "schema/pattern/shape.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage::patterns {
namespace {

using enum Class;

// Its recursion is bounded by Sample::kMostNodes.
class Shaper {
 public:
  explicit Shaper(const Sample& sample) : sample_(sample) {}

  bool searches() const { return searches_; }

  Part part(Node written) {
    const Node node = bare(written);
    Part made{.form = form_of(node), .source = node, .name = sample_.hole_at(node)};
    made.is_whole_chain = without_parentheses(written).kind() == J2SOptionalChain;
    if (!made.name.empty()) {
      refuse_list(node, made.name);
      made.role = node.is(J2SString) ? Part::Role::key_hole : Part::Role::expression_hole;
    } else if (made.form == J2SUnresolvedRef) {
      made.name = name_used(node);
      const Binding* const binding = sample_.bindings().binding_of(node);
      const bool is_free =
          binding != nullptr && binding->kind == BindingKind::global && made.name != "arguments";
      made.role = is_free ? Part::Role::free_name : Part::Role::spelled_name;
    } else {
      add_fields(made);
    }
    return made;
  }

  // With `is_open`, more may follow what the parts match.
  std::vector<Part> items(const NodeList& nodes, bool is_open) {
    std::vector<Part> parts;
    for (const Node node : nodes) parts.push_back(item(node));
    const auto is_list = [](const Part& each) { return each.role == Part::Role::list_hole; };
    for (auto hole = parts.begin(); hole != parts.end(); ++hole) {
      if (!is_list(*hole)) continue;
      const auto next = std::find_if(hole + 1, parts.end(), is_list);
      hole->run = next - hole - 1;
      hole->is_last = next == parts.end() && !is_open;
      if (hole->is_last) continue;
      searches_ = true;
      hole->backtracks = std::any_of(hole, next == parts.end() ? next : next + 1,
                                     [&](const Part& each) { return is_tied(each.source); });
      if (!hole->backtracks || ++backtracking_ <= Shape::kMostBacktracking) continue;
      throw sample_
          .refusal(hole->source,
                   fmt::format("the pattern searches for a repeated hole after more than {} `$$$`",
                               Shape::kMostBacktracking))
          .hint("That could take too long. Repeat fewer holes, or use fewer lists.");
    }
    return parts;
  }

 private:
  void refuse_list(Node node, std::string_view hole) const {
    if (!is_list_hole(hole)) return;
    throw sample_.refusal(node, fmt::format("`{}` stands where there is no list", hole))
        .hint(
            "`$$$` takes arguments, items, members, parameters or statements. Write `$A` for one "
            "expression.");
  }

  // The hole that is all of a statement, a parameter or a member; otherwise empty.
  std::string_view whole_hole(Node node) const {
    if (node.is(J2SStmtExpr)) return sample_.hole_at(node.child(Field::expr));
    if (node.is(J2SClassElement)) {
      const Node member = node.child(Field::prop);
      const bool is_plain = member.kind() == J2SPropertyInit && !node.flag(Field::static_);
      return is_plain ? sample_.hole_at(member.child(Field::name)) : "";
    }
    if (node.has(Field::shorthand)) {
      if (!is_left_out(node, Field::default_) ||
          (node.has(Field::rest) && node.flag(Field::rest))) {
        return {};
      }
      if (node.flag(Field::shorthand)) return sample_.hole_at(node.child(Field::name));
      if (!node.is(J2SPatternItem) || node.flag(Field::name)) return {};
      node = node.child(Field::target);
    }
    const std::string_view word = word_in(node, node.has(Field::alias) ? Field::alias : Field::id);
    const bool is_parameter = node.kind() == J2SDecl && node.text(Field::binder) == "param";
    const bool lists = is_list_hole(word) && is_left_out(node, Field::val) &&
                       (form_of(node) == J2SDecl || node.has(Field::alias) || node.is(J2SExpr));
    return is_hole(word) && (is_parameter || lists) ? word : "";
  }

  Part item(Node node) {
    const std::string_view hole = whole_hole(node);
    if (hole.empty()) return part(node);
    return {.role = is_list_hole(hole) ? Part::Role::list_hole : Part::Role::item_hole,
            .source = node,
            .name = hole};
  }

  void add_fields(Part& made) {
    const Node node = made.source;
    for (const Field field : spelled_fields(node)) {
      const std::string_view word = holds_word(field) ? word_in(node, field) : "";
      refuse_list(node, word);
      (is_hole(word) ? made.word_holes : made.spelled).push_back(field);
    }
    for (const Field field : child_fields(node)) {
      if (node.has(field) && node.get(field).is(Kind::list)) {
        if (field == Field::directives && node.list(field).empty()) continue;
        made.children.push_back({field, true, items(node.children(field), false)});
        continue;
      }
      Part held = is_left_out(node, field) ? Part{Part::Role::left_out} : item(node.child(field));
      if (held.role == Part::Role::list_hole) refuse_list(held.source, held.name);
      made.children.push_back({field, false, {}});
      made.children.back().parts.push_back(std::move(held));
    }
    // Most accesses differ in the key, which needs no bindings.
    if (node.is(J2SAccess) && made.children.back().parts[0].role == Part::Role::node) {
      std::ranges::reverse(made.children);
    }
  }

  // True if it holds a hole that the pattern also has outside it.
  bool is_tied(Node node) const {
    std::vector<std::string_view> within;
    walk(node, [&](Node each) {
      for (const Occurrence& occurrence : sample_.occurrences()) {
        if (occurrence.node == each) within.push_back(occurrence.hole);
      }
    });
    return std::ranges::any_of(within, [&](std::string_view hole) {
      const auto here = static_cast<std::size_t>(std::ranges::count(within, hole));
      return !is_nameless(hole) && sample_.count(hole) > here;
    });
  }

  const Sample& sample_;
  std::size_t backtracking_ = 0;
  bool searches_ = false;
};

}  // namespace

Shape::Shape(std::string_view text) : sample(text, "pattern") {
  Shaper shaper(sample);
  if (sample.expression()) {
    roots.push_back(shaper.part(sample.expression()));
  } else {
    roots = shaper.items(sample.statements(), true);
  }
  searches = shaper.searches();
  if (roots.empty()) throw sample.refusal({}, "the pattern has no expression or statement");
  for (const Part* const end : {&roots.front(), &roots.back()}) {
    if (end->role != Part::Role::list_hole) continue;
    throw sample.refusal(end->source, "a pattern cannot begin or end with `$$$`")
        .hint("Statements match anywhere in a block: leave it out.");
  }
}

}  // namespace hopstage::patterns
