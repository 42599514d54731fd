// Finds a name that is declared twice where the language forbids it, in constant time per name.
#pragma once

#include <cstdint>
#include <vector>

#include "schema/base/value.hpp"

namespace hopstage::parse {

class DeclaredNames {
 public:
  enum class As : std::uint8_t {
    var,
    parameter,
    lexical,
    sloppy_function,  // in a block, where it may repeat
    caught,           // `catch (e)`, which `var e` may repeat
  };

  void enter_function() { enter(static_cast<std::uint32_t>(scopes_.size()) + 1); }
  void enter_block() { enter(scopes_.back().function_depth); }
  void leave();

  bool in_block() const { return scopes_.back().function_depth != scopes_.size(); }
  bool at_top_level() const { return scopes_.size() == 1; }
  // False if it clashes with an earlier declaration.
  bool declare(Value symbol, As how);
  bool is_declared(Value symbol) const;

 private:
  struct Lexical {
    std::uint32_t depth = 0;  // of the innermost open scope that declares it; 0 for none
    As how = As::lexical;
  };
  struct Entry {
    Lexical lexical;
    std::uint32_t var_time = 0;  // how many scopes had been opened at its last `var`
  };
  struct Scope {
    std::uint32_t opened_at;
    std::uint32_t function_depth;
    std::size_t first_lexical;
    std::size_t first_var;
  };

  void enter(std::uint32_t function_depth) {
    scopes_.push_back({++clock_, function_depth, hidden_lexicals_.size(), hidden_vars_.size()});
  }

  std::vector<Entry> entries_;  // by symbol
  std::vector<Scope> scopes_;
  // What to put back on leaving a block, and a function.
  std::vector<std::pair<std::uint32_t, Lexical>> hidden_lexicals_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> hidden_vars_;
  std::uint32_t clock_ = 0;
};

}  // namespace hopstage::parse
