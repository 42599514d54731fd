// What `hopstage run` does with one file and with many.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "server/service/compiler.hpp"

namespace CLI {
class App;
}

namespace hopstage {

struct RunOptions {
  std::string pipeline;
  std::vector<std::string> inputs;  // `-` is standard input.
  std::string emit;
  std::string tree;
  std::string file;  // In place of the input's own name.
  std::string type;
  std::string source_map;
  std::string output;  // Empty for standard output.
  std::size_t max_body = HttpLimits().body;
  CompileSettings compile;

  bool write = false;
  std::string out_dir;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool no_ignore = false;
  unsigned workers = 1;
  bool lists_matches = false;  // for `hopstage match`: the findings are its output

  Job job() const;
};

// The arguments of a command that works on files. Its callback calls `take_more_paths` first.
void add_paths(CLI::App& command, RunOptions& options, const std::string& help);
void take_more_paths(const CLI::App& command, RunOptions& options);
void add_folder_options(CLI::App& command, RunOptions& options);

BodyType body_type_of(std::string_view path);
// Null unless `emit` asks for the findings as a document, in place of their text.
const OutputForm* findings_form(std::string_view emit);
void print_findings_summary(const std::vector<PlacedFinding>& findings);

// False if a file failed or a stage found an error, which has been printed.
bool run_on_files(const RunOptions& options, StageSource& stages);

}  // namespace hopstage
