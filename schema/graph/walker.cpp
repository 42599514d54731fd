#include "schema/graph/walker.hpp"

#include <algorithm>

namespace hopstage {
namespace {

constexpr std::uint8_t kSeen = 1;
constexpr std::uint8_t kReplaced = 2;

}  // namespace

Cursor::Cursor(Node root, Leaves leaves)
    : program_(&root.program()),
      seen_(program_->node_count()),
      count_at_start_(program_->node_count()),
      root_(root.id()) {
  routes_.reserve(program_->classes().classes().size());
  for (const ClassInfo& info : program_->classes().classes()) {
    const std::vector<std::uint8_t>& slots = info.walked_slots;
    const bool stops = leaves == Leaves::visit || !slots.empty();
    routes_.push_back({slots.data(), static_cast<std::uint8_t>(slots.size()), stops, stops});
  }
}

void Cursor::stop_at(const ClassInfo& info, bool on_entry, bool on_exit) {
  routes_[info.index].stops_on_entry = on_entry;
  routes_[info.index].stops_on_exit = on_exit;
}

// A node made during the walk holds the old node on purpose: it may be its replacement.
[[gnu::noinline]] void Cursor::meet_again(NodeId id) {
  if (seen_[id] == kReplaced && frames_.back().node < count_at_start_) {
    store(frames_.back(), id, Node(*program_, replacements_[id]));
  }
}

// Null if the walk has no business there.
[[gnu::always_inline]] inline const Cursor::Route* Cursor::enter(NodeId id) {
  const Route& route = routes_[program_->class_index(id)];
  if (route.is_idle()) return nullptr;
  if (id >= seen_.size()) seen_.resize(program_->node_count() * 2);
  if (seen_[id] != 0) return meet_again(id), nullptr;
  seen_[id] = kSeen;
  // Nodes lie in about the order of the walk, but too roughly for the processor to guess.
  constexpr std::size_t kAhead = 64;
  const Value* const ahead = program_->slots(std::min(id + kAhead, count_at_start_ - 1));
  __builtin_prefetch(ahead);
  __builtin_prefetch(ahead + Buffer::kPadding / sizeof(Value));
  *frames_.extend(1) = {
      route.slots, route.slots + route.slot_count, id, Value(), 0, 0, false, route.stops_on_exit};
  if (++steps_ % 4096 == 0) program_->deadline().check();
  return &route;
}

bool Cursor::next() {
  if (!std::exchange(entering_, true)) frames_.pop_back();
  if (!std::exchange(started_, true)) {
    const Route* const route = enter(root_);
    if (route != nullptr && route->stops_on_entry) return true;
  }
  while (!frames_.empty()) {
    Frame& frame = frames_.back();
    Value child;
    if (frame.next_item < frame.item_count) {
      child = program_->item_span(frame.list)[frame.next_item++];
    } else if (frame.next_slot != frame.end_slot) {
      child = program_->slots(frame.node)[*frame.next_slot++];
      const bool is_list = child.is(Kind::list);
      frame.list = is_list ? child : Value();
      frame.next_item = 0;
      frame.item_count = is_list ? program_->item_span(child).size() : 0;
      frame.owns_list = false;
    } else if (frame.stops_on_exit) {
      entering_ = false;
      return true;
    } else {
      frames_.pop_back();
    }
    if (!child.is(Kind::node)) continue;
    const Route* const route = enter(child.payload());
    if (route != nullptr && route->stops_on_entry) return true;
  }
  return false;
}

Field Cursor::field(std::size_t levels_up) const {
  if (levels_up >= depth()) return Field::Unknown;
  const Frame& parent = frames_[depth() - levels_up - 1];
  return Node(*program_, parent.node).info().fields[parent.next_slot[-1]].known;
}

std::size_t Cursor::index() const {
  return depth() == 0 ? 0 : std::max(frames_[depth() - 1].next_item, 1U) - 1;
}

void Cursor::replace(Node replacement) {
  if (depth() == 0) throw Error(422, "bad-graph", "the root of a walk cannot be replaced");
  Frame& frame = frames_.back();
  frame.skip();
  // On exit, the node may already have been replaced on entry.
  const NodeId held = seen_[frame.node] == kReplaced ? replacements_[frame.node] : frame.node;
  store(frames_[depth() - 1], held, replacement);
  if (frame.node >= replacements_.size()) replacements_.resize(seen_.size());
  replacements_[frame.node] = replacement.id();
  seen_[frame.node] = kReplaced;
}

void Cursor::store(Frame& parent, NodeId old, Node replacement) {
  const Node holder(*program_, parent.node);
  const std::size_t slot = parent.next_slot[-1];
  const Value held = holder.get_slot(slot);
  if (!held.is(Kind::list)) return holder.set_slot(slot, replacement);
  if (held != parent.list) {  // a handler has given the parent another list meanwhile
    std::vector<Value> items = program_->items(held).to_vector();
    std::ranges::replace(items, Value(Kind::node, old), Value(replacement));
    return holder.set_slot(slot, program_->list(items));
  }
  // One copy serves all the replacements in a list.
  if (!std::exchange(parent.owns_list, true)) {
    parent.list = program_->list(program_->item_span(held));
    holder.set_slot(slot, parent.list);
  }
  program_->fill_item(parent.list, parent.next_item - 1, replacement);
}

namespace walker_detail {
namespace {

// Of one of the class's ancestors; 0 for any node.
std::size_t depth_of(Class ancestor, const ClassInfo& info) {
  const ClassInfo* found = &info;
  while (found != nullptr && found->kind != ancestor) found = found->parent;
  return found != nullptr && ancestor != Class::Unknown ? found->ancestry.count() : 0;
}

const Entry* nearest_entry(const ClassInfo& info, bool after, std::span<const Entry> entries) {
  const Entry* nearest = nullptr;
  for (const Entry& entry : entries) {
    if (entry.after != after || (entry.of != Class::Unknown && !info.is(entry.of))) continue;
    if (nearest == nullptr || depth_of(entry.of, info) > depth_of(nearest->of, info))
      nearest = &entry;
  }
  return nearest;
}

}  // namespace

void run(Node root, std::span<const Entry> entries) {
  struct Choice {
    const Entry* before = nullptr;
    const Entry* after = nullptr;
  };
  Program& program = root.program();
  Cursor cursor(root);
  std::vector<Choice> choices;
  choices.reserve(program.classes().classes().size());
  for (const ClassInfo& info : program.classes().classes()) {
    const Choice choice{nearest_entry(info, false, entries), nearest_entry(info, true, entries)};
    cursor.stop_at(info, choice.before != nullptr, choice.after != nullptr);
    choices.push_back(choice);
  }
  while (cursor.next()) {
    const Choice& choice = choices[program.class_index(cursor.node().id())];
    const Entry* entry = cursor.entering() ? choice.before : choice.after;
    if (entry != nullptr) entry->call(entry->handler, cursor);
  }
}

}  // namespace walker_detail
}  // namespace hopstage
