#include "server/project/replace_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "server/service/draft.hpp"
#include "stages/user/process/child_process.hpp"

namespace hopstage {

namespace {

int checked_open(const std::filesystem::path& path, int flags) {
  const int file = open(path.c_str(), flags | O_CLOEXEC);
  check_call(file >= 0);
  return file;
}

bool overwrite(int file, std::string_view text) {
  return write_from_start(file, text) && ftruncate(file, text.size()) == 0 && fsync(file) == 0;
}

std::string attribute_text(const auto& read_into) {
  std::string text(std::max<ssize_t>(0, read_into(nullptr, 0)), '\0');
  text.resize(std::max<ssize_t>(0, read_into(text.data(), text.size())));
  return text;
}

class FileRewrite {
 public:
  FileRewrite(const std::string& path, std::string_view before, std::string_view after)
      : path_(path),
        real_(std::filesystem::canonical(path)),
        file_(checked_open(real_, O_RDWR)),
        before_(before),
        after_(after) {
    check_call(fstat(file_.number(), &status_) == 0);
    if (!S_ISREG(status_.st_mode)) throw std::system_error(ESPIPE, std::generic_category());
  }

  // False if a new file cannot stand in for this one.
  bool by_renaming() {
    if (status_.st_nlink > 1) return false;
    Draft draft(real_, 0600);
    check_call(overwrite(draft.number(), after_));
    if (fchown(draft.number(), status_.st_uid, status_.st_gid) != 0 ||
        !copy_attributes(draft.number()) || fchmod(draft.number(), status_.st_mode) != 0) {
      return false;
    }
    check_unchanged();
    draft.take_place();
    return true;
  }

  // No call writes in place atomically. So a process does it that outlives this one and its group.
  void in_place() const {
    const int file = file_.number();
    // A full disk should show while the old text is whole.
    if (after_.size() > before_.size()) {
      check_call(fallocate(file, FALLOC_FL_KEEP_SIZE, 0, after_.size()) == 0 ||
                 errno == EOPNOTSUPP);
    }
    check_unchanged();
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If ignored, it takes the status away.
    const pid_t writer = fork();
    check_call(writer >= 0);
    if (writer == 0) {
      sigset_t signals;
      sigfillset(&signals);
      sigprocmask(SIG_BLOCK, &signals, nullptr);
      setsid();
      if (overwrite(file, after_)) _exit(0);
      const int cause = errno;
      overwrite(file, before_);
      _exit(cause);
    }
    int ending = 0;
    check_call(TEMP_FAILURE_RETRY(waitpid(writer, &ending, 0)) == writer);
    errno = WIFEXITED(ending) ? WEXITSTATUS(ending) : EINTR;
    check_call(ending == 0);
  }

 private:
  bool copy_attributes(int draft) const {
    const int file = file_.number();
    const std::string names =
        attribute_text([&](char* out, std::size_t size) { return flistxattr(file, out, size); });
    for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
      const char* const name = names.c_str() + at;
      const std::string value = attribute_text(
          [&](char* out, std::size_t size) { return fgetxattr(file, name, out, size); });
      if (fsetxattr(draft, name, value.data(), value.size(), 0) != 0) return false;
    }
    return true;
  }

  // By the bytes, since a file's times can be too coarse to show an edit.
  void check_unchanged() const {
    std::string text(before_.size() + 1, '\0');
    const ssize_t size = pread(file_.number(), text.data(), text.size(), 0);
    check_call(size >= 0);
    struct stat named {};
    if (std::string_view(text).substr(0, size) == before_ && stat(path_.c_str(), &named) == 0 &&
        named.st_ino == status_.st_ino && named.st_dev == status_.st_dev) {
      return;
    }
    throw Error(409, "file-changed",
                fmt::format("{} changed while the pipeline ran", printable(path_)))
        .hint("It was left as it is. Run the command on it again.");
  }

  const std::string& path_;
  std::filesystem::path real_;
  Descriptor file_;
  std::string_view before_;
  std::string_view after_;
  struct stat status_ {};
};

}  // namespace

void replace_file(const std::string& path, std::string_view before, std::string_view after) try {
  FileRewrite rewrite(path, before, after);
  if (!rewrite.by_renaming()) rewrite.in_place();
} catch (const std::system_error& error) {
  throw Error(500, "cannot-write",
              fmt::format("cannot write {}: {}", printable(path), error.code().message()));
}

}  // namespace hopstage
