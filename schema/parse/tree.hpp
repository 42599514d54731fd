// Makes the parser's nodes and their spans.
#pragma once

#include <fmt/compile.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "schema/graph/program.hpp"
#include "schema/source/record.hpp"

namespace hopstage::parse {

using Offset = std::uint32_t;

inline constexpr Value kTrue = Value::boolean(true);
inline constexpr Value kFalse = Value::boolean(false);

// How a declaration was written.
enum class Binder : std::uint8_t { var, let, constant, parameter, using_, await_using };

constexpr bool disposes(Binder binder) { return binder >= Binder::using_; }
constexpr bool is_constant(Binder binder) { return binder == Binder::constant || disposes(binder); }

class Tree {
 public:
  Tree(Program& program, Pool<Span>& spans)
      : program_(&program), classes_(&program.classes()), spans_(&spans) {}

  static Value position(Offset at) { return {Kind::position, at}; }
  static Offset offset_of(Node node) { return node.loc().payload(); }

  // Program::make without its checks, which the parser's fixed table makes needless. Inlined, the
  // loop over the fields unrolls. `at` is the token that hopc gives as the node's position.
  [[gnu::always_inline]] Node make(Class kind, Offset at, Program::Fields fields = {}) const {
    const ClassInfo& info = *classes_->find(kind);
    const std::size_t size = info.fields.size();
    spans_->push_back({});
    const Node node(*program_, program_->add_row(info));
    Value* const row = program_->slots(node.id());
    // A fixed size needs no call, and the pool's padding makes it safe.
    constexpr std::size_t kUsual = Buffer::kPadding / sizeof(Value);
    std::fill_n(row, kUsual, Value());
    if (size > kUsual) std::fill_n(row, size, Value());
    row[0] = position(at);
#pragma GCC unroll 8
    for (const auto& [field, value] : fields) row[info.slot_of(field)] = value;
    return node;
  }

  Span& span(Node node) const { return (*spans_)[node.id()]; }
  Node with_span(Node node, Span whole) const { return span(node) = whole, node; }

  Value symbol(std::string_view name) const { return program_->symbol(name); }
  Value list(std::initializer_list<Value> items) const { return program_->list(items); }

  // `fun@file.js:12`, as hopc names a function that has no name.
  Value place_name(std::string_view prefix, Offset at) const {
    // Every function repeats the file's name, so a huge one must not be repeated whole.
    constexpr std::size_t kLongestFile = 255;
    const std::string_view file = program_->file();
    fmt::memory_buffer name;
    fmt::format_to(fmt::appender(name), FMT_COMPILE("{}@{}:{}"), prefix,
                   file.size() <= kLongestFile ? file : "source", at);
    return symbol({name.data(), name.size()});
  }

  // These stand for what was left out, and so have no span. hopc gives most of them a type.
  Node nop(Offset at) const { return make(Class::J2SNop, at); }
  Node undefined(Offset at) const {
    return make(Class::J2SUndefined, at, {{Field::type, known_symbol("undefined")}});
  }
  Node untyped_undefined(Offset at) const { return make(Class::J2SUndefined, at); }

  Node string(Offset at, std::string_view text) const {
    return make(Class::J2SString, at, {{Field::val, program_->string(text)}});
  }
  Node name(Span word, Value id) const {
    return with_span(make(Class::J2SUnresolvedRef, word.begin, {{Field::id, id}}), word);
  }
  Node block(Offset at, Offset end, Value statements) const {
    return make(Class::J2SBlock, at, {{Field::endloc, position(end)}, {Field::nodes, statements}});
  }

  // Gives a J2SDecl or a J2SDeclPattern its `binder` and `writable`.
  Node bound(Node declaration, Binder binder) const {
    static constexpr Value kNames[] = {known_symbol("var"),   known_symbol("let"),
                                       known_symbol("let"),   known_symbol("param"),
                                       known_symbol("using"), known_symbol("await-using")};
    declaration.set(Field::binder, kNames[static_cast<std::size_t>(binder)]);
    if (is_constant(binder)) declaration.set(Field::writable, kFalse);
    return declaration;
  }

 private:
  Program* program_;
  const ClassTable* classes_;
  Pool<Span>* spans_;
};

}  // namespace hopstage::parse
