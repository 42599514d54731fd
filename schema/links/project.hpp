// The links between the files of a project.
//
//   Project project;
//   project.add("lib/a.js", annotate(program));  // for each file
//   project.link(root);
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include "schema/base/line_index.hpp"
#include "schema/links/annotated.hpp"

namespace hopstage::links {

class Solver;

struct Link {
  TokenId token;
  FileToken target;
};

class Project {
 public:
  // The name is its path from the root. Ids count from 0.
  FileId add(std::string name, Annotated text);
  // Once, after the last file. A folder's `main` is read from its package.json under `root`.
  void link(const std::filesystem::path& root);

  std::size_t size() const { return files_.size(); }
  const Annotated& text(FileId file) const { return files_[file].text; }
  const LineIndex& lines(FileId file) const { return files_[file].lines; }
  std::optional<FileId> find(std::string_view name) const;

  // Those that the file could not find by itself, in the order of its tokens. Each takes the place
  // of the token's own link, as that of an imported name does.
  std::span<const Link> links(FileId file) const { return files_[file].links; }
  // Where a token leads, by either kind of link.
  std::optional<FileToken> target_of(FileToken use) const;

 private:
  struct File {
    Annotated text;
    LineIndex lines;
    std::vector<Link> links;
  };

  std::vector<Link> links_from(FileId file, Solver& solver, std::span<const FileId> imported) const;

  std::deque<File> files_;
  std::map<std::string, FileId, std::less<>> ids_;
};

}  // namespace hopstage::links
