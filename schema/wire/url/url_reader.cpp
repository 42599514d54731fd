// One pass, with a stack of its own. While a node is spelled exactly as hopc spells it, it is
// matched against its class's layout; from the first difference on it is read member by member.

#include "schema/wire/url/url_reader.hpp"

#include <fmt/core.h>

#include "schema/wire/url/url_layout.hpp"
#include "schema/wire/url/url_linker.hpp"
#include "schema/wire/url/url_novelties.hpp"
#include "schema/wire/url/url_text.hpp"

namespace hopstage::wire {
namespace {

// The values of a node that is still being read; any other value has a kind.
constexpr Value kStillOpen;
// While reading, this kind carries the key of a declaration. The dialect has no other use for it.
constexpr Kind kKey = Kind::i32;

bool has_key(std::string_view text, std::string_view quoted) {
  for (std::size_t at = text.find(quoted); at != std::string_view::npos;
       at = text.find(quoted, at + 1)) {
    const std::size_t after = text.find_first_not_of(" \t\r\n", at + quoted.size());
    if (after != std::string_view::npos && text[after] == ':') return true;
  }
  return false;
}

// Each release gives the program a field that the other lacks; hopc writes it near the start.
Release release_of(std::string_view tree) {
  for (const std::string_view part : {tree.substr(0, 1024), tree}) {
    if (has_key(part, R"("rxcache-size")")) return Release::hopc_3_7;
    if (has_key(part, R"("version")") || has_key(part, R"("thisarg")")) return Release::hopc_3_3;
  }
  return Release::hopc_3_7;
}

class TreeReader {
 public:
  TreeReader(Scanner& scanner, Program& program, Novelties& novelties)
      : in_(scanner),
        program_(program),
        novelties_(novelties),
        layouts_(Layouts::of_requests(program.classes())),
        linker_(program),
        text_(scanner, program) {}

  // The root, unless something has to be learnt first.
  Node read() {
    Value value = start_value(false);
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      if (frame.mode == Mode::laid_out) {
        value = continue_laid_out(frame, value);
      } else if (frame.mode == Mode::list) {
        value = continue_list(frame, value);
      } else {
        value = continue_object(frame, value);
      }
    }
    return program_.node(value);
  }

  void link() { linker_.link(); }

 private:
  enum class Mode : std::uint8_t { laid_out, list, object };

  struct Frame {
    const Layout* layout;  // null until an object says its class
    NodeId node;
    std::uint32_t first_held;  // of a list's items, or an object's early members, in held_
    Value key;                 // of the member being read, as a symbol, if it has no slot
    std::uint16_t member;      // in the layout; for a list, its depth among lists
    std::uint8_t slot;
    Mode mode;
  };

  // Reads a whole value, or opens a frame for it and gives kStillOpen.
  [[gnu::always_inline]] Value start_value(bool is_position) {
    const char* const start = in_.next;
    if (*start == '{') {
      if (skip_literal(in_.next, R"({ "__node__": ")")) return open_laid_out(start);
      if (skip_literal(in_.next, R"({ "__symbol__": ")")) {
        if (const Value symbol = text_.symbol(); symbol != Value()) return symbol;
        in_.next = start;
      }
    } else if (*start == '"' && is_position) {
      return text_.position();
    }
    return start_other_value(is_position);
  }

  Value start_other_value(bool is_position) {
    const char first = in_.peek();
    if (first == '"') return is_position ? text_.position() : program_.string(in_.string());
    if (first == '[') {
      ++in_.next;
      if (in_.skip(']')) return Value::empty_list();
      const bool in_list = !frames_.empty() && frames_.back().mode == Mode::list;
      const std::uint16_t depth = in_list ? frames_.back().member + 1 : 1;
      in_.check_list_nesting(depth);
      frames_.push_back(
          {nullptr, 0, static_cast<std::uint32_t>(held_.size()), {}, depth, 0, Mode::list});
      return kStillOpen;
    }
    if (first == '{') return read_key_or_open_object();
    return first == '#' ? read_unprintable() : in_.scalar(program_);
  }

  void check_nesting() {
    if (++depth_ > program_.limits().max_nesting) refuse_depth();
  }

  [[noreturn]] void refuse_depth() const {
    throw Error(
        413, "too-deep",
        fmt::format("nodes nest more than {} deep (--max-nesting)", program_.limits().max_nesting))
        .at_byte(in_.offset());
  }

  Value open_laid_out(const char* start) {
    const char* const name_end = find_special(in_.next);
    const Layout* layout = layouts_.guess(name_end, name_end - in_.next);
    in_.next = start;
    if (layout == nullptr) return open_object();
    const std::size_t matched = common_prefix(start, layout->text.data());
    if (start + matched <= name_end) return open_object();
    check_nesting();
    const std::size_t slots = layout->info->fields.size();
    const NodeId node = program_.add_row(*layout->info);
    put_padded(reinterpret_cast<char*>(program_.slots(node)),
               reinterpret_cast<const char*>(layout->usual.data()), slots * sizeof(Value));
    frames_.push_back({layout, node, 0, {}, 0, 0, Mode::laid_out});
    matched_ = matched;
    return kStillOpen;
  }

  // Takes the value of the member that was open, if any, and goes on to the next that opens.
  Value continue_laid_out(Frame& frame, Value value) {
    const Layout& layout = *frame.layout;
    std::size_t from = 0;  // in the layout's text
    std::size_t reached = matched_;
    for (const Member* member = layout.members.data() + frame.member;;) {
      if (value != kStillOpen) {
        store(frame, member->slot, value);
        from = member->end;
        reached = from + common_prefix(in_.next, layout.text.data() + from);
        ++member;
      }
      if (reached >= layout.text.size()) {
        in_.next += layout.text.size() - from;
        return close_node(frame);
      }
      // The byte after a value that was read has not been matched, and need not be.
      member = std::max(member, layout.members.data() + layout.member_at[reached]);
      if (member == layout.members.data() + layout.members.size() ||
          reached < member->value_start) {
        return leave_layout(frame, member, from);
      }
      in_.next += member->value_start - from;
      frame.member = member - layout.members.data();
      value = start_value(member->is_position);
      if (value == kStillOpen) return value;
    }
  }

  // Goes on by name from `member`, whose key was not there.
  Value leave_layout(Frame& frame, const Member* member, std::size_t from) {
    const std::vector<Member>& members = frame.layout->members;
    const Member* const end = members.data() + members.size();
    const std::size_t name_end =
        std::string_view(R"({ "__node__": "")").size() + frame.layout->info->name.size();
    in_.next += (member == members.data() ? name_end : member[-1].end) - from;
    for (; member != end; ++member) program_.slots(frame.node)[member->slot] = Value();
    frame.mode = Mode::object;
    frame.first_held = held_.size();
    frame.slot = 0;
    return next_member(frame, false);
  }

  Value close_node(const Frame& frame) {
    Node node(program_, frame.node);
    if (UrlLinker::cares_for(*frame.layout->info)) node = linker_.finish(node);
    frames_.pop_back();
    --depth_;
    return node;
  }

  [[gnu::always_inline]] void store(const Frame& frame, std::uint8_t slot, Value value) {
    if (value.is(kKey) || value.is(Kind::integer) || value.is(Kind::list)) {
      value = convert(frame, slot, value);
    }
    program_.slots(frame.node)[slot] = value;
  }

  Value convert(const Frame& frame, std::uint8_t slot, Value value) {
    const FieldInfo& field = frame.layout->info->fields[slot];
    if (value.is(kKey)) {
      if (!field.sent_as_key) in_.fail(fmt::format("`{}` cannot hold a `__ref__`", field.name));
      linker_.add_use(frame.node, slot, program_.integer_of(value));
    } else if (value.is(Kind::integer)) {
      if (field.known == Field::usage)
        return program_.tagged(Kind::u32, program_.integer_of(value));
    } else if (field.known == Field::loc || field.known == Field::endloc) {
      const std::span<const Value> items = program_.item_span(value);
      if (items.size() == 3 && items[0] == program_.symbol("at") && items[1].is(Kind::string) &&
          items[2].is(Kind::integer)) {
        return text_.position(program_.text(items[1]), program_.integer_of(items[2]));
      }
    }
    return value;
  }

  Value continue_list(const Frame& frame, Value value) {
    for (;;) {
      if (value != kStillOpen) {
        if (value.is(kKey)) in_.fail("a list cannot hold a `__ref__`");
        held_.push_back(value);
        if (!skip_literal(in_.next, ", ") && !in_.skip(',')) break;
      }
      value = start_value(false);
      if (value == kStillOpen) return value;
    }
    if (!in_.skip(']')) in_.fail_expecting("`,` or `]`");
    value = program_.list({held_.begin() + frame.first_held, held_.end()});
    held_.truncate(frame.first_held);
    frames_.pop_back();
    return value;
  }

  Value read_key_or_open_object() {
    const char* const start = in_.next;
    std::uint32_t key = 0;
    if (skip_literal(in_.next, R"({"__ref__": )") && skip_short_number(in_.next, key) &&
        skip_literal(in_.next, R"(, "__nodeType__": ")")) {
      in_.next = find_special(in_.next);
      if (skip_literal(in_.next, R"(", "loc": )") && *in_.next == '"' &&
          text_.position().is(Kind::position) && skip_literal(in_.next, "}")) {
        return program_.tagged(kKey, key);
      }
    }
    in_.next = start;
    return open_object();
  }

  Value open_object() {
    ++in_.next;
    // An object counts as a node only once it names its class, which it may do last.
    if (frames_.size() > 2 * program_.limits().max_nesting + kMostListNesting) refuse_depth();
    frames_.push_back(
        {nullptr, 0, static_cast<std::uint32_t>(held_.size()), {}, 0, 0, Mode::object});
    return kStillOpen;
  }

  Value continue_object(Frame& frame, Value value);
  Value next_member(Frame& frame, bool first);

  // Such as `#|J2SImportPath ....|`: Scheme's way to show what it cannot write.
  Value read_unprintable() {
    const std::size_t end = in_.rest().substr(0, 200).find('|', 2);
    if (!in_.rest().starts_with("#|") || end == std::string_view::npos)
      in_.fail_expecting("a value");
    in_.next += end + 1;
    return program_.tagged(Kind::opaque, 0);
  }

  void name_class(Frame& frame);
  void take_member(Frame& frame, Value value);
  Value close_object(Frame& frame);

  Scanner& in_;
  Program& program_;
  Novelties& novelties_;
  const Layouts& layouts_;
  UrlLinker linker_;
  UrlText text_;
  Pool<Frame> frames_;
  Pool<Value> held_;
  std::size_t matched_ = 0;  // bytes of the node that has just been opened
  std::size_t depth_ = 0;
};

// An object's class may come after other members. Until then those wait in held_, as pairs of
// key and value; so do all the members of what is not a node, or not of a class that we know.

Value TreeReader::continue_object(Frame& frame, Value value) {
  if (value != kStillOpen) take_member(frame, value);
  return next_member(frame, value == kStillOpen);
}

Value TreeReader::next_member(Frame& frame, bool first) {
  for (;; first = false) {
    // hopc ends two classes with a stray quote.
    if (frame.layout != nullptr && skip_literal(in_.next, R"("})")) return close_object(frame);
    if (in_.skip('}')) return close_object(frame);
    if (!first && !in_.skip(',')) in_.fail_expecting("`,` or `}`");
    const std::string_view key = in_.string();
    in_.expect(':');
    in_.peek();
    if (key == "__node__") {
      name_class(frame);
      continue;
    }
    if (key == "__symbol__" && first) {
      const Value symbol = program_.symbol(in_.string());
      in_.expect('}');
      frames_.pop_back();
      return symbol;
    }
    const ClassInfo* info = frame.layout != nullptr ? frame.layout->info : nullptr;
    frame.slot = info != nullptr ? info->slot_named(key) : ClassInfo::kNoSlot;
    if (frame.slot == ClassInfo::kNoSlot) frame.key = program_.symbol(key);

    Value value;
    if (key == "alias" && *in_.next != '{' && *in_.next != '"' && info != nullptr &&
        info->is(Class::J2SImportName)) {
      // 3.3 writes a bare word here.
      const std::string_view word = in_.rest().substr(0, in_.rest().find_first_of(", }"));
      in_.next += word.size();
      value = program_.symbol(word);
    } else {
      value = start_value(key == "loc" || key == "endloc");
    }
    if (value == kStillOpen) return value;
    take_member(frame, value);
  }
}

void TreeReader::take_member(Frame& frame, Value value) {
  if (frame.slot != ClassInfo::kNoSlot) return store(frame, frame.slot, value);
  if (frame.layout != nullptr) {
    return novelties_.add_field(frame.layout->info->name, program_.text(frame.key), value.is(kKey));
  }
  held_.push_back(frame.key);
  held_.push_back(value);
}

void TreeReader::name_class(Frame& frame) {
  if (frame.layout != nullptr) in_.fail("a node has two `__node__` members");
  const std::string_view name = in_.string();
  const ClassInfo* info = program_.classes().find(name);
  if (info == nullptr) {
    held_.push_back(program_.symbol("__node__"));
    held_.push_back(program_.symbol(name));
    return;
  }
  check_nesting();
  frame.layout = &layouts_[info->index];
  frame.node = program_.make(*info).id();
  for (std::size_t index = frame.first_held; index < held_.size(); index += 2) {
    frame.key = held_[index];
    frame.slot = info->slot_named(program_.text(frame.key));
    take_member(frame, held_[index + 1]);
  }
  held_.truncate(frame.first_held);
}

Value TreeReader::close_object(Frame& frame) {
  if (frame.layout != nullptr) return close_node(frame);
  const auto member = [&](std::string_view key) {
    for (std::size_t index = frame.first_held; index < held_.size(); index += 2) {
      if (program_.text(held_[index]) == key) return held_[index + 1];
    }
    return Value();
  };
  Value value = Value::unspecified();
  if (const Value key = member("__ref__"); key.is(Kind::integer)) {
    value = program_.tagged(kKey, program_.integer_of(key));
  } else if (const Value name = member("__node__"); name != Value()) {
    const std::string_view class_name = novelties_.add_class(program_.text(name));
    for (std::size_t index = frame.first_held; index < held_.size(); index += 2) {
      const std::string_view field = program_.text(held_[index]);
      if (field != "__node__") novelties_.add_field(class_name, field, held_[index + 1].is(kKey));
    }
  } else if (member("min") != Value() || member("max") != Value()) {
    value = program_.tagged(Kind::opaque, 0);  // a range, which hopc writes but cannot read
  } else if (member("__undefined__") == Value()) {
    in_.fail("an object ends that has no `__node__`, `__symbol__` or `__ref__`");
  }
  held_.truncate(frame.first_held);
  frames_.pop_back();
  return value;
}

}  // namespace

void read_url_tree(Scanner& scanner, Program& program) {
  constexpr std::size_t kBytesPerNode = 100;
  constexpr std::size_t kBytesPerSlot = 14;
  scanner.peek();
  const char* const start = scanner.next;
  program.set_dialect(Dialect::url);
  program.set_classes(ClassTable::of(release_of(scanner.rest())));
  program.reserve(scanner.rest().size() / kBytesPerNode, scanner.rest().size() / kBytesPerSlot);

  // The second reading, if one is needed, knows all the classes and which file is the main one.
  for (bool again = false;; again = true) {
    Novelties novelties;
    TreeReader reader(scanner, program, novelties);
    const Node root = reader.read();
    if (!root.is(Class::J2SProgram)) {
      scanner.next = start;
      scanner.fail("`__ast__` does not hold a J2SProgram");
    }
    const bool has_place = root.loc().is(Kind::position);
    const std::string_view file = has_place ? program.position_of(root.loc()).file : program.file();
    if (again || (novelties.empty() && file == program.file())) {
      program.set_root(root);
      return reader.link();
    }
    scanner.next = start;
    program.forget_nodes();
    program.set_file(file);
    if (!novelties.empty()) program.set_classes(novelties.extend(program.classes()));
  }
}

}  // namespace hopstage::wire
