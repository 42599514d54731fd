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
      root_(root.id()),
      skips_leaves_(leaves == Leaves::skip) {}

[[gnu::always_inline]] inline bool Cursor::enter(Value child) {
  if (!child.is(Kind::node)) return false;
  const NodeId id = child.payload();
  const std::vector<std::uint8_t>& slots = Node(*program_, id).info().walked_slots;
  if (skips_leaves_ && slots.empty()) return false;
  if (id >= seen_.size()) seen_.resize(program_->node_count() * 2);
  if (seen_[id] != 0) {
    // A node made during the walk holds the old node on purpose: it may be its replacement.
    if (seen_[id] == kReplaced && frames_.back().node < count_at_start_) {
      store(frames_.back(), id, Node(*program_, replacements_[id]));
    }
    return false;
  }
  seen_[id] = kSeen;
  frames_.push_back({slots.data(), slots.data() + slots.size(), id, Value(), 0, 0, false});
  entering_ = true;
  if (++steps_ % 4096 == 0) program_->deadline().check();
  return true;
}

bool Cursor::next() {
  if (!entering_) frames_.pop_back();
  if (frames_.empty()) {
    entering_ = true;
    return !std::exchange(started_, true) && enter(Value(Kind::node, root_));
  }
  for (Frame& frame = frames_.back();;) {
    while (frame.next_item < frame.item_count) {
      if (enter(program_->item_span(frame.list)[frame.next_item++])) return true;
    }
    if (frame.next_slot == frame.end_slot) break;
    const Value held = program_->slots(frame.node)[*frame.next_slot++];
    frame.next_item = frame.item_count = 0;
    frame.list = Value();
    if (held.is(Kind::list)) {
      frame.list = held;
      frame.item_count = program_->item_span(held).size();
      frame.owns_list = false;
    } else if (enter(held)) {
      return true;
    }
  }
  entering_ = false;
  return true;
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

const Entry* nearest_entry(const ClassInfo& info, bool after, std::span<const Entry> entries) {
  for (const ClassInfo* ancestor = &info;; ancestor = ancestor->parent) {
    const Class wanted = ancestor != nullptr ? ancestor->kind : Class::Unknown;
    for (const Entry& entry : entries) {
      if (entry.of == wanted && entry.after == after) return &entry;
    }
    if (ancestor == nullptr) return nullptr;
  }
}

}  // namespace

void run(Node root, std::span<const Entry> entries) {
  struct Choice {
    const Entry* before = nullptr;
    const Entry* after = nullptr;
    bool made = false;
  };
  std::vector<Choice> choices(root.program().classes().classes().size());
  for (Cursor cursor(root); cursor.next();) {
    const ClassInfo& info = cursor.node().info();
    Choice& choice = choices[info.index];
    if (!choice.made) {
      choice = {nearest_entry(info, false, entries), nearest_entry(info, true, entries), true};
    }
    const Entry* entry = cursor.entering() ? choice.before : choice.after;
    if (entry != nullptr) entry->call(entry->handler, cursor);
  }
}

}  // namespace walker_detail
}  // namespace hopstage
