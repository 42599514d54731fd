#include "server/service/compiler.hpp"

#include <utility>

#include "schema/base/error.hpp"
#include "server/service/raw_config.hpp"
#include "server/service/saved_files.hpp"

namespace hopstage {

Compiler::Compiler(CompileSettings settings, StageSource& stages)
    : settings_(std::move(settings)), stages_(stages) {
  settings_.reports_folder = prepare_folder(settings_.reports_folder, "--reports");
  settings_.failures_folder = prepare_folder(settings_.failures_folder, "--keep-failures");
  stages_.current();
}

void Compiler::check(Job job) const {
  job.limits = settings_.limits;
  check_job(job, *stages_.current());
}

Outcome Compiler::compile(Buffer& body, Job job, Saving saving) const {
  remove_driver_secrets(body, job.body_type);
  job.limits = settings_.limits;
  job.deadline.time = Deadline::Clock::now() +
                      std::chrono::duration_cast<Deadline::Clock::duration>(settings_.stage_time);
  if (saving == Saving::nothing) return hopstage::compile(body, job, *stages_.current());
  try {
    Outcome outcome = hopstage::compile(body, job, *stages_.current());
    save_reports(settings_.reports_folder, outcome, body.view(), job);
    return outcome;
  } catch (Error& error) {
    if (settings_.failures_folder.empty() || error.code == "cancelled") throw;
    if (!error.advice.empty()) error.advice += "\n";
    try {
      const std::string command = save_failure(settings_.failures_folder, failed_file(body, job),
                                               body, job, stages_.folder);
      error.advice += "The request was saved. To replay it:\n  " + command;
    } catch (const Error& unsaved) {
      error.advice += "The request was not saved: " + unsaved.message;
    }
    throw;
  }
}

std::string_view failed_file(Buffer& body, const Job& job) {
  return is_request(body, job.body_type) ? raw_file_name(body.view()) : job.file;
}

}  // namespace hopstage
