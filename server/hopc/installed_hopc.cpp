#include "server/hopc/installed_hopc.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "server/http/url.hpp"
#include "server/project/user_cache.hpp"
#include "server/service/saved_files.hpp"

namespace hopstage {

namespace {

// Holds the path of the hopc that an outer hopstage is running.
constexpr const char* kRunningVariable = "HOPSTAGE_RUNNING_HOPC";

std::string find_hopc(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  Words folders{""};
  if (const char* const path = std::getenv("PATH"); path != nullptr && !is_path) {
    boost::split(folders, std::string_view(path), [](char letter) { return letter == ':'; });
  }
  for (const std::string& folder : folders) {
    const std::filesystem::path file = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return absolute(file);
  }
  throw Error(500, "no-hopc",
              is_path ? fmt::format("--hopc: {} is not an executable file", printable(name))
                      : fmt::format("there is no {} in PATH", quoted_excerpt(name)))
      .hint("Install Hop, or give the path of its compiler with --hopc FILE.");
}

// The end of what hopc printed, which is where its errors are.
struct Printed {
  void append(std::string_view bytes) {
    constexpr std::size_t kMost = std::size_t{64} << 10U;
    text += bytes;
    if (text.size() > 2 * kMost) text.erase(0, text.size() - kMost);
  }
  std::string trimmed() const { return boost::trim_copy(valid_utf8(text)); }

  std::string text;
};

ExitStatus run_apart(const Command& command, Printed& output, Printed& errors,
                     const Deadline& deadline) {
  return run_to_end(
      command, Descriptor::holding(""), [&](std::string_view bytes) { output.append(bytes); },
      [&](std::string_view bytes) { errors.append(bytes); }, deadline);
}

}  // namespace

InstalledHopc::InstalledHopc(const std::string& name, const Deadline& deadline)
    : path_(find_hopc(name)), deadline_(deadline) {
  const char* const running = std::getenv(kRunningVariable);
  if (running != nullptr && running == path_) {
    throw Error(500, "no-hopc", fmt::format("{} calls `hopstage hopc` again", printable(path_)))
        .hint("In that script, name the real compiler with --hopc FILE.");
  }
}

Command InstalledHopc::command(const Words& arguments) const {
  Command command{.words = {path_}, .variables = {fmt::format("{}={}", kRunningVariable, path_)}};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return command;
}

std::string InstalledHopc::last_line_of(const Words& arguments) const {
  Printed output;
  Printed errors;
  const ExitStatus status = run_apart(command(arguments), output, errors, deadline_);
  const std::string text = output.trimmed();
  if (status == ExitStatus{} && !text.empty()) return text.substr(text.rfind('\n') + 1);
  throw Error(500, "hopc-failed",
              fmt::format("asked for {}, {} {}", arguments.back(), printable(path_),
                          status == ExitStatus{} ? "printed nothing" : status.text()))
      .hint(boost::trim_copy(text + "\n" + errors.trimmed()));
}

const std::string& InstalledHopc::version() {
  if (version_.empty()) version_ = last_line_of({"--version"});
  return version_;
}

Release InstalledHopc::release() {
  std::pair<unsigned, unsigned> number;
  if (std::sscanf(version().c_str(), "Hopc-%4u.%4u", &number.first, &number.second) != 2) {
    throw Error(500, "no-hopc",
                fmt::format("{} is not hopc: its --version is {}", printable(path_),
                            quoted_excerpt(version())));
  }
  return number < std::pair(3U, 7U) ? Release::hopc_3_3 : Release::hopc_3_7;
}

std::string InstalledHopc::shown_driver(const HopcArguments& arguments) const {
  return last_line_of(arguments.showing_driver());
}

std::string InstalledHopc::runtime_library(const Stage& stage) {
  // Each stage's module has a name of its own, since one program may load several.
  const std::string stem = "hopstage_" + percent_encode(stage.name);
  const std::string source = stem + ".js";
  const std::string library = stem + ".so";
  const std::string text = stage.runtime();
  const Words arguments{"-y", "--js-no-module-main", source, "-o", library};
  // Two builds of one release need not load each other's libraries.
  const std::filesystem::path compiler = std::filesystem::canonical(path_);
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", version(), compiler.string(), file_size(compiler),
                  last_write_time(compiler).time_since_epoch().count(), stem, text);

  return cached_file(library, key, deadline_, [&](const std::string& folder) {
    fmt::print(stderr, "hopstage: compiling the runtime of {} for {}, once\n", stage.name,
               printable(version()));
    write_atomically(folder, source, text, 0600);
    Command build = command(arguments);
    build.folder = folder;
    Printed printed;
    const ExitStatus status = run_apart(build, printed, printed, deadline_);
    if (status == ExitStatus{} && std::filesystem::exists(folder + "/" + library)) return;
    throw Error(500, "runtime-not-built",
                fmt::format("cannot compile the runtime of {}: `hopc -y` {}", stage.name,
                            status == ExitStatus{} ? "wrote no library" : status.text()))
        .hint(boost::trim_copy(
            fmt::format("{}\nWith '{};runtime=', each module carries its own copy.",
                        printed.trimmed(), stage.name)));
  });
}

}  // namespace hopstage
