// Makes a pattern of the steps that hopc's parser broke it into.
//
//   %obj = value, %tmp = %obj, a = %tmp[0] OR* 1, %dots = %tmp.slice(1), b = %dots
//   becomes   [a = 1, ...b] = value

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lifter.hpp"

namespace hopstage::hopc {

using enum Class;

// Reads steps, and changes nothing until they have proved to make a whole pattern.
class Lifter::PatternReader {
 public:
  PatternReader(Lifter& lifter, std::string_view binder, bool writable)
      : lifter_(lifter), tree_(lifter.tree_), binder_(binder), writable_(writable) {}

  // How many of the steps belong to the pattern that `root` holds the value for.
  std::size_t read(Node root, std::span<const Step> steps) {
    if (steps.empty() || !is_named(steps[0].declaration, "%tmp") || used_by(steps[0].value) != root)
      return 0;
    add_holder(steps[0].declaration);
    std::size_t count = 1;
    while (count < steps.size() && read_step(steps[count])) ++count;
    return rests_.empty() ? count : 0;
  }

  // `shape` says whether the outermost pattern is an array, where hopc kept that.
  Node build(Node shape) {
    for (Holder& holder : holders_) {
      std::ranges::stable_sort(holder.takes, {},
                               [](const Take& take) { return offset_of(take.place); });
      const bool known = &holder == holders_.data() && shape;
      const bool must = known && (shape.is(J2SArray) || says(shape, Field::type, "array"));
      holder.is_array = known ? must : seems_array(holder);
      if (holder.is_array) std::ranges::stable_sort(holder.takes, {}, &Take::index);
      if (!fits(holder)) return {};
    }
    for (auto holder = holders_.rbegin(); holder != holders_.rend(); ++holder)
      build_pattern(*holder);
    return holders_.front().pattern;
  }

 private:
  static constexpr std::int64_t kNoIndex = -1;

  struct Take {
    Node place;  // has the item's position
    Node key;
    Node fallback;
    Node dots;
    Node keys;
    std::int64_t index = kNoIndex;
    const Step* leaf = nullptr;
    std::size_t nested = 0;
  };
  struct Holder {
    Node declaration;
    std::vector<Take> takes;
    bool is_array = false;
    Node pattern;
  };

  static std::int64_t index_in(Node number) {
    const bool whole = number.is(J2SNumber) && number.get(Field::val).is(Kind::integer);
    return whole ? std::max(number.integer(Field::val), kNoIndex) : kNoIndex;
  }

  std::size_t add_holder(Node declaration) {
    numbers_[declaration.id()] = holders_.size();
    holders_.push_back({declaration});
    return holders_.size() - 1;
  }

  bool read_step(const Step& step) {
    Node source = step.value.is(J2SDConsumer) ? step.value.optional(Field::expr) : step.value;
    if (const Node dots = used_by(source)) {
      const auto rest = rests_.extract(dots.id());
      if (rest) set_target(rest.mapped().first, rest.mapped().second, step);
      return !rest.empty();
    }
    Take take{source};
    Node object;
    if (is_named(step.declaration, "%dots")) {
      take.dots = step.declaration;
      if (calls_runtime(source, "js-jsobject-spread")) {
        object = item_of(source, Field::args, 0);
        take.keys = item_of(source, Field::args, 1);
      } else if (says(source.optional(Field::fun).optional(Field::field), Field::val, "slice")) {
        object = source.optional(Field::fun).optional(Field::obj);
        take.index = index_in(item_of(source, Field::args, 0));
      }
    } else {
      if (source.kind() == J2SBinary && says(source, Field::op, lifter_.traits_.pattern_default)) {
        take.fallback = source.optional(Field::rhs);
        source = source.optional(Field::lhs);
      }
      if (source.kind() != J2SAccess) return false;
      object = source.optional(Field::obj);
      take.key = source.optional(Field::field);
      take.index = index_in(take.key);
    }
    const auto found = used_by(object) ? numbers_.find(used_by(object).id()) : numbers_.end();
    if (found == numbers_.end()) return false;
    const std::size_t holder = found->second;
    const std::size_t place = holders_[holder].takes.size();
    holders_[holder].takes.push_back(take);
    if (take.dots) {
      rests_[take.dots.id()] = {holder, place};
    } else {
      set_target(holder, place, step);
    }
    return true;
  }

  void set_target(std::size_t holder, std::size_t place, const Step& step) {
    const std::size_t nested =
        is_named(step.declaration, "%tmp") ? add_holder(step.declaration) : 0;
    Take& take = holders_[holder].takes[place];
    take.nested = nested;
    if (nested == 0) take.leaf = &step;
  }

  // hopc reads `[a]` and `{0: a}` alike, but places an object at its closing brace.
  static bool seems_array(const Holder& holder) {
    return !holder.takes.empty() &&
           offset_of(holder.declaration) <= offset_of(holder.takes[0].place) &&
           std::ranges::none_of(holder.takes,
                                [](const Take& take) { return take.index == kNoIndex; });
  }

  static bool fits(Holder& holder) {
    std::stable_partition(holder.takes.begin(), holder.takes.end(),
                          [](const Take& take) { return !take.dots; });
    std::int64_t previous = kNoIndex;
    for (const Take& take : holder.takes) {
      if (take.dots && (&take != &holder.takes.back() || bool{take.keys} == holder.is_array))
        return false;
      if (holder.is_array && take.index <= std::exchange(previous, take.index)) return false;
    }
    return true;
  }

  Node target_of(const Take& take) {
    if (take.leaf == nullptr) return holders_[take.nested].pattern;
    if (!take.leaf->declaration) return take.leaf->statement.child(Field::expr).child(Field::lhs);
    const Node leaf = lifter_.place(*take.leaf, J2SDecl);
    leaf.set(Field::binder, tree_.symbol(binder_));
    leaf.set(Field::writable, Value::boolean(writable_));
    return leaf;
  }

  void build_pattern(Holder& holder) {
    Nodes items;
    for (const Take& take : holder.takes) {
      const Value loc = take.place.loc();
      while (holder.is_array && std::cmp_less(items.size(), take.index)) {
        items.push_back(lifter_.make(J2SArrayAbsent, loc));
      }
      const Node target = target_of(take);
      const Node item =
          items.emplace_back(lifter_.make(J2SPatternItem, loc,
                                          {{Field::target, target},
                                           {Field::default_, take.fallback},
                                           {Field::rest, Value::boolean(bool{take.dots})}}));
      lifter_.origins_.note(item, Part::holder, take.dots);
      lifter_.origins_.note(item, Part::keys, take.keys);
      if (holder.is_array || take.dots) continue;
      item.set(Field::name, take.key);
      item.set(Field::computed, Value::boolean(!is_literal_key(take.key)));
      item.set(Field::shorthand,
               Value::boolean(take.key.is(J2SString) && offset_of(take.key) == offset_of(target) &&
                              spells(target, text_of(take.key, Field::val))));
    }
    holder.pattern = lifter_.make(holder.is_array ? J2SArrayPattern : J2SObjectPattern,
                                  holder.declaration.loc(), {{Field::items, tree_.list(items)}});
    lifter_.origins_.note(holder.pattern, Part::holder, holder.declaration);
  }

  Lifter& lifter_;
  Program& tree_;
  std::string_view binder_;
  bool writable_;
  std::vector<Holder> holders_;  // each after the one that it is in
  std::unordered_map<NodeId, std::size_t> numbers_;
  std::unordered_map<NodeId, std::pair<std::size_t, std::size_t>> rests_;  // that await a target
};

// With no binder it assigns, and must take all the steps.
Lifter::Unpacked Lifter::read_pattern(Node root, Node shape, std::span<const Step> steps,
                                      std::string_view binder, bool writable) {
  PatternReader reader(*this, binder, writable);
  const std::size_t count = reader.read(root, steps);
  if (count == 0 || (binder.empty() && count != steps.size())) return {};
  return {reader.build(shape), count};
}

// Takes its steps from the front. Null if they start no pattern.
Node Lifter::lift_declared_pattern(std::span<const Step>& steps, std::string_view binder) {
  if (steps.empty() || !steps[0].value.is(J2SDProducer) || !is_named(steps[0].declaration, "%obj"))
    return {};
  const Step& root = steps[0];
  const bool writable = root.declaration.flag(Field::writable);
  if (binder.empty()) binder = writable ? traits_.pattern_binder : "let";
  const auto [pattern, count] =
      read_pattern(root.declaration, root.value, steps.subspan(1), binder, writable);
  if (!pattern) return {};
  const Node declaration = make(J2SDeclPattern, root.declaration.loc(),
                                {{Field::binder, tree_.symbol(binder)},
                                 {Field::writable, Value::boolean(writable)},
                                 {Field::pattern, pattern},
                                 {Field::val, root.value.get(Field::expr)}});
  origins_.note(declaration, Part::holder, root.declaration);
  origins_.note(declaration, steps.first(count + 1));
  steps = steps.subspan(count + 1);
  return declaration;
}

//   BindExit{ let %obj = value, %tmp = %obj; a = %tmp[0]; %obj }   becomes   [a] = value
void Lifter::lift_assigned_pattern(Node expression) {
  const Node block = expression.optional(Field::stmt);
  if (!block.is(J2SBlock)) return;
  const Entries entries = entries_of(block, false);
  if (entries.size() < 2 || entries[0].steps.empty()) return;
  const Step root = entries[0].steps[0];
  if (!root.value.is(J2SDProducer) ||
      used_by(entries.back().statement.optional(Field::expr)) != root.declaration) {
    return;
  }
  Steps steps;
  for (const Entry& entry : std::span(entries).first(entries.size() - 1)) {
    for (const Step& step : entry.steps) {
      if (!is_named(step.declaration, "%")) return;
      steps.push_back(step);
    }
    if (!entry.steps.empty()) continue;
    const Node store = entry.statement.optional(Field::expr);
    if (!entry.statement.is(J2SStmtExpr) || store.kind() != J2SAssig) return;
    steps.push_back({{}, store.optional(Field::rhs), entry.statement});
  }
  const Node pattern =
      read_pattern(root.declaration, root.value, std::span(steps).subspan(1), {}, true).pattern;
  if (!pattern) return;
  origins_.note(expression, Part::holder, root.declaration);
  recast(expression, J2SAssig,
         {{Field::loc, root.declaration.loc()},
          {Field::lhs, pattern},
          {Field::rhs, root.value.get(Field::expr)}});
}

//   catch (%i) { let PATTERN = %i; BODY }   becomes   catch (PATTERN) BODY,   and so for a loop.
Node Lifter::lift_carried_pattern(Node holder, Node carrier, std::string_view binder) {
  const Node block = holder.optional(Field::body);
  if (!is_named(carrier, "%i") || !block.is(J2SBlock)) return {};
  Entries entries = entries_of(block, false);
  if (entries.empty() || entries[0].steps.empty()) return {};
  std::span<const Step> steps = entries[0].steps;
  if (used_by(steps[0].value.optional(Field::expr)) != carrier) return {};
  const Node declaration = lift_declared_pattern(steps, binder);
  if (!declaration) return {};
  declaration.set(Field::val, kFalse);
  origins_.note(declaration, Part::carrier, carrier);
  origins_.note(declaration, Part::unpacking, entries[0].statement);
  entries[0].steps = Steps(steps.begin(), steps.end());
  if (entries[0].steps.empty()) entries.erase(entries.begin());
  const bool only_body = entries.size() == 1 && entries[0].statement &&
                         (holder.is(J2SLoop) || entries[0].statement.is(J2SBlock));
  if (only_body) {
    origins_.note(declaration, Part::block, block);
    holder.set(Field::body, entries[0].statement);
  } else {
    fill_block(block, entries);
  }
  return declaration;
}

// A parameter that 3.7 does not unpack still has the expression that it was read as.
Node Lifter::pattern_of_literal(Node literal, std::size_t depth) {
  constexpr std::size_t kDeepest = 100;
  if (literal.is(J2SUnresolvedRef)) {
    return make(J2SDecl, literal.loc(),
                {{Field::id, literal.get(Field::id)}, {Field::binder, tree_.symbol("param")}});
  }
  const bool is_array = literal.is(J2SArray);
  if ((!is_array && !literal.is(J2SObjInit)) || depth == kDeepest) return {};
  Nodes items;
  for (const Node part : literal.children(is_array ? Field::exprs : Field::inits)) {
    if (part.is(J2SArrayAbsent)) {
      items.push_back(part);
      continue;
    }
    const Node key = is_array ? Node() : part.optional(Field::name);
    const Node value = is_array ? part : part.optional(Field::val);
    const bool is_rest = value.is(J2SSpread);
    Node target = value;
    if (is_rest || value.is(J2SAssig)) target = value.optional(is_rest ? Field::expr : Field::lhs);
    if (value.is(J2SBinary) && key.is(J2SString)) {
      target = make(J2SUnresolvedRef, key.loc(), {{Field::id, tree_.symbol(key.text(Field::val))}});
    }
    target = pattern_of_literal(target, depth + 1);
    if (!target) return {};
    const bool keyed = key && !is_rest;
    items.push_back(
        make(J2SPatternItem, part.loc(),
             {{Field::name, keyed ? key : Node()},
              {Field::target, target},
              {Field::default_, value.optional(Field::rhs)},
              {Field::rest, Value::boolean(is_rest)},
              {Field::computed, Value::boolean(keyed && !is_literal_key(key))},
              {Field::shorthand, Value::boolean(keyed && offset_of(key) == offset_of(target))}}));
  }
  return make(is_array ? J2SArrayPattern : J2SObjectPattern, literal.loc(),
              {{Field::items, tree_.list(items)}});
}

}  // namespace hopstage::hopc
