// Makes the parser's nodes, with the symbols and small shapes that it needs again and again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage::parse {

using Offset = std::uint32_t;

inline constexpr Value kTrue = Value::boolean(true);
inline constexpr Value kFalse = Value::boolean(false);

// How a declaration was written.
enum class Binder : std::uint8_t { var, let, constant };

class Tree {
 public:
  explicit Tree(Program& program) : program_(&program), classes_(&program.classes()) {}

  Program& program() const { return *program_; }
  static Value position(Offset at) { return {Kind::position, at}; }
  static Offset offset_of(Node node) { return node.loc().payload(); }

  // Program::make without its checks, which 3.7's fixed table makes needless. Inlined, the loop
  // over the fields unrolls.
  [[gnu::always_inline]] Node make(Class kind, Offset at, Program::Fields fields = {}) const {
    const ClassInfo& info = *classes_->find(kind);
    const std::size_t size = info.fields.size();
    const Node node(*program_, program_->add_row(info.index, size));
    Value* const row = program_->slots(node.id());
    // Most rows have 4 to 8 slots, which two overlapping stores clear without a call.
    if (size >= 4 && size <= 8) {
      std::fill_n(row, 4, Value());
      std::fill_n(row + size - 4, 4, Value());
    } else {
      std::fill_n(row, size, Value());
    }
    row[info.slot_of(Field::loc)] = position(at);
#pragma GCC unroll 8
    for (const auto& [field, value] : fields) row[info.slot_of(field)] = value;
    return node;
  }

  Value symbol(std::string_view name) const { return program_->symbol(name); }
  Value list(std::initializer_list<Value> items) const { return program_->list(items); }
  // `%tmp12`: no source can spell it, and the number makes it unique.
  Value made_up_name(std::string_view prefix) const;
  // `fun@file.js:12`, as hopc names a function that has no name.
  Value place_name(std::string_view prefix, Offset at) const;

  Node nop(Offset at) const { return make(Class::J2SNop, at); }
  // hopc gives most of the `undefined` that it makes up a type, but not all.
  Node undefined(Offset at) const;
  Node untyped_undefined(Offset at) const { return make(Class::J2SUndefined, at); }
  Node string(Offset at, std::string_view text) const;
  Node integer(Offset at, std::int64_t value) const;
  Node name(Offset at, Value id) const {
    return make(Class::J2SUnresolvedRef, at, {{Field::id, id}});
  }
  Node use(Offset at, Node declaration) const;
  Node hop_name(Offset at, std::string_view id) const;
  Node javascript_pragma(Offset at, std::string_view text) const;
  Node paren(Offset at, Node inner) const;
  Node array(Offset at, Value elements) const;
  Node access(Offset at, Node object, Node key) const;
  Node binary(Offset at, Value op, Node left, Node right) const;
  Node assignment(Offset at, Node target, Node value) const;
  Node call(Offset at, Node callee, Value arguments) const;
  Node hop_call(Offset at, Node callee, Value arguments) const;
  Node statement(Offset at, Node expression) const;
  Node block(Offset at, Offset end, Value statements) const;
  Node declarations(Offset at, Value declared) const;
  Node variable(Offset at, Value id, Binder binder, Node value) const;
  // The copy of an assignment target that `x++` needs. It shares what hopc's copy shares.
  Node copy_target(Node target) const;
  // `spread` if one of the arguments is spread; otherwise unset.
  Value protocol_of(Value arguments) const;

  struct Symbols {
    Value this_, undefined, param, let, let_opt, array;
  };
  const Symbols& symbols() const { return symbols_; }

 private:
  Node shallow_copy(Node node) const;

  Program* program_;
  const ClassTable* classes_;
  Symbols symbols_{symbol("this"), symbol("undefined"), symbol("param"),
                   symbol("let"),  symbol("let-opt"),   symbol("array")};
};

// The bits of J2SDecl.usage that the parser sets.
enum Usage : std::uint16_t { kAssigned = 1, kInitialized = 2, kRead = 8, kGot = 32, kRest = 2048 };

}  // namespace hopstage::parse
