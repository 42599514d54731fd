#include "stages/highlight/site/modules.hpp"

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <filesystem>
#include <set>

#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "schema/graph/program.hpp"

namespace hopstage::highlight {
namespace {

using Entry = Modules::value_type;

std::string fragment_for(const Definition& definition) {
  Buffer fragment;
  append_fragment(fragment, definition);
  return std::string(fragment.view());
}

std::string line_at(const Highlighting& text, const LineIndex& lines, TokenId token) {
  constexpr std::size_t kShown = 120;
  const std::size_t offset = text.ranges[token].begin;
  std::size_t start = lines.line_start(lines.point(offset).line);
  if (offset - start > kShown / 2) start = offset;
  std::string_view line = text.source.substr(start, kShown);
  line = line.substr(0, line.find_first_of("\r\n"));
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return valid_utf8(line);
}

// As Node finds a relative name, but only among the site's files.
const Entry* find_module(const Modules& modules, const Entry& from, std::string_view specifier) {
  const std::string_view first_part = specifier.substr(0, specifier.find('/'));
  if (first_part != "." && first_part != "..") return nullptr;
  const std::filesystem::path named = std::filesystem::path(from.first).parent_path() / specifier;
  for (const char* ending : {"", ".js", ".mjs", ".cjs", "/index.js", "/index.mjs", "/index.cjs"}) {
    const auto found =
        modules.find(std::filesystem::path(named).concat(ending).lexically_normal().string());
    if (found != modules.end()) return &*found;
  }
  return nullptr;
}

// Follows re-exports to the definition, or as far towards it as the site's files go.
std::optional<OuterLink> resolve(const Modules& modules, const Entry& from, Foreign wanted) {
  using Step = std::pair<const Entry*, std::string_view>;
  std::vector<Step> steps{{find_module(modules, from, wanted.specifier), wanted.name}};
  std::set<Step> seen;
  std::optional<OuterLink> best;
  while (!steps.empty()) {
    const auto [entry, name] = steps.back();
    steps.pop_back();
    if (entry == nullptr || !seen.emplace(entry, name).second) continue;
    const auto& exports = entry->second.exports;
    auto found = exports.find(name);
    if (found == exports.end() && name == "default") found = exports.find("*");
    if (name.empty() || (found == exports.end() && name == "*")) {
      return OuterLink{page_url(entry->first), Aspect::module};
    }
    if (found != exports.end()) {
      const Exported& exported = found->second;
      best = {page_url(entry->first) + exported.fragment, exported.aspect};
      steps = {{find_module(modules, *entry, exported.specifier), exported.name}};
    } else if (name != "default") {
      for (const std::string& specifier : entry->second.exports_all_of) {
        steps.emplace_back(find_module(modules, *entry, specifier), name);
      }
    }
  }
  return best;
}

}  // namespace

Module summarise(Program& program, const Highlighting& text) {
  const LineIndex& lines = program.lines();
  const ModuleLinks links = find_module_links(program, text);
  const bool ends_line = lines.line_start(lines.line_count() - 1) == text.source.size();
  Module summary{lines.line_count() - (ends_line ? 1 : 0)};
  for (const DefinitionId id : text.in_order) {
    const Definition& definition = text.definitions[id];
    const bool outlined = is_outlined(text, definition);
    if (!outlined && definition.kind != Aspect::property) continue;
    if (links.tokens.contains(definition.token)) continue;  // it is another file's
    const bool in_index = outlined && definition.parent == kNone;
    summary.listed.push_back({definition.anchor, fragment_for(definition), definition.kind,
                              line_at(text, lines, definition.token), in_index});
  }
  for (const auto& [name, token] : links.exports) {
    if (token == kNone) continue;
    const Range& range = text.ranges[token];
    Exported& exported = summary.exports[std::string(name)];
    exported.aspect = range.definition != kNone ? range.aspect : Aspect::import;
    exported.fragment = range.definition != kNone
                            ? fragment_for(text.definitions[range.definition])
                            : "#L" + std::to_string(lines.point(range.begin).line + 1);
    if (name == "*" && exported.aspect == Aspect::property) exported.aspect = Aspect::module;
    const auto foreign = links.tokens.find(token);
    if (foreign == links.tokens.end()) continue;
    exported.specifier = foreign->second.specifier;
    exported.name = foreign->second.name;
  }
  summary.exports_all_of.assign(links.exports_all_of.begin(), links.exports_all_of.end());
  return summary;
}

OuterLinks outer_links(Program& program, const Highlighting& text, const Modules& modules) {
  const Entry& self = *modules.find(text.file);
  const std::string root = root_url(text.file);
  std::map<std::pair<std::string_view, std::string_view>, std::optional<OuterLink>> resolved;
  OuterLinks links;
  for (const auto& [token, foreign] : find_module_links(program, text).tokens) {
    const auto [entry, is_new] = resolved.try_emplace({foreign.specifier, foreign.name});
    std::optional<OuterLink>& link = entry->second;
    if (is_new) link = resolve(modules, self, foreign);
    if (!link) continue;
    const bool is_string = text.kind(token) == TokenKind::string;
    links[token] = {root + link->href, is_string ? Aspect::string : link->aspect};
  }
  return links;
}

std::string page_url(std::string_view file) {
  return boost::urls::encode({file.data(), file.size()}, boost::urls::unreserved_chars + '/') +
         ".html";
}

std::string root_url(std::string_view file) {
  std::string url;
  for (auto depth = std::ranges::count(file, '/'); depth > 0; --depth) url += "../";
  return url;
}

}  // namespace hopstage::highlight
