// The walk that lifts, and the rows that it works on.

#include "schema/hopc/lift.hpp"

#include <algorithm>

#include "schema/graph/reachable.hpp"
#include "schema/hopc/lifter.hpp"

namespace hopstage {
namespace hopc {

using enum Class;

Lifter::Lifter(Program& graph, Program& tree, Origins& origins)
    : graph_(graph),
      tree_(tree),
      origins_(origins),
      traits_(traits_of(graph.release())),
      optional_operator_(graph.find_symbol("?.")) {}

// Most classes have the same fields in both trees, or gain some at the end.
void Lifter::copy_rows() {
  enum class Layout : std::uint8_t { unknown, extended, rearranged };
  std::vector<Layout> layouts(graph_.classes().classes().size());
  constexpr std::size_t kSlotsPerNode = 9;
  tree_.reserve(graph_.node_count() + graph_.node_count() / 8, graph_.node_count() * kSlotsPerNode);
  for (NodeId id = 0; id < graph_.node_count(); ++id) {
    const ClassInfo& from = Node(graph_, id).info();
    const ClassInfo& to = tree_.classes().classes()[from.index];
    const std::size_t count = from.fields.size();
    Layout& layout = layouts[from.index];
    if (layout == Layout::unknown) {
      layout = Layout::extended;
      for (std::size_t slot = 0; slot < count; ++slot) {
        if (slot_like(from.fields[slot], to) != slot) layout = Layout::rearranged;
      }
    }
    Value* const row = tree_.slots(tree_.make(to).id());
    const Value* const values = graph_.slots(id);
    if (layout == Layout::extended) {
      std::copy_n(values, count, row);
      continue;
    }
    for (std::size_t slot = 0; slot < count; ++slot) {
      const std::uint8_t place = slot_like(from.fields[slot], to);
      if (place != ClassInfo::kNoSlot) row[place] = values[slot];
    }
  }
}

void Lifter::run() {
  constexpr NodeId kEndOfFrame = UINT32_MAX;
  copy_rows();
  tree_.set_root(Node(tree_, graph_.root().id()));
  frames_.push_back({.resolved = graph_.phase() == Phase::symbol});
  pending_.push_back(tree_.root().id());
  while (!pending_.empty()) {
    const NodeId id = pending_.back();
    pending_.pop_back();
    if (id == kEndOfFrame) {
      close_frame();
      continue;
    }
    const Node node(tree_, id);
    if (marked(node, Mark::seen)) continue;
    mark(node, Mark::seen);
    if (enter(node)) pending_.push_back(kEndOfFrame);
    for (const std::uint8_t slot : node.info().walked_slots) {
      for_each_node(tree_, tree_.slots(id)[slot], [&](NodeId child) { pending_.push_back(child); });
    }
  }
}

// True if it opened a frame.
bool Lifter::enter(Node node) {
  if (node == tree_.root()) return lift_program(node), true;
  switch (node.kind()) {
    case J2SFun:
    case J2SArrow:
    case J2SSvc:
      return lift_function(node), true;
    case J2STilde:
    case J2SDollar:
      // `symbol` leaves client code as it is, but for what `${}` holds.
      frames_.push_back({.resolved = node.kind() == J2SDollar && frames_.front().resolved});
      return true;
    case J2SBlock:
    case J2SLetBlock:
    case J2SSeq:
      if (!marked(node, Mark::lifted)) fill_block(node, entries_of(node));
      break;
    case J2SIf:
      lift_slot(node, Field::then);
      lift_slot(node, Field::else_);
      break;
    case J2SForIn:
      lift_for_each(node);
      lift_slot(node, Field::body);
      break;
    case J2SFor:
      lift_slot(node, Field::init);
      [[fallthrough]];
    case J2SWhile:
    case J2SDo:
    case J2SLabel:
      lift_slot(node, Field::body);
      break;
    case J2SWith:
      lift_slot(node, Field::block);
      break;
    case J2SCatch:
      if (const Node caught = node.optional(Field::param); says(caught, Field::id, "%nil")) {
        origins_.note(node, Part::carrier, caught);
        node.set(Field::param, kFalse);
      } else if (const Node pattern = lift_carried_pattern(node, caught, "param")) {
        node.set(Field::param, pattern);
      }
      break;
    case J2SWithRef:
      if (const Node inner = node.optional(Field::expr)) pending_.push_back(inner.id());
      break;
    case J2SRef:
      if (const auto found = originals_.find(node.get(Field::decl).payload());
          found != originals_.end()) {
        node.set(Field::decl, found->second);
      }
      break;
    case J2SCall:
      if (lift_tag(node)) break;
      if (calls_runtime(item_of(node, Field::args, 0), "js-template-raw")) {
        lift_tagged_template(node);
        break;
      }
      [[fallthrough]];
    case J2SAccess:
      if (optional_operator_ != Value() && !marked(node, Mark::lifted)) lift_link(node);
      break;
    case J2SBinary:
      lift_logical_assignment(node);
      break;
    case J2SAssig:
      if (node.optional(Field::lhs).is(J2SParen)) node.set(Field::nameless, kTrue);
      break;
    case J2SBindExit:
      lift_assigned_pattern(node);
      break;
    case J2SYield:
      node.set(Field::await, traits_.marks_awaits ? Node(graph_, node.id()).get(Field::await)
                                                  : Value::boolean(frames_.back().is_async));
      if (node.flag(Field::await) && frames_.back().body == tree_.root())
        tree_.root().set(Field::ismodule, kTrue);
      break;
    case J2SObjInit:
      lift_object(node);
      break;
    case J2SClassElement:
      if (const Node property = node.optional(Field::prop)) {
        lift_property(property, !traits_.has_es2020 && property.kind() == J2SDataPropertyInit);
      }
      break;
    case J2SString:
      // `symbol` ends a private name with its class's.
      if (node.flag(Field::private_) && frames_.back().resolved) {
        const std::string_view name = text_of(node, Field::val);
        node.set(Field::val, tree_.string(name.substr(0, name.find('@'))));
      }
      break;
    case J2SPragma:
      lift_pragma(node);
      break;
    case J2SHopRef:
      lift_runtime_name(node);
      break;
    default:
      break;
  }
  return false;
}

Node Lifter::make(Class kind, Value loc, Program::Fields fields) {
  const Node node = tree_.make(kind, fields);
  node.set(Field::loc, loc);
  return node;
}

// Keeps the fields that both classes have.
Node Lifter::recast(Node node, Class kind, Program::Fields fields) {
  const ClassInfo& from = node.info();
  const ClassInfo& to = tree_.class_info(kind);
  if (&from != &to) {
    std::array<Value, ClassInfo::kMostFields> values;
    std::copy_n(tree_.slots(node.id()), from.fields.size(), values.begin());
    tree_.reset_row(node.id(), to);
    for (std::size_t slot = 0; slot < from.fields.size(); ++slot) {
      const std::uint8_t place = slot_like(from.fields[slot], to);
      if (place != ClassInfo::kNoSlot) tree_.slots(node.id())[place] = values[slot];
    }
  }
  for (const auto& [field, value] : fields) node.set(field, value);
  return node;
}

Node Lifter::duplicate(Node node) {
  const Node copy = tree_.make(node.info());
  std::copy_n(tree_.slots(node.id()), node.info().fields.size(), tree_.slots(copy.id()));
  return copy;
}

bool Lifter::marked(Node node, Mark mark) const {
  return node.id() < marks_.size() && (marks_[node.id()] & static_cast<std::uint8_t>(mark)) != 0;
}

void Lifter::mark(Node node, Mark mark, bool on) {
  if (node.id() >= marks_.size()) marks_.resize(tree_.node_count() * 5 / 4 + 1);
  const auto bit = static_cast<std::uint8_t>(mark);
  marks_[node.id()] = on ? marks_[node.id()] | bit : marks_[node.id()] & ~bit;
}

}  // namespace hopc

Lifted lift(Program& graph) {
  Lifted lifted{std::make_unique<Program>(graph, ClassTable::written(graph.shared_classes())),
                hopc::Origins(graph)};
  Program& tree = *lifted.tree;
  hopc::Lifter(graph, tree, lifted.origins).run();
  for (const auto& [key, value] : graph.annotations()) {
    tree.annotate(Node(tree, key.first), key.second, value);
  }
  tree.seal();
  return lifted;
}

}  // namespace hopstage
