#include "schema/links/project.hpp"

#include <algorithm>

#include "schema/base/files.hpp"
#include "schema/links/imports.hpp"
#include "schema/links/solver.hpp"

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

std::vector<Link> Project::links_from(FileId file, Solver& solver,
                                      std::span<const FileId> imported) const {
  const Annotated& own = text(file);
  if (!own.facts) return {};
  std::vector<FileToken> by_token(own.ranges.size());
  std::vector<FileToken> by_definition(own.definitions.size());
  for (std::size_t index = 0; index < imported.size(); ++index) {
    by_token[own.imports[index].token] = {imported[index]};
  }
  for (TermId id = 0; id < own.facts->terms.size(); ++id) {
    const Term& term = own.facts->terms[id];
    const DefinitionId definition = own.definition_at(term.token);
    // In `const { a } = o` the token is the variable's.
    const bool is_variable =
        definition != kNone && own.definitions[definition].shape == Shape::variable;
    if (term.is_alias) {
      by_definition[definition] = solver.origin(file, id);
    } else if (term.op == Op::member && is_word(own.kind(term.token)) && !is_variable) {
      by_token[term.token] = solver.origin(file, id);
    }
  }
  // The name in `Object.defineProperty(exports, "name", ...)`.
  for (const Site& site : own.facts->sites) {
    const bool is_named =
        own.kind(site.token) == TokenKind::string && own.definition_at(site.token) != kNone;
    if (site.is_alias && is_named) by_token[site.token] = solver.origin(file, site.value);
  }
  std::vector<Link> found;
  for (TokenId token = 0; token < own.ranges.size(); ++token) {
    const DefinitionId definition = own.definition_at(token);
    FileToken target = by_token[token];
    if (target.file == kNone && definition != kNone) target = by_definition[definition];
    if (target.file == kNone) continue;
    const DefinitionId meant = text(target.file).definition_at(target.token);
    if (meant != kNone) target.token = text(target.file).definitions[meant].token;
    const bool is_new =
        target.file != file || (meant != kNone ? meant != definition : target.token != token);
    if (is_new) found.push_back({token, target});
  }
  return found;
}

void Project::link(const std::filesystem::path& root) {
  // A file that is on disk but not in the project still hides those that Node would try after it.
  const auto is_there = [&](const std::filesystem::path& path) {
    return ids_.contains(path.native()) || is_file(root / path);
  };
  static const Facts kNoFacts;
  std::vector<Solver::File> given;
  for (const File& file : files_) {
    given.push_back({file.text.facts ? file.text.facts.get() : &kNoFacts});
    for (const Import& import : file.text.imports) {
      const auto path = find_imported(root, file.text.file, import.specifier, is_there);
      given.back().imports.push_back(path ? find(path->native()).value_or(kNone) : kNone);
    }
  }
  Solver solver(given);
  for (FileId file = 0; file < size(); ++file) {
    files_[file].links = links_from(file, solver, given[file].imports);
  }
}

std::optional<FileToken> Project::target_of(FileToken use) const {
  const File& file = files_[use.file];
  const auto link = std::ranges::lower_bound(file.links, use.token, {}, &Link::token);
  if (link != file.links.end() && link->token == use.token) return link->target;
  const DefinitionId own = file.text.definition_at(use.token);
  if (own == kNone) return std::nullopt;
  return FileToken{use.file, file.text.definitions[own].token};
}

}  // namespace hopstage::links
