#include "server/project/mirror.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <system_error>

#include "schema/base/text.hpp"
#include "server/project/shared_runtimes.hpp"
#include "server/service/saved_files.hpp"

namespace hopstage {

namespace {

constexpr std::string_view kRuntimeFolder = "hopstage-runtime";

std::size_t depth_of(const FoundFile& file) { return std::ranges::count(file.name, '/'); }

Error covers_input(const std::filesystem::path& folder, const FoundFile& file) {
  return Error(400, "would-overwrite",
               fmt::format("--out-dir {} holds the input {}", printable(folder.string()),
                           printable(file.path)))
      .hint("Choose another folder, or change files in place with --write.");
}

void write_package_type(const std::string& folder, FileKind kind) {
  nlohmann::json package = nlohmann::json::object();
  if (kind != FileKind::unknown) package["type"] = name_of(kind);
  write_atomically(folder, "package.json", package.dump() + "\n", 0666);
}

void check_mirrored(std::error_code cause, const FoundFile& file, const std::string& output) {
  if (!cause) return;
  throw Error(500, "cannot-write",
              fmt::format("cannot write {} from {}: {}", printable(output), printable(file.path),
                          cause.message()));
}

}  // namespace

Mirror::Mirror(std::filesystem::path folder, const FoundFiles& inputs, std::string_view pipeline,
               const StageTable& stages, const Limits& limits)
    : folder_(std::move(folder)), inputs_(inputs) {
  const std::string real = std::filesystem::path(prepare_folder(folder_, "--out-dir")) / "";
  std::size_t deepest = 0;
  for (const FoundFile& file : inputs.files) {
    if ((inputs.root / file.name).native().starts_with(real)) throw covers_input(folder_, file);
    deepest = std::max(deepest, depth_of(file));
  }
  for (std::string up; pipelines_.size() <= deepest; up += "../") {
    pipelines_.push_back(with_shared_runtimes(pipeline, stages, limits, [&](const Stage& stage) {
      // The one ending that every host loads; a package.json tells Node that it is CommonJS.
      const std::string name = stage.name + ".js";
      if (!up.empty()) return fmt::format("{}{}/{}", up, kRuntimeFolder, name);
      const std::string runtimes = prepare_folder(folder_ / kRuntimeFolder, "--out-dir");
      write_package_type(runtimes, FileKind::commonjs);
      write_atomically(runtimes, name, stage.runtime(), 0666);
      return fmt::format("./{}/{}", kRuntimeFolder, name);
    }));
  }
}

const std::string& Mirror::pipeline_for(const FoundFile& file) const {
  return pipelines_[depth_of(file)];
}

std::filesystem::path Mirror::made_folder_for(const FoundFile& file) const {
  std::filesystem::path folder = (folder_ / file.name).parent_path();
  std::error_code cause;
  create_directories(folder, cause);
  check_mirrored(cause, file, path_of(file));
  // A link in the output can lead back to the inputs.
  if (equivalent(folder, (inputs_.root / file.name).parent_path(), cause)) {
    throw covers_input(folder_, file);
  }
  return folder;
}

void Mirror::write(const FoundFile& file, const Outcome& outcome) const {
  const std::string folder = made_folder_for(file);
  const std::string name = std::filesystem::path(file.name).filename();
  std::error_code cause;
  const auto mode = static_cast<mode_t>(std::filesystem::status(file.path, cause).permissions());
  check_mirrored(cause, file, path_of(file));
  if (!outcome.source_map.empty()) {
    write_atomically(folder, name + std::string(kMapEnding), outcome.source_map, mode & 0666U);
  }
  write_atomically(folder, name, outcome.body.view(), mode & 0777U);
}

void Mirror::copy(const FoundFile& file) const {
  made_folder_for(file);
  const std::string output = path_of(file);
  std::error_code cause;
  // What is there may be a link, or read-only.
  std::filesystem::remove(output, cause);
  if (!cause) std::filesystem::copy_file(file.path, output, cause);
  check_mirrored(cause, file, output);
}

void Mirror::keep_package_type(PackageTypes& packages) const {
  std::error_code ignored;
  if (exists(folder_ / "package.json", ignored)) return;
  PackageTypes mirrored;
  for (const FoundFile& file : inputs_.files) {
    if (!file.name.ends_with(".js") || !std::filesystem::exists(path_of(file), ignored)) continue;
    const FileKind kind = packages.of_file(file.path).kind;
    if (kind != mirrored.of_file(path_of(file)).kind) return write_package_type(folder_, kind);
  }
}

}  // namespace hopstage
