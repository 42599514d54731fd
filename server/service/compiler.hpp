// One compile, as the server and `hopstage run` both do it: the pipeline, and what comes before
// and after it.

#pragma once

#include <string>
#include <string_view>

#include "server/http/listener.hpp"
#include "server/service/stage_source.hpp"
#include "server/service/token_filter.hpp"
#include "stages/pipeline/pipeline.hpp"

namespace hopstage {

struct CompileSettings {
  Limits limits;
  Seconds stage_time{60};
  std::string reports_folder;   // Empty for none.
  std::string failures_folder;  // Likewise.
  TokenFilter filter;           // For what is written there.
};

enum class Saving : bool { nothing, as_set };

class Compiler {
 public:
  // Throws `Error` if a folder cannot be used, so that this shows at start.
  Compiler(CompileSettings settings, StageSource& stages);

  // Both set the job's limits. `compile` first removes any secret from the body.
  void check(Job job) const;
  Outcome compile(Buffer& body, Job job, Saving saving = Saving::as_set) const;
  // After a failure, `outcome` has the messages and times of the steps before it.
  void compile(Buffer& body, Job job, Saving saving, Outcome& outcome) const;

 private:
  void keep_failure(Buffer& body, const Job& job, Error& error) const;

  CompileSettings settings_;
  StageSource& stages_;
};

// The name of a program that failed, as far as it can be told.
std::string_view failed_file(Buffer& body, const Job& job);

}  // namespace hopstage
