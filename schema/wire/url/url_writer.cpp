// Writes each node from its class's layout: only the fields that differ from it cost anything.
//
// A reply's length, and whether it must be refused, are known only at its end. So one that goes
// out in pieces is first rehearsed, into a buffer that is emptied as it fills.

#include "schema/wire/url/url_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "schema/graph/differing_slots.hpp"
#include "schema/hopc/traits.hpp"
#include "schema/wire/text/spelling.hpp"
#include "schema/wire/url/url_audit.hpp"
#include "schema/wire/url/url_layout.hpp"
#include "schema/wire/url/url_repairs.hpp"

namespace hopstage {
namespace wire {
namespace {

using Concern = UrlAudit::Concern;

class TreeWriter {
 public:
  // Takes over `out`, which is empty, for its room and its limit.
  TreeWriter(Program& program, Buffer out)
      : program_(program),
        out_(std::move(out)),
        layouts_(Layouts::of_replies(program.classes())),
        audit_(std::in_place, program),
        is_open_(program.node_count()),
        lists_positions_(traits_of(program.release()).lists_positions) {
    append_opening(opening_, program.file(), lists_positions_);
  }

  // Gives the reply's size. It keeps the text only if that is no longer than a piece.
  std::size_t rehearse(std::size_t piece_size) {
    start();
    while (!advance(piece_size)) {
      out_.check_limit(passed_ + inserted_);
      pass_on();
    }
    audit_->finish();
    audit_.reset();
    out_.check_limit(passed_ + inserted_);
    std::ranges::sort(insertions_, {}, &Buffer::Insertion::at);
    return offset() + inserted_;
  }

  bool has_whole_reply() const { return passed_ == 0; }
  Buffer take_whole_reply() {
    insert_name_keepers();
    return std::move(out_);
  }

  std::string_view next_piece(std::size_t piece_size) {
    if (frames_.empty()) {
      start();
    } else {
      pass_on();
    }
    advance(piece_size);
    insert_name_keepers();
    return out_.view();
  }

 private:
  struct Frame {
    std::uint64_t pending;  // a node's slots that are still to write; a list's next index
    const Layout* layout;   // null for a list
    std::size_t start;      // in the reply
    std::uint32_t id;       // of the node or the list
    std::uint16_t copied;   // of the layout's text
    Reach reach;
    Concern concern;
  };

  // In the reply without its insertions.
  std::size_t offset() const { return passed_ + out_.size() - inserted_here_; }

  void pass_on() {
    passed_ = offset();
    out_.truncate(inserted_here_ = 0);
  }

  void start() {
    out_.truncate(passed_ = 0);
    out_.append(R"({"__ast__":)");
    open_node(program_.root().id(), Reach::walked);
  }

  // True at the reply's end.
  bool advance(std::size_t piece_size) {
    close_frames(0, piece_size);
    if (frames_.empty()) out_.append('}');
    return frames_.empty();
  }

  void close_frames(std::size_t floor, std::size_t enough_bytes) {
    while (frames_.size() > floor && out_.size() < enough_bytes) {
      Frame& frame = frames_.back();
      if (frame.layout != nullptr) {
        continue_node(frame);
      } else {
        continue_list(frame);
      }
    }
  }

  void open_node(NodeId id, Reach reach) {
    const Layout& layout = layouts_[program_.class_index(id)];
    const Concern concern = audit_ ? layout.concern : Concern::none;
    const Node node(program_, id);
    if (concern == Concern::name) {
      if (hole_ == kNoHole) audit_->see_name(node, offset());
    } else if (concern != Concern::none) {
      if (concern == Concern::use) audit_->see_use(node, reach);
      if (concern == Concern::declaration) audit_->see_declaration(node, reach);
      if (concern == Concern::refused) UrlAudit::refuse_class(node);
    }
    if (layout.info->is(Class::J2SNumber) && is_nan(node)) {
      return open_node(stand_in_for(node), reach);
    }
    if (std::exchange(is_open_[id], 1) != 0) {
      refuse(node, fmt::format("a {} that leads back to itself", layout.info->name));
    }
    frames_.push_back(
        {differing_slots(program_.slots(id), layout.usual.data(), layout.members.size()), &layout,
         offset(), id, 0, reach, concern});
  }

  // Returns when the node has ended, or has opened another frame.
  void continue_node(Frame& frame) {
    const Layout& layout = *frame.layout;
    const char* const text = layout.text.data();
    while (frame.pending != 0) {
      const int slot = std::countr_zero(frame.pending);
      frame.pending &= frame.pending - 1;
      const Member& member = layout.members[slot];
      const Value value = program_.slots(frame.id)[slot];
      const std::size_t upto = value == Value() ? member.start : member.value_start;
      char* out = out_.prepare(layout.text.size() + opening_.size() + Buffer::kPadding);
      out = put_padded(out, text + frame.copied, upto - frame.copied);
      frame.copied = member.end;
      const FieldInfo& field = layout.info->fields[slot];
      if (member.is_position && value.is(Kind::position) && value.payload() < 100'000'000 &&
          !value.is_wide()) {
        out = put_short_number(put_padded(out, opening_.data(), opening_.size()), value.payload());
        *out++ = lists_positions_ ? ']' : '"';
        out_.commit_to(out);
        continue;
      }
      out_.commit_to(out);
      if (field.role == Role::child && value.is(Kind::node) && field.sent_in_tree) {
        return open_child(value.payload(), frame.reach);
      }
      if (write_field(frame, field, value)) return;
    }
    char* const out = out_.prepare(layout.text.size());
    out_.commit_to(put_padded(out, text + frame.copied, layout.text.size() - frame.copied));
    is_open_[frame.id] = 0;
    const Frame closed = frame;
    frames_.pop_back();
    if (closed.concern == Concern::self_naming) close_self_naming(closed);
  }

  void open_child(NodeId id, Reach reach) {
    if (id == hole_) return out_.append('\0');
    open_node(id, reach);
  }

  // True if it opened a frame.
  bool write_field(const Frame& frame, const FieldInfo& field, Value value) {
    const Node holder(program_, frame.id);
    if (value == Value()) {
      if (field.has_default || !field.sent_in_tree || is_excused(holder, field)) return false;
      throw Error(422, "missing-field",
                  fmt::format("{}.{} is not set", holder.info().name, field.name))
          .at(program_.place(holder));
    }
    if (!field.sent_in_tree) {
      if (value.is(Kind::node) && !field.sent_as_key) return false;
      out_.append(fmt::format(R"(,"{}":)", field.name));
    }
    if (value.is(Kind::node)) {
      if (field.sent_as_key && program_.node(value).is(Class::J2SDecl)) {
        write_key(holder, program_.node(value));
        return false;
      }
      // hopc's reader links these two by itself, or does without them.
      if (field.role == Role::plain &&
          (field.known == Field::clazz || field.known == Field::from) &&
          is_open_[value.payload()] != 0) {
        value = field.default_value;
      }
    } else if (field.known == Field::expr && holder.is(Class::J2SPragma)) {
      value = program_.string(pragma_text(program_, value));
    }
    const Reach own = field.role == Role::child   ? Reach::walked
                      : field.role == Role::owned ? Reach::skipped
                                                  : Reach::aside;
    return write_value(value, std::max(frame.reach, own), holder);
  }

  // We only guess that a class that we have never seen has a position.
  static bool is_excused(Node holder, const FieldInfo& field) {
    return field.known == Field::loc && holder.kind() == Class::J2SNode;
  }

  static bool is_nan(Node number) {
    const Value value = number.has(Field::val) ? number.get(Field::val) : Value();
    return value.is(Kind::real) && std::isnan(number.program().number_of(value));
  }

  // Made once, so that nothing can fail after the rehearsal.
  [[gnu::noinline]] NodeId stand_in_for(Node nan) {
    const auto [known, is_new] = stand_ins_.try_emplace(nan.id());
    if (is_new) known->second = not_a_number(nan).id();
    is_open_.resize(program_.node_count());
    return known->second;
  }

  void continue_list(Frame& frame) {
    for (;;) {
      const std::span<const Value> items = program_.item_span(Value(Kind::list, frame.id));
      if (frame.pending == items.size()) break;
      if (frame.pending != 0) out_.append(',');
      if (write_value(items[frame.pending++], frame.reach, Node())) return;
    }
    out_.append(']');
    frames_.pop_back();
  }

  // True if it opened a frame.
  bool write_value(Value value, Reach reach, Node holder) {
    switch (value.kind()) {
      case Kind::node:
        open_node(value.payload(), reach);
        return true;
      case Kind::list:
        out_.append('[');
        frames_.push_back({0, nullptr, 0, value.payload(), 0, reach, Concern::none});
        return true;
      case Kind::symbol:
        out_.append(R"({"__symbol__":")");
        append_escaped(out_, program_.text(value));
        out_.append(R"("})");
        return false;
      case Kind::string:
        append_quoted(out_, program_.text(value));
        return false;
      case Kind::boolean:
        out_.append(value.is_true() ? "true" : "false");
        return false;
      case Kind::integer:
      case Kind::u32:
      case Kind::i32:
        out_.append_integer(program_.integer_of(value));
        return false;
      default:
        write_rare_value(value, holder);
        return false;
    }
  }

  void write_rare_value(Value value, Node holder) {
    constexpr std::size_t kDigitsPast64Bits = 19;
    if (value.is(Kind::position)) return write_position(value, lists_positions_);
    if (value.is(Kind::opaque)) refuse(holder, "resolved imports, ranges and the like");
    if (value.is(Kind::big)) {
      // hopc takes an integer for a BigInt only if nothing smaller can hold it.
      if (program_.text(value).size() < kDigitsPast64Bits) refuse(holder, "a small BigInt");
      return out_.append(program_.text(value));
    }
    if (!value.is(Kind::real)) return out_.append(R"({"__undefined__":true})");
    const double number = program_.number_of(value);
    if (std::isnan(number)) refuse(holder, "NaN");
    out_.append(!std::isinf(number) ? spell_real(number) : number > 0 ? "1e999" : "-1e999");
  }

  // 3.3 cuts the file of a position that is written as a string down to one letter.
  static void append_opening(Buffer& out, std::string_view file, bool as_list) {
    out.append(as_list ? R"([{"__symbol__":"at"},")" : "\"");
    append_escaped(out, file);
    out.append(as_list ? "\"," : ":");
  }

  void write_position(Value value, bool as_list) {
    const Position position = program_.position_of(value);
    append_opening(out_, position.file, as_list);
    out_.append_integer(position.offset);
    out_.append(as_list ? ']' : '"');
  }

  void write_key(Node user, Node declaration) {
    if (user.is(Class::J2SFun)) return out_.append("false");
    out_.append(R"({"__ref__":)");
    out_.append_integer(declaration.integer(Field::key));
    out_.append(R"(,"__nodeType__":")");
    out_.append(user.info().name);
    out_.append('"');
    if (user.has(Field::loc) && user.loc().is(Kind::position)) {
      out_.append(R"(,"loc":)");
      write_position(user.loc(), false);
    }
    out_.append('}');
  }

  void close_self_naming(const Frame& closed) {
    const Node node(program_, closed.id);
    const bool in_node = !frames_.empty() && frames_.back().layout != nullptr;
    const Node parent = in_node ? Node(program_, frames_.back().id) : Node();
    if (!audit_->loses_its_name(node, parent, closed.start)) return;

    const std::size_t end = offset();
    const std::size_t start = out_.size();
    hole_ = node.id();
    const Node call = name_keeper(node);
    is_open_.resize(program_.node_count());
    const std::size_t floor = frames_.size();
    open_node(call.id(), Reach::walked);
    close_frames(floor, SIZE_MAX);
    hole_ = kNoHole;
    const std::string_view keeper = out_.view().substr(start);
    const std::size_t hole = keeper.find('\0');
    insertions_.push_back({closed.start, std::string(keeper.substr(0, hole))});
    insertions_.push_back({end, std::string(keeper.substr(hole + 1))});
    inserted_ += keeper.size() - 1;
    out_.truncate(start);
    out_.check_limit(passed_ + inserted_);
  }

  // Those that belong in the text at hand.
  void insert_name_keepers() {
    const std::size_t first = next_insertion_;
    const std::size_t size = out_.size();
    for (;
         next_insertion_ < insertions_.size() && insertions_[next_insertion_].at <= passed_ + size;
         ++next_insertion_) {
      insertions_[next_insertion_].at -= passed_;
    }
    out_.insert(std::span(insertions_).subspan(first, next_insertion_ - first));
    inserted_here_ = out_.size() - size;
  }

  [[noreturn]] void refuse(Node holder, std::string_view what) const {
    throw needs_bridge(fmt::format("the URL dialect cannot carry {} back to hopc", what))
        .at(program_.place(holder));
  }

  static constexpr NodeId kNoHole = UINT32_MAX;

  Program& program_;
  Buffer out_;
  std::size_t passed_ = 0;  // bytes before those in `out_`, without insertions
  const Layouts& layouts_;
  std::optional<UrlAudit> audit_;  // until the rehearsal is over
  std::map<NodeId, NodeId> stand_ins_;
  std::vector<std::uint8_t> is_open_;
  Pool<Frame> frames_;
  Buffer opening_;  // of the main file's positions
  // Only at a function's end is it known to need text before it.
  std::vector<Buffer::Insertion> insertions_;
  std::size_t next_insertion_ = 0;
  std::size_t inserted_ = 0;
  std::size_t inserted_here_ = 0;  // of those bytes, the ones in `out_`
  NodeId hole_ = kNoHole;  // while a name keeper is written: the function, which it leaves out
  bool lists_positions_;
};

}  // namespace
}  // namespace wire

void write_url_reply(Program& program, Buffer& out) {
  wire::TreeWriter writer(program, std::move(out));
  writer.rehearse(SIZE_MAX);
  out = writer.take_whole_reply();
}

Pieces write_url_reply_in_pieces(std::shared_ptr<Program> program, Buffer& out) {
  const auto writer = std::make_shared<wire::TreeWriter>(*program, std::move(out));
  const std::size_t size = writer->rehearse(kUrlPiece);
  if (!writer->has_whole_reply()) {
    return {size, [program = std::move(program), writer] { return writer->next_piece(kUrlPiece); }};
  }
  out = writer->take_whole_reply();
  return {};
}

}  // namespace hopstage
