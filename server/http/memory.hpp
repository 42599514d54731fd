// Keeps large requests from paying for fresh pages, which costs as much as reading them.

#pragma once

#include <cstddef>

#include "schema/base/buffer.hpp"

namespace hopstage {

// Makes the allocator keep what one request frees for the next. Call it before any thread starts.
void keep_freed_memory();

// Makes room for exactly `size` bytes, all of which are about to be written.
void reserve_for_reading(Buffer& buffer, std::size_t size);

}  // namespace hopstage
