#include "schema/pattern/probe.hpp"

#include <deque>

#include "schema/pattern/spelling.hpp"

namespace hopstage::patterns {

std::vector<Probe> probes_of(const Shape& shape) {
  std::vector<Probe> words;
  std::vector<Probe> operators;
  std::deque<std::pair<const Part*, Path>> pending{{&shape.roots.front(), {}}};
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [part, path] = pending.front();
    const bool is_name =
        part->role == Part::Role::free_name || part->role == Part::Role::spelled_name;
    if (!is_name && part->role != Part::Role::node) continue;
    if (const std::string_view word = word_at(part->source, {}); !word.empty()) {
      (part->children.empty() ? words : operators).push_back({path, word});
    }
    for (const auto& [field, is_list, parts] : part->children) {
      for (std::uint32_t index = 0;
           index < parts.size() && parts[index].role != Part::Role::list_hole; ++index) {
        pending.emplace_back(&parts[index], path).second.emplace_back(field, index);
      }
    }
  }
  words.insert(words.end(), operators.begin(), operators.end());
  return words;
}

std::string_view word_at(Node node, const Path& path) {
  for (const auto& [field, index] : path) {
    if (!node.has(field)) return {};
    Value held = node.get(field);
    if (held.is(Kind::list)) {
      const std::span<const Value> items = node.program().item_span(held);
      if (index >= items.size()) return {};
      held = items[index];
    }
    node = bare(node.program().node(held));
  }
  if (node.kind() == Class::J2SString) return string_in(node);
  return node.is(Class::J2SExpr) && node.has(Field::op) ? node.text(Field::op) : name_used(node);
}

}  // namespace hopstage::patterns
