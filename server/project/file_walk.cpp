#include "server/project/file_walk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "schema/base/text.hpp"
#include "schema/parse/file_kind.hpp"
#include "server/project/ignore_rules.hpp"

namespace hopstage {

namespace {

std::vector<Glob> globs_of(const std::vector<std::string>& patterns) {
  std::vector<Glob> globs;
  for (const std::string& pattern : patterns) {
    const bool is_everything = names_in_path(pattern).empty() && !pattern.empty();
    std::ranges::move(globs_with_braces(is_everything ? "*" : pattern), std::back_inserter(globs));
  }
  return globs;
}

bool any_glob_covers(const std::vector<Glob>& globs, std::string_view path, bool is_folder) {
  if (globs.empty()) return false;
  const std::vector<std::string> names = names_in_path(path);
  for (std::size_t count = 1; count <= names.size(); ++count) {
    for (const Glob& glob : globs) {
      if (glob.matches(PathNames(names).first(count), is_folder || count < names.size())) {
        return true;
      }
    }
  }
  return false;
}

std::string with_slash(std::string folder) {
  if (!folder.ends_with('/')) folder += '/';
  return folder;
}

class FileWalk {
 public:
  explicit FileWalk(const WalkOptions& options) : options_(options) {
    std::error_code ignored;
    if (!options.except.empty()) {
      except_ = weakly_canonical(absolute(options.except), ignored);
    }
  }

  void add(const std::string& named) try {
    const std::filesystem::path path = named;
    const bool is_folder = is_directory(path);
    const std::filesystem::path folder = canonical(is_folder ? path : absolute(path).parent_path());
    widen_root(folder);
    if (is_folder) return add_folder(named, folder);
    found_.emplace(folder / path.filename(), named);
  } catch (const std::filesystem::filesystem_error& error) {
    fail(named, error.code());
  }

  FoundFiles result() && {
    const std::size_t root_size = with_slash(result_.root).size();
    for (auto& [real, path] : found_) {
      result_.files.push_back({std::move(path), real.substr(root_size)});
    }
    for (auto& [real, path] : others_) {
      if (found_.contains(real)) continue;
      result_.others.push_back({std::move(path), real.substr(root_size)});
    }
    std::ranges::sort(result_.failures, {}, &Error::message);
    return std::move(result_);
  }

 private:
  struct Waiting {
    std::string below;  // from the named folder: empty, or with a slash at its end
    IgnoreRules rules;
  };

  void fail(const std::string& path, std::error_code cause) {
    result_.failures.emplace_back(
        500, "cannot-read", fmt::format("cannot read {}: {}", printable(path), cause.message()));
  }

  void widen_root(const std::filesystem::path& folder) {
    std::filesystem::path& root = result_.root;
    if (root.empty()) root = folder;
    while (!with_slash(folder).starts_with(with_slash(root))) root = root.parent_path();
  }

  void add_folder(const std::string& named, const std::filesystem::path& folder) {
    const std::string real = with_slash(folder);
    const std::string current = with_slash(std::filesystem::current_path());
    const std::string filtered = real.starts_with(current) ? real.substr(current.size()) : "";
    std::string shown = with_slash(named);
    while (shown.starts_with("./")) shown.erase(0, shown.find_first_not_of('/', 1));

    std::vector<Waiting> waiting(1);
    if (options_.obey_gitignore) waiting.front().rules = IgnoreRules::above(folder);
    while (!waiting.empty()) {
      Waiting next = std::move(waiting.back());
      waiting.pop_back();
      std::vector<std::string> names = names_in_path(real + next.below);
      if (options_.obey_gitignore) next.rules.enter(real + next.below, names.size());
      std::string& name = names.emplace_back();
      std::error_code cause;
      for (std::filesystem::directory_iterator entry(real + next.below, cause), end; entry != end;
           entry.increment(cause)) {
        name = entry->path().filename();
        if (name.starts_with('.') || name == "node_modules") continue;
        std::error_code broken_link;
        const bool is_folder = !entry->is_symlink(broken_link) && entry->is_directory(broken_link);
        if (!is_folder && !entry->is_regular_file(broken_link)) continue;
        if (entry->path().native() == except_ || next.rules.ignores(names, is_folder)) continue;
        const std::string below = next.below + name;
        if (is_folder) {
          if (options_.lists_others || !options_.filter.excludes_folder(filtered + below)) {
            waiting.push_back({below + '/', next.rules});
          }
        } else if (has_javascript_extension(name) && options_.filter.selects(filtered + below)) {
          found_.emplace(real + below, shown + below);
        } else if (options_.lists_others) {
          others_.emplace(real + below, shown + below);
        }
      }
      if (cause) fail(next.below.empty() ? named : shown + next.below, cause);
    }
  }

  const WalkOptions& options_;
  std::string except_;
  std::map<std::string, std::string> found_;  // from the absolute path to the one that is shown
  std::map<std::string, std::string> others_;
  FoundFiles result_;
};

}  // namespace

FileFilter::FileFilter(const std::vector<std::string>& include,
                       const std::vector<std::string>& exclude,
                       const std::vector<std::string>& usually_out)
    : include_(globs_of(include)),
      exclude_(globs_of(exclude)),
      usually_out_(globs_of(usually_out)) {
  std::vector<std::string> named = include;
  std::erase_if(
      named, [&](const std::string& glob) { return !any_glob_covers(usually_out_, glob, true); });
  brought_back_ = globs_of(named);
}

bool FileFilter::selects(std::string_view file) const {
  return (include_.empty() || any_glob_covers(include_, file, false)) &&
         !any_glob_covers(exclude_, file, false) &&
         (!any_glob_covers(usually_out_, file, false) ||
          any_glob_covers(brought_back_, file, false));
}

bool FileFilter::excludes_folder(std::string_view folder) const {
  return any_glob_covers(exclude_, folder, true) ||
         (brought_back_.empty() && any_glob_covers(usually_out_, folder, true));
}

FoundFiles find_files(const std::vector<std::string>& paths, const WalkOptions& options) {
  FileWalk walk(options);
  for (const std::string& path : paths) walk.add(path);
  return std::move(walk).result();
}

}  // namespace hopstage
