#include "server/project/temporary_folder.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "schema/base/error.hpp"
#include "server/service/saved_files.hpp"

namespace hopstage {

TemporaryFolder::TemporaryFolder(std::string_view unwanted_letters) {
  const char* const chosen = std::getenv("TMPDIR");
  std::string parent;
  if (chosen != nullptr && *chosen != '\0') parent = std::filesystem::absolute(chosen);
  if (parent.empty() || parent.find_first_of(unwanted_letters) != std::string::npos)
    parent = "/tmp";
  path_ = parent + "/hopstage-XXXXXX";
  if (mkdtemp(path_.data()) != nullptr) return;
  const std::string cause = std::generic_category().message(errno);
  throw Error(500, "cannot-write", fmt::format("cannot make a folder in {}: {}", parent, cause))
      .hint("Set TMPDIR to a folder that you can write to.");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view text) const {
  write_atomically(path_, name, text, 0600);
  return path_ + "/" + name;
}

}  // namespace hopstage
