// A word that every match of a pattern has in one place. Rules that look in the same place are told
// apart by one look there, however many they are.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/pattern/shape.hpp"

namespace hopstage::patterns {

// From a node down: each step is a field, and an index if that holds a list.
using Path = std::vector<std::pair<Field, std::uint32_t>>;

struct Probe {
  bool operator<(const Probe& other) const {
    return path != other.path ? path < other.path : word < other.word;
  }

  Path path;
  std::string_view word;
};

// Names and strings before operators, and the nearest first.
std::vector<Probe> probes_of(const Shape& shape);

// The name, string or operator that is there; otherwise empty.
std::string_view word_at(Node node, const Path& path);

}  // namespace hopstage::patterns
