// Finds the number of a program's symbol from its name.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "schema/base/buffer.hpp"
#include "schema/base/symbol_table.hpp"
#include "schema/classes/class_table.hpp"

namespace hopstage {

class SymbolNumbers {
 public:
  // Hashed once, however many tables it is looked for in.
  struct Name {
    explicit Name(std::string_view name) : text(name), hash(SeededHash()(name)) {}
    bool operator==(const Name& other) const { return text == other.text; }

    std::string_view text;
    std::size_t hash;
  };

  // kKnownSymbols, followed by padding as all of a program's text is.
  static std::span<const std::string_view> known_names() { return known().names; }

  // Unset if nothing has that name.
  Value find(const Name& name) const {
    for (const Table* table : {&own_, &known().numbers}) {
      if (const auto found = table->find(name); found != table->end())
        return {Kind::symbol, found->second};
    }
    return {};
  }
  // The name's text must last.
  void add(const Name& name, std::uint32_t number) { own_.emplace(name, number); }
  void reserve(std::size_t count) { own_.reserve(count); }

 private:
  struct HashOf {
    using is_avalanching = void;
    std::size_t operator()(const Name& name) const { return name.hash; }
  };
  using Table = boost::unordered_flat_map<Name, std::uint32_t, HashOf>;

  // Shared by all programs, so that starting one hashes nothing.
  struct Known {
    Known() {
      for (const std::string_view name : kKnownSymbols) text.append(name);
      std::string_view rest = text.padded_view();
      for (std::uint32_t number = 0; number < names.size(); ++number) {
        names[number] = rest.substr(0, kKnownSymbols[number].size());
        rest.remove_prefix(names[number].size());
        numbers.emplace(Name(names[number]), number);
      }
    }

    Buffer text;
    std::array<std::string_view, kKnownSymbols.size()> names;
    Table numbers;
  };
  static const Known& known() {
    static const Known shared;
    return shared;
  }

  Table own_;
};

}  // namespace hopstage
