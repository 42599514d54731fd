// Which user of this machine holds the other end of a connection.

#pragma once

#include <sys/types.h>

#include <optional>

namespace hopstage {

// Asks the kernel. Absent if that end is elsewhere or closed, or if the kernel does not say.
std::optional<uid_t> peer_user(int tcp_socket);

}  // namespace hopstage
