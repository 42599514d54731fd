// The tree that `--out-dir` writes: compiled files, copies of the rest, and the stages' runtimes.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/project/file_walk.hpp"
#include "stages/pipeline/pipeline.hpp"

namespace hopstage {

// All of these throw `Error`. Any thread may call the constant ones.
class Mirror {
 public:
  // Writes the runtimes. Writes nothing if the folder holds one of the inputs.
  Mirror(std::filesystem::path folder, const FoundFiles& inputs, std::string_view pipeline,
         const StageTable& stages, const Limits& limits);

  std::string path_of(const FoundFile& file) const { return folder_ / file.name; }
  // With the way from that file to the runtimes.
  const std::string& pipeline_for(const FoundFile& file) const;

  void write(const FoundFile& file, const Outcome& outcome) const;
  void copy(const FoundFile& file) const;
  // Adds a package.json if Node would otherwise take the outputs for another type than the inputs.
  void keep_package_type(PackageTypes& packages) const;

 private:
  std::filesystem::path made_folder_for(const FoundFile& file) const;

  std::filesystem::path folder_;
  const FoundFiles& inputs_;
  std::vector<std::string> pipelines_;  // by depth
};

}  // namespace hopstage
