// What a field holds.
#pragma once

#include <cstdint>

namespace hopstage {

using NodeId = std::uint32_t;

enum class Kind : std::uint8_t {
  unset,  // the field was not given, so hopc will use its default
  unspecified,
  boolean,
  node,
  list,
  symbol,
  string,
  real,
  big,  // a BigInt; in the URL dialect, any integer past 64 bits
  u32,
  i32,
  opaque,  // stays in the compiler, and can only be moved about
  integer,
  position,
};

// Four bytes: a kind and a number. Text, lists and wide numbers live in the Program that made
// the value, and are read through it. `==` compares the four bytes, which decides equality for
// symbols, nodes and booleans; Program::equal decides it for everything.
class Value {
 public:
  static constexpr std::uint32_t kPayloadLimit = 1U << 28U;

  constexpr Value() = default;
  constexpr Value(Kind kind, std::uint32_t payload)
      : bits_(payload << 4U | static_cast<std::uint32_t>(kind)) {}

  static constexpr Value unspecified() { return {Kind::unspecified, 0}; }
  static constexpr Value boolean(bool flag) { return {Kind::boolean, flag ? 1U : 0U}; }
  static constexpr Value empty_list() { return {Kind::list, 0}; }
  // An integer or a position that does not fit in the payload, which then indexes a table.
  static constexpr Value wide(Kind kind, std::uint32_t index) {
    return {static_cast<Kind>(static_cast<std::uint32_t>(kind) + kWide), index};
  }

  constexpr Kind kind() const { return static_cast<Kind>(is_wide() ? tag() - kWide : tag()); }
  constexpr bool is(Kind wanted) const {
    return wanted < Kind::integer ? tag() == static_cast<std::uint32_t>(wanted) : kind() == wanted;
  }
  constexpr bool is_wide() const { return tag() > static_cast<std::uint32_t>(Kind::position); }
  constexpr bool is_true() const { return *this == boolean(true); }
  constexpr bool is_false() const { return *this == boolean(false); }
  // A node's id, or a symbol's number: both are dense, so they can index a vector.
  constexpr std::uint32_t payload() const { return bits_ >> 4U; }

  // Of an integer that is not wide.
  constexpr std::int32_t small_integer() const { return static_cast<std::int32_t>(bits_) >> 4; }

  constexpr bool operator==(const Value&) const = default;

 private:
  static constexpr std::uint32_t kWide = 2;
  constexpr std::uint32_t tag() const { return bits_ & 15U; }

  std::uint32_t bits_ = 0;
};

}  // namespace hopstage
