// Each file of a site ends with a comment that holds a hash of the rest. A later run replaces only
// those whose hash is right, and so none that somebody else wrote or has edited.
#pragma once

#include <filesystem>
#include <string_view>

#include "schema/base/buffer.hpp"

namespace hopstage::highlight {

// The name's ending decides the kind of comment.
void append_seal(const std::filesystem::path& name, Buffer& text);
bool is_sealed(const std::filesystem::path& name, std::string_view text);
bool is_written_by_site(const std::filesystem::path& path);
// Raises `would-overwrite` if anything else is there.
void check_replaceable(const std::filesystem::path& path);

}  // namespace hopstage::highlight
