// Values as the graph dialect and the JSON form spell them: {"node": 3}, {"sym": "x"} and so on.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "schema/base/word_cache.hpp"
#include "schema/graph/program.hpp"
#include "schema/wire/text/scanner.hpp"

namespace hopstage::wire {

// A node's number is taken as its id: the caller checks it, or maps it.
class TaggedReader {
 public:
  TaggedReader(Scanner& scanner, Program& program) : in_(scanner), program_(program) {}

  Value read() { return read(0); }
  // One more than the highest node number so far, and where that was.
  std::size_t nodes_needed() const { return nodes_needed_; }
  std::size_t highest_node_offset() const { return highest_node_offset_; }
  // From now on, node numbers go through this.
  void map_nodes(std::function<NodeId(std::int64_t)> mapping) { mapping_ = std::move(mapping); }
  // A string, or {"bytes": HEX}. Valid until the next is read.
  std::string_view text();

 private:
  // What the bridge writes most, without a call.
  [[gnu::always_inline]] Value read(std::size_t depth) {
    const char* text = in_.next;
    std::uint32_t number = 0;
    Value value;
    if (*text == '{') {
      if (skip_literal(text, R"({"sym":"unknown"})")) {
        value = known_symbol("unknown");
      } else if (skip_literal(text, R"({"node":)")) {
        if (skip_short_number(text, number) && *text++ == '}') value = node(number);
      } else if (skip_literal(text, R"({"at":)")) {
        if (skip_short_number(text, number) && *text++ == '}') value = {Kind::position, number};
      } else if (skip_literal(text, R"({"sym":")")) {
        const std::string_view name(text, find_special(text));
        text += name.size();
        if (skip_literal(text, R"("})")) value = symbol(name);
      }
    } else if (skip_literal(text, "false")) {
      value = Value::boolean(false);
    } else if (skip_literal(text, "true")) {
      value = Value::boolean(true);
    } else if (skip_literal(text, "[]")) {
      value = Value::empty_list();
    } else if (skip_literal(text, "null")) {
      value = Value::unspecified();
    }
    if (value == Value()) return read_other(depth);
    in_.next = text;
    return value;
  }

  Value symbol(std::string_view name) {
    if (!symbols_) symbols_.emplace(in_.rest().size() / kBytesPerSourceByte);
    return symbols_->find_or(name, [&] { return program_.symbol(name); });
  }

  Value node(std::int64_t number) {
    if (mapping_) return {Kind::node, mapping_(number)};
    if (static_cast<std::size_t>(number) >= nodes_needed_) {
      nodes_needed_ = number + 1;
      highest_node_offset_ = in_.offset();
    }
    return {Kind::node, static_cast<NodeId>(number)};
  }

  Value read_other(std::size_t depth);
  Value read_object();
  Value read_tag(std::string_view tag);
  std::string_view read_hex();

  Scanner& in_;
  Program& program_;
  Pool<Value> held_;
  std::optional<WordCache> symbols_;
  std::function<NodeId(std::int64_t)> mapping_;
  std::string bytes_;
  std::size_t nodes_needed_ = 0;
  std::size_t highest_node_offset_ = 0;
};

enum class Audience : std::uint8_t {
  bridge,      // reads any bytes, and `null` as the empty list
  any_parser,  // needs valid UTF-8, and may hold numbers as doubles
};

// `numbers` maps node ids to the numbers to write; empty for the ids themselves.
void append_tagged(Buffer& out, const Program& program, Value value, Audience audience,
                   std::span<const NodeId> numbers = {});
// The text must be followed by padding, as a Program's is.
void append_text(Buffer& out, std::string_view text, Audience audience);

}  // namespace hopstage::wire
