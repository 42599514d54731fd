// A request from hopc, as a stage meets it.
#pragma once

#include "schema/hopc/lift.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing {

// Such as "3.7/graph-symbol/factorial".
struct LiftedCapture {
  explicit LiftedCapture(std::string_view name) : graph(intern_capture(name)) {
    graph->set_phase(find_phase(*graph));
    lifted = lift(*graph);
  }

  Program& tree() const { return *lifted.tree; }
  Program& lowered() const {
    lower(lifted, *graph);
    return *graph;
  }

  std::unique_ptr<Program> graph;
  Lifted lifted;
};

// The captures in a folder such as "3.7/graph-symbol", each named as "factorial".
inline std::vector<std::string> capture_names(const std::string& folder) {
  std::vector<std::string> names = list_fixtures("fixtures/hopc/captures/" + folder, ".request");
  for (std::string& name : names) {
    name.erase(name.rfind('.'));
    name.erase(0, name.rfind('/') + 1);
  }
  return names;
}

}  // namespace hopstage::testing
