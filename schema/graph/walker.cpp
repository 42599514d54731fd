#include "schema/graph/walker.hpp"

#include <algorithm>

namespace hopstage {
Cursor::Cursor(Node root, StopsFor stops_for)
    : program_(&root.program()),
      stops_for_(std::move(stops_for)),
      routes_(program_->classes().classes().size()),
      seen_(program_->node_count()),
      count_at_start_(program_->node_count()),
      root_(root.id()) {
  constexpr std::size_t kUsualDepth = 24;
  frames_.reserve(kUsualDepth);
}

[[gnu::noinline]] void Cursor::learn_route(const ClassInfo& info) {
  const Stops stops = stops_for_ ? stops_for_(info) : Stops();
  routes_[info.index] = {true, info.walked_slots.empty() && !stops.on_entry && !stops.on_exit,
                         stops};
}

// A node made during the walk holds the old node on purpose: it may be its replacement.
[[gnu::noinline]] void Cursor::meet_again(NodeId id) {
  if (seen_[id] == Seen::replaced && frames_.back().node < count_at_start_) {
    store(frames_.back(), id, Node(*program_, replacements_[id]));
  }
}

[[gnu::always_inline]] inline const Cursor::Route& Cursor::route_of(NodeId id) {
  const Route& route = routes_[program_->class_index(id)];
  if (!route.is_known) learn_route(Node(*program_, id).info());
  return route;
}

// Null if the walk has no business there.
[[gnu::always_inline]] inline Cursor::Frame* Cursor::enter(NodeId id, const Route& route) {
  if (route.is_idle) return nullptr;
  if (id >= seen_.size()) seen_.resize(program_->node_count() * 2);
  if (seen_[id] != Seen::not_yet) return meet_again(id), nullptr;
  seen_[id] = Seen::once;
  if (++steps_ % 4096 == 0) program_->deadline().check();
  // Nodes lie in about the order of the walk, but too roughly for the processor to guess.
  constexpr std::size_t kAhead = 64;
  const Value* const ahead = program_->slots(std::min(id + kAhead, count_at_start_ - 1));
  __builtin_prefetch(ahead);
  __builtin_prefetch(ahead + Buffer::kPadding / sizeof(Value));
  const std::span slots(Node(*program_, id).info().walked_slots);
  return &(*frames_.extend(1) = {slots.data(), slots.data() + slots.size(), id, Value(), 0, 0,
                                 false, route.stops.on_exit});
}

bool Cursor::next() {
  if (!std::exchange(entering_, true)) frames_.pop_back();
  if (!std::exchange(started_, true)) {
    const Route& route = route_of(root_);
    if (enter(root_, route) != nullptr && route.stops.on_entry) return true;
  }
  if (frames_.empty()) return false;
  const Program& program = *program_;
  for (Frame* frame = &frames_.back();;) {
    Value child;
    if (frame->next_item < frame->item_count) {
      child = program.item_span(frame->list)[frame->next_item++];
    } else if (frame->next_slot != frame->end_slot) {
      child = program_->slots(frame->node)[*frame->next_slot++];
      const bool is_list = child.is(Kind::list);
      frame->list = is_list ? child : Value();
      frame->next_item = 0;
      frame->item_count = is_list ? program.item_span(child).size() : 0;
      frame->owns_list = false;
    } else if (frame->stops_on_exit) {
      entering_ = false;
      return true;
    } else {
      frames_.pop_back();
      if (frame == frames_.begin()) return false;
      --frame;
    }
    if (!child.is(Kind::node)) continue;
    const Route& route = route_of(child.payload());
    if (Frame* const entered = enter(child.payload(), route)) {
      if (route.stops.on_entry) return true;
      frame = entered;
    }
  }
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
  const NodeId held = seen_[frame.node] == Seen::replaced ? replacements_[frame.node] : frame.node;
  store(frames_[depth() - 1], held, replacement);
  if (frame.node >= replacements_.size()) replacements_.resize(seen_.size());
  replacements_[frame.node] = replacement.id();
  seen_[frame.node] = Seen::replaced;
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
  Program& program = root.program();
  // By class: the entry to call on the way in, and on the way out.
  std::vector<std::array<std::uint16_t, 2>> choices(program.classes().classes().size());
  Cursor cursor(root, [&](const ClassInfo& info) {
    const auto choose = [&](bool after) {
      const Entry* const entry = nearest_entry(info, after, entries);
      if (entry != nullptr) choices[info.index][after ? 1 : 0] = entry - entries.data();
      return entry != nullptr;
    };
    return Cursor::Stops{choose(false), choose(true)};
  });
  while (cursor.next()) {
    const auto& choice = choices[program.class_index(cursor.node().id())];
    const Entry& entry = entries[choice[cursor.entering() ? 0 : 1]];
    entry.call(entry.handler, cursor);
  }
}

}  // namespace walker_detail
}  // namespace hopstage
