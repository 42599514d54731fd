#include "schema/print/patterns.hpp"

#include <algorithm>
#include <limits>

#include "schema/print/rewritten_forms.hpp"

namespace hopstage::print {
namespace {

// -1 unless the node is a whole number that could index an array.
std::int64_t index_in(Node key) {
  if (!key.is(Class::J2SNumber) || !key.get(Field::val).is(Kind::integer)) return -1;
  const std::int64_t index = key.integer(Field::val);
  return index >= 0 && index < std::numeric_limits<std::int32_t>::max() ? index : -1;
}

bool is_slice(Node access) {
  if (!access.is(Class::J2SAccess)) return false;
  const Node key = access.child(Field::field);
  return key.is(Class::J2SString) && key.text(Field::val) == "slice";
}

// A step's value without the markers around it.
struct Source {
  explicit Source(Node value) : node(value) {
    if (node.is(Class::J2SDProducer)) {
      iterates = node.integer(Field::size) >= 0;
      node = node.child(Field::expr);
    }
    if (node.is(Class::J2SDConsumer)) node = node.child(Field::expr);
    if (is_pattern_default(node)) {
      default_value = node.child(Field::rhs);
      node = node.child(Field::lhs);
    }
  }

  Node node;
  Node default_value;
  bool iterates = false;
};

class PatternReader {
 public:
  std::optional<Pattern> read(std::span<const Step> steps) && {
    const Step& first = steps.front();
    if (!is_temporary(first.declaration) || !first.value) return {};
    const bool produced = first.value.is(Class::J2SDProducer);
    pattern_.value = produced ? first.value.child(Field::expr) : first.value;
    if (!produced && !is_temporary(declaration_used(first.value))) return {};
    add_level(first.declaration, produced && first.value.integer(Field::size) >= 0);
    pattern_.step_count = 1;
    while (pattern_.step_count < steps.size() && take(steps[pattern_.step_count])) {
      ++pattern_.step_count;
    }
    for (std::size_t level = 0; level < pattern_.levels.size(); ++level) {
      if (!finish(pattern_.levels[level], holders_[level])) return {};
    }
    return std::move(pattern_);
  }

 private:
  // What a temporary holds: a level's whole value, or else its rest.
  struct Held {
    std::size_t level;
    std::optional<std::size_t> rest_element;
  };

  void remember(Node temporary, Held held) {
    held_.insert_or_assign(temporary.id(), held);
    pattern_.temporaries.push_back(temporary);
  }

  std::size_t add_level(Node holder, bool is_array) {
    remember(holder, {pattern_.levels.size(), {}});
    holders_.push_back(holder);
    pattern_.levels.push_back({is_array, {}});
    return pattern_.levels.size() - 1;
  }

  const Held* held_by(Node use) const {
    const Node declaration = declaration_used(use);
    const auto found = declaration ? held_.find(declaration.id()) : held_.end();
    return found != held_.end() ? &found->second : nullptr;
  }

  const Held* whole_held_by(Node use) const {
    const Held* held = held_by(use);
    return held != nullptr && !held->rest_element ? held : nullptr;
  }

  void fill(std::size_t level, std::size_t element, const Step& step, const Source& source) {
    std::size_t nested = 0;
    if (is_temporary(step.declaration)) {
      // A hole at the end only moves the iterator on.
      if (step.declaration.text(Field::id).starts_with("%hole")) {
        return pattern_.temporaries.push_back(step.declaration);
      }
      nested = add_level(step.declaration, source.iterates);
    }
    pattern_.levels[level].elements[element].nested = nested;
    if (nested == 0) pattern_.levels[level].elements[element].leaf = step;
  }

  bool take(const Step& step) {
    if (!step.value) return false;
    const Source source(step.value);
    if (source.iterates && !is_temporary(step.declaration)) return false;
    if (source.node.kind() == Class::J2SAccess) return take_item(step, source);
    if (source.default_value) return false;
    if (source.node.kind() == Class::J2SCall) return take_rest(step, source.node);
    const Held* held = held_by(source.node);
    if (held == nullptr) return false;
    if (held->rest_element) {
      const Pattern::Element& rest = pattern_.levels[held->level].elements[*held->rest_element];
      if (rest.is_filled()) return false;
      fill(held->level, *held->rest_element, step, source);
      return true;
    }
    if (!is_temporary(step.declaration)) return false;
    pattern_.levels[held->level].is_array |= source.iterates;
    holders_[held->level] = step.declaration;
    remember(step.declaration, *held);
    return true;
  }

  bool take_item(const Step& step, const Source& source) {
    const Held* held = whole_held_by(source.node.child(Field::obj));
    if (held == nullptr) return false;
    const std::size_t level = held->level;
    auto& elements = pattern_.levels[level].elements;
    elements.push_back(
        {source.node, source.default_value, {}, 0, index_in(source.node.child(Field::field))});
    fill(level, elements.size() - 1, step, source);
    return true;
  }

  bool take_rest(const Step& step, Node call) {
    const NodeList arguments = call.children(Field::args);
    const Node callee = call.child(Field::fun);
    if (!is_temporary(step.declaration) || arguments.empty()) return false;
    const bool of_array = is_slice(callee);
    if (!of_array && !is_hop_call(call, "js-jsobject-spread")) return false;
    const Held* held = whole_held_by(of_array ? callee.child(Field::obj) : arguments[0]);
    if (held == nullptr) return false;
    Pattern::Level& level = pattern_.levels[held->level];
    level.is_array |= of_array;
    level.elements.push_back({{}, {}, {}, 0, of_array ? index_in(arguments[0]) : -1});
    remember(step.declaration, {held->level, level.elements.size() - 1});
    return true;
  }

  // Puts the elements in order. hopc moves the temporaries of an assignment to its front.
  static bool finish(Pattern::Level& level, Node holder) {
    auto& elements = level.elements;
    // hopc marks only the outermost array. But it places an array at its `[`, an object at its `}`.
    level.is_array |= !elements.empty() && std::ranges::all_of(elements, [&](const auto& element) {
      return element.index >= 0 && element.access && offset_of(holder) < offset_of(element.access);
    });
    std::ranges::stable_sort(elements, {}, [&](const Pattern::Element& element) {
      if (level.is_array) return element.index;
      return element.access ? offset_of(element.access) : std::numeric_limits<std::int64_t>::max();
    });
    std::int64_t previous = -1;
    for (const Pattern::Element& element : elements) {
      if (!element.access && (&element != &elements.back() || !element.is_filled())) return false;
      if (level.is_array ? element.index <= previous : !element.is_filled()) return false;
      previous = element.index;
    }
    return true;
  }

  Pattern pattern_;
  std::vector<Node> holders_;  // by level
  std::unordered_map<NodeId, Held> held_;
};

// The temporary in `%tmp`, `(probe, %tmp)` or `probe(%tmp)`; or null.
Node temporary_within(Node node) {
  constexpr int kDeepestProbe = 8;
  for (int depth = 0; depth < kDeepestProbe; ++depth) {
    if (node.is(Class::J2SParen)) {
      node = node.child(Field::expr);
    } else if (node.is(Class::J2SSequence)) {
      node = node.children(Field::exprs).back();
    } else if (node.is(Class::J2SCall)) {
      for (const Node argument : node.children(Field::args)) {
        if (is_temporary(declaration_used(argument))) return declaration_used(argument);
      }
    }
  }
  return is_temporary(declaration_used(node)) ? declaration_used(node) : Node();
}

}  // namespace

std::optional<Pattern> read_pattern(std::span<const Step> steps) {
  return steps.empty() ? std::nullopt : PatternReader().read(steps);
}

std::unordered_map<NodeId, TemporaryUse> find_temporary_uses(Program& program) {
  std::unordered_map<NodeId, TemporaryUse> uses;
  std::vector<Step> copies;
  std::vector<Step> produced;
  const auto note_value = [&](Node declaration, Node value) {
    if (!is_temporary(declaration)) return;
    (value.is(Class::J2SDProducer) ? produced : copies).push_back({declaration, {}, value});
  };
  for (NodeId id = 0; id < program.node_count(); ++id) {
    const Node node(program, id);
    if (node.is(Class::J2SDeclInit)) note_value(node, node.optional(Field::val));
    if (node.is(Class::J2SInit)) {
      note_value(declaration_used(node.optional(Field::lhs)), node.optional(Field::rhs));
    }
    const Node read =
        node.is(Class::J2SAccess) ? temporary_within(node.optional(Field::obj)) : Node();
    if (!read) continue;
    TemporaryUse& use = uses[read.id()];
    use.keys.push_back(node.child(Field::field));
    use.item_count = std::max(use.item_count, index_in(use.keys.back()) + 1);
    use.has_rest |= is_slice(node);
  }
  const auto share_count = [&](Node from, Node to) {
    const auto found = uses.find(from.id());
    if (!to || found == uses.end()) return;
    TemporaryUse counts{found->second.item_count, found->second.has_rest, {}};
    uses.try_emplace(to.id(), std::move(counts));
  };
  for (const Step& copy : copies) share_count(copy.declaration, temporary_within(copy.value));
  for (const Step& step : produced) share_count(step.declaration, step.value);
  return uses;
}

}  // namespace hopstage::print
