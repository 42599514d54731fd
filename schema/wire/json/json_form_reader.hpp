// Reads the strict JSON form, into an empty program or over the one that it was written from.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <string_view>
#include <vector>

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
  // Members come in any order, so a node's fields wait until all ids and the classes are known.
  struct Entry {
    std::int64_t id = -1;
    Value class_name;
    const char* start = nullptr;
    const char* fields = nullptr;
  };

  void take_node();
  NodeId place_node(const Entry& entry);
  NodeId node_of(std::int64_t id) const;
  void read_fields(Node node);
  void read_annotations();

  Scanner& in_;
  Program& program_;
  TaggedReader values_;
  std::vector<Entry> entries_;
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
