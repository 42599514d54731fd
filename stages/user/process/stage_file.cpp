#include "stages/user/process/stage_file.hpp"

#include <sys/stat.h>

#include <boost/algorithm/string/trim.hpp>
#include <ctime>
#include <fstream>
#include <sstream>

#include "schema/base/text.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kTreeKey = "hopstage-tree:";

std::int64_t nanoseconds(timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

}  // namespace

FileStamp FileStamp::of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {status.st_ino, status.st_size, nanoseconds(status.st_ctim),
          (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0};
}

std::int64_t FileStamp::now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return nanoseconds(time);
}

std::string opening_of(const std::string& path, std::size_t count) {
  std::string text(count, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  text.resize(file.gcount());
  return text;
}

std::string summary_of(const std::string& path) {
  std::istringstream opening(opening_of(path));
  for (std::string line; std::getline(opening, line);) {
    if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    boost::trim(line);
    if (line.empty() || line.starts_with("#!") || line.starts_with("///")) continue;
    if (line.find(kTreeKey) != std::string::npos) continue;
    for (const std::string_view marker : {"//", "#"}) {
      if (line.starts_with(marker)) return printable(boost::trim_copy(line.substr(marker.size())));
    }
    break;
  }
  return {};
}

std::optional<std::string> tree_comment_of(const std::string& path) {
  // Room for a licence, without reading the whole of a compiled program.
  const std::string opening = opening_of(path, 16 << 10);
  for (std::size_t key = 0; (key = opening.find(kTreeKey, key + 1)) != std::string::npos;) {
    const std::size_t start = opening.find_last_not_of(" \t#/*;%-(", key - 1);
    if (start == std::string::npos || (opening[start] != '\n' && opening[start] != '\r')) continue;
    const std::size_t name = key + kTreeKey.size();
    std::string word;
    std::istringstream(opening.substr(name, opening.find_first_of("\r\n", name) - name)) >> word;
    return word;
  }
  return std::nullopt;
}

}  // namespace hopstage
