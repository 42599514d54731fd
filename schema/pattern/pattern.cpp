// The matcher. It follows the pattern, so the pattern's size bounds its recursion. Each step takes
// what is left to do as `then`, so that a list can be divided another way if that fails.

#include "schema/pattern/pattern.hpp"

#include <algorithm>
#include <span>

#include "schema/graph/written.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage {
namespace patterns {
namespace {

using enum Class;

// A view of a lambda, which allocates nothing.
class Then {
 public:
  template <class Work>
  Then(const Work& work)  // NOLINT(google-explicit-constructor)
      : work_(&work), call_([](const void* held) { return (*static_cast<const Work*>(held))(); }) {}
  bool operator()() const { return call_(work_); }

 private:
  const void* work_;
  bool (*call_)(const void*);
};

class Matcher {
 public:
  Matcher(Match& match, Subject& subject, const Pattern::Admits& admits)
      : match_(match), subject_(subject), admits_(admits) {}

  bool root(const Part& part, Node node) {
    return one(part, node, [&] { return subject_.stands_alone(node); });
  }

  bool statements(std::span<const Part> parts, Node first) {
    const Node block = subject_.parent(first);
    if (!block.is(J2SSeq)) return false;
    const NodeList all = block.children(Field::nodes);
    const std::size_t start = subject_.index_of(first);
    std::size_t end = 0;
    if (!items({block, block.get(Field::nodes), &end}, parts, start, [] { return true; }))
      return false;
    if (first != match_.node) return true;
    match_.following.clear();
    for (std::size_t index = start + 1; index < end; ++index)
      match_.following.push_back(all[index]);
    return true;
  }

 private:
  struct Items {
    Node holder;
    Value list;
    std::size_t* end;  // if set, the match may stop short of the list's end, and this is where
  };

  bool one(const Part& part, Node written, Then then) {
    const Node node =
        part.role == Part::Role::expression_hole ? without_parentheses(written) : bare(written);
    switch (part.role) {
      case Part::Role::node:
        return has_form(part, node) && words(part, node, 0, then);
      case Part::Role::free_name:
        return name_used(node) == part.name && subject_.has_plain_meaning(part.name, node) &&
               then();
      case Part::Role::spelled_name:
        return name_used(node) == part.name && then();
      case Part::Role::expression_hole:
        // These are not one value.
        if (node.is(J2SSpread) || node.is(J2SArrayAbsent)) return false;
        break;
      case Part::Role::key_hole:
        if (!node.is(J2SString)) break;
        return bind({part.name, Capture::Is::word, node, string_in(node)}, then);
      default:
        break;
    }
    return bind({part.name, Capture::Is::node, node}, then);
  }

  // `var $$$` has no declaration of its own to say its keyword.
  static bool declare_alike(Node one, Node other) {
    if (declared_class(one) || declared_class(other))
      return declared_class(one) && declared_class(other);
    return spell_alike(one.children(Field::decls).front(), other.children(Field::decls).front(),
                       Field::binder);
  }

  static bool has_form(const Part& part, Node node) {
    if (part.form == J2SVarDecls) return node.is(J2SVarDecls) && declare_alike(part.source, node);
    const bool takes_pattern = part.form == J2SDecl && node.is(J2SDeclPattern) &&
                               !part.word_holes.empty() && !node.flag(Field::rest);
    return (form_of(node) == part.form || takes_pattern) &&
           std::ranges::all_of(part.spelled,
                               [&](Field field) { return spell_alike(part.source, node, field); });
  }

  bool words(const Part& part, Node node, std::size_t index, Then then) {
    if (index == part.word_holes.size()) return exported_alike(part, node, then);
    const Field field = part.word_holes[index];
    const std::string_view hole = word_in(part.source, field);
    const auto rest = [&] { return words(part, node, index + 1, then); };
    if (node.is(J2SDeclPattern))
      return bind({hole, Capture::Is::node, node.child(Field::pattern)}, rest);
    const std::string_view word = word_in(node, field);
    const Node named = field == Field::decl ? node.optional(field) : node;
    return !word.empty() && word != "*" && bind({hole, Capture::Is::word, named, word}, rest);
  }

  static Node export_of(Node node) {
    if (node.is(J2SDecl)) return node.optional(Field::export_);
    const std::vector<Node> declared = declarations_in(node);
    return declared.empty() ? Node() : declared.front().optional(Field::export_);
  }

  // A pattern that shows no `export` or directive takes code with or without one.
  bool exported_alike(const Part& part, Node node, Then then) {
    std::string_view unshown;
    if (node.is(J2SDecl) || node.is(J2SDeclPattern) || node.is(J2SVarDecls)) {
      const Node wanted = export_of(part.source);
      const Node found = export_of(node);
      const auto is_default = [](Node each) { return each.text(Field::alias) == "default"; };
      if (wanted && (!found || is_default(wanted) != is_default(found))) return false;
      if (found) unshown = "`export`";
    } else if (node.is(J2SFun) && part.source.list(Field::directives).empty() &&
               !node.list(Field::directives).empty()) {
      unshown = "directive";
    }
    if (unshown.empty()) return children(part, node, 0, then);
    const std::string_view before = std::exchange(match_.unshown, unshown);
    return children(part, node, 0, then) || (match_.unshown = before, false);
  }

  bool children(const Part& part, Node node, std::size_t index, Then then) {
    if (index == part.children.size()) return then();
    const auto& [field, is_list, parts] = part.children[index];
    const auto rest = [&] { return children(part, node, index + 1, then); };
    if (is_list) {
      return items({node, node.has(field) ? node.get(field) : Value::empty_list()}, parts, 0, rest);
    }
    const Part& wanted = parts.front();
    if (is_left_out(node, field)) return wanted.role == Part::Role::left_out && rest();
    const Node held = node.child(field);
    return wanted.role != Part::Role::left_out && suits_place(wanted, field, held) &&
           one(wanted, held, rest);
  }

  // `$A.$B` is not `$A[$B]`, and `(a?.b).c` is not `a?.b.c`.
  static bool suits_place(const Part& wanted, Field field, Node held) {
    if (field == Field::field && wanted.role != Part::Role::node) {
      return (wanted.role == Part::Role::key_hole) != dotted_name(bare(held)).empty();
    }
    return (field != Field::obj && field != Field::fun) || wanted.role != Part::Role::node ||
           wanted.is_whole_chain == (without_parentheses(held).kind() == J2SOptionalChain);
  }

  bool items(const Items& in, std::span<const Part> parts, std::size_t at, Then then) {
    Program& program = subject_.program();
    const std::span<const Value> all = program.item_span(in.list);
    if (parts.empty()) {
      if (in.end != nullptr) *in.end = at;
      return (in.end != nullptr || at == all.size()) && then();
    }
    const Part& part = parts.front();
    if (part.role != Part::Role::list_hole) {
      return at < all.size() && one(part, program.node(all[at]),
                                    [&] { return items(in, parts.subspan(1), at + 1, then); });
    }
    if (all.size() - at < part.run) return false;
    const std::size_t most = all.size() - at - part.run;
    for (std::size_t count = part.is_last ? most : 0; count <= most; ++count) {
      if (++steps_ % 1024 == 0) program.deadline().check();
      const Capture taken{part.name,
                          Capture::Is::list,
                          in.holder,
                          {},
                          in.list,
                          static_cast<std::uint32_t>(at),
                          static_cast<std::uint32_t>(count)};
      // Unless it backtracks, the first place where the run matches leaves the most for the rest.
      bool run_matched = false;
      std::size_t run_end = 0;
      const auto after_run = [&] {
        run_matched = true;
        return items(in, parts.subspan(1 + part.run), run_end, then);
      };
      const auto run = [&] {
        return items({in.holder, in.list, &run_end}, parts.subspan(1, part.run), at + count,
                     after_run);
      };
      if (bind(taken, run)) return true;
      if (run_matched && !part.backtracks) return false;
    }
    return false;
  }

  bool bind(const Capture& capture, Then then) {
    if (const Capture* const earlier =
            is_nameless(capture.hole) ? nullptr : match_.find(capture.hole)) {
      return same(*earlier, capture) && then();
    }
    if (admits_ && !admits_(capture)) return false;
    match_.captures.push_back(capture);
    return then() || (match_.captures.pop_back(), false);
  }

  // A name can be met as a key, a declaration or a use.
  static std::string_view name_in(const Capture& capture) {
    if (capture.is == Capture::Is::word) return capture.word;
    const bool is_plain = capture.node.kind() == J2SDecl;
    return is_plain ? capture.node.text(Field::id) : name_used(capture.node);
  }

  bool same(const Capture& one, const Capture& other) {
    if (one.is == Capture::Is::list) {
      return one.count == other.count &&
             std::ranges::equal(one.nodes(), other.nodes(), [&](Node left, Node right) {
               return same({.node = without_parentheses(left)},
                           {.node = without_parentheses(right)});
             });
    }
    const bool one_uses = !name_used(one.node).empty();
    const bool other_uses = !name_used(other.node).empty();
    if (one.is == Capture::Is::node && other.is == Capture::Is::node && one_uses == other_uses) {
      return subject_.same_code(one.node, other.node);
    }
    if (name_in(one) != name_in(other) || (name_in(one).empty() && one.is != other.is))
      return false;
    if (one_uses == other_uses || one.node.is(J2SString) || other.node.is(J2SString)) return true;
    const BindingTable& table = subject_.bindings();
    return table.binding_of(one.node) == table.binding_of(other.node);
  }

  Match& match_;
  Subject& subject_;
  const Pattern::Admits& admits_;
  std::size_t steps_ = 0;
};

}  // namespace
}  // namespace patterns

std::vector<Node> Capture::nodes() const {
  if (is != Is::list) return {node};
  std::vector<Node> items;
  for (const Value item : node.program().item_span(list).subspan(first, count)) {
    items.push_back(node.program().node(item));
  }
  return items;
}

const Capture* Match::find(std::string_view hole) const {
  const auto found = std::ranges::find(captures, hole, &Capture::hole);
  return found != captures.end() ? &*found : nullptr;
}

Pattern::Pattern(std::string_view javascript)
    : shape_(std::make_shared<const patterns::Shape>(javascript)) {}

bool Pattern::may_match(const ClassInfo& info) const {
  const patterns::Part& root = shape_->roots.front();
  if (root.role == patterns::Part::Role::expression_hole) return info.is(Class::J2SExpr);
  if (root.role == patterns::Part::Role::item_hole) return info.is(Class::J2SStmt);
  return patterns::form_of(info) == root.form;
}

std::optional<Match> Pattern::match(Node node, Subject& subject) const {
  Match found{node};
  return extend(found, node, subject) ? std::optional(std::move(found)) : std::nullopt;
}

bool Pattern::extend(Match& match, Node node, Subject& subject, const Admits& admits) const {
  if (!node || !may_match(node.info())) return false;
  patterns::Matcher matcher(match, subject, admits);
  const std::vector<patterns::Part>& roots = shape_->roots;
  return roots.size() == 1 ? matcher.root(roots.front(), node) : matcher.statements(roots, node);
}

}  // namespace hopstage
