// The parts of program.hpp that run once per node or field, and so must inline.
#pragma once

#include <iterator>
#include <type_traits>

#include "schema/graph/program.hpp"

namespace hopstage {

template <class Item>
class ListOf<Item>::iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using iterator_concept = std::forward_iterator_tag;
  using value_type = Item;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Item;

  iterator() = default;
  iterator(ListOf list, std::size_t index) : list_(list), index_(index) {}

  Item operator*() const { return list_[index_]; }
  iterator& operator++() {
    ++index_;
    return *this;
  }
  iterator operator++(int) { return {list_, index_++}; }
  bool operator==(const iterator& other) const { return index_ == other.index_; }

 private:
  ListOf list_{nullptr, 0, 0};
  std::size_t index_ = 0;
};

template <class Item>
Item ListOf<Item>::operator[](std::size_t index) const {
  if (index >= size_) Program::refuse(Value(), "one more item in a list");
  const Value item = program_->store_->items[first_ + index];
  if constexpr (std::is_same_v<Item, Node>) {
    if (!item.is(Kind::node)) Program::refuse(item, "a node in a list");
    return Node(*program_, item.payload());
  } else {
    return item;
  }
}

[[gnu::always_inline]] inline const ClassInfo& Node::info() const {
  if (program_ == nullptr) Program::refuse(Value(), "a node");
  return program_->infos_[program_->nodes_[id_].class_index];
}

[[gnu::always_inline]] inline Class Node::kind() const {
  return program_ != nullptr ? program_->nodes_[id_].kind : Class::Unknown;
}

[[gnu::always_inline]] inline std::size_t Node::slot_of(Field field) const {
  const std::uint8_t slot = info().slot_of(field);
  if (slot == ClassInfo::kNoSlot) refuse(*this, field, {});
  return slot;
}

[[gnu::always_inline]] inline Value Node::get_slot(std::size_t slot) const {
  const Value value = program_->slots(id_)[slot];
  return value == Value() ? info().fields[slot].default_value : value;
}

[[gnu::always_inline]] inline void Node::set_slot(std::size_t slot, Value value) const {
  Value& held = program_->slots(id_)[slot];
  if (held == value) return;
  if (id_ < program_->original_count_) {
    program_->journal({id(), static_cast<std::uint32_t>(slot), held});
  }
  held = value;
  ++program_->revision_;
}

[[gnu::always_inline]] inline Node Node::child(Field field) const {
  const std::size_t slot = slot_of(field);
  const Value value = program_->slots(id_)[slot];  // no default is a node
  if (!value.is(Kind::node)) refuse(*this, field, "a node");
  return {*program_, value.payload()};
}

[[gnu::always_inline]] inline Node Node::optional(Field field) const {
  return has(field) ? program_->node(get(field)) : Node();
}

[[gnu::always_inline]] inline NodeList Node::children(Field field) const {
  const Value value = get(field);
  if (!value.is(Kind::list)) refuse(*this, field, "a list");
  return program_->list_of<Node>(value);
}

[[gnu::always_inline]] inline List Node::list(Field field) const {
  const Value value = get(field);
  if (!value.is(Kind::list)) refuse(*this, field, "a list");
  return program_->items(value);
}

[[gnu::always_inline]] inline std::string_view Node::text(Field field) const {
  const Value value = get(field);
  if (!value.is(Kind::symbol) && !value.is(Kind::string) && !value.is(Kind::big)) {
    refuse(*this, field, "a symbol or a string");
  }
  return program_->text(value);
}

inline std::int64_t Node::integer(Field field) const {
  const Value value = get(field);
  if (!value.is(Kind::integer) && !value.is(Kind::u32) && !value.is(Kind::i32)) {
    refuse(*this, field, "an integer");
  }
  return program_->integer_of(value);
}

template <class Item>
ListOf<Item> Program::list_of(Value value) {
  if (!value.is(Kind::list)) refuse(value, "a list");
  return {this, value.payload() + 1, store_->items[value.payload()].payload()};
}

inline std::span<const Value> Program::item_span(Value list) const {
  if (!list.is(Kind::list)) refuse(list, "a list");
  const Value* length = &store_->items[list.payload()];
  return {length + 1, length->payload()};
}

[[gnu::always_inline]] inline NodeId Program::add_row(std::uint32_t class_index,
                                                      std::size_t slot_count, Class kind) {
  const std::size_t id = nodes_.size();
  if (id == next_growth_check_) check_growth();
  nodes_.push_back(
      {static_cast<std::uint32_t>(slots_.size()), static_cast<std::uint16_t>(class_index), kind});
  slots_.extend(slot_count);
  return id;
}

[[gnu::always_inline]] inline std::string_view Program::text(Value value) const {
  if (value.is(Kind::symbol)) return store_->symbols[value.payload()];
  if (!value.is(Kind::string) && !value.is(Kind::big)) refuse(value, "a symbol or a string");
  return store_->texts[value.payload()];
}

inline Value Program::integer(std::int64_t number) {
  constexpr std::int64_t kReach = Value::kPayloadLimit / 2;
  if (number >= -kReach && number < kReach) {
    return {Kind::integer, static_cast<std::uint32_t>(number)};
  }
  return Value::wide(Kind::integer, keep_wide(number));
}

inline Value Program::position(std::int64_t offset) {
  if (offset >= 0 && offset < Value::kPayloadLimit) {
    return {Kind::position, static_cast<std::uint32_t>(offset)};
  }
  return position(store_->file, offset);
}

inline Position Program::position_of(Value value) const {
  if (!value.is(Kind::position)) refuse(value, "a position");
  if (!value.is_wide()) return {store_->file, value.payload(), true};
  const std::string_view file = store_->symbols[store_->wide[value.payload()]];
  return {file, static_cast<std::int64_t>(store_->wide[value.payload() + 1]), file == store_->file};
}

}  // namespace hopstage
