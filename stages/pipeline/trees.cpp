#include "stages/pipeline/trees.hpp"

#include "schema/graph/reachable.hpp"

namespace hopstage {
namespace {

// The ids of hopc's graph mean the same in the tree that was lifted from it.
void copy_annotations(Program& from, Program& to, std::size_t shared_ids) {
  for (const auto& [subject, value] : from.annotations()) {
    bool shared = subject.first < shared_ids;
    for_each_node(from, value, [&](NodeId id) { shared = shared && id < shared_ids; });
    if (shared) to.annotate(Node(to, subject.first), subject.second, value);
  }
}

template <class Work>
void blaming(const std::vector<std::string>& editors, Work work) try {
  work();
} catch (Error& error) {
  if (editors.size() == 1 && error.status == 422) error.stage = editors.front();
  throw;
}

}  // namespace

Program& Trees::checked_input() {
  if (input_verifier_) return input_;
  input_verifier_.emplace(input_);
  if (input_.tree() == TreeKind::hopc) input_.set_phase(find_phase(input_));
  return input_;
}

void Trees::check_can_give(Needs needs) const {
  if (needs != Needs::hopc_graph || input_.tree() == TreeKind::hopc) return;
  throw Error(422, "needs-hopc",
              "this stage works on hopc's own graph, so it takes only hopc's requests")
      .hint(
          "hopc's shapes change the meaning of some source. Run the stage from hopc, or on a\n"
          "saved request.");
}

Program& Trees::for_stage(Needs needs) {
  if (needs == Needs::nothing) return newest();
  if (needs == Needs::written_tree) return written();
  lower_edits();
  return checked_input();
}

void Trees::check_edits(const Program& edited, const std::string& stage) {
  if (edited.tree() == TreeKind::written) editors_.push_back(stage);
  if (&edited != &input_) return lifted_verifier_->accept_edits();
  lifted_.reset();
  input_verifier_->accept_edits();
}

Program& Trees::written() {
  if (checked_input().tree() == TreeKind::written || input_.phase() == Phase::later) return input_;
  // Nodes that a stage has made in hopc's graph, even unused ones, take ids that the tree uses.
  if (!lifted_ || input_.node_count() != shared_ids_) {
    shared_ids_ = input_.node_count();
    run_timed(timings_, "lift", input_.deadline(), [&] {
      lifted_ = lift(input_);
      lifted_verifier_.emplace(*lifted_->tree);
    });
  } else if (annotations_in_graph_) {
    copy_annotations(input_, *lifted_->tree, shared_ids_);
  }
  annotations_in_graph_ = false;
  return *lifted_->tree;
}

void Trees::lower_edits() {
  if (!lifted_ || std::exchange(annotations_in_graph_, true)) return;
  copy_annotations(*lifted_->tree, input_, shared_ids_);
  if (editors_.empty()) return;
  run_timed(timings_, "lower", input_.deadline(), [&] {
    blaming(std::exchange(editors_, {}), [&] {
      lower(*lifted_, input_);
      lifted_.reset();
      input_verifier_->accept_edits();
    });
  });
}

Program& Trees::as_hopc() {
  if (input_.tree() == TreeKind::hopc) return for_stage(Needs::hopc_graph);
  run_timed(timings_, "lower", input_.deadline(),
            [&] { lowered_whole_ = lower_whole(input_, input_.classes().hopc()); });
  return *lowered_whole_;
}

Program& Trees::for_reply() {
  lower_edits();
  return input_;
}

}  // namespace hopstage
