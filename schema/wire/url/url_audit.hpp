// Follows a URL reply as it is written, to learn what hopc's reader will make of its names.
#pragma once

#include <cstdint>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage::wire {

// How hopc's reader, which links uses to declarations by walking the tree, stands to a node.
enum class Reach : std::uint8_t {
  walked,
  skipped,  // the node is part of the program, yet the walk passes it by
  aside,    // the node is only referred to
};

class UrlAudit {
 public:
  // The classes that it needs to see.
  enum class Concern : std::uint8_t { none, declaration, use, name, self_naming, refused };
  static Concern concern_for(const ClassInfo& info, Release release);

  // Gives a key to each new declaration that something uses.
  explicit UrlAudit(Program& program);

  // `offset` is where the node begins in the reply.
  void see_name(Node name, std::size_t offset) {
    const Value id = name.get(Field::id);
    if (id.is(Kind::symbol) && id.payload() < last_use_.size()) last_use_[id.payload()] = offset;
  }
  void see_declaration(Node declaration, Reach reach);
  void see_use(Node use, Reach reach);
  [[noreturn]] static void refuse_class(Node node);

  // For a function or class that began at `offset` and has just ended: true if it needs
  // name_keeper. Raises if it needs that and cannot have it.
  bool loses_its_name(Node node, Node parent, std::size_t offset);

  // Raises if hopc would not find some use's declaration.
  void finish() const;

 private:
  void give_keys();

  Program* program_;
  std::vector<std::size_t> last_use_;  // by symbol
  std::vector<bool> found_;            // by declaration
  std::vector<Node> uses_;
  std::vector<Node> named_classes_;
};

}  // namespace hopstage::wire
