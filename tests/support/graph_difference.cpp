#include "tests/support/graph_difference.hpp"

#include <fmt/core.h>

#include <deque>
#include <unordered_map>

namespace hopstage::testing {
namespace {

std::string_view without_generated_number(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (const std::string_view generated : {"%obj", "%tmp", "%dots", "%hole", "%i", "__with", "g"}) {
    if (stem == generated) return stem;
  }
  return name;
}

// Everything but nodes and lists.
std::string spell(Program& program, Value value) {
  switch (value.kind()) {
    case Kind::symbol:
      return fmt::format("'{}", without_generated_number(program.text(value)));
    case Kind::string:
      return fmt::format("\"{}\"", program.text(value));
    case Kind::big:
      return fmt::format("{}n", program.text(value));
    case Kind::real:
      return fmt::format("float {}", program.number_of(value));
    case Kind::integer:
    case Kind::u32:
    case Kind::i32:
      return fmt::format("{} {}", describe(program, value), program.integer_of(value));
    case Kind::position:
      return fmt::format("@{}", program.position_of(value).offset);
    case Kind::list:
      return fmt::format("a list of {}", program.items(value).size());
    default:
      return describe(program, value);
  }
}

class Comparison {
 public:
  Comparison(Node expected, Node actual)
      : expected_(&expected.program()), actual_(&actual.program()) {
    first_difference_ = compare(expected, actual);
  }

  std::string run(const Ignored& ignored) {
    if (!first_difference_.empty()) return first_difference_;
    for (; !pending_.empty(); pending_.pop_front()) {
      const auto [expected, actual] = pending_.front();
      const std::vector<FieldInfo>& fields = expected.info().fields;
      for (std::size_t slot = 0; slot < fields.size(); ++slot) {
        if (fields[slot].known == Field::key && expected.is(Class::J2SDecl)) continue;
        if (ignored && ignored(expected, fields[slot])) continue;
        const std::string found = compare(expected.get_slot(slot), actual.get_slot(slot));
        if (found.empty()) continue;
        return fmt::format("{}.{} {}: {}", expected.info().name, fields[slot].name,
                           expected.has(Field::loc) ? spell(*expected_, expected.loc()) : "",
                           found);
      }
    }
    return {};
  }

 private:
  std::string compare(Value expected, Value actual) {
    if (expected.is(Kind::opaque)) return {};
    const std::string wanted = spell(*expected_, expected);
    const std::string found = spell(*actual_, actual);
    if (wanted != found) return fmt::format("expected {}, found {}", wanted, found);
    if (expected.is(Kind::node)) {
      const auto [forward, is_new] = partners_.emplace(expected.payload(), actual.payload());
      const auto backward = reverse_partners_.emplace(actual.payload(), expected.payload()).first;
      if (forward->second != actual.payload() || backward->second != expected.payload()) {
        return fmt::format("{} is shared differently", wanted);
      }
      if (is_new) pending_.emplace_back(expected_->node(expected), actual_->node(actual));
    } else if (expected.is(Kind::list)) {
      const List items = expected_->items(expected);
      for (std::size_t index = 0; index < items.size(); ++index) {
        std::string inner = compare(items[index], actual_->items(actual)[index]);
        if (!inner.empty()) return inner;
      }
    }
    return {};
  }

  Program* expected_;
  Program* actual_;
  std::unordered_map<NodeId, NodeId> partners_;
  std::unordered_map<NodeId, NodeId> reverse_partners_;
  std::deque<std::pair<Node, Node>> pending_;
  std::string first_difference_;
};

}  // namespace

std::string graph_difference(Node expected, Node actual, const Ignored& ignored) {
  return Comparison(expected, actual).run(ignored);
}

}  // namespace hopstage::testing
