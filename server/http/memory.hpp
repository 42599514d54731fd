// The allocator's habits. Fresh pages cost a large request as much as reading it does, so freed
// memory is kept for the next one, and goes back to the system when none comes.

#pragma once

#include <cstddef>

#include "schema/base/buffer.hpp"

namespace hopstage {

// Makes the allocator keep what one request frees for the next, up to `most` bytes or 64 MiB for
// each thread. Call it before any thread starts.
void keep_freed_memory(std::size_t most = SIZE_MAX);
// The end of the calling thread's heap, which no other call reaches.
void give_back_own_memory();
// The free pages inside every thread's heap.
void give_back_free_pages();

// Makes room for exactly `size` bytes, all of which are about to be written.
void reserve_for_reading(Buffer& buffer, std::size_t size);

}  // namespace hopstage
