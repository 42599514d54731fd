// The compiler's `config` in a request that has not been interned, or cannot be.

#pragma once

#include <string_view>

#include "schema/base/buffer.hpp"
#include "schema/base/error.hpp"
#include "schema/wire/intern.hpp"

namespace hopstage {

// hopc repeats its driver line in `:driver-name`, with any `user:secret@` of the URL. This takes
// those out in place, and pads after the string so that no other byte changes its offset.
// It reads only as far as the last config.
void remove_driver_secrets(Buffer& body, BodyType type);
// The same for all of any body, for one that has failed and may be a damaged request. What the
// error quotes of it goes too.
void remove_all_driver_secrets(Buffer& body, Error& error);

// `:filename` with its escapes left in; empty if there is none.
std::string_view raw_file_name(std::string_view request);

}  // namespace hopstage
