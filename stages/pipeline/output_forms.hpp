// What `emit` and `tree` can ask for, besides a report.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"
#include "schema/print/printer.hpp"
#include "stages/findings/finding.hpp"

namespace hopstage {

inline constexpr std::string_view kJsonContent = "application/json";

// What one stage did to the source.
struct StageChange {
  std::string_view file, stage, before, after;
};

struct OutputForm {
  enum class Shows : std::uint8_t { source, either_tree, map, patch, changes, messages, findings };

  std::string_view name;
  std::string_view content_type;
  Shows shows;
  void (*write)(Program&, Buffer&);  // null for those that the pipeline writes itself
  void (*write_mapped)(Program&, Buffer&, std::vector<Mapping>&) = nullptr;
  // One document for the findings of any number of files.
  std::string (*write_findings)(std::span<const PlacedFinding>) = nullptr;
  std::string (*write_change)(const StageChange&) = nullptr;
  bool keeps_comments = false;
};

const OutputForm* find_output_form(std::string_view name);
std::vector<std::string_view> emit_forms();

// Nothing for an empty name. Raises `unknown-tree` (400).
std::optional<TreeKind> tree_named(std::string_view name);
// Raises `tree-not-shown` (400) unless `emit` is a form that can show hopc's graph.
void check_shows_hopc(std::string_view emit);

}  // namespace hopstage
