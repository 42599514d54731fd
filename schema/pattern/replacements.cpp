#include "schema/pattern/replacements.hpp"

#include <algorithm>

#include "schema/graph/builder.hpp"

namespace hopstage::patterns {

void Replacements::replace(Node old, std::vector<Node> nodes) {
  replaced_[old.id()] = std::move(nodes);
  const Node holder = subject_.parent(old);
  if (holders_.insert(holder.id()).second) holders_in_order_.push_back(holder);
}

std::vector<Node> Replacements::current(const std::vector<Node>& nodes) const {
  std::vector<Node> result;
  for (const Node node : nodes) {
    const auto found = replaced_.find(node.id());
    if (found == replaced_.end()) {
      result.push_back(node);
    } else {
      result.insert(result.end(), found->second.begin(), found->second.end());
    }
  }
  return result;
}

Node Replacements::current(Node node) const {
  const std::vector<Node> nodes = current(std::vector{node});
  return nodes.size() == 1 ? nodes.front() : Builder(node).block(nodes);
}

// A new node holds what it was given: that may be the very node that it replaces.
Value Replacements::current_children(Node holder, std::size_t slot) const {
  const Value held = holder.get_slot(slot);
  if (!holders_.contains(holder.id())) return held;
  if (held.is(Kind::list)) {
    const std::vector<Node> before = holder.children(holder.info().fields[slot].known).to_vector();
    const std::vector<Node> after = current(before);
    return after == before ? held : program_.list(after);
  }
  const Node child = program_.node(held);
  if (!child) return held;
  const bool loses_else =
      holder.info().fields[slot].known == Field::else_ && current(std::vector{child}).empty();
  return loses_else ? Builder(child).node(Class::J2SNop) : current(child);
}

Node Replacements::copy(Node top) {
  std::unordered_map<NodeId, Node> copies;
  std::vector<std::pair<Node, Node>> pairs;
  const auto copy_of = [&](Value original) -> Value {
    const Node node = program_.node(original);
    if (!node) return original;
    const auto [entry, is_new] = copies.try_emplace(node.id());
    if (is_new) pairs.emplace_back(node, entry->second = program_.make(node.info()));
    return entry->second;
  };
  copy_of(top);
  for (std::size_t next = 0; next < pairs.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const auto [node, made] = pairs[next];
    const ClassInfo& info = node.info();
    std::copy_n(program_.slots(node.id()), info.fields.size(), program_.slots(made.id()));
    for (const std::uint8_t slot : info.walked_slots) {
      const Value held = current_children(node, slot);
      if (held.is(Kind::node)) made.set_slot(slot, copy_of(held));
      if (!held.is(Kind::list)) continue;
      std::vector<Value> items = program_.items(held).to_vector();
      std::ranges::transform(items, items.begin(), copy_of);
      made.set_slot(slot, program_.list(items));
    }
    // A function owns these declarations, though no walk enters them.
    for (const Field field : {Field::decl, Field::thisp, Field::argumentsp}) {
      if (node.is(Class::J2SFun) && node.optional(field)) copy_of(node.get(field));
    }
  }
  for (const auto& [node, made] : pairs) {
    for (std::size_t slot = 0; slot < made.info().fields.size(); ++slot) {
      const Node target = program_.node(program_.slots(made.id())[slot]);
      const auto found = target ? copies.find(target.id()) : copies.end();
      if (found != copies.end()) made.set_slot(slot, found->second);
    }
  }
  return pairs.front().second;
}

void Replacements::commit() {
  for (const Node holder : holders_in_order_) {
    for (const std::uint8_t slot : holder.info().walked_slots) {
      const Value now = current_children(holder, slot);
      if (now != holder.get_slot(slot)) holder.set_slot(slot, now);
    }
  }
  for (NodeId id = 0; !redeclared_.empty() && id < program_.node_count(); ++id) {
    const Node use(program_, id);
    const Node declaration = use.is(Class::J2SRef) ? use.optional(Field::decl) : Node();
    const auto found = declaration ? redeclared_.find(declaration.id()) : redeclared_.end();
    if (found != redeclared_.end()) use.set(Field::decl, found->second);
  }
}

}  // namespace hopstage::patterns
