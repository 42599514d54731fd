#include "stages/pipeline/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <set>
#include <utility>

#include "schema/base/memory_account.hpp"
#include "schema/base/text.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/literate/document.hpp"
#include "schema/print/diff.hpp"
#include "schema/print/printer.hpp"
#include "schema/wire/graph/edits_writer.hpp"
#include "schema/wire/url/url_writer.hpp"
#include "stages/findings/ignoring.hpp"
#include "stages/findings/printing.hpp"
#include "stages/pipeline/mapped_source.hpp"
#include "stages/pipeline/pipeline_text.hpp"
#include "stages/pipeline/trees.hpp"

namespace hopstage {
namespace {

[[noreturn]] void refuse_emit(std::string_view emit, const std::vector<std::string_view>& known) {
  throw Error(400, "unknown-emit",
              fmt::format("{} is neither an output form nor a report of this pipeline",
                          quoted_excerpt(emit)))
      .hint(suggest_nearest(emit, known));
}

std::vector<Step> checked_steps(const Job& job, const StageTable& stages) {
  std::vector<Step> steps = parse_pipeline(job.pipeline, stages, job.limits);
  kind_named(job.type);
  check_source_map_option(job);
  if (tree_named(job.tree) == TreeKind::hopc && !job.emit.empty()) check_shows_hopc(job.emit);
  if (job.emit.empty()) return steps;
  std::vector<std::string_view> known = emit_forms();
  for (const Step& step : steps) {
    if (step.stage->open_ended) return steps;
    known.insert(known.end(), step.stage->reports.begin(), step.stage->reports.end());
  }
  if (std::ranges::count(known, job.emit) == 0) refuse_emit(job.emit, known);
  return steps;
}

std::string bridge_commands(const Job& job) {
  const std::string fetch = job.bridge_url.empty()
                                ? fmt::format("hopstage bridge '{}' >", printable(job.pipeline))
                                : fmt::format("curl '{}' -o", printable(job.bridge_url));
  return fmt::format(
      "Use the bridge, which carries the whole graph and the source:\n"
      "  {} stage.hop\n"
      "  hopc --js-driver ...,syntax,stage.hop FILE.js\n"
      "In your own driver list, write stage.hop where the URL is now.",
      fetch);
}

// The URL dialect's reader counts as it goes. In the others, depth shows only in the whole graph.
void check_nesting(Program& program) {
  const std::size_t most = program.limits().max_nesting;
  if (program.dialect() == Dialect::url || program.node_count() <= most) return;
  // All but the last node of a path have children, which half of a program's nodes lack.
  std::size_t holders = 0;
  for (NodeId id = 0; id < program.node_count(); ++id) {
    holders += Node(program, id).info().walked_slots.empty() ? 0 : 1;
  }
  if (holders < most) return;
  for (Cursor cursor(program.root()); cursor.next();) {
    if (cursor.depth() < most) continue;
    throw Error(413, "too-deep", fmt::format("nodes nest more than {} deep (--max-nesting)", most))
        .at(program.place(cursor.node()));
  }
}

// A name goes to the last report that takes it, and earlier ones become `NAME.1`, `NAME.2`.
std::vector<Report> joined_reports(std::vector<Report> earlier, std::vector<Report> later) {
  if (earlier.empty() || later.empty()) return std::move(earlier.empty() ? later : earlier);
  std::set<std::string> latest;
  for (const Report& report : later) latest.insert(report.name);
  std::set<std::string> taken = latest;
  for (const Report& report : earlier) taken.insert(report.name);
  for (Report& report : earlier) {
    if (!latest.contains(report.name)) continue;
    const std::string name = report.name;
    for (int number = 1; !taken.insert(report.name).second; ++number) {
      report.name = fmt::format("{}.{}", name, number);
    }
  }
  std::ranges::move(later, std::back_inserter(earlier));
  return earlier;
}

template <class Work>
void in_stage(const std::string& stage, Work work) try {
  work();
} catch (Error& error) {
  if (error.stage.empty()) error.stage = stage;
  throw;
} catch (const MemoryRefused& refused) {
  refused.reason->stage = stage;
  throw;
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& failure) {
  Error error(500, "stage-failed", printable(failure.what()));
  error.stage = stage;
  throw std::move(error);
}

class Run {
 public:
  Run(const Job& job, Buffer& body, Outcome& outcome)
      : job_(job),
        body_(body),
        shared_program_(std::make_shared<Program>(job.limits, job.deadline)),
        outcome_(outcome),
        trees_(program_, outcome_.timings),
        emit_(job.emit),
        tree_(tree_named(job.tree)) {}

  void through(std::vector<Step> steps) && try {
    timed("intern", [&] {
      read_body();
      check_nesting(program_);
    });
    outcome_.file = program_.file();
    outcome_.dialect = program_.dialect();
    outcome_.node_count = program_.node_count();
    if (emit_.empty() && !job_.source_map.empty()) emit_ = "js";
    if (emit_.empty() && program_.dialect() == Dialect::source) emit_ = "js";
    if (emit_.empty() && program_.dialect() == Dialect::json) emit_ = "json";
    if (tree_ == TreeKind::hopc) check_shows_hopc(emit_);
    form_ = find_output_form(emit_);
    if (form_ != nullptr && form_->write_change != nullptr) printed_ = source_now();
    if (form_ != nullptr && form_->shows == OutputForm::Shows::patch) {
      unpatched_ = program_.source() ? Buffer(*program_.source()) : source_now();
    }
    for (Step& step : steps) run_stage(step);
    settle_findings();
    Program& result = program_to_write();
    timed("extern", [&] { write_reply(result); });
    if (!job_.caller_shows_findings) turn_findings_into_messages();
  } catch (const Error& error) {
    if (error.code == "bad-graph" && !error.place) locate_fault(error.stage);
    throw;
  }

 private:
  void read_body() {
    const KindClues clues{kind_named(job_.type), job_.on_disk};
    if (!literate::has_markdown_extension(job_.file)) {
      return intern(program_, body_, job_.body_type, job_.file, clues);
    }
    // No deadline can stop the Markdown library, and some short texts keep it busy for long.
    if (job_.on_disk == nullptr) {
      throw Error(415, "document-not-on-disk",
                  "Markdown is read only from a file that a command names")
          .hint(
              "Use `hopstage run PIPELINE FILE.md`. If this is JavaScript, give it another name.");
    }
    document_ = std::make_shared<const literate::Document>(body_.view());
    document_->read_program(program_, job_.file, clues);
  }

  std::string in_its_file(std::string_view code) const {
    return document_ ? document_->with_program(code, job_.file) : std::string(code);
  }

  // Code that met a wrong value may not know where it came from, but the verifier can find it.
  void locate_fault(const std::string& stage) try {
    if (program_.original_count() != 0) verify_fields(trees_.newest());
  } catch (Error& located) {
    located.stage = stage;
    throw;
  }

  template <class Work>
  void timed(const std::string& name, Work work) {
    run_timed(outcome_.timings, name, job_.deadline, work);
  }

  // Sharing lets a small graph stand for a vast tree, so a reply may not outgrow its program.
  void bound(Buffer& output) {
    constexpr std::size_t kAlways = 8 << 20;
    const std::size_t earned = kAlways + 16 * body_.size() + 2048 * trees_.newest().node_count();
    output.set_limit(std::min(job_.limits.max_reply, earned));
  }

  Buffer source_now() {
    Program& tree = trees_.written();
    Buffer source;
    bound(source);
    print_javascript(tree, source);
    return source;
  }

  void run_stage(Step& step) {
    const Stage& stage = *step.stage;
    Needs needs = Needs::written_tree;
    in_stage(stage.name, [&] {
      if (stage.needs) needs = stage.needs(job_.deadline);
      trees_.check_can_give(needs);
    });
    // What goes wrong on the way between the trees is not this stage's fault.
    Program& program = trees_.for_stage(needs);
    const std::uint64_t revision = program.revision();
    std::vector<Report> earlier = std::exchange(outcome_.reports, {});
    in_stage(stage.name, [&] {
      timed(stage.name, [&] {
        Context context(stage.name, std::move(step.options), outcome_,
                        job_.emit.empty() ? std::nullopt : std::optional(job_.emit),
                        {job_.on_disk != nullptr ? &job_.on_disk->path : nullptr,
                         !job_.file.empty(), document_});
        stage.run(program, context);
        if (program.revision() == revision) return;
        if (needs == Needs::nothing) {
          throw Error(500, "stage-failed",
                      "the stage edited the program, but declares no need of it");
        }
        trees_.check_edits(program, stage.name);
      });
      if (printed_ && program.revision() != revision) append_diff(stage.name);
    });
    outcome_.reports = joined_reports(std::move(earlier), std::move(outcome_.reports));
  }

  void append_diff(std::string_view stage) {
    Buffer after = source_now();
    bound(outcome_.body);
    outcome_.body.append(
        form_->write_change({program_.file(), stage, printed_->view(), after.view()}));
    printed_ = std::move(after);
  }

  void settle_findings() {
    std::vector<PlacedFinding>& findings = outcome_.findings;
    remove_ignored(trees_.newest(), findings);
    std::ranges::stable_sort(findings, {}, [](const PlacedFinding& finding) {
      return finding.range ? finding.range->begin.offset + 1 : 0;
    });
    const bool gives_program =
        job_.emit.empty() || (form_ != nullptr && form_->shows == OutputForm::Shows::source);
    if (job_.caller_shows_findings || !gives_program || !has_error(findings)) return;
    throw Error(422, "error-found", "the pipeline found " + findings_summary(findings))
        .hint(findings_lines());
  }

  std::string findings_lines() const {
    std::string text = findings_text(outcome_.findings);
    text.pop_back();
    return text;
  }

  // For the log and the run's record.
  void turn_findings_into_messages() {
    for (const PlacedFinding& finding : std::exchange(outcome_.findings, {})) {
      outcome_.messages.push_back({finding.stage, finding_title(finding), finding_place(finding)});
    }
  }

  Program& program_to_write() {
    if (emit_.empty()) return trees_.for_reply();
    if (form_ == nullptr || (form_->write == nullptr && form_->write_mapped == nullptr))
      return trees_.newest();
    if (tree_ == TreeKind::hopc) return trees_.as_hopc();
    Program& tree = trees_.written();
    if (tree_ && tree.tree() != tree_) {
      throw Error(422, "no-written-tree",
                  "past `symbol` in hopc's driver, there is only hopc's graph")
          .hint("Put the stage after `syntax` or `symbol`, or ask for the tree `hopc`.");
    }
    return tree;
  }

  void write_reply(Program& result) {
    bound(outcome_.body);
    if (emit_.empty()) {
      write_for_hopc();
    } else if (form_ != nullptr) {
      write_form(result);
      if (document_ && job_.keeps_prose && form_->shows == OutputForm::Shows::source) {
        outcome_.body = Buffer(in_its_file(outcome_.body.view()));
      }
    } else {
      write_report();
    }
    outcome_.body.check_limit();
    for (Report& report : outcome_.reports) {
      report.body.set_limit(job_.limits.max_reply);
      report.body.check_limit();
    }
  }

  // A stage that copies a declaration copies its key, and hopc takes equal keys for one variable.
  void forget_new_keys() {
    for (NodeId id = program_.original_count(); id < program_.node_count(); ++id) {
      const Node node(program_, id);
      if (node.is(Class::J2SDecl) && node.has(Field::key)) node.set(Field::key, Value());
    }
  }

  void write_for_hopc() {
    forget_new_keys();
    outcome_.content_type = kJsonContent;
    if (program_.dialect() == Dialect::url) {
      // A reply is a little longer than its request; untouched room costs no memory.
      const std::size_t expected = std::min(body_.size() + body_.size() / 2, job_.limits.max_reply);
      outcome_.body.reserve(job_.takes_pieces ? std::min(expected, 2 * kUrlPiece) : expected);
      if (!job_.takes_pieces) return write_url_reply(program_, outcome_.body);
      outcome_.pieces = write_url_reply_in_pieces(shared_program_, outcome_.body);
      return;
    }
    std::vector<std::string> lines;
    for (const Message& message : outcome_.messages) lines.push_back(message.line());
    if (!outcome_.findings.empty()) lines.push_back(findings_lines());
    if (!outcome_.reports.empty() && !job_.reports_note.empty()) {
      lines.emplace_back(job_.reports_note);
    }
    write_edits(program_, lines, outcome_.body);
  }

  void write_form(Program& result) {
    outcome_.content_type = form_->content_type;
    if (form_->shows == OutputForm::Shows::map || !job_.source_map.empty()) {
      return write_mapped_source(result, *form_, job_, outcome_);
    }
    if (unpatched_) {
      outcome_.body.append(file_patch(in_its_file(unpatched_->view()),
                                      in_its_file(source_now().view()), program_.file()));
    }
    if (form_->write != nullptr) form_->write(result, outcome_.body);
    if (form_->keeps_comments) note_outdated_map(result, outcome_);
    if (form_->write_findings != nullptr) {
      outcome_.body.append(form_->write_findings(outcome_.findings));
    }
    if (form_->shows != OutputForm::Shows::messages) return;
    for (const Message& message : outcome_.messages) outcome_.body.append(message.line() + "\n");
  }

  void write_report() {
    std::vector<std::string_view> known = emit_forms();
    for (const Report& report : outcome_.reports) {
      known.emplace_back(report.name);
      if (report.name != job_.emit) continue;
      outcome_.content_type = report.content_type;
      outcome_.body.set_limit(job_.limits.max_reply);
      return report.append_to(outcome_.body);
    }
    refuse_emit(job_.emit, known);
  }

  const Job& job_;
  Buffer& body_;
  std::shared_ptr<const literate::Document> document_;
  std::shared_ptr<Program> shared_program_;  // a reply in pieces outlives the run
  Program& program_ = *shared_program_;
  Outcome& outcome_;
  Trees trees_;
  std::string_view emit_;  // empty for a reply to hopc
  std::optional<TreeKind> tree_;
  const OutputForm* form_ = nullptr;
  std::optional<Buffer> printed_;  // for `diffs` and `changes`: the source before the current stage
  std::optional<Buffer> unpatched_;  // for emit=diff: the source before all stages
};

}  // namespace

void check_job(const Job& job, const StageTable& stages) { checked_steps(job, stages); }

Outcome compile(Buffer& body, const Job& job, const StageTable& stages) {
  Outcome outcome;
  compile(body, job, stages, outcome);
  return outcome;
}

void compile(Buffer& body, const Job& job, const StageTable& stages, Outcome& outcome) {
  try {
    Run(job, body, outcome).through(checked_steps(job, stages));
  } catch (Error& error) {
    if (error.code == kNeedsBridge) error.advice = bridge_commands(job);
    throw;
  }
}

}  // namespace hopstage
