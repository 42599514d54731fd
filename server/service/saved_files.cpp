#include "server/service/saved_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>

#include "schema/base/error.hpp"
#include "schema/base/memory_account.hpp"
#include "schema/base/shell_word.hpp"
#include "server/service/draft.hpp"

namespace hopstage {

namespace {

bool is_harmless(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
}

std::string harmless(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::string name(text.substr(0, kLongest));
  std::replace_if(name.begin(), name.end(), std::not_fn(is_harmless), '_');
  return name;
}

std::string stem(std::string_view file, std::string_view request, const Job& job) {
  std::string name = harmless(file.substr(file.rfind('/') + 1));
  name.erase(0, name.find_first_not_of(".-"));
  const std::string asked = fmt::format("{} {}", job.pipeline, file);
  const auto hash =
      XXH3_64bits_withSeed(request.data(), request.size(), XXH3_64bits(asked.data(), asked.size()));
  return fmt::format("{}-{:016x}", name.empty() ? "program" : name, hash);
}

std::string_view ending_for(std::string_view content_type) {
  if (content_type.starts_with("application/json")) return ".json";
  if (content_type.starts_with("text/html")) return ".html";
  return content_type.starts_with("text/plain") ? ".txt" : "";
}

}  // namespace

void write_atomically(const std::string& folder, const std::string& name, std::string_view text,
                      mode_t mode) try {
  Draft draft(folder + "/" + name, mode);
  check_call(write_from_start(draft.number(), text));
  draft.take_place();
} catch (const std::system_error& error) {
  throw Error(500, "cannot-write",
              fmt::format("cannot write {}/{}: {}", folder, name, error.code().message()));
}

std::string prepare_folder(const std::string& folder, std::string_view flag) {
  if (folder.empty()) return folder;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw Error(500, "cannot-write", fmt::format("{} {}: {}", flag, folder, error.message()));
  }
  return std::filesystem::canonical(folder);
}

void save_reports(const std::string& folder, const Outcome& outcome, std::string_view request,
                  const Job& job, const TokenFilter& filter) {
  if (folder.empty() || outcome.reports.empty()) return;
  const std::string start = stem(outcome.file, request, job);
  std::set<std::string> taken;
  for (const Report& report : outcome.reports) {
    const std::string_view ending = ending_for(report.content_type);
    std::string own = harmless(report.name);
    if (own.ends_with(ending)) own.resize(own.size() - ending.size());
    // As for `a` and `a.json`. No report's name has a `~`.
    std::string name = fmt::format("{}.{}{}", start, own, ending);
    for (int number = 2; !taken.insert(name).second; ++number) {
      name = fmt::format("{}.{}~{}{}", start, own, number, ending);
    }
    Buffer body;
    report.append_to(body);
    MemoryAccount::check();
    filter.remove_from({body.data(), body.size()});
    write_atomically(folder, name, body.view(), 0600);
  }
}

std::string save_failure(const std::string& folder, std::string_view file, Buffer& body,
                         const Job& job, const std::string& stages_folder) {
  const bool tree = is_request(body, job.body_type);
  const std::string_view request = body.view();
  const std::string name = stem(file, request, job) + (tree ? ".request" : ".js");
  write_atomically(folder, name, request, 0600);

  std::string command =
      fmt::format("hopstage run {} {}", shell_word(job.pipeline), shell_word(folder + "/" + name));
  if (!tree) command += " --file=" + shell_word(job.file.empty() ? "input.js" : job.file);
  // The saved copy has no package.json above it.
  const FileKind kind =
      stated_kind(file, {kind_named(job.type), tree ? nullptr : job.on_disk}).kind;
  if (kind != stated_kind(file, {}).kind) command += fmt::format(" --type={}", name_of(kind));
  if (!job.emit.empty()) command += " --emit=" + shell_word(job.emit);
  if (!job.source_map.empty()) command += " --source-map=inline";
  if (!job.tree.empty()) command += " --tree=" + shell_word(job.tree);
  if (!stages_folder.empty()) {
    command += " --stages " + shell_word(std::filesystem::absolute(stages_folder).string());
  }
  return command;
}

}  // namespace hopstage
