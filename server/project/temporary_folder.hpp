// A folder that only this user can enter, and that goes with this object.

#pragma once

#include <string>
#include <string_view>

namespace hopstage {

class TemporaryFolder {
 public:
  // In TMPDIR, or in /tmp if that path holds one of `unwanted_letters`. Throws `Error`.
  explicit TemporaryFolder(std::string_view unwanted_letters = {});
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  // Gives the file's absolute path.
  std::string write(const std::string& name, std::string_view text) const;

 private:
  std::string path_;
};

}  // namespace hopstage
