#include "schema/links/project.hpp"

#include <algorithm>
#include <set>

#include "schema/links/imports.hpp"
#include "schema/links/module_links.hpp"

namespace hopstage::links {

FileId Project::add(std::string name, Annotated text) {
  text.file = ids_.insert_or_assign(std::move(name), files_.size()).first->first;
  LineIndex lines(text.source);
  files_.push_back({std::move(text), std::move(lines)});
  return files_.size() - 1;
}

std::optional<FileId> Project::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

void Project::link(const std::filesystem::path& root) {
  // A file that is on disk but not in the project still hides those that Node would try after it.
  const auto is_file = [&](const std::filesystem::path& path) {
    std::error_code ignored;
    return ids_.contains(path.native()) || std::filesystem::is_regular_file(root / path, ignored);
  };
  const auto file_meant = [&](FileId from, std::string_view specifier) {
    const auto path = find_imported(root, text(from).file, specifier, is_file);
    return path ? find(path->native()).value_or(kNone) : kNone;
  };
  const auto resolve = [&](FileId from, const Foreign& wanted) {
    using Step = std::pair<FileId, std::string_view>;
    std::vector<Step> steps{{file_meant(from, wanted.specifier), wanted.name}};
    std::set<Step> seen;
    FileToken best;
    while (!steps.empty()) {
      const auto [file, name] = steps.back();
      steps.pop_back();
      if (file == kNone || !text(file).facts || !seen.emplace(file, name).second) continue;
      const Facts& facts = *text(file).facts;
      auto found = facts.exports.find(name);
      if (found == facts.exports.end() && name == "default") found = facts.exports.find("*");
      if (name.empty() || (found == facts.exports.end() && name == "*")) return FileToken{file};
      if (found != facts.exports.end()) {
        best = {file, found->second};
        const auto next = facts.tokens.find(found->second);
        if (next == facts.tokens.end()) break;
        steps = {{file_meant(file, next->second.specifier), next->second.name}};
      } else if (name != "default") {
        for (const auto& all : facts.exports_all_of)
          steps.emplace_back(file_meant(file, all), name);
      }
    }
    return best;
  };
  for (FileId file = 0; file < size(); ++file) {
    if (!text(file).facts) continue;
    for (const auto& [token, foreign] : text(file).facts->tokens) {
      const FileToken target = resolve(file, foreign);
      if (target.file != kNone) files_[file].links.push_back({token, target});
    }
  }
  gather_uses();
}

std::optional<FileToken> Project::target_of(FileToken use) const {
  const File& file = files_[use.file];
  const auto link = std::ranges::lower_bound(file.links, use.token, {}, &Link::token);
  if (link != file.links.end() && link->token == use.token) return link->target;
  const DefinitionId own = file.text.definition_at(use.token);
  if (own == kNone) return std::nullopt;
  return FileToken{use.file, file.text.definitions[own].token};
}

void Project::gather_uses() {
  for (File& file : files_) file.uses.resize(file.text.definitions.size());
  for (FileToken use{0}; use.file < size(); ++use.file) {
    for (use.token = 0; use.token < text(use.file).ranges.size(); ++use.token) {
      const std::optional<FileToken> target = target_of(use);
      if (!target || *target == use) continue;
      const DefinitionId definition = text(target->file).definition_at(target->token);
      if (definition != kNone) files_[target->file].uses[definition].push_back(use);
    }
  }
}

std::span<const FileToken> Project::uses(FileId file, DefinitionId definition) const {
  return files_[file].uses[definition];
}

}  // namespace hopstage::links
