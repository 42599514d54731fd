#include "server/service/draft.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "server/http/access.hpp"

namespace hopstage {

void check_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

bool write_from_start(int file, std::string_view text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t size = pwrite(file, text.data() + done, text.size() - done, done);
    if (size <= 0) return false;
    done += size;
  }
  return true;
}

Draft::Draft(std::filesystem::path target, mode_t mode)
    : target_(std::move(target)), path_(target_.parent_path() / (".hopstage-" + random_name())) {
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  check_call(file >= 0);
  file_ = Descriptor(file);
}

Draft::~Draft() {
  if (!path_.empty()) unlink(path_.c_str());
}

void Draft::take_place() {
  // A network's file system reports a failed write only when a descriptor closes.
  check_call(close(fcntl(number(), F_DUPFD_CLOEXEC, 0)) == 0);
  std::filesystem::rename(path_, target_);
  path_.clear();
}

}  // namespace hopstage
