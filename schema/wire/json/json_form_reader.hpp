// Reads the strict JSON form, into an empty program or over the one that it was written from.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <span>
#include <string_view>

#include "schema/base/symbol_table.hpp"
#include "schema/wire/text/tagged_value.hpp"

namespace hopstage::wire {

class JsonFormReader {
 public:
  JsonFormReader(Scanner& scanner, Program& program);

  // The scanner is at a member's value. False, with nothing read, if the form has no such member.
  bool take(std::string_view key);
  bool has_nodes() const { return has_nodes_; }
  void finish();

 private:
  // Members come in any order, so the text is read once, into these, and they wait until all ids
  // and the classes are known. Until then, a node in a value is an index into `mentions_`.
  struct Entry {
    std::int64_t id = -1;
    Value class_name;
    const char* start = nullptr;
    std::size_t fields_end = 0;  // in `fields_`
    NodeId node = 0;
  };
  struct GivenField {
    Value name;  // an integer for a Field, and otherwise a string
    Value value;
    const char* start;
  };
  struct Mention {
    std::int64_t id;
    const char* start;
  };

  void take_node();
  void take_field(std::string_view name);
  NodeId place_node(const Entry& entry);
  NodeId node_of(std::int64_t id) const;
  Value with_nodes(Value value);
  void set_fields(Node node, std::span<const GivenField> fields);
  void read_annotations();

  Scanner& in_;
  Program& program_;
  TaggedReader values_;
  std::optional<WordCache> field_names_;
  Pool<Entry> entries_;
  Pool<GivenField> fields_;
  Pool<Mention> mentions_;
  boost::unordered_flat_map<std::int64_t, NodeId, SeededHash> nodes_;
  std::optional<std::int64_t> root_;
  const char* annotations_ = nullptr;
  std::size_t known_count_;  // the nodes that the program had before
  Phase phase_ = Phase::syntax;
  bool is_written_ = false;
  bool has_nodes_ = false;
  bool has_classes_ = false;
};

}  // namespace hopstage::wire
