#include "schema/parse/recorded.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "schema/graph/changes.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/parse/parser.hpp"
#include "schema/parse/staleness.hpp"

namespace hopstage {
namespace {

using enum Class;

// The tree as it arrived, parents first, each node with its parent. Depth first is about the order
// in memory, which on a large program is much quicker to follow than level by level.
std::vector<std::pair<NodeId, NodeId>> nodes_as_read(Program& program, const Changes& changes) {
  std::vector<std::pair<NodeId, NodeId>> pending{{program.root().id(), program.root().id()}};
  std::vector<std::pair<NodeId, NodeId>> nodes;
  nodes.reserve(program.node_count());
  std::vector<bool> seen(program.node_count());
  seen[program.root().id()] = true;
  while (!pending.empty()) {
    const Node node(program, nodes.emplace_back(pending.back()).first);
    pending.pop_back();
    for (const std::uint8_t slot : node.info().walked_slots) {
      for_each_node(program, changes.as_read(node, slot), [&](NodeId child) {
        if (!seen[child]) pending.emplace_back(child, node.id());
        seen[child] = true;
      });
    }
  }
  return nodes;
}

std::optional<std::uint32_t> offset_in_source(Node node, const Changes& changes, Field field) {
  if (!node.has(field)) return std::nullopt;
  const Value loc = changes.as_read(node, node.info().slot_of(field));
  if (!loc.is(Kind::position)) return std::nullopt;
  const Position position = node.program().position_of(loc);
  const bool fits = position.in_main_file && std::in_range<std::int32_t>(position.offset);
  return fits && position.offset >= 0 ? std::optional<std::uint32_t>(position.offset)
                                      : std::nullopt;
}

// `symbol` gives uses and declarations other classes than the parser does.
Class family_of(Node node) {
  if (node.is(J2SRef) || node.is(J2SUnresolvedRef) || node.is(J2SWithRef) ||
      node.is(J2SUndefined)) {
    return J2SRef;
  }
  return node.is(J2SDecl) ? J2SDecl : node.kind();
}

bool same_family(Node one, Node other) {
  return one.kind() == other.kind() || family_of(one) == family_of(other);
}

// Finds each node's counterpart in the parsed source.
class Matching {
 public:
  Matching(Program& program, Program& parsed, const Changes& changes)
      : program_(program), parsed_(parsed), changes_(changes), partners_(program.node_count()) {}

  void fill(SourceRecord& record) {
    partners_[program_.root().id()] = parsed_.root();
    for (const auto& [id, parent] : nodes_as_read(program_, changes_)) {
      const Node node(program_, id);
      if (!partners_[id]) partners_[id] = placed_like(node);
      const Node partner = partners_[id];
      if (!partner) continue;
      record.spans[id] = parsed_.record()->spans[partner.id()];
      for (const std::uint8_t slot : node.info().walked_slots) pair_children(node, slot, partner);
      // A function expression's own name is no child.
      const Node own_name = node.is(J2SFun) ? node.optional(Field::decl) : Node();
      if (own_name && partner.optional(Field::decl) && !node.is(J2SSvc)) {
        record.spans[own_name.id()] = parsed_.record()->spans[partner.child(Field::decl).id()];
      }
    }
  }

  std::vector<bool> stale() const { return find_stale_nodes(program_, changes_, partners_); }

 private:
  static constexpr std::size_t kBytesPerBucket = 8;

  // Most nodes are found through their parents, so many programs never need this.
  void index_places() {
    last_in_bucket_.resize(parsed_.source().value_or("").size() / kBytesPerBucket + 1);
    placed_.emplace_back();
    for (const auto& [id, parent] : nodes_as_read(parsed_, Changes(parsed_))) {
      const Node node(parsed_, id);
      if (!parsed_.record()->span(node)) continue;
      std::uint32_t& last = last_in_bucket_[node.loc().payload() / kBytesPerBucket];
      placed_.push_back({id, std::exchange(last, placed_.size())});
    }
  }

  // Null unless just one node of its family has its position.
  Node placed_like(Node node) {
    const auto offset = offset_in_source(node, changes_, Field::loc);
    if (!offset) return {};
    if (placed_.empty()) index_places();
    if (*offset / kBytesPerBucket >= last_in_bucket_.size()) return {};
    Node found;
    for (auto at = last_in_bucket_[*offset / kBytesPerBucket]; at != 0; at = placed_[at].earlier) {
      const Node other(parsed_, placed_[at].node);
      if (other.loc().payload() != *offset || !same_family(node, other)) continue;
      if (std::exchange(found, other)) return {};
    }
    return found;
  }

  // By their place in the parent, since the releases disagree on some positions. A child that has
  // the position of some other node is that node, moved by an earlier compile.
  void pair_children(Node node, std::size_t slot, Node partner) {
    const Field field = node.info().fields[slot].known;
    if (field == Field::Unknown || !partner.has(field)) return;
    const Value ours = changes_.as_read(node, slot);
    const Value theirs = partner.get(field);
    const auto pair = [&](Value our_child, Value their_child) {
      const Node child = program_.node(our_child);
      const Node other = parsed_.node(their_child);
      if (!child || !other || partners_[child.id()] || !same_family(child, other)) return;
      const bool same_place =
          offset_in_source(child, changes_, Field::loc) == other.loc().payload();
      if (same_place || !placed_like(child)) partners_[child.id()] = other;
    };
    if (!ours.is(Kind::list) || !theirs.is(Kind::list)) return pair(ours, theirs);
    const List our_items = program_.items(ours);
    const List their_items = parsed_.items(theirs);
    if (our_items.size() != their_items.size()) return;
    for (std::size_t index = 0; index < our_items.size(); ++index) {
      pair(our_items[index], their_items[index]);
    }
  }

  Program& program_;
  Program& parsed_;
  const Changes& changes_;
  // The parsed nodes by position: each bucket is a chain through `placed_`, which 0 ends.
  struct Placed {
    NodeId node;
    std::uint32_t earlier;
  };
  std::vector<Placed> placed_;
  std::vector<std::uint32_t> last_in_bucket_;
  std::vector<Node> partners_;
};

bool fill_from_source(Program& program, const Changes& changes, SourceRecord& record,
                      bool with_stale) {
  if (!program.source() || program.tree() != TreeKind::written) return false;
  Program parsed(program, program.shared_classes());
  try {
    parse_javascript(parsed);
  } catch (const Error& error) {
    if (error.status != 422 && error.status != 413) throw;
    return false;
  }
  parsed.seal();
  Matching matching(program, parsed, changes);
  matching.fill(record);
  if (with_stale) record.stale = matching.stale();
  const SourceRecord& read = *parsed.record();
  std::ranges::copy(read.tokens, record.tokens.extend(read.tokens.size()));
  std::ranges::copy(read.comments, record.comments.extend(read.comments.size()));
  return true;
}

void fill_from_positions(Program& program, const Changes& changes, SourceRecord& record) {
  record.exact = false;
  const auto widen = [&](NodeId id, Span part) {
    Span& whole = record.spans[id];
    if (part.end == 0) return;
    whole = whole.end == 0 ? part
                           : Span{std::min(whole.begin, part.begin), std::max(whole.end, part.end)};
  };
  const auto nodes = nodes_as_read(program, changes);
  for (auto entry = nodes.rbegin(); entry != nodes.rend(); ++entry) {
    const auto [id, parent] = *entry;
    for (const Field field : {Field::loc, Field::endloc}) {
      const auto offset = offset_in_source(Node(program, id), changes, field);
      if (offset) widen(id, {*offset, *offset + 1});
    }
    widen(parent, record.spans[id]);
  }
}

std::shared_ptr<SourceRecord> new_record(Program& program, bool with_stale) {
  const auto record = std::make_shared<SourceRecord>();
  std::fill_n(record->spans.extend(program.original_count()), program.original_count(), Span());
  const Changes changes(program);
  if (!fill_from_source(program, changes, *record, with_stale))
    fill_from_positions(program, changes, *record);
  return record;
}

}  // namespace

const SourceRecord& source_record(Program& program) {
  if (program.record() == nullptr) program.set_record(new_record(program, true));
  return *program.record();
}

std::shared_ptr<const SourceRecord> source_places(Program& program) {
  if (program.record() == nullptr) return new_record(program, false);
  return {std::shared_ptr<void>(), program.record()};
}

std::string_view source_text(Node node) {
  const SourceRecord& record = source_record(node.program());
  const std::optional<Span> span = record.span(node);
  if (!span || !record.exact) return {};
  return node.program().source().value_or("").substr(span->begin, span->end - span->begin);
}

}  // namespace hopstage
