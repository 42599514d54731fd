#include "schema/wire/json/json_form_reader.hpp"

#include <fmt/core.h>

#include <boost/container/small_vector.hpp>

#include "schema/base/text.hpp"
#include "schema/wire/graph/graph_reader.hpp"

namespace hopstage::wire {

JsonFormReader::JsonFormReader(Scanner& scanner, Program& program)
    : in_(scanner),
      program_(program),
      values_(scanner, program),
      known_count_(program.node_count()) {}

bool JsonFormReader::take(std::string_view key) {
  const bool empty = program_.node_count() == 0;
  if (key == "nodes") {
    has_nodes_ = true;
    constexpr std::size_t kAsForSourceOf = 32 << 10;  // there are about 200 names
    field_names_.emplace(kAsForSourceOf);
    values_.map_nodes([this](std::int64_t id) {
      if (mentions_.size() == Value::kPayloadLimit) in_.fail("the form names too many nodes");
      mentions_.push_back({id, in_.next});
      return mentions_.size() - 1;
    });
    in_.items([&] { take_node(); });
  } else if (key == "root") {
    root_ = in_.integer();
  } else if (key == "annotations") {
    annotations_ = in_.next;
    in_.skip_value();
  } else if (key == "hopstage") {
    if (in_.integer() != 1) in_.fail("this server reads version 1 of the JSON form");
  } else if (key == "tree") {
    const std::string_view name = in_.string();
    if (name != "written" && name != "hopc") in_.fail(R"(`tree` is "written" or "hopc")");
    if (!empty && name != name_of(program_.tree())) in_.fail("`tree` must stay as it came");
    is_written_ = name == "written";
  } else if (key == "phase" && empty) {
    const std::string_view name = in_.string();
    if (name != "syntax" && name != "symbol") in_.fail(R"(`phase` is "syntax" or "symbol")");
    phase_ = name == "symbol" ? Phase::symbol : Phase::syntax;
  } else if (key == "file" && empty) {
    program_.set_file(values_.text());
  } else if (key == "classes" && empty) {
    program_.set_classes(read_class_table(in_));
    has_classes_ = true;
  } else if (key == "release" && empty) {
    const std::string_view name = in_.string();
    if (name != "3.3" && name != "3.7") in_.fail(R"(`release` is "3.3" or "3.7")");
    const Release release = name == "3.3" ? Release::hopc_3_3 : Release::hopc_3_7;
    if (!has_classes_) program_.set_classes(ClassTable::of(release));
  } else {
    return false;
  }
  return true;
}

void JsonFormReader::take_node() {
  in_.peek();
  Entry entry{.start = in_.next};
  bool has_fields = false;
  in_.members([&](std::string_view key) {
    if (key == "id") {
      entry.id = in_.integer();
    } else if (key == "class") {
      entry.class_name = program_.symbol(in_.string());
    } else if (key == "fields") {
      has_fields = true;
      in_.members([&](std::string_view name) { take_field(name); });
    } else if (key == "span" || key == "name_span" || key == "binding") {
      in_.skip_value();
    } else {
      in_.fail(fmt::format("a node has `id`, `class` and `fields`, not {}", quoted_excerpt(key)));
    }
  });
  if (entry.id < 0 || entry.class_name == Value() || !has_fields) {
    in_.next = entry.start;
    in_.fail("a node needs an `id` from 0 up, a `class` and `fields`");
  }
  entry.fields_end = fields_.size();
  program_.expect_nodes(entries_.size() - std::min(entries_.size(), known_count_));
  entries_.push_back(entry);
}

void JsonFormReader::take_field(std::string_view name) {
  const auto identify = [&] {
    const Field known = field_named(name);
    return known != Field::Unknown && name_of(known) == name
               ? program_.integer(static_cast<int>(known))
               : program_.string(name);
  };
  // A name with escapes is not in the text, and so has no padding.
  const bool is_in_text = name.data() > in_.text().data() && name.data() < in_.next;
  const Value identity = is_in_text ? field_names_->find_or(name, identify) : identify();
  const char* const start = in_.next;
  fields_.push_back({identity, values_.read(), start});
}

NodeId JsonFormReader::place_node(const Entry& entry) {
  const std::string_view name = program_.text(entry.class_name);
  if (static_cast<std::size_t>(entry.id) < known_count_ &&
      Node(program_, entry.id).info().name == name) {
    return entry.id;
  }
  const ClassInfo* info = program_.classes().find(name);
  if (info == nullptr) {
    const std::string table = program_.tree() == TreeKind::written
                                  ? "the written tree"
                                  : fmt::format("hopc {}", name_of(program_.release()));
    in_.fail(fmt::format("{} has no class {}. {}", table, quoted_excerpt(name),
                         suggest_nearest_named(name, program_.classes().classes())));
  }
  return program_.make(*info).id();
}

NodeId JsonFormReader::node_of(std::int64_t id) const {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) in_.fail(fmt::format("`nodes` has no node with id {}", id));
  return found->second;
}

// Recurses as far as lists nest, which is limited.
Value JsonFormReader::with_nodes(Value value) {
  if (value.is(Kind::node)) {
    in_.next = mentions_[value.payload()].start;
    return {Kind::node, node_of(mentions_[value.payload()].id)};
  }
  if (!value.is(Kind::list) || value == Value::empty_list()) return value;
  // A copy, since filling a list in place would count as an edit.
  const std::span<const Value> given = program_.item_span(value);
  boost::container::small_vector<Value, 16> items(given.begin(), given.end());
  for (Value& item : items) item = with_nodes(item);
  return program_.list(std::span<const Value>(items.data(), items.size()));
}

void JsonFormReader::set_fields(Node node, std::span<const GivenField> fields) {
  const ClassInfo& info = node.info();
  std::uint64_t given = 0;
  for (const GivenField& field : fields) {
    const bool is_known = field.name.is(Kind::integer);
    const Field known = is_known ? static_cast<Field>(field.name.small_integer()) : Field::Unknown;
    const std::size_t slot =
        is_known ? info.slot_of(known) : info.slot_named(program_.text(field.name));
    if (slot == ClassInfo::kNoSlot) {
      const std::string_view name = is_known ? name_of(known) : program_.text(field.name);
      in_.next = field.start;
      in_.fail(fmt::format("a {} has no field {}. {}", info.name, quoted_excerpt(name),
                           suggest_nearest_named(name, info.fields)));
    }
    const Value value = with_nodes(field.value);
    const Value held = node.get_slot(slot);
    if (value != held && !program_.equal(value, held)) node.set_slot(slot, value);
    given |= std::uint64_t{1} << slot;
  }
  // A field that is left out takes its default, unless only hopc can work that out.
  for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
    const FieldInfo& field = info.fields[slot];
    const bool computed = field.has_default && field.default_value == Value();
    if ((given >> slot & 1U) == 0 && !computed && node.get_slot(slot) != field.default_value) {
      node.set_slot(slot, field.default_value);
    }
  }
}

void JsonFormReader::read_annotations() {
  in_.next = annotations_;
  in_.items([&] {
    in_.expect('[');
    const Node node(program_, node_of(in_.integer()));
    in_.expect(',');
    std::string name(values_.text());
    in_.expect(',');
    program_.annotate(node, std::move(name), values_.read());
    in_.expect(']');
  });
}

void JsonFormReader::finish() {
  if (!has_nodes_ || !root_) in_.fail("the JSON form needs `nodes` and `root`");
  if (known_count_ == 0 && is_written_) {
    program_.set_classes(ClassTable::written(program_.shared_classes()));
    program_.set_phase(phase_);
  }
  nodes_.reserve(entries_.size());
  for (Entry& entry : entries_) {
    in_.next = entry.start;
    entry.node = place_node(entry);
    if (!nodes_.emplace(entry.id, entry.node).second) {
      in_.fail(fmt::format("two nodes have the id {}", entry.id));
    }
  }
  for (const GivenField* first = fields_.begin(); const Entry& entry : entries_) {
    const GivenField* const end = fields_.begin() + entry.fields_end;
    set_fields(Node(program_, entry.node), {std::exchange(first, end), end});
  }
  values_.map_nodes([this](std::int64_t id) { return node_of(id); });
  if (annotations_ != nullptr) read_annotations();

  in_.next = in_.text().data();
  const Node root(program_, node_of(*root_));
  if (!root.is(Class::J2SProgram)) in_.fail("`root` is not a J2SProgram");
  if (known_count_ != 0 && root != program_.root()) in_.fail("`root` must stay the same node");
  program_.set_root(root);
}

}  // namespace hopstage::wire
