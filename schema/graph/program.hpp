// A program: the graph of its nodes, in an arena that one request owns.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/base/error.hpp"
#include "schema/base/limits.hpp"
#include "schema/base/pool.hpp"
#include "schema/base/value.hpp"
#include "schema/classes/class_table.hpp"

namespace hopstage {

class LineIndex;
class Node;
class Program;
class SymbolNumbers;
struct SourceRecord;

// How the program arrived, and so how it is answered.
enum class Dialect : std::uint8_t { url, graph, json, source };

// How far hopc's driver had come. Source counts as `syntax`.
enum class Phase : std::uint8_t {
  syntax,  // every name is a J2SUnresolvedRef
  symbol,  // uses point at their declarations
  later,   // there is no written tree for it
};

enum class FileKind : std::uint8_t {
  unknown,  // source before it is parsed, and a request whose name does not say
  module,
  commonjs,  // the body of a function, so it may `return`
  script,    // a classic one, as in a <script> tag
};

struct Position {
  std::string_view file;
  std::int64_t offset;  // in bytes, from 0
  bool in_main_file;
};

// A list, read as Values or as Nodes. Lists never change, so it stays valid through edits.
template <class Item>
class ListOf {
 public:
  class iterator;

  ListOf(Program* program, std::uint32_t first, std::uint32_t size)
      : program_(program), first_(first), size_(size) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  // Raises `bad-graph` if there is no such item, or if a Node is wanted and it is not one.
  Item operator[](std::size_t index) const;
  Item front() const { return (*this)[0]; }
  Item back() const { return (*this)[size() - 1]; }
  iterator begin() const { return {*this, 0}; }
  iterator end() const { return {*this, size_}; }
  std::vector<Item> to_vector() const { return std::vector<Item>(begin(), end()); }

 private:
  Program* program_;
  std::uint32_t first_;
  std::uint32_t size_;
};

using List = ListOf<Value>;
using NodeList = ListOf<Node>;

// A handle, cheap to copy. Two fields share a node when they hold the same id. The typed readers
// raise `bad-graph` (422) when the field is missing or holds something else, so a stage need not
// distrust its input. On a null Node, `is` and `has` are false, and reading a field raises.
class Node {
 public:
  Node() = default;
  Node(Program& program, NodeId id) : program_(&program), id_(id) {}

  explicit operator bool() const { return program_ != nullptr; }
  // A null Node becomes `false`, which is how hopc spells "none".
  operator Value() const {  // NOLINT(google-explicit-constructor)
    return program_ != nullptr ? Value(Kind::node, id()) : Value::boolean(false);
  }
  bool operator==(const Node&) const = default;

  NodeId id() const { return static_cast<NodeId>(id_); }
  Program& program() const { return *program_; }
  const ClassInfo& info() const;
  // Its class, for a switch; for a class that we do not know, the nearest ancestor that we do.
  Class kind() const;
  // True for subclasses too.
  [[gnu::always_inline]] bool is(Class ancestor) const {
    return program_ != nullptr && info().is(ancestor);
  }
  [[gnu::always_inline]] bool has(Field field) const {
    return program_ != nullptr && info().slot_of(field) != ClassInfo::kNoSlot;
  }

  // The field's value, or its default if it is unset.
  [[gnu::always_inline]] Value get(Field field) const { return get_slot(slot_of(field)); }
  Node child(Field field) const;
  // Null unless the class has the field and it holds a node. Either reader follows references.
  Node optional(Field field) const;
  NodeList children(Field field) const;
  List list(Field field) const;
  std::string_view text(Field field) const;  // of a symbol, a string or a BigInt
  std::int64_t integer(Field field) const;
  // As Scheme tests it.
  [[gnu::always_inline]] bool flag(Field field) const { return !get(field).is_false(); }
  [[gnu::always_inline]] Value loc() const { return get(Field::loc); }

  [[gnu::always_inline]] void set(Field field, Value value) const {
    set_slot(slot_of(field), value);
  }

  // By index into info().fields, for code that treats every field alike.
  Value get_slot(std::size_t slot) const;
  void set_slot(std::size_t slot, Value value) const;

 private:
  std::size_t slot_of(Field field) const;
  // Static, as a Node whose address is taken lives in memory, and each copy of it then stalls.
  [[noreturn, gnu::cold]] static void refuse(Node node, Field field, std::string_view wanted);

  Program* program_ = nullptr;
  std::size_t id_ = 0;  // a whole word, or each copy would mask the padding beside it
};

class Program {
 public:
  using Fields = std::initializer_list<std::pair<Field, Value>>;
  using Annotations = std::map<std::pair<NodeId, std::string>, Value>;
  using Config = std::vector<std::pair<std::string_view, Value>>;
  struct Edit {
    NodeId node;
    std::uint32_t slot;
    Value before;
  };

  // Empty, with the classes of hopc 3.7.
  explicit Program(const Limits& limits = {}, const Deadline& deadline = {});
  // Empty, with the request and the values of another: a Value that holds no node suits both.
  Program(Program& sibling, std::shared_ptr<const ClassTable> table);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // The request.
  Node root() { return {*this, root_}; }
  Dialect dialect() const { return store_->dialect; }
  const ClassTable& classes() const { return *table_; }
  const std::shared_ptr<const ClassTable>& shared_classes() const { return table_; }
  const ClassInfo& class_info(Class kind) const;  // raises if this release lacks the class
  TreeKind tree() const { return table_->tree(); }
  Phase phase() const { return store_->phase; }
  Release release() const { return table_->release(); }
  std::string_view file() const { return store_->file; }
  FileKind kind() const { return store_->kind; }
  // Followed by Buffer::kPadding zero bytes. Absent in the URL dialect.
  std::optional<std::string_view> source() const { return store_->source; }
  const LineIndex& lines();  // of the source, or of no text
  const Config& config() const { return store_->config; }
  Value config(std::string_view key) const;  // such as ":optim"; unset if absent
  const Limits& limits() const { return store_->limits; }
  const Deadline& deadline() const { return store_->deadline; }

  // Nodes. Ids are dense, and a node that no field holds any more keeps its id.
  std::size_t node_count() const { return nodes_.size(); }
  Node node(Value value) { return value.is(Kind::node) ? Node(*this, value.payload()) : Node(); }
  // Fields that are not given stay unset. Raises if this release lacks the class or a field.
  Node make(Class kind, Fields fields = {});
  Node make(const ClassInfo& info);
  // Raises `too-many-nodes` now, if it would be raised while so many more are made.
  void expect_nodes(std::size_t count) const;

  // Making values. Text is copied, and views of it last as long as the program.
  Value symbol(std::string_view name);
  Value string(std::string_view text) { return keep_text(Kind::string, text); }
  Value string(Buffer text);  // takes it over
  Value big(std::string_view digits) { return keep_text(Kind::big, digits); }
  Value integer(std::int64_t number);
  Value real(double number);
  Value tagged(Kind kind, std::int64_t number);  // u32, i32 or opaque
  Value position(std::int64_t offset);           // in the main file
  Value position(std::string_view file, std::int64_t offset);
  Value list(std::span<const Value> items);
  Value list(std::span<const Node> items);
  Value list(std::initializer_list<Value> items) { return list({items.begin(), items.size()}); }

  // Reading values. Each raises `bad-graph` for a value of another kind.
  std::string_view text(Value value) const;    // symbol, string or big
  std::int64_t integer_of(Value value) const;  // integer, u32, i32 or opaque
  double number_of(Value value) const;         // real, integer, u32 or i32
  Position position_of(Value value) const;
  List items(Value value) { return list_of<Value>(value); }
  // Valid only until the next list is made.
  std::span<const Value> item_span(Value list) const;
  // By content; nodes are equal only to themselves.
  bool equal(Value left, Value right) const;
  Value find_symbol(std::string_view name) const;  // unset if nothing has that name
  std::size_t symbol_count() const { return store_->symbols.size(); }

  // For errors and messages. Empty if the value or node has no position.
  std::optional<Place> place(Value position);
  std::optional<Place> place(Node node);

  // Notes that one stage leaves on nodes for later ones. They never reach hopc.
  void annotate(Node node, std::string name, Value value);
  Value annotation(Node node, std::string name) const;  // unset if absent
  const Annotations& annotations() const { return annotations_; }

  // What has changed since seal().
  std::size_t original_count() const { return original_count_; }
  bool is_new(Node node) const { return node.id() >= original_count_; }
  const std::vector<Edit>& edits() const { return edits_; }  // to original nodes, oldest first
  std::uint64_t revision() const { return revision_; }       // rises with every set

  // For readers and writers.
  void set_classes(std::shared_ptr<const ClassTable> table);
  void set_dialect(Dialect dialect) { store_->dialect = dialect; }
  void set_phase(Phase phase) { store_->phase = phase; }
  // Null until the parser or source_record() has made it.
  const SourceRecord* record() const { return record_.get(); }
  void set_record(std::shared_ptr<const SourceRecord> record) { record_ = std::move(record); }
  void set_file(std::string_view name);
  void set_kind(FileKind kind) { store_->kind = kind; }
  void set_source(std::string_view text);
  void set_root(Node root) { root_ = root.id(); }
  void set_config(Value key, Value value);
  // Ends the reading: what happens from now on is an edit.
  void seal() { original_count_ = nodes_.size(); }
  // Guesses of the final sizes, which save copying.
  void reserve(std::size_t nodes, std::size_t slots);
  // To read the request again.
  void forget_nodes();
  // A node whose slots the caller fills. With no `kind`, set_classes must follow.
  NodeId add_row(std::uint32_t class_index, std::size_t slot_count, Class kind = Class::Unknown);
  NodeId add_row(const ClassInfo& info) {
    return add_row(info.index, info.fields.size(), info.kind);
  }
  std::uint32_t class_index(NodeId id) const { return nodes_[id].class_index; }
  // Gives a node another class, and all its fields unset. It is not an edit: call it before seal().
  void reset_row(NodeId id, const ClassInfo& info);
  // With unset fields as they are. Valid only until the next node is made.
  Value* slots(std::size_t id) { return &slots_[nodes_[id].first_slot]; }
  // A parsed tree lies in the order of its text, so one who walks it will soon want what follows.
  void prefetch_after(NodeId id) {
    constexpr std::size_t kAhead = 96;
    constexpr std::size_t kPerLine = 64 / sizeof(Value);
    if (id + 2 * kAhead >= nodes_.size()) return;
    __builtin_prefetch(&nodes_[id + 2 * kAhead]);
    const Value* const ahead = slots(id + kAhead);
    for (std::size_t line = 0; line < 3; ++line) __builtin_prefetch(ahead + line * kPerLine);
  }
  // For a node that will soon be read, with its last children, which lie just before it.
  void prefetch(NodeId id) {
    constexpr std::size_t kPerLine = 64 / sizeof(Value);
    const std::size_t first = nodes_[id].first_slot;
    for (std::size_t line = 0; line < 3; ++line)
      __builtin_prefetch(&slots_[first - std::min(first, line * kPerLine)]);
  }
  // Overwrites an item of a list that the caller has just made and nothing else holds.
  void fill_item(Value list, std::size_t index, Value item);

 private:
  friend class Node;
  template <class Item>
  friend class ListOf;

  struct Row {
    std::uint32_t first_slot;
    std::uint16_t class_index;
    Class kind;  // of that class, for the commonest question
  };

  template <class Item>
  ListOf<Item> list_of(Value value);
  std::string_view copy_text(std::string_view text);
  Value keep_text(Kind kind, std::string_view text);
  std::uint32_t keep_wide(std::uint64_t bits);
  Value* start_list(std::size_t size, Value& list);
  void check_growth();
  void journal(Edit edit);
  [[noreturn, gnu::cold]] static void refuse(Value found, std::string_view wanted);

  // The request and the values, which hopc's graph and the written tree share.
  struct Store {
    Pool<Value> items;  // each list is its length, then its items
    Pool<std::string_view> texts;
    Pool<std::string_view> symbols;
    Pool<std::uint64_t> wide;
    std::vector<Buffer> text_chunks;
    std::unique_ptr<SymbolNumbers> symbol_numbers;
    std::unique_ptr<LineIndex> lines;
    Config config;
    std::bitset<256> config_digests;  // of its keys, so that most need no search
    Buffer source_bytes;
    std::optional<std::string_view> source;
    std::string_view file;
    Limits limits;
    Deadline deadline;
    Dialect dialect = Dialect::source;
    Phase phase = Phase::syntax;
    FileKind kind = FileKind::unknown;
  };

  Pool<Row> nodes_;
  Pool<Value> slots_;
  std::shared_ptr<Store> store_;
  const ClassInfo* infos_ = nullptr;
  std::size_t next_growth_check_ = 0;
  std::size_t original_count_ = 0;
  std::uint64_t revision_ = 0;
  std::vector<Edit> edits_;
  std::shared_ptr<const ClassTable> table_;
  std::shared_ptr<const SourceRecord> record_;
  Annotations annotations_;
  NodeId root_ = 0;
};

// "a symbol", "a J2SRef": for messages.
std::string describe(Program& program, Value value);

}  // namespace hopstage

#include "schema/graph/program_inline.hpp"
