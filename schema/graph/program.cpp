#include "schema/graph/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "schema/base/line_index.hpp"
#include "schema/graph/symbol_numbers.hpp"

namespace hopstage {
namespace {

std::string_view describe(Kind kind) {
  constexpr std::string_view kNames[] = {
      "nothing",  "unspecified",     "a boolean",  "a node",    "a list",
      "a symbol", "a string",        "a float",    "a BigInt",  "a uint32",
      "an int32", "an opaque value", "an integer", "a position"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::uint32_t checked_index(std::size_t index) {
  if (index < Value::kPayloadLimit) return index;
  throw Error(413, "too-many-values",
              fmt::format("the program holds more than {} values", Value::kPayloadLimit));
}

// Slots are indexed by 32 bits.
std::size_t most_nodes(const Limits& limits) {
  return std::min<std::size_t>(limits.max_nodes, UINT32_MAX / 64);
}

}  // namespace

std::string describe(Program& program, Value value) {
  if (const Node node = program.node(value)) return fmt::format("a {}", node.info().name);
  if (value.is(Kind::boolean)) return value.is_true() ? "true" : "false";
  return std::string(value == Value::empty_list() ? "an empty list" : describe(value.kind()));
}

void Node::refuse(Node node, Field field, std::string_view wanted) {
  const std::string_view holder = node.info().name;
  const std::string message =
      wanted.empty() ? fmt::format("a {} has no field `{}`", holder, name_of(field))
                     : fmt::format("{}.{} holds {}, where {} belongs", holder, name_of(field),
                                   describe(node.program(), node.get(field)), wanted);
  throw Error(422, "bad-graph", message).at(node.program().place(node));
}

void Program::refuse(Value found, std::string_view wanted) {
  throw Error(422, "bad-graph",
              fmt::format("expected {}, found {}", wanted, describe(found.kind())));
}

Program::Program(const Limits& limits, const Deadline& deadline)
    : store_(std::make_shared<Store>()) {
  store_->symbol_numbers = std::make_unique<SymbolNumbers>();
  store_->limits = limits;
  store_->deadline = deadline;
  set_classes(ClassTable::of(Release::hopc_3_7));
  store_->items.push_back(Value(Kind::integer, 0));  // the empty list
  store_->wide.push_back(0);                         // the default of a uint32 field
  set_file({});                                      // so that even no name is followed by padding
  constexpr std::size_t kFewSymbols = 56;
  store_->symbols.reserve(kFewSymbols);
  std::ranges::copy(SymbolNumbers::known_names(), store_->symbols.extend(kKnownSymbols.size()));
}

Program::Program(Program& sibling, std::shared_ptr<const ClassTable> table)
    : store_(sibling.store_) {
  set_classes(std::move(table));
}

Program::~Program() = default;

void Program::set_classes(std::shared_ptr<const ClassTable> table) {
  table_ = std::move(table);
  infos_ = table_->classes().data();
  for (Row& row : nodes_) row.kind = infos_[row.class_index].kind;
}

void Program::set_file(std::string_view name) {
  constexpr std::size_t kLongest = 4096;  // every message and position may repeat it
  if (name.size() > kLongest) {
    throw Error(413, "file-name-too-long",
                fmt::format("the program's file name is longer than {} bytes", kLongest));
  }
  store_->file = copy_text(name);
}

void Program::set_source(std::string_view text) {
  store_->source_bytes = Buffer(text);
  store_->source = store_->source_bytes.padded_view();
  store_->lines.reset();
}

const LineIndex& Program::lines() {
  if (!store_->lines) store_->lines = std::make_unique<LineIndex>(store_->source.value_or(""));
  return *store_->lines;
}

void Program::set_config(Value key, Value value) {
  constexpr std::size_t kMostKeys = 1024;
  // As in a Scheme property list, the first of two equal keys counts.
  const std::string_view name = text(key);
  auto is_taken = store_->config_digests[SeededHash()(name) % store_->config_digests.size()];
  if (is_taken && config(name) != Value()) return;
  is_taken = true;
  if (store_->config.size() == kMostKeys) {
    throw Error(413, "config-too-large", fmt::format("`config` has over {} keys", kMostKeys));
  }
  constexpr std::size_t kUsualKeys = 42;
  store_->config.reserve(kUsualKeys);
  store_->config.emplace_back(name, value);
}

Value Program::config(std::string_view key) const {
  const auto found = std::ranges::find(store_->config, key, &Config::value_type::first);
  return found != store_->config.end() ? found->second : Value();
}

void Program::reserve(std::size_t nodes, std::size_t slots) {
  nodes_.reserve(nodes);
  slots_.reserve(slots);
  store_->items.reserve(nodes / 2);
  constexpr std::size_t kNodesPerSymbol = 16;
  constexpr std::size_t kMostExpected = 1 << 15;  // names repeat more in a larger program
  store_->symbol_numbers->reserve(std::min(nodes / kNodesPerSymbol, kMostExpected));
}

void Program::forget_nodes() {
  nodes_.truncate(0);
  slots_.truncate(0);
  next_growth_check_ = 0;
}

void Program::expect_nodes(std::size_t count) const {
  if (nodes_.size() + count <= most_nodes(limits())) return;
  throw Error(
      413, "too-many-nodes",
      fmt::format("the program has more than {} nodes (--max-nodes)", most_nodes(limits())));
}

[[gnu::noinline]] void Program::check_growth() {
  constexpr std::size_t kInterval = 4096;
  expect_nodes(1);
  if (!nodes_.empty()) store_->deadline.check();
  next_growth_check_ = std::min(nodes_.size() + kInterval, most_nodes(limits()));
}

[[gnu::noinline]] void Program::journal(Edit edit) { edits_.push_back(edit); }

Node Program::make(const ClassInfo& info) {
  const NodeId id = add_row(info);
  // A fixed size needs no call, and the pool's padding makes it safe.
  constexpr std::size_t kUsual = Buffer::kPadding / sizeof(Value);
  std::fill_n(slots(id), kUsual, Value());
  if (info.fields.size() > kUsual) std::fill_n(slots(id), info.fields.size(), Value());
  return {*this, id};
}

void Program::reset_row(NodeId id, const ClassInfo& info) {
  nodes_[id] = {static_cast<std::uint32_t>(slots_.size()), static_cast<std::uint16_t>(info.index),
                info.kind};
  std::fill_n(slots_.extend(info.fields.size()), info.fields.size(), Value());
}

[[gnu::noinline]] const ClassInfo& Program::class_info(Class kind) const {
  const ClassInfo* info = table_->find(kind);
  if (info == nullptr) {
    throw Error(422, "bad-graph",
                fmt::format("hopc {} has no class {}", name_of(release()), name_of(kind)));
  }
  return *info;
}

[[gnu::flatten]] Node Program::make(Class kind, Fields fields) {
  const ClassInfo* const known = table_->find(kind);
  const ClassInfo& info = known != nullptr ? *known : class_info(kind);
  const Node node = make(info);
  Value* const row = slots(node.id());
  for (const auto& [field, value] : fields) {
    const std::uint8_t slot = info.slot_of(field);
    if (slot == ClassInfo::kNoSlot) node.set(field, value);  // raises, naming the field
    row[slot] = value;
  }
  return node;
}

std::string_view Program::copy_text(std::string_view text) {
  // They grow, as the allocator has small blocks at hand.
  constexpr std::size_t kSizes[] = {900, 4 << 10, 16 << 10};
  if (store_->text_chunks.empty() ||
      store_->text_chunks.back().capacity() - store_->text_chunks.back().size() <= text.size()) {
    const std::size_t usual = kSizes[std::min(store_->text_chunks.size(), std::size(kSizes) - 1)];
    store_->text_chunks.emplace_back().reserve(std::max(usual, text.size() + 1));
  }
  Buffer& chunk = store_->text_chunks.back();
  const char* const start = chunk.data() + chunk.size();
  chunk.append(text);
  return {start, text.size()};
}

Value Program::keep_text(Kind kind, std::string_view text) {
  const Value value(kind, checked_index(store_->texts.size()));
  store_->texts.push_back(copy_text(text));
  return value;
}

Value Program::string(Buffer text) {
  const Value value(Kind::string, checked_index(store_->texts.size()));
  store_->texts.push_back(text.padded_view());
  store_->text_chunks.push_back(std::move(text));
  return value;
}

Value Program::find_symbol(std::string_view name) const {
  return store_->symbol_numbers->find(SymbolNumbers::Name(name));
}

Value Program::symbol(std::string_view name) {
  SymbolNumbers::Name hashed(name);
  if (const Value found = store_->symbol_numbers->find(hashed); found != Value()) return found;
  const std::uint32_t number = checked_index(store_->symbols.size());
  store_->symbols.push_back(copy_text(name));
  hashed.text = store_->symbols.back();
  store_->symbol_numbers->add(hashed, number);
  return {Kind::symbol, number};
}

std::uint32_t Program::keep_wide(std::uint64_t bits) {
  store_->wide.push_back(bits);
  return checked_index(store_->wide.size() - 1);
}

Value Program::real(double number) {
  return {Kind::real, keep_wide(std::bit_cast<std::uint64_t>(number))};
}

Value Program::tagged(Kind kind, std::int64_t number) {
  return {kind, number == 0 ? 0 : keep_wide(number)};
}

Value Program::position(std::string_view file, std::int64_t offset) {
  if (file == store_->file && offset >= 0 && offset < Value::kPayloadLimit) {
    return {Kind::position, static_cast<std::uint32_t>(offset)};
  }
  const std::uint32_t index = keep_wide(symbol(file).payload());
  keep_wide(offset);
  return Value::wide(Kind::position, index);
}

Value* Program::start_list(std::size_t size, Value& list) {
  checked_index(store_->items.size() + size);
  list = Value(Kind::list, store_->items.size());
  Value* const length = store_->items.extend(size + 1);
  *length = Value(Kind::integer, size);
  return length + 1;
}

Value Program::list(std::span<const Value> items) {
  Value list = Value::empty_list();
  if (items.empty()) return list;
  // The items may be those of another list, which growing the pool would move.
  const bool own = items.data() >= store_->items.begin() && items.data() < store_->items.end();
  const std::size_t from = own ? items.data() - store_->items.begin() : 0;
  Value* const first = start_list(items.size(), list);
  std::copy_n(own ? &store_->items[from] : items.data(), items.size(), first);
  return list;
}

Value Program::list(std::span<const Node> items) {
  Value list = Value::empty_list();
  if (!items.empty()) std::copy(items.begin(), items.end(), start_list(items.size(), list));
  return list;
}

void Program::fill_item(Value list, std::size_t index, Value item) {
  store_->items[list.payload() + 1 + index] = item;
  ++revision_;
}

std::int64_t Program::integer_of(Value value) const {
  if (value.is(Kind::integer) && !value.is_wide()) return value.small_integer();
  if (value.kind() < Kind::u32 || value.kind() > Kind::integer) refuse(value, "an integer");
  return static_cast<std::int64_t>(store_->wide[value.payload()]);
}

double Program::number_of(Value value) const {
  if (value.is(Kind::real)) return std::bit_cast<double>(store_->wide[value.payload()]);
  if (value.is(Kind::opaque)) refuse(value, "a number");
  return static_cast<double>(integer_of(value));
}

bool Program::equal(Value left, Value right) const {
  std::vector<std::pair<Value, Value>> pending;
  for (;;) {
    if (left.kind() != right.kind()) return false;
    if (left == right) {
      // Nothing to look into.
    } else if (left.is(Kind::list)) {
      const auto lefts = item_span(left);
      const auto rights = item_span(right);
      if (lefts.size() != rights.size()) return false;
      for (std::size_t index = 0; index < lefts.size(); ++index) {
        if (lefts[index] != rights[index]) pending.emplace_back(lefts[index], rights[index]);
      }
    } else if (left.is(Kind::string) || left.is(Kind::big)) {
      if (text(left) != text(right)) return false;
    } else if (left.is(Kind::position)) {
      const Position one = position_of(left);
      const Position other = position_of(right);
      if (one.offset != other.offset || one.file != other.file) return false;
    } else if (left.is(Kind::real)) {
      if (store_->wide[left.payload()] != store_->wide[right.payload()]) return false;
    } else if (left.kind() < Kind::u32 || integer_of(left) != integer_of(right)) {
      return false;
    }
    if (pending.empty()) return true;
    std::tie(left, right) = pending.back();
    pending.pop_back();
  }
}

std::optional<Place> Program::place(Value position) {
  if (!position.is(Kind::position)) return std::nullopt;
  const Position found = position_of(position);
  Place place{std::string(found.file), static_cast<std::size_t>(std::max(found.offset, 0L))};
  if (found.in_main_file && store_->source && place.offset <= store_->source->size()) {
    const LineIndex::Point point = lines().point(place.offset);
    place.line = point.line + 1;
    place.column = point.column + 1;
    place.excerpt = lines().excerpt(place.offset);
  }
  return place;
}

std::optional<Place> Program::place(Node node) {
  return node.has(Field::loc) ? place(node.loc()) : std::nullopt;
}

void Program::annotate(Node node, std::string name, Value value) {
  annotations_[{node.id(), std::move(name)}] = value;
}

Value Program::annotation(Node node, std::string name) const {
  const auto found = annotations_.find({node.id(), std::move(name)});
  return found != annotations_.end() ? found->second : Value();
}

}  // namespace hopstage
