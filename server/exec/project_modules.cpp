#include "server/exec/project_modules.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <utility>

#include "schema/base/text.hpp"
#include "server/http/refusals.hpp"

namespace hopstage {

namespace {

std::string as_regular_expression(std::string_view text) {
  std::string pattern;
  for (const char letter : printable(text)) {
    if (std::string_view(R"(\/^$.*+?()[]{}|)").find(letter) != std::string_view::npos) {
      pattern += '\\';
    }
    pattern += letter;
  }
  return pattern;
}

}  // namespace

std::string ProjectModules::answer(std::string_view verb, const std::string& path,
                                   std::string_view text) try {
  if (!files_.holds(path)) return {};
  if (verb == "map") return source_map(path);
  return verb == "vitest" ? refuse_vitest(path) : load(verb, path, text);
} catch (...) {
  const std::lock_guard lock(mutex_);
  if (!cancelled_) failures_.emplace(path, current_error().text());
  return {};
}

void ProjectModules::compile_ahead(const std::vector<std::string>& paths) {
  // A command may load little of a large project.
  constexpr std::uintmax_t kLargestGuess = 256 << 10;
  constexpr std::uintmax_t kAllGuesses = 8 << 20;
  std::uintmax_t total = 0;
  for (const std::string& path : paths) {
    if (cancelled_ || total > kAllGuesses) return;
    std::error_code failure;
    const std::uintmax_t size = std::filesystem::file_size(path, failure);
    if (failure || size > kLargestGuess) continue;
    total += size;
    std::string source(size, '\0');
    if (std::ifstream(path).read(source.data(), source.size())) compiled("code", path, source);
  }
}

std::shared_ptr<ProjectModules::Module> ProjectModules::compiled(std::string_view verb,
                                                                 const std::string& path,
                                                                 std::string_view source) {
  std::shared_ptr<Module> module;
  {
    const std::lock_guard lock(mutex_);
    for (auto [text, end] = texts_.equal_range(path); text != end; ++text) {
      if (text->second->verb == verb && text->second->source == source) module = text->second;
    }
    if (!module) {
      module = texts_.emplace(path, std::make_shared<Module>())->second;
      module->source = source;
      module->verb = verb;
    }
  }
  std::call_once(module->compiled, [&] {
    try {
      const Outcome outcome = compile(*module, path, "js");
      module->code = outcome.body.view();
      for (const Message& message : outcome.messages) module->remarks += message.line() + "\n";
    } catch (...) {
      module->failure = current_error().text();
    }
  });
  return module;
}

Outcome ProjectModules::compile(const Module& module, const std::string& path,
                                std::string_view emit) {
  const DiskFile file{path, packages_};
  Job job{.pipeline = pipeline_, .emit = emit, .file = files_.name_of(path), .on_disk = &file};
  if (module.verb == "commonjs" || module.verb == "module") job.type = module.verb;
  if (module.verb == "mapped" && emit == "js") job.source_map = "inline";
  job.output = path;  // A map's sources are relative to it.
  job.body_type = BodyType::javascript;
  job.deadline.cancelled = &cancelled_;
  Buffer body(module.source);
  return compiler_.compile(body, job);
}

std::string ProjectModules::load(std::string_view verb, const std::string& path,
                                 std::string_view source) {
  const std::shared_ptr<Module> module = compiled(verb, path, source);
  const std::lock_guard lock(mutex_);
  static_cast<void>(std::fputs(std::exchange(module->remarks, {}).c_str(), stderr));
  if (!module->failure.empty() && !cancelled_) failures_.emplace(path, module->failure);
  loaded_[path] = module;
  return module->code;
}

std::string ProjectModules::source_map(const std::string& path) {
  std::unique_lock lock(mutex_);
  const auto found = loaded_.find(path);
  if (found == loaded_.end() || found->second->code.empty()) return {};
  const std::shared_ptr<Module> module = found->second;
  lock.unlock();
  return std::string(compile(*module, path, "map").body.view());
}

std::string ProjectModules::refuse_vitest(const std::string& path) {
  // Vitest must rewrite its own tests.
  if (files_.is_test(path)) return {};
  const std::filesystem::path name = files_.name_of(path);
  const std::string start = files_.root() + name.begin()->string();
  std::string refusal =
      Error(422, "needs-node-loader",
            fmt::format("Vitest loads {} itself, past the pipeline", printable(name.string())))
          .hint(fmt::format("Let Node load it. Add this to `test` in vitest.config.js:\n"
                            R"(  server: {{ deps: {{ external: [/\/{}{}/] }} }})",
                            as_regular_expression(name.begin()->string()),
                            name.has_parent_path() ? R"(\/(?!.*\.(test|spec)\.))" : "$"))
          .text();
  const std::lock_guard lock(mutex_);
  failures_.emplace(start, refusal);
  return refusal;
}

}  // namespace hopstage
