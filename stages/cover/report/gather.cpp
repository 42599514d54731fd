#include "stages/cover/report/gather.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "schema/base/text.hpp"
#include "stages/cover/report/counts_file.hpp"
#include "stages/cover/report/original_files.hpp"
#include "stages/cover/report/unloaded_file.hpp"

namespace hopstage::cover {
namespace {

namespace fs = std::filesystem;

void on_every_core(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  const std::size_t threads = std::min<std::size_t>(count, std::thread::hardware_concurrency());
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

std::vector<fs::path> counts_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".json") files.push_back(path);
    if (path.extension() != ".lost") continue;
    throw Error(422, "lost-counts",
                fmt::format("a worker ended without saving its counts, and left {}",
                            printable(path.string())))
        .hint(
            "Cover a module of the main thread, which then saves them. Remove that file to report "
            "without them.");
  }
  if (files.empty()) {
    throw Error(422, "no-counts",
                fmt::format("there are no counts in {}{}", printable(folder.string()),
                            failure ? ": " + failure.message() : ""))
        .hint(
            "A covered module writes them when its process exits: hopstage exec cover -- COMMAND");
  }
  return files;
}

// By path and source map, so that each map is read once however many processes saved it.
using SavedCounts = std::map<std::pair<std::string, std::string>, FileCoverage>;

SavedCounts read_counts(const fs::path& folder, const Project& project) {
  const std::vector<fs::path> files = counts_files_in(folder);
  SavedCounts saved;
  std::mutex mutex;
  on_every_core(files.size(), [&](std::size_t index) {
    std::vector<SavedModule> modules = read_counts_file(files[index]);
    const std::lock_guard lock(mutex);
    for (SavedModule& each : modules) {
      saved[{fs::path(each.path).lexically_normal(), std::move(each.source_map)}].add(
          std::move(each.coverage));
    }
  });
  std::erase_if(saved, [&](const auto& entry) { return !project.takes(entry.first.first); });
  if (saved.empty()) {
    throw Error(422, "no-counts",
                fmt::format("the counts in {} are of no included file under {}",
                            printable(folder.string()), printable(project.root.string())))
        .hint("Report from the project's folder, or change --include and --exclude.");
  }
  return saved;
}

// What one file that Node can load comes to.
struct Share {
  std::string path;
  SavedCounts::value_type* saved = nullptr;  // null if it was never loaded
  CoverageByPath files;
  std::optional<Error> failure;
};

void work_out(Share& share, const Coverage& coverage, PackageTypes& packages) {
  if (share.saved != nullptr) {
    const std::string& map = share.saved->first.second;
    share.files = on_original_files(share.path, std::move(share.saved->second),
                                    map.empty() ? SourceMap() : read_source_map(map));
    return;
  }
  try {
    share.files = unloaded_coverage({share.path, packages}, coverage.name_of(share.path));
  } catch (const Error& error) {
    share.failure = error;
    share.failure->advice = "No process loaded this file, and the report leaves it out.";
  }
}

}  // namespace

Coverage gather_coverage(const fs::path& counts_folder, const Project& project) {
  auto walk = std::async(std::launch::async, project.list_files);
  SavedCounts saved = read_counts(counts_folder, project);
  std::vector<Share> shares;
  std::set<std::string> loaded;
  for (auto& entry : saved) {
    shares.push_back({entry.first.first, &entry});
    loaded.insert(entry.first.first);
  }
  Listing listing = walk.get();
  for (const fs::path& path : listing.files) {
    if (!loaded.contains(path)) shares.push_back({path});
  }

  Coverage coverage{project.root, {}, std::move(listing.failures)};
  PackageTypes packages;
  on_every_core(shares.size(),
                [&](std::size_t index) { work_out(shares[index], coverage, packages); });

  // The loaded ones come first. A second build of their sources, which never ran, adds nothing.
  for (Share& share : shares) {
    if (share.failure && !loaded.contains(share.path)) coverage.left_out.push_back(*share.failure);
    for (auto& [path, file] : share.files) {
      if (file.empty() || (path != share.path && !project.takes_original(path))) continue;
      if (loaded.insert(path).second || share.saved != nullptr) {
        coverage.files[path].add(std::move(file));
      }
    }
  }
  if (coverage.files.empty()) {
    throw Error(422, "no-counts", "the included files have no code to count")
        .hint("See --include, --exclude, and any `istanbul ignore file` comment.");
  }
  return coverage;
}

}  // namespace hopstage::cover
