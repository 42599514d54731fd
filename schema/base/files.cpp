#include "schema/base/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"

namespace hopstage {

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

Buffer read_file(const std::filesystem::path& path) {
  constexpr std::size_t kStep = std::size_t{64} << 10U;
  std::ifstream file(path, std::ios::binary);
  Buffer text;
  while (file) text.commit(file.read(text.prepare(kStep), kStep).gcount());
  if (file.eof() && !file.bad()) return text;
  throw Error(500, "cannot-read",
              fmt::format("cannot read {}: {}", printable(path.string()),
                          std::generic_category().message(errno)));
}

}  // namespace hopstage
