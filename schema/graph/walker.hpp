// Depth-first walks over a node's children: never its references, and a shared child once.
//
//   walk(program,
//        [&](J2SFun function, Cursor& cursor) { cursor.skip_children(); },
//        after([&](J2SAccess access, Cursor& cursor) { cursor.replace(wrap(access)); }));
//
// Each node goes to the handler of its own class or else of its nearest ancestor; a handler that
// takes a plain Node is the last resort. The same holds, separately, for `after` handlers.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "schema/graph/program.hpp"
#include "schema/graph/typed_nodes.hpp"

namespace hopstage {

// The walk itself, for code that prefers a loop and a switch to handlers:
//
//   for (Cursor cursor(root); cursor.next();) if (cursor.entering()) ...
//
// A field is read when the walk reaches it, so a node set there beforehand is walked too.
class Cursor {
 public:
  // Where `next` stops for the nodes of a class. Fewer stops are faster.
  struct Stops {
    bool on_entry = true;
    bool on_exit = true;
  };
  // Asked once for each class that the walk meets. With none, the walk stops everywhere.
  using StopsFor = std::function<Stops(const ClassInfo&)>;

  explicit Cursor(Node root, StopsFor stops_for = nullptr);

  // Moves to the next entry into a node or exit from one. False at the end.
  bool next();
  bool entering() const { return entering_; }

  Node node() const { return ancestor(0); }
  Node parent() const { return ancestor(1); }
  // Null above the root.
  Node ancestor(std::size_t levels_up) const {
    return levels_up < frames_.size() ? Node(*program_, frames_[depth() - levels_up].node) : Node();
  }
  std::size_t depth() const { return frames_.size() - 1; }
  // The field of the parent that holds this node (or that holds its ancestor, in that one's
  // parent).
  Field field(std::size_t levels_up = 0) const;
  // Its place in that field, if the field is a list.
  std::size_t index() const;

  // On entry: the exit comes next.
  void skip_children() { frames_.back().skip(); }
  // Puts another node in this one's place, also for other parents that the walk has yet to reach.
  // The new node is not walked, so it may contain the old one. On entry, this skips the children.
  void replace(Node replacement);

 private:
  struct Frame {
    void skip() {
      next_slot = end_slot;
      next_item = item_count = 0;
    }

    const std::uint8_t* next_slot;
    const std::uint8_t* end_slot;
    NodeId node;
    Value list;  // the list being walked; unset while a single child is
    std::uint32_t next_item;
    std::uint32_t item_count;
    bool owns_list;
    bool stops_on_exit;
  };
  enum class Seen : std::uint8_t { not_yet, once, replaced };
  struct Route {
    bool is_known = false;
    bool is_idle = false;  // no stop, and no child
    Stops stops;
  };

  Frame* enter(NodeId id, const Route& route);
  const Route& route_of(NodeId id);
  void learn_route(const ClassInfo& info);
  void meet_again(NodeId id);
  void store(Frame& parent, NodeId old, Node replacement);

  Program* program_;
  StopsFor stops_for_;
  std::vector<Route> routes_;  // by class
  Pool<Frame> frames_;
  std::vector<Seen> seen_;            // by node
  std::vector<NodeId> replacements_;  // by the replaced node's id; made on first use
  std::size_t count_at_start_;
  std::uint32_t steps_ = 0;
  NodeId root_;
  bool started_ = false;
  bool entering_ = true;
};

template <class Handler>
struct After {
  Handler handler;
};

// Runs a handler after the node's children instead of before them.
template <class Handler>
After<Handler> after(Handler handler) {
  return {std::move(handler)};
}

namespace walker_detail {

struct Entry {
  Class of;  // Unknown for any node
  bool after;
  void* handler;
  void (*call)(void* handler, Cursor& cursor);
};

void run(Node root, std::span<const Entry> entries);

template <class Handler, class Result, class Subject, class... Rest>
Entry entry_for(Handler& handler, Result (Handler::*)(Subject, Rest...) const, bool after) {
  using Wanted = std::remove_cvref_t<Subject>;
  Entry entry{Class::Unknown, after, &handler, [](void* erased, Cursor& cursor) {
                auto& call = *static_cast<Handler*>(erased);
                if constexpr (sizeof...(Rest) == 0) {
                  call(Wanted(cursor.node()));
                } else {
                  call(Wanted(cursor.node()), cursor);
                }
              }};
  if constexpr (!std::is_same_v<Wanted, Node>) entry.of = Wanted::kClass;
  return entry;
}

template <class Handler>
Entry entry_for(Handler& handler) {
  return entry_for(handler, &Handler::operator(), false);
}

template <class Handler>
Entry entry_for(After<Handler>& wrapped) {
  return entry_for(wrapped.handler, &Handler::operator(), true);
}

}  // namespace walker_detail

template <class... Handlers>
void walk(Node root, Handlers... handlers) {
  const std::array entries{walker_detail::entry_for(handlers)...};
  walker_detail::run(root, entries);
}

template <class... Handlers>
void walk(Program& program, Handlers... handlers) {
  walk(program.root(), std::move(handlers)...);
}

}  // namespace hopstage
