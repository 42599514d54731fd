// The modules of one command. Each text is compiled once, however many processes load it.

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "schema/parse/file_kind.hpp"
#include "server/exec/project_files.hpp"
#include "server/service/compiler.hpp"

namespace hopstage {

class ProjectModules {
 public:
  ProjectModules(const Compiler& compiler, std::string pipeline, const ProjectFiles& files)
      : compiler_(compiler), pipeline_(std::move(pipeline)), files_(files) {}

  // An empty answer leaves the module as it is.
  //   code, mapped      the compiled text; `mapped` ends in its source map
  //   commonjs, module  the same as `code`, for a text of that type
  //   map               the source map of the text that was last given for the path
  //   vitest            why Vitest must not run this file
  std::string answer(std::string_view verb, const std::string& path, std::string_view text);

  // Guesses what will be asked for. Nothing is said of a module until it is.
  void compile_ahead(const std::vector<std::string>& paths);
  void cancel() { cancelled_ = true; }

  // For when nobody asks any more.
  bool any_loaded() const { return !loaded_.empty(); }
  const std::map<std::string, std::string>& failures() const { return failures_; }

 private:
  struct Module {
    std::string source;
    std::string verb;
    std::once_flag compiled;
    std::string code;
    std::string remarks;
    std::string failure;
  };

  std::shared_ptr<Module> compiled(std::string_view verb, const std::string& path,
                                   std::string_view source);
  Outcome compile(const Module& module, const std::string& path, std::string_view emit);
  std::string load(std::string_view verb, const std::string& path, std::string_view source);
  std::string source_map(const std::string& path);
  std::string refuse_vitest(const std::string& path);

  const Compiler& compiler_;
  std::string pipeline_;
  const ProjectFiles& files_;
  PackageTypes packages_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  // All by path.
  std::multimap<std::string, std::shared_ptr<Module>> texts_;
  std::map<std::string, std::shared_ptr<Module>> loaded_;
  std::map<std::string, std::string> failures_;
};

}  // namespace hopstage
