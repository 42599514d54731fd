// What `serve`, `run`, `stages` and `bridge` do, apart from reading their flags.

#pragma once

#include <cstddef>
#include <string>

#include "server/service/service.hpp"

namespace hopstage {

struct RunOptions {
  std::string pipeline;
  std::string input;  // `-` is standard input.
  std::string emit;
  std::string tree;
  std::string file;  // In place of the input's own name.
  std::string type;
  std::string source_map;
  std::string output;  // Empty for standard output.
  std::size_t max_body = HttpLimits().body;
  CompileSettings compile;
};

struct BridgeOptions {
  std::string pipeline;
  std::string url = "http://127.0.0.1:8888";
  std::string token;
};

// Writes to standard output. Throws `Error` if that fails, as on a full disk.
void print(std::string_view text);
// A file, or standard input for `-`. Throws `Error` if it is unreadable or longer than `limit`.
Buffer read_input(const std::string& path, std::size_t limit);

void serve(ServiceOptions options, bool no_token, StageSource& stages);
void run_pipeline(const RunOptions& options, StageSource& stages);
void print_stages(bool as_json, StageSource& stages);
void print_bridge(const BridgeOptions& options, StageSource& stages);

}  // namespace hopstage
