#include "schema/views/outline.hpp"

#include <algorithm>

#include "schema/base/text.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/views/value_text.hpp"

namespace hopstage {
namespace {

class OutlineWriter {
 public:
  OutlineWriter(Program& program, Buffer& out)
      : program_(program), out_(out), states_(program.node_count()) {}

  void write() {
    count_holders();
    write_tree(program_.root(), "");
    // Some nodes, such as a function expression's own name, are referred to but not in the tree.
    for (std::size_t done = 0; done != labelled_.size();) {
      const Node node(program_, labelled_[done++]);
      if (!states_[node.id()].written) write_tree(node, "elsewhere");
    }
  }

 private:
  struct State {
    std::uint32_t label = 0;  // given in order of first mention
    std::uint8_t holders = 0;
    bool written = false;
  };
  struct Line {
    Node node;
    std::string_view field;
    std::size_t depth;
  };

  void count_holders() {
    const auto count = [&](NodeId id) {
      states_[id].holders = std::min(states_[id].holders + 1, 2);
    };
    const auto refer = [&](NodeId id) { states_[id].holders = 2; };
    for (const NodeId id : shown_nodes(program_)) {
      const std::vector<FieldInfo>& fields = Node(program_, id).info().fields;
      for (std::size_t slot = 0; slot < fields.size(); ++slot) {
        if (!is_shown(Node(program_, id), fields[slot])) continue;
        const Value value = program_.slots(id)[slot];
        fields[slot].role == Role::plain ? for_each_node(program_, value, refer)
                                         : for_each_node(program_, value, count);
      }
    }
    for (const auto& [subject, value] : program_.annotations())
      for_each_node(program_, value, refer);
  }

  std::string label_of(Node node) {
    State& state = states_[node.id()];
    if (state.label == 0) {
      labelled_.push_back(node.id());
      state.label = labelled_.size();
    }
    return std::to_string(state.label);
  }

  std::string mention(Node node) {
    const Value id = node.is(Class::J2SDecl) && node.has(Field::id) ? node.get(Field::id) : Value();
    return "^" + label_of(node) + (id.is(Kind::symbol) ? ":" + printable(program_.text(id)) : "");
  }

  void write_tree(Node root, std::string_view heading) {
    std::vector<Line> pending{{root, heading, 0}};
    while (!pending.empty()) {
      const auto [node, field, depth] = pending.back();
      pending.pop_back();
      indent(depth);
      out_.append(field);
      if (!field.empty()) out_.append(": ");
      State& state = states_[node.id()];
      if (std::exchange(state.written, true)) {
        out_.append(mention(node) + "\n");
        continue;
      }
      if (state.holders > 1) out_.append("#" + label_of(node) + " ");
      out_.append(node.info().name);
      out_.append(plain_fields_text(node, [&](Node target) { return mention(target); }));
      out_.append('\n');

      const std::size_t first_child = pending.size();
      for (const std::uint8_t slot : node.info().walked_slots) {
        const Line child{{}, node.info().fields[slot].name, depth + 1};
        for_each_node(program_, node.get_slot(slot),
                      [&](NodeId id) { pending.emplace_back(child).node = Node(program_, id); });
      }
      std::reverse(pending.begin() + first_child, pending.end());
    }
  }

  // Indenting a long chain all the way would make the output quadratic.
  void indent(std::size_t depth) {
    constexpr std::size_t kDeepest = 40;
    const std::size_t width = 2 * std::min(depth, kDeepest);
    std::fill_n(out_.prepare(width), width, ' ');
    out_.commit(width);
    if (depth > kDeepest) out_.append("[" + std::to_string(depth) + "] ");
  }

  Program& program_;
  Buffer& out_;
  std::vector<State> states_;
  std::vector<NodeId> labelled_;
};

}  // namespace

void write_outline(Program& program, Buffer& out) { OutlineWriter(program, out).write(); }

}  // namespace hopstage
