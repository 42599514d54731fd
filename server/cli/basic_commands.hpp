// What `serve`, `stages` and `bridge` do, apart from reading their flags.

#pragma once

#include <cstddef>
#include <string>

#include "server/service/service.hpp"

namespace hopstage {

struct BridgeOptions {
  std::string pipeline;
  std::string url = "http://127.0.0.1:8888";
  std::string token;
};

// Writes to standard output. Throws `Error` if that fails, as on a full disk.
void print(std::string_view text);
// In place, so that a file keeps its mode and its links, and a device can be named.
void write_file(const std::string& path, std::string_view text);
// A file, or standard input for `-`. Throws `Error` if it is unreadable or longer than `limit`.
Buffer read_input(const std::string& path, std::size_t limit);

void serve(ServiceOptions options, bool no_token, StageSource& stages);
void print_stages(bool as_json, StageSource& stages);
void print_bridge(const BridgeOptions& options, StageSource& stages);

}  // namespace hopstage
