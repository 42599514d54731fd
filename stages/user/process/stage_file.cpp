#include "stages/user/process/stage_file.hpp"

#include <sys/stat.h>

#include <boost/algorithm/string/trim.hpp>
#include <ctime>
#include <fstream>
#include <sstream>

#include "schema/base/text.hpp"

namespace hopstage {
namespace {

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

std::string opening_of(const std::string& path) {
  std::string text(1024, '\0');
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
    for (const std::string_view marker : {"//", "#"}) {
      if (line.starts_with(marker)) return printable(boost::trim_copy(line.substr(marker.size())));
    }
    break;
  }
  return {};
}

}  // namespace hopstage
