#include "stages/pipeline/output_forms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/text.hpp"
#include "schema/print/diff.hpp"
#include "schema/print/printer.hpp"
#include "schema/views/changes_json.hpp"
#include "schema/views/dot.hpp"
#include "schema/views/outline.hpp"
#include "schema/wire/json/json_form.hpp"
#include "stages/findings/documents.hpp"

namespace hopstage {
namespace {

using Shows = OutputForm::Shows;

constexpr std::string_view kText = "text/plain; charset=utf-8";
constexpr std::string_view kScript = "text/javascript; charset=utf-8";
constexpr std::string_view kDiff = "text/x-diff; charset=utf-8";

std::string change_as_diff(const StageChange& change) {
  const std::string file = printable(change.file);
  return unified_diff(change.before, change.after, fmt::format("{}\tbefore {}", file, change.stage),
                      fmt::format("{}\tafter {}", file, change.stage));
}

std::string change_as_json(const StageChange& change) {
  return changes_json(change.stage, change.before, change.after);
}

constexpr OutputForm kForms[] = {
    {"js", kScript, Shows::source, print_javascript, print_javascript, nullptr, nullptr, true},
    {"formatted", kScript, Shows::source, print_formatted, print_formatted},
    {"diff", kDiff, Shows::patch, nullptr},
    {"diffs", kDiff, Shows::changes, nullptr, nullptr, nullptr, change_as_diff},
    {"changes", "application/x-ndjson", Shows::changes, nullptr, nullptr, nullptr, change_as_json},
    {"map", kJsonContent, Shows::map, nullptr, print_javascript},
    {"json", kJsonContent, Shows::either_tree, write_analysed_json_form},
    {"outline", kText, Shows::either_tree, write_outline},
    {"dot", "text/vnd.graphviz; charset=utf-8", Shows::either_tree, write_dot},
    {"messages", kText, Shows::messages, nullptr},
    {"findings", kJsonContent, Shows::findings, nullptr, nullptr, findings_json},
    {"sarif", "application/sarif+json", Shows::findings, nullptr, nullptr, findings_sarif},
};

}  // namespace

const OutputForm* find_output_form(std::string_view name) {
  const OutputForm* form = std::ranges::find(kForms, name, &OutputForm::name);
  return form != std::end(kForms) ? form : nullptr;
}

std::vector<std::string_view> emit_forms() {
  std::vector<std::string_view> names;
  for (const OutputForm& form : kForms) names.push_back(form.name);
  return names;
}

std::optional<TreeKind> tree_named(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (const TreeKind tree : {TreeKind::written, TreeKind::hopc}) {
    if (name == name_of(tree)) return tree;
  }
  throw Error(400, "unknown-tree",
              fmt::format("the tree is `written` or `hopc`, not {}", quoted_excerpt(name)));
}

void check_shows_hopc(std::string_view emit) {
  const OutputForm* form = find_output_form(emit);
  if (form != nullptr && form->shows == Shows::either_tree) return;
  throw Error(400, "tree-not-shown", "only `json`, `outline` and `dot` can show hopc's graph")
      .hint("Name one of them with emit= or --emit.");
}

}  // namespace hopstage
