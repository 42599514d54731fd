#include "server/service/compiler.hpp"

#include <utility>

#include "schema/base/error.hpp"
#include "schema/base/memory_account.hpp"
#include "server/http/refusals.hpp"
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
  Outcome outcome;
  compile(body, job, saving, outcome);
  return outcome;
}

void Compiler::compile(Buffer& body, Job job, Saving saving, Outcome& outcome) const {
  remove_driver_secrets(body, job.body_type);
  job.limits = settings_.limits;
  job.deadline.time = Deadline::Clock::now() +
                      std::chrono::duration_cast<Deadline::Clock::duration>(settings_.stage_time);
  try {
    hopstage::compile(body, job, *stages_.current(), outcome);
    if (saving == Saving::as_set) {
      save_reports(settings_.reports_folder, outcome, body.view(), job, settings_.filter);
    }
    MemoryAccount::check();
    MemoryAccount::stop_refusing();
  } catch (...) {
    // Refused memory is the cause of whatever went wrong after it.
    const std::shared_ptr<Error> refusal = MemoryAccount::stop_refusing();
    Error error = refusal ? *refusal : current_error();
    if (error.code == kGivesWay) throw MemoryRefused(refusal);
    remove_all_driver_secrets(body, error);
    if (saving == Saving::as_set) keep_failure(body, job, error);
    throw std::move(error);
  }
}

void Compiler::keep_failure(Buffer& body, const Job& job, Error& error) const {
  if (settings_.failures_folder.empty() || error.code == "cancelled") return;
  settings_.filter.remove_from({body.data(), body.size()});
  if (!error.advice.empty()) error.advice += "\n";
  try {
    const std::string command =
        save_failure(settings_.failures_folder, failed_file(body, job), body, job, stages_.folder);
    error.advice += "The request was saved. To replay it:\n  " + command;
  } catch (const Error& unsaved) {
    error.advice += "The request was not saved: " + unsaved.message;
  }
}

std::string_view failed_file(Buffer& body, const Job& job) {
  return is_request(body, job.body_type) ? raw_file_name(body.view()) : job.file;
}

}  // namespace hopstage
