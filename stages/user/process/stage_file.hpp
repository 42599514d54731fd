// Cheap looks at a stage's file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace hopstage {

// Differs after any change to the file. All zero if there is no such regular file.
struct FileStamp {
  static FileStamp of(const std::string& path);
  // The clock that the kernel stamps files with.
  static std::int64_t now();

  bool operator==(const FileStamp&) const = default;
  bool exists() const { return *this != FileStamp(); }

  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed = 0;  // in nanoseconds; unlike the time of modification, never set back
  bool executable = false;
};

// The first bytes, or nothing if the file cannot be read.
std::string opening_of(const std::string& path, std::size_t count = 1024);

// The first line of the comment that opens a script, for listings.
std::string summary_of(const std::string& path);

// The word after `hopstage-tree:` in a comment of any language, on a line of its own.
std::optional<std::string> tree_comment_of(const std::string& path);

}  // namespace hopstage
