// `hopstage run` on many files: each is compiled and stored by a worker, and told of in order.

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <iterator>
#include <latch>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"
#include "schema/print/diff.hpp"
#include "server/cli/basic_commands.hpp"
#include "server/cli/interruption.hpp"
#include "server/cli/progress_line.hpp"
#include "server/cli/run_command.hpp"
#include "server/http/memory.hpp"
#include "server/http/refusals.hpp"
#include "server/project/file_walk.hpp"
#include "server/project/mirror.hpp"
#include "server/project/replace_file.hpp"
#include "stages/findings/printing.hpp"

namespace hopstage {

namespace {

// A file with several names would otherwise be edited once for each. A patch needs the real one.
void keep_one_name_each(std::vector<FoundFile>& files) {
  std::set<std::pair<dev_t, ino_t>> seen;
  std::vector<FoundFile*> links;
  const auto claim = [&](FoundFile& file, const struct stat& status) {
    if (!seen.emplace(status.st_dev, status.st_ino).second) file.name.clear();
  };
  struct stat status {};
  for (FoundFile& file : files) {
    if (lstat(file.path.c_str(), &status) != 0) continue;
    S_ISLNK(status.st_mode) ? links.push_back(&file) : claim(file, status);
  }
  for (FoundFile* link : links) {
    if (stat(link->path.c_str(), &status) == 0) claim(*link, status);
  }
  std::erase_if(files, [](const FoundFile& file) { return file.name.empty(); });
}

FoundFiles files_to_run(const RunOptions& options) {
  FoundFiles found = find_files(options.inputs, {.filter = {options.include, options.exclude},
                                                 .obey_gitignore = !options.no_ignore,
                                                 .lists_others = !options.out_dir.empty(),
                                                 .except = options.out_dir});
  if (options.out_dir.empty()) keep_one_name_each(found.files);
  if (found.files.empty() && found.failures.empty()) {
    throw Error(400, "no-sources", "there is no .js, .mjs or .cjs file in what was named")
        .hint(fmt::format("{} See also --include, --exclude and --no-ignore.", kPassedOver));
  }
  return found;
}

struct FileResult {
  std::string output;
  std::string remarks;
  std::vector<PlacedFinding> findings;
  bool failed = false;
  bool written = false;
};

class FilesRun {
 public:
  FilesRun(const RunOptions& options, StageSource& stages)
      : options_(options), compiler_(options.compile, stages), job_(options.job()) {
    if (!options.out_dir.empty()) job_.output = options.out_dir;
    job_.deadline.cancelled = &Interruption::requested();
    compiler_.check(job_);
    found_ = files_to_run(options);
    results_.resize(found_.files.size());
    if (options.out_dir.empty()) return;
    mirror_.emplace(options.out_dir, found_, options.pipeline, *stages.current(),
                    options.compile.limits);
  }

  bool run() {
    for (const Error& failure : found_.failures) tell({.remarks = failure.text(), .failed = true});
    if (mirror_) copy_others();
    compile_all();
    if (mirror_) mirror_->keep_package_type(packages_);
    if (document_ != nullptr) tell({.output = document_->write_findings(findings_)});
    if (!options_.output.empty()) write_file(options_.output, held_output_);
    print_summary();
    return failed_ == 0 && !has_error(findings_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kProgressStep{200};

  bool stores() const { return options_.write || !options_.out_dir.empty(); }

  // First, so that a new source map takes the place of an input's own.
  void copy_others() {
    for (const FoundFile& file : found_.others) {
      try {
        mirror_->copy(file);
        ++copied_;
      } catch (const Error& error) {
        tell({.remarks = error.text(), .failed = true});
      }
    }
  }

  void compile_all() {
    const Interruption interruption;
    const std::size_t count = std::min<std::size_t>(options_.workers, results_.size());
    std::latch finished(static_cast<std::ptrdiff_t>(count));
    // No thread ends before all are done, since a stage's process goes with the one that began it.
    std::vector<std::jthread> workers;
    try {
      while (workers.size() < count) {
        workers.emplace_back([&] {
          take_files();
          finished.arrive_and_wait();
        });
      }
    } catch (...) {
      finished.count_down(static_cast<std::ptrdiff_t>(count - workers.size()));
      throw;
    }
    finished.wait();
    progress_.reset();
    if (stopped_by_) std::rethrow_exception(stopped_by_);
  }

  void take_files() {
    std::unique_lock lock(mutex_);
    while (taken_ < results_.size() && !stopped_by_) {
      const std::size_t index = taken_++;
      lock.unlock();
      try {
        FileResult result = result_for(found_.files[index]);
        if (Interruption::requested()) return;
        lock.lock();
        results_[index] = std::move(result);
        tell_those_ready();
      } catch (...) {
        if (!lock) lock.lock();
        stopped_by_ = std::current_exception();
      }
    }
  }

  FileResult result_for(const FoundFile& file) {
    FileResult result;
    const std::string shown = printable(file.path);
    try {
      compile_file(file, shown, result);
    } catch (...) {
      const Error error = current_error();
      const bool names_file = error.place || error.message.find(shown) != std::string::npos;
      result.remarks += names_file ? error.text() : shown + ": " + error.text();
      result.failed = true;
      if (document_ != nullptr) result.findings.push_back(finding_of_failure(error, file.path));
    }
    return result;
  }

  void compile_file(const FoundFile& file, const std::string& shown, FileResult& result) {
    const DiskFile input{file.path, packages_};
    const std::string output = mirror_ ? mirror_->path_of(file) : "";
    Job job = job_;
    job.file = file.path;
    job.on_disk = &input;
    job.output = output;
    job.body_type = stores() || job.emit.empty() ? BodyType::javascript : body_type_of(file.path);
    job.keeps_prose = stores() || job.emit.empty();
    if (mirror_) job.pipeline = mirror_->pipeline_for(file);
    Buffer body = read_input(file.path, options_.max_body);
    Outcome outcome = compiler_.compile(body, job);

    for (const Message& message : outcome.messages) {
      (job.emit == "messages" ? result.output : result.remarks) +=
          (message.place ? "" : shown + ": ") + message.line() + "\n";
    }
    result.findings = std::move(outcome.findings);
    if (document_ != nullptr) return;
    if (options_.lists_matches) {
      list_matches(result);
    } else {
      result.remarks += findings_text(result.findings, in_colour_);
    }
    const std::string_view text = outcome.body.view();
    if (mirror_) {
      mirror_->write(file, outcome);
      result.written = true;
    } else if (options_.write) {
      if (text == body.view()) return;
      replace_file(file.path, body.view(), text);
      result.written = true;
      result.output = shown + "\n";
    } else if (job.emit.empty()) {
      // Not by `emit=diff`, under which stages leave out what --reports would save.
      if (text != body.view()) result.output = file_patch(body.view(), text, file.path);
    } else if (job.emit == "diff" || job.emit == "diffs") {
      result.output = text;
    } else if (job.emit != "messages") {
      result.output =
          fmt::format("==> {} <==\n{}{}", shown, text, text.ends_with('\n') ? "" : "\n");
    }
  }

  // With a fix, the diff shows the matches, but for those that it leaves.
  void list_matches(FileResult& result) const {
    for (const PlacedFinding& match : result.findings) {
      if (match.fixed) continue;
      if (match.not_fixed.empty()) {
        result.output += match_line(match);
      } else {
        result.remarks += findings_text({&match, 1}, in_colour_);
      }
    }
  }

  void tell_those_ready() {
    for (; told_ < results_.size(); ++told_) {
      std::optional<FileResult> result = std::exchange(results_[told_], std::nullopt);
      if (!result) break;
      tell(std::move(*result));
    }
    ++done_;
    if (told_ == results_.size() || Clock::now() < next_progress_) return;
    if (!progress_) progress_.emplace();
    progress_->show("Running", done_, results_.size(), found_.files[told_].path);
    next_progress_ = Clock::now() + kProgressStep;
  }

  void tell(FileResult result) {
    matches_ += result.findings.size();
    fixed_ += std::ranges::count(result.findings, true, &PlacedFinding::fixed);
    if (!options_.lists_matches || document_ != nullptr) {
      std::ranges::move(result.findings, std::back_inserter(findings_));
    }
    failed_ += result.failed ? 1 : 0;
    written_ += result.written ? 1 : 0;
    if (result.remarks.empty() && result.output.empty()) return;
    progress_.reset();
    fmt::print(stderr, "{}", result.remarks);
    if (options_.output.empty()) return print(result.output);
    held_output_ += result.output;
  }

  void print_summary() const {
    if (options_.write) {
      fmt::print(stderr, "Changed {} of {}\n", written_, counted(results_.size(), "file"));
    } else if (mirror_) {
      fmt::print(stderr, "Compiled {} and copied {} to {}\n", counted(written_, "file"), copied_,
                 printable(options_.out_dir));
    }
    if (failed_ > 0) fmt::print(stderr, "{} failed\n", counted(failed_, "file"));
    if (document_ != nullptr) return;
    if (!options_.lists_matches) return print_findings_summary(findings_);
    const std::string fixes =
        job_.emit.empty()
            ? fmt::format(", {} {}", fixed_, options_.write ? "fixed" : "that --write would fix")
            : "";
    fmt::print(stderr, "{} {}{}\n", matches_, matches_ == 1 ? "match" : "matches", fixes);
  }

  const RunOptions& options_;
  const Compiler compiler_;
  Job job_;
  const OutputForm* document_ = findings_form(options_.emit);
  bool in_colour_ = shows_colour(STDERR_FILENO);
  FoundFiles found_;
  PackageTypes packages_;
  std::optional<Mirror> mirror_;

  std::mutex mutex_;                                // guards all that follows
  std::vector<std::optional<FileResult>> results_;  // those that wait for an earlier file
  std::size_t taken_ = 0;
  std::size_t done_ = 0;
  std::size_t told_ = 0;
  std::size_t failed_ = 0;
  std::size_t written_ = 0;
  std::size_t copied_ = 0;
  std::size_t matches_ = 0;
  std::size_t fixed_ = 0;
  std::vector<PlacedFinding> findings_;
  std::string held_output_;
  std::exception_ptr stopped_by_;
  std::optional<ProgressLine> progress_;
  Clock::time_point next_progress_ = Clock::now() + kProgressStep;
};

}  // namespace

bool run_on_files(const RunOptions& options, StageSource& stages) {
  keep_freed_memory();
  return FilesRun(options, stages).run();
}

}  // namespace hopstage
