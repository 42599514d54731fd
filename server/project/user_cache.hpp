// What is costly to make and can be made again: folders in $XDG_CACHE_HOME/hopstage.

#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "schema/base/limits.hpp"

namespace hopstage {

// The absolute path of `file`, in a folder that stands for `key`. If it is not there yet, one
// process calls `make` with the empty folder while the others wait. The folder is in its final
// place by then, since a compiler may record its path; it goes again if `make` throws.
std::string cached_file(const std::string& file, std::string_view key, const Deadline& deadline,
                        const std::function<void(const std::string& folder)>& make);

}  // namespace hopstage
