// Where the nodes of either tree stand in the source, for the JSON form.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "schema/bindings/binding_table.hpp"
#include "schema/source/record.hpp"

namespace hopstage::wire {

// Both answers are nothing for a node that was not written or that a stage made, and for every node
// if the source is absent or does not parse.
class NodePlaces {
 public:
  // `bindings` are the program's, and must outlive this.
  NodePlaces(Program& program, const BindingTable& bindings);

  std::optional<Span> span(Node node) const;
  // The name that a declaration declares.
  std::optional<Span> name(Node node) const;

 private:
  std::optional<Span> name_within(std::optional<Span> declaration) const;
  void find_first_names();

  const BindingTable& bindings_;
  std::unique_ptr<Program> lifted_;  // only the written tree has spans, so hopc's graph is lifted
  Program* written_;
  const SourceRecord* record_ = nullptr;
  std::vector<std::optional<Span>> first_names_;  // by binding, for hopc's graph
};

}  // namespace hopstage::wire
