#include "stages/user/script/packet.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "schema/base/text.hpp"

namespace hopstage {
namespace {

static_assert(std::endian::native == std::endian::little, "the worker reads little-endian text");

enum Header : std::uint8_t { size, address, row_count, rows, edit_count, edits, content, length };

constexpr Word tag_of(Kind kind) { return static_cast<Word>(kind); }
constexpr Word kWideInteger = 14;   // a number
constexpr Word kWidePosition = 15;  // a list of the file and the offset
constexpr Word kTagBits = 4;
static_assert(tag_of(Kind::node) == 3 && tag_of(Kind::position) == 13, "see worker/heap.js");

[[noreturn]] void refuse() { throw garbled_message(); }

std::u16string utf16_of(std::string_view text) {
  std::u16string units;
  for (std::size_t index = 0; index < text.size();) {
    const char32_t point = next_code_point(text, index);
    if (point > 0xFFFF) units += static_cast<char16_t>(0xD7C0 + (point >> 10U));
    units += static_cast<char16_t>(point > 0xFFFF ? 0xDC00 + (point & 0x3FFU) : point);
  }
  return units;
}

class PacketReader {
 public:
  PacketReader(Program& program, std::string_view packet)
      : program_(&program), packet_(packet), unread_(packet.size()) {
    if (packet.size() < Header::length * sizeof(Word)) refuse();
    base_ = header(Header::address);
  }

  Word header(Header member) const { return word(base_ + member); }

  void apply_changes() {
    const std::size_t first = program_->node_count();
    const std::vector<ClassInfo>& classes = program_->classes().classes();
    const auto row_of = [&](std::size_t index) { return word(header(Header::rows) + index); };
    for (std::size_t index = 0; index < header(Header::row_count); ++index) {
      const Word class_index = word(row_of(index));
      if (class_index >= classes.size()) refuse();
      spend(classes[class_index].fields.size());
      program_->make(classes[class_index]);
    }
    for (std::size_t index = 0; index < header(Header::row_count); ++index) {
      const Node node(*program_, first + index);
      const std::size_t row = row_of(index);
      for (std::size_t slot = 0; slot < node.info().fields.size(); ++slot) {
        node.set_slot(slot, value(word(row + 1 + slot)));
      }
    }
    for (std::size_t index = 0; index < header(Header::edit_count); ++index) {
      const std::size_t edit = header(Header::edits) + 3 * index;
      const Node node = node_numbered(word(edit));
      const Word slot = word(edit + 1);
      if (slot >= node.info().fields.size()) refuse();
      node.set_slot(slot, value(word(edit + 2)));
    }
  }

  Value value(Word encoded, std::size_t depth = 0) {
    const Word payload = encoded >> kTagBits;
    const Word tag = encoded % (1U << kTagBits);
    if (tag == kWideInteger) return program_->integer(whole_number(payload));
    if (tag == kWidePosition) {
      const List parts = program_->items(list(payload, depth));
      return program_->position(program_->text(parts[0]), program_->integer_of(parts[1]));
    }
    switch (const auto kind = static_cast<Kind>(tag)) {
      case Kind::unset:
      case Kind::unspecified:
        return {kind, 0};
      case Kind::boolean:
        return Value::boolean(payload != 0);
      case Kind::integer:
      case Kind::position:
        return {kind, payload};
      case Kind::node:
        return node_numbered(payload);
      case Kind::list:
        return payload == 0 ? Value::empty_list() : list(payload, depth);
      case Kind::symbol:
        return program_->symbol(text(payload));
      case Kind::string:
        return program_->string(text(payload));
      case Kind::big:
        return program_->big(digits(text(payload)));
      case Kind::real:
        return program_->real(number(payload));
      default:
        return program_->tagged(kind, whole_number(payload));
    }
  }

 private:
  // A worker writes each value once, so reading costs no more than the packet's size.
  void spend(std::size_t count) {
    if (count > unread_) refuse();
    unread_ -= count;
  }

  std::string_view bytes(std::size_t at, std::size_t count) const {
    if (at < base_ || (at - base_) * sizeof(Word) + count > packet_.size()) refuse();
    return packet_.substr((at - base_) * sizeof(Word), count);
  }

  template <class Scalar>
  Scalar scalar(std::size_t at) const {
    Scalar found;
    std::memcpy(&found, bytes(at, sizeof found).data(), sizeof found);
    return found;
  }
  Word word(std::size_t at) const { return scalar<Word>(at); }
  double number(std::size_t at) const { return scalar<double>(at); }

  std::int64_t whole_number(std::size_t at) const {
    const double found = number(at);
    if (!(std::abs(found) < 0x1p63)) refuse();
    return static_cast<std::int64_t>(found);
  }

  Node node_numbered(Word id) const {
    if (id >= program_->node_count()) refuse();
    return {*program_, id};
  }

  static std::string_view digits(std::string_view text) {
    const std::string_view magnitude = text.substr(text.starts_with('-') ? 1 : 0);
    if (magnitude.empty() || magnitude.find_first_not_of("0123456789") != std::string_view::npos) {
      refuse();
    }
    return text;
  }

  std::string_view text(std::size_t at) {
    const std::string_view held = bytes(at + 1, word(at) / 2);
    spend(held.size());
    if (word(at) % 2 == 0) return held;
    scratch_.clear();
    for (std::size_t index = 0; index + 1 < held.size(); index += 2) {
      char16_t unit = 0;
      std::memcpy(&unit, &held[index], sizeof unit);
      append_code_point(scratch_, unit);
    }
    return scratch_;
  }

  Value list(std::size_t at, std::size_t depth) {
    constexpr std::size_t kDeepest = 1024;  // a little more than a worker writes
    if (depth > kDeepest) refuse();
    spend(word(at));
    std::vector<Value> items(word(at));
    for (std::size_t index = 0; index < items.size(); ++index) {
      items[index] = value(word(at + 1 + index), depth + 1);
      if (items[index] == Value()) refuse();
    }
    return program_->list(items);
  }

  Program* program_;
  std::string_view packet_;
  std::size_t base_ = 0;
  std::size_t unread_;
  std::string scratch_;
};

}  // namespace

Error garbled_message() {
  return Error(500, "stage-crashed", "the stage's Node process sent a garbled message")
      .hint("Descriptors 3 and 4 are not the script's to use.");
}

ProgramMirror::ProgramMirror(Program& program)
    : program_(&program), edit_count_(program.edits().size()) {
  constexpr std::size_t kUsualWordsPerNode = 16;
  words_.reserve(program.node_count() * kUsualWordsPerNode);
  start_packet(0);
}

void ProgramMirror::start_packet(std::size_t address) {
  base_ = address;
  words_.truncate(0);
  allocate(Header::length);
}

std::size_t ProgramMirror::allocate(std::size_t count) {
  const std::size_t index = words_.size();
  if (base_ + index + count >= Value::kPayloadLimit) {
    throw Error(413, "too-many-values", "the program is too large for a JavaScript stage");
  }
  words_.extend(count);
  return index;
}

Word ProgramMirror::address_of(std::size_t index, Word tag) const {
  return (base_ + index) << kTagBits | tag;
}

Word ProgramMirror::write_text(std::string_view text) {
  const bool ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  std::u16string units;
  if (!ascii) {
    units = utf16_of(text);
    text = {reinterpret_cast<const char*>(units.data()), units.size() * sizeof(char16_t)};
  }
  const std::size_t index = allocate(1 + (text.size() + sizeof(Word) - 1) / sizeof(Word));
  words_.back() = 0;  // the padding
  words_[index] = text.size() * 2 + (ascii ? 0 : 1);
  std::ranges::copy(text, reinterpret_cast<char*>(&words_[index] + 1));
  return address_of(index, tag_of(Kind::string));
}

Word ProgramMirror::write_list(std::span<const Word> items) {
  const std::size_t index = allocate(1 + items.size());
  words_[index] = items.size();
  std::ranges::copy(items, &words_[index] + 1);
  return address_of(index, tag_of(Kind::list));
}

Word ProgramMirror::write_number(double number, Word tag) {
  const std::size_t index = allocate(2);
  std::memcpy(&words_[index], &number, sizeof number);
  return address_of(index, tag);
}

// Leaves the items of a list for later, as lists nest to any depth.
Word ProgramMirror::write_flat(Value value) {
  const auto retagged = [](Word word, Word tag) { return word >> kTagBits << kTagBits | tag; };
  const Word tag = tag_of(value.kind());
  switch (value.kind()) {
    case Kind::list: {
      if (value == Value::empty_list()) return tag;  // address 0 stands for it
      const std::size_t index = allocate(1 + program_->item_span(value).size());
      unfilled_lists_.emplace_back(value, index);
      return address_of(index, tag);
    }
    case Kind::symbol: {
      if (value.payload() >= symbols_.size()) symbols_.resize(program_->symbol_count());
      Word& written = symbols_[value.payload()];
      if (written == 0) written = retagged(write_text(program_->text(value)), tag);
      return written;
    }
    case Kind::string:
    case Kind::big:
      return retagged(write_text(program_->text(value)), tag);
    case Kind::real:
      return write_number(program_->number_of(value), tag);
    case Kind::u32:
    case Kind::i32:
    case Kind::opaque:
      return write_number(program_->integer_of(value), tag);
    default:
      break;
  }
  if (!value.is_wide()) return value.payload() << kTagBits | tag;
  if (value.is(Kind::integer)) return write_number(program_->integer_of(value), kWideInteger);
  const Position position = program_->position_of(value);
  return retagged(write_list({write_flat(program_->symbol(position.file)),
                              write_flat(program_->integer(position.offset))}),
                  kWidePosition);
}

Word ProgramMirror::write(Value value) {
  const Word written = write_flat(value);
  while (!unfilled_lists_.empty()) {
    auto [list, index] = unfilled_lists_.back();
    unfilled_lists_.pop_back();
    const std::span<const Value> items = program_->item_span(list);
    words_[index] = items.size();
    for (const Value item : items) {
      const Word word = write_flat(item);
      words_[++index] = word;
    }
  }
  return written;
}

std::vector<Value> ProgramMirror::slots_of_made_nodes() const {
  std::vector<Value> slots;
  for (NodeId id = program_->original_count(); id < node_count_; ++id) {
    const Value* const row = program_->slots(id);
    slots.insert(slots.end(), row, row + Node(*program_, id).info().fields.size());
  }
  return slots;
}

void ProgramMirror::note_edits_since(std::span<const Value> made) {
  auto before = made.begin();
  for (NodeId id = program_->original_count(); id < node_count_; ++id) {
    for (std::size_t slot = 0; slot < Node(*program_, id).info().fields.size(); ++slot) {
      if (program_->slots(id)[slot] != *before++) edited_.emplace_back(id, slot);
    }
  }
}

std::string_view ProgramMirror::finish(Word content) {
  const std::size_t row_count = program_->node_count() - node_count_;
  const std::size_t rows = allocate(row_count);
  for (std::size_t index = 0; index < row_count; ++index) {
    const NodeId id = node_count_++;
    const ClassInfo& info = Node(*program_, id).info();
    const std::size_t row = allocate(1 + info.fields.size());
    words_[rows + index] = base_ + row;
    words_[row] = info.index;
    const Value* const slots = program_->slots(id);
    for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
      const Word word = write(slots[slot]);
      words_[row + 1 + slot] = word;
    }
  }
  for (const Program::Edit& edit : std::span(program_->edits()).subspan(edit_count_)) {
    edited_.emplace_back(edit.node, edit.slot);
  }
  const std::size_t edits = allocate(3 * edited_.size());
  for (std::size_t index = 0; index < edited_.size(); ++index) {
    const auto [id, slot] = edited_[index];
    const std::array edit{id, slot, write(program_->slots(id)[slot])};
    std::ranges::copy(edit, &words_[edits + 3 * index]);
  }
  const std::array<std::size_t, Header::length> header{
      words_.size(), base_, row_count, base_ + rows, edited_.size(), base_ + edits, content};
  std::ranges::copy(header, words_.begin());
  edited_.clear();
  return {reinterpret_cast<const char*>(words_.begin()), words_.size() * sizeof(Word)};
}

bool ProgramMirror::has_edits(std::string_view packet) {
  std::array<Word, Header::length> header{};
  std::memcpy(header.data(), packet.data(), std::min(sizeof header, packet.size()));
  return header[Header::edit_count] != 0;
}

Value ProgramMirror::read(std::string_view packet) {
  PacketReader reader(*program_, packet);
  reader.apply_changes();
  node_count_ = program_->node_count();
  edit_count_ = program_->edits().size();
  start_packet(std::size_t{reader.header(Header::address)} + reader.header(Header::size));
  return reader.value(reader.header(Header::content));
}

}  // namespace hopstage
