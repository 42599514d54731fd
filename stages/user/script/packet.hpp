// The compact form in which a program goes to a Node worker, and its changes come back.
//
// A packet is 32-bit words. The worker appends every packet, its own too, to one array, reads it in
// place, and makes an object only for a node that the script looks at. worker/heap.js is the other
// half of this file.
//
//   header  its size, its address, the number and the address of its new nodes' row addresses, the
//           number and the address of its edits, and one value: what the packet has to say
//   row     a class, then a value for each field
//   edit    a node, a slot and a value
//   value   28 bits of payload above a Kind: a node's id, a boolean, a small integer, an offset
//           in the main file, or else an address
//   list    its length, then values; the empty list has address 0
//   text    twice its size in bytes, plus 1 if it is UTF-16, then those bytes
//   number  a double
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

using Word = std::uint32_t;

Error garbled_message();

// Keeps a worker's copy of a program in step with ours.
class ProgramMirror {
 public:
  explicit ProgramMirror(Program& program);

  // These add to the packet being written, and give a value for it.
  Word write(Value value);
  Word write_text(std::string_view text);
  Word write_list(std::span<const Word> items);
  Word write_list(std::initializer_list<Word> items) {
    return write_list({items.begin(), items.size()});
  }

  // Runs work that may change nodes which a stage made: the program logs edits to its original
  // nodes only.
  template <class Work>
  void editing(Work work) {
    const std::vector<Value> before = slots_of_made_nodes();
    work();
    note_edits_since(before);
  }

  // Ends the packet, adding the nodes and edits that the worker lacks. Valid until the next read.
  std::string_view finish(Word content);

  static bool has_edits(std::string_view packet);
  // Applies the worker's changes and gives what it says. Raises `stage-crashed` for anything that a
  // worker would not write, as a script can reach the descriptor.
  Value read(std::string_view packet);

 private:
  std::size_t allocate(std::size_t count);
  Word address_of(std::size_t index, Word tag) const;
  Word write_number(double number, Word tag);
  Word write_flat(Value value);
  void start_packet(std::size_t address);
  std::vector<Value> slots_of_made_nodes() const;
  void note_edits_since(std::span<const Value> made);

  Program* program_;
  Pool<Word> words_;
  std::size_t base_ = 0;        // the address of this packet
  std::size_t node_count_ = 0;  // that the worker has
  std::size_t edit_count_;      // likewise
  std::vector<Word> symbols_;   // by number; 0 until written
  std::vector<std::pair<NodeId, std::uint32_t>> edited_;
  std::vector<std::pair<Value, std::size_t>> unfilled_lists_;
};

}  // namespace hopstage
