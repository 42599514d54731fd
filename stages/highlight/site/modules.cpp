#include "stages/highlight/site/modules.hpp"

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <filesystem>

#include "schema/base/text.hpp"

namespace hopstage::highlight {
namespace {

std::string fragment_for(const Definition& definition) {
  Buffer fragment;
  append_fragment(fragment, definition);
  return std::string(fragment.view());
}

// `lib/parse.js` and `parse/index.js` are both known as `parse`.
std::string known_as(const std::filesystem::path& file) {
  return file.stem() == "index" && file.has_parent_path() ? file.parent_path().filename()
                                                          : file.stem();
}

std::string searched_name(const Annotated& text, const Definition& definition) {
  const std::string& anchor = definition.anchor;
  const std::size_t length = std::min(anchor.find_first_of(".~"), anchor.size());
  const bool is_whole =
      anchor.compare(0, length, "exports") == 0 || anchor.compare(0, length, "default") == 0;
  if (is_whole) return valid_utf8(known_as(text.file)) + anchor.substr(length);
  return anchor;
}

// An import, or an export of something under its own name.
bool only_passes_on(const links::Project& project, links::FileId file,
                    const Definition& definition) {
  const links::FileToken here{file, definition.token};
  const links::FileToken target = project.target_of(here).value_or(here);
  if (target == here) return false;
  return definition.shape == Shape::variable || definition.name == "default" ||
         project.text(target.file).name_at(target.token) == definition.name;
}

}  // namespace

std::string line_at(const Annotated& text, const LineIndex& lines, TokenId token) {
  constexpr std::size_t kShown = 120;
  const std::size_t offset = text.ranges[token].begin;
  std::size_t start = lines.line_start(lines.point(offset).line);
  if (offset - start > kShown / 2) start = offset;
  std::string_view line = text.source.substr(start, kShown);
  line = line.substr(0, line.find_first_of("\r\n"));
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return valid_utf8(line);
}

Module summarise(const links::Project& project, links::FileId file) {
  const Annotated& text = project.text(file);
  const LineIndex& lines = project.lines(file);
  const bool ends_line = lines.line_start(lines.line_count() - 1) == text.source.size();
  Module summary{lines.line_count() - (ends_line ? 1 : 0)};
  for (const DefinitionId id : text.in_order) {
    const Definition& definition = text.definitions[id];
    const bool outlined = is_outlined(text, definition);
    if (!outlined && definition.kind != Aspect::property) continue;
    if (only_passes_on(project, file, definition)) continue;
    const bool in_index = outlined && definition.parent == kNone;
    summary.listed.push_back({searched_name(text, definition), fragment_for(definition),
                              definition.kind, line_at(text, lines, definition.token), in_index});
  }
  return summary;
}

OuterLinks outer_links(const links::Project& project, links::FileId file) {
  const Annotated& text = project.text(file);
  const std::string root = root_url(text.file);
  OuterLinks found;
  for (const auto& [token, target] : project.links(file)) {
    const Annotated& other = project.text(target.file);
    OuterLink link{target.file == file && target.token != kNone ? "" : root + page_url(other.file),
                   Aspect::module};
    if (const DefinitionId id = other.definition_at(target.token); id != kNone) {
      const Definition& definition = other.definitions[id];
      link.href += fragment_for(definition);
      if (definition.kind != Aspect::property || definition.anchor != "exports")
        link.aspect = definition.kind;
    } else if (target.token != kNone) {
      link.href +=
          "#L" + std::to_string(
                     project.lines(target.file).point(other.ranges[target.token].begin).line + 1);
      link.aspect = text.ranges[token].aspect;
    }
    if (text.ranges[token].aspect == Aspect::string) link.aspect = Aspect::string;
    found.emplace_hint(found.end(), token, std::move(link));
  }
  return found;
}

std::string page_url(std::string_view file) {
  return boost::urls::encode({file.data(), file.size()}, boost::urls::unreserved_chars + '/') +
         ".html";
}

}  // namespace hopstage::highlight
