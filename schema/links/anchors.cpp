// Names each definition by the path to it, such as `Account.deposit`, so that a link to it
// outlives edits elsewhere in the file. Later namesakes get `~2`, `~3`...

#include <algorithm>

#include "schema/base/symbol_table.hpp"
#include "schema/links/names.hpp"

namespace hopstage::links {
namespace {

// Every use repeats the anchor, so deep nesting must not make it ever longer.
constexpr std::size_t kLongestPath = 120;

bool is_line_anchor(std::string_view anchor) {
  return anchor.size() > 1 && anchor.front() == 'L' &&
         anchor.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

std::string_view path_from(std::string_view anchor) {
  if (anchor.size() <= kLongestPath) return anchor;
  const std::size_t dot = anchor.find('.', anchor.size() - kLongestPath);
  return dot != std::string_view::npos ? anchor.substr(dot + 1) : std::string_view();
}

}  // namespace

void assign_anchors(Annotated& text) {
  std::vector<Definition>& definitions = text.definitions;
  text.in_order.reserve(definitions.size());
  for (TokenId token = 0; token < text.ranges.size(); ++token) {
    const DefinitionId id = text.ranges[token].definition;
    if (id != kNone && definitions[id].token == token) text.in_order.push_back(id);
  }

  SymbolTable namesakes;
  namesakes.reserve(definitions.size());
  const auto assign = [&](Definition& definition) {
    std::string_view path;
    if (definition.parent == kExportsParent) {
      path = "exports";
      definition.parent = kNone;
    } else if (definition.parent != kNone) {
      path = path_from(definitions[definition.parent].anchor);
    }
    std::string& anchor = definition.anchor;
    anchor.reserve(path.size() + 1 + definition.name.size());
    anchor.append(path).append(path.empty() ? "" : ".").append(definition.name);
    // A key views text that never changes: the anchor of the first of its name, or the source.
    const auto [known, is_first] =
        namesakes.try_emplace(path.empty() ? definition.name : std::string_view(anchor), 0);
    known->second += is_first && is_line_anchor(anchor) ? 2 : 1;
    if (known->second > 1) anchor += '~' + std::to_string(known->second);
  };

  // A parent may come later in the source, as a hoisted function does.
  std::vector<bool> reached(definitions.size());
  std::vector<DefinitionId> waiting;
  for (const DefinitionId first : text.in_order) {
    for (DefinitionId id = first; id < definitions.size() && !reached[id];) {
      reached[id] = true;
      waiting.push_back(id);
      id = definitions[id].parent;
    }
    for (; !waiting.empty(); waiting.pop_back()) assign(definitions[waiting.back()]);
  }
  // Whatever positions the graph gave, following containers must come to an end.
  for (Definition& definition : definitions) {
    if (definition.container != kNone &&
        definitions[definition.container].token >= definition.token) {
      definition.container = kNone;
    }
  }
}

}  // namespace hopstage::links
