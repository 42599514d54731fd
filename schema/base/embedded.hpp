// The JavaScript, HTML, CSS and data files that the build put into the binary.
#pragma once

#include <span>
#include <string_view>

namespace hopstage {

struct EmbeddedFile {
  std::string_view path;  // from the project's root
  std::string_view text;  // followed by 64 zero bytes, like a Buffer's
};

std::span<const EmbeddedFile> embedded_files();

// The text of a file, or a view with null data if there is no such file.
inline std::string_view embedded_file(std::string_view path) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path == path) return file.text;
  }
  return {};
}

}  // namespace hopstage
