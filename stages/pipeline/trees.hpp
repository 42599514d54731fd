// A request's two trees, hopc's and the written one. Each is brought up to date only when it is
// asked for, and every edit to either is verified.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schema/graph/verifier.hpp"
#include "schema/hopc/lift.hpp"
#include "stages/pipeline/timings.hpp"
#include "stages/stage.hpp"

namespace hopstage {

class Trees {
 public:
  // `input` is sealed. Lifting and lowering add to `timings`.
  Trees(Program& input, std::vector<Timing>& timings) : input_(input), timings_(timings) {}

  // Raises `needs-hopc` (422) if hopc's graph is wanted and the input is a written tree.
  void check_can_give(Needs needs) const;
  Program& for_stage(Needs needs);
  // Call when a stage has edited the program that for_stage gave it.
  void check_edits(const Program& edited, const std::string& stage);

  // The written tree; past `symbol`, hopc's graph.
  Program& written();
  // hopc's graph, to look at: for a written input, it is made afresh.
  Program& as_hopc();
  // hopc's own request with all edits. If no stage has looked at it, nothing has been checked.
  Program& for_reply();
  // The one that holds the newest edits.
  Program& newest() { return lifted_ ? *lifted_->tree : input_; }

 private:
  Program& checked_input();
  void lower_edits();

  Program& input_;
  std::vector<Timing>& timings_;
  std::optional<Verifier> input_verifier_;
  std::optional<Lifted> lifted_;  // while input_ is as it was when lifted
  std::optional<Verifier> lifted_verifier_;
  std::size_t shared_ids_ = 0;
  bool annotations_in_graph_ = false;  // the last stage to run got hopc's graph
  std::vector<std::string> editors_;   // of the written tree
  std::unique_ptr<Program> lowered_whole_;
};

}  // namespace hopstage
