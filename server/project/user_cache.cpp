#include "server/project/user_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <thread>

#include "schema/base/error.hpp"
#include "server/service/saved_files.hpp"
#include "stages/user/process/child_process.hpp"

namespace hopstage {

namespace {

namespace fs = std::filesystem;

// Written last. A folder without it is the remains of a process that was killed.
constexpr const char* kCompleteMark = "complete";

Error unusable_cache(const std::string& problem) {
  return Error(500, "bad-cache", "cannot use the cache: " + problem)
      .hint("Set XDG_CACHE_HOME to the absolute path of a folder of your own.");
}

Error failed_in_cache(const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return unusable_cache(path.string() + ": " + cause);
}

fs::path cache_path() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "hopstage"}, std::pair{"HOME", ".cache/hopstage"}}) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value == '/') return fs::path(value) / below;
  }
  throw unusable_cache("neither XDG_CACHE_HOME nor HOME is set");
}

// Programs load code from here, so nobody else may have been able to put any in.
Descriptor open_cache(const fs::path& path) {
  fs::path made;
  for (const fs::path& part : path) {
    made /= part;
    if (mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) throw failed_in_cache(made);
  }
  const int number = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (number < 0) throw failed_in_cache(path);
  Descriptor cache(number);
  struct stat status {};
  if (fstat(number, &status) != 0) throw failed_in_cache(path);
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw unusable_cache("another user can write to " + path.string());
  }
  return cache;
}

// Until the descriptor closes, which also happens if the process is killed.
void lock_cache(const Descriptor& cache, const fs::path& path, const Deadline& deadline) {
  while (flock(cache.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw failed_in_cache(path);
    deadline.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(kWatchMilliseconds));
  }
}

}  // namespace

std::string cached_file(const std::string& file, std::string_view key, const Deadline& deadline,
                        const std::function<void(const std::string& folder)>& make) {
  const fs::path root = cache_path();
  const Descriptor cache = open_cache(root);
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  const fs::path folder = root / fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  const fs::path path = folder / file;
  const auto is_there = [&] { return fs::exists(folder / kCompleteMark) && fs::exists(path); };
  if (is_there()) return path;
  lock_cache(cache, root, deadline);
  if (is_there()) return path;

  std::error_code ignored;
  fs::remove_all(folder, ignored);
  if (mkdir(folder.c_str(), 0700) != 0) throw failed_in_cache(folder);
  try {
    make(folder);
    write_atomically(folder, kCompleteMark, "", 0600);
  } catch (...) {
    fs::remove_all(folder, ignored);
    throw;
  }
  return path;
}

}  // namespace hopstage
