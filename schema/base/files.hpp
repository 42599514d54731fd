// Reading what is on disk.
#pragma once

#include <filesystem>

#include "schema/base/buffer.hpp"

namespace hopstage {

// True for a regular file or a link to one; false too if it cannot be looked at.
bool is_file(const std::filesystem::path& path);

// All of a file or a pipe. Raises `cannot-read` (500).
Buffer read_file(const std::filesystem::path& path);

}  // namespace hopstage
