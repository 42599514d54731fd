#include "stages/pipeline/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "schema/base/text.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/print/diff.hpp"
#include "schema/print/printer.hpp"
#include "schema/print/source_map.hpp"
#include "schema/views/dot.hpp"
#include "schema/views/outline.hpp"
#include "schema/wire/graph/edits_writer.hpp"
#include "schema/wire/json/json_form.hpp"
#include "schema/wire/url/url_writer.hpp"
#include "stages/pipeline/pipeline_text.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kJson = "application/json";
constexpr std::string_view kText = "text/plain; charset=utf-8";

struct Form {
  std::string_view name;
  std::string_view content_type;
  void (*write)(Program&, Buffer&);  // null for those that the pipeline writes itself
};

constexpr Form kForms[] = {
    {"js", "text/javascript; charset=utf-8", print_javascript},
    {"diff", "text/x-diff; charset=utf-8", nullptr},
    {"map", kJson, print_source_map},
    {"json", kJson, write_json_form},
    {"outline", kText, write_outline},
    {"dot", "text/vnd.graphviz; charset=utf-8", write_dot},
    {"messages", kText, nullptr},
};

const Form* find_form(std::string_view name) {
  const Form* form = std::ranges::find(kForms, name, &Form::name);
  return form != std::end(kForms) ? form : nullptr;
}

[[noreturn]] void refuse_emit(std::string_view emit, const std::vector<std::string_view>& known) {
  throw Error(400, "unknown-emit",
              fmt::format("{} is neither an output form nor a report of this pipeline",
                          quoted_excerpt(emit)))
      .hint(suggest_nearest(emit, known));
}

std::vector<Step> checked_steps(const Job& job, const StageTable& stages) {
  std::vector<Step> steps = parse_pipeline(job.pipeline, stages, job.limits);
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

class Run {
 public:
  Run(const Job& job, Buffer& body) : job_(job), body_(body), program_(job.limits, job.deadline) {}

  Outcome through(std::vector<Step> steps) && try {
    timed("intern", [&] { intern(program_, body_, job_.body_type, job_.file); });
    outcome_.file = program_.file();
    outcome_.dialect = program_.dialect();
    outcome_.node_count = program_.node_count();
    for (Step& step : steps) timed(step.stage->name, [&] { run_stage(step); });
    timed("extern", [&] { write_reply(); });
    return std::move(outcome_);
  } catch (const Error& error) {
    if (error.code == "bad-graph" && !error.place) locate_fault(error.stage);
    throw;
  }

 private:
  // Code that met a wrong value may not know where it came from, but the verifier can find it.
  void locate_fault(const std::string& stage) try {
    if (program_.original_count() != 0) verify_fields(program_);
  } catch (Error& located) {
    located.stage = stage;
    throw;
  }

  template <class Work>
  void timed(const std::string& name, Work work) {
    const auto start = Deadline::Clock::now();
    job_.deadline.check();
    work();
    outcome_.timings.push_back({name, Deadline::Clock::now() - start});
  }

  // Sharing lets a small graph stand for a vast tree, so a reply may not outgrow its program.
  void bound(Buffer& output) {
    constexpr std::size_t kAlways = 8 << 20;
    const std::size_t earned = kAlways + 16 * body_.size() + 2048 * program_.node_count();
    output.set_limit(std::min(job_.limits.max_reply, earned));
  }

  Buffer source_now() {
    Buffer source;
    bound(source);
    print_javascript(program_, source);
    return source;
  }

  // The built-in `identity` looks at nothing, so it alone can do without the check for cycles.
  void check_input() {
    if (!verifier_) verifier_.emplace(program_);
  }

  void run_stage(Step& step) {
    const Stage& stage = *step.stage;
    if (stage.name != "identity" || !stage.origin.empty()) check_input();
    if (job_.emit == "diff" && !printed_) printed_ = source_now();
    const std::uint64_t revision = program_.revision();
    try {
      Context context(stage.name, std::move(step.options), outcome_,
                      job_.emit.empty() ? std::nullopt : std::optional(job_.emit));
      stage.run(program_, context);
      if (program_.revision() == revision) return;
      check_input();
      verifier_->check_edits();
      if (printed_) append_diff(stage.name);
    } catch (Error& error) {
      if (error.stage.empty()) error.stage = stage.name;
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& failure) {
      Error error(500, "stage-failed", printable(failure.what()));
      error.stage = stage.name;
      throw std::move(error);
    }
  }

  void append_diff(std::string_view stage) {
    Buffer after = source_now();
    const std::string file = printable(program_.file());
    bound(outcome_.body);
    outcome_.body.append(unified_diff(printed_->view(), after.view(),
                                      fmt::format("{}\tbefore {}", file, stage),
                                      fmt::format("{}\tafter {}", file, stage)));
    printed_ = std::move(after);
  }

  void write_reply() {
    bound(outcome_.body);
    std::string_view emit = job_.emit;
    if (emit.empty() && program_.dialect() == Dialect::source) emit = "js";
    if (emit.empty() && program_.dialect() == Dialect::json) emit = "json";
    if (emit.empty()) {
      write_for_hopc();
    } else if (const Form* form = find_form(emit)) {
      write_form(*form);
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
    outcome_.content_type = kJson;
    if (program_.dialect() == Dialect::url) {
      // A reply is a little longer than its request; untouched room costs no memory.
      outcome_.body.reserve(std::min(body_.size() + body_.size() / 2, job_.limits.max_reply));
      return write_url_reply(program_, outcome_.body);
    }
    std::vector<std::string> lines;
    for (const Message& message : outcome_.messages) lines.push_back(message.line());
    if (!outcome_.reports.empty() && !job_.reports_note.empty()) {
      lines.emplace_back(job_.reports_note);
    }
    write_edits(program_, lines, outcome_.body);
  }

  void write_form(const Form& form) {
    outcome_.content_type = form.content_type;
    if (form.name == "messages") {
      for (const Message& message : outcome_.messages) outcome_.body.append(message.line() + "\n");
    } else if (form.write != nullptr) {
      check_input();
      form.write(program_, outcome_.body);
    }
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
  Program program_;
  Outcome outcome_;
  std::optional<Verifier> verifier_;
  std::optional<Buffer> printed_;  // for emit=diff: the source before the current stage
};

}  // namespace

std::vector<std::string_view> emit_forms() {
  std::vector<std::string_view> names;
  for (const Form& form : kForms) names.push_back(form.name);
  return names;
}

void check_job(const Job& job, const StageTable& stages) { checked_steps(job, stages); }

Outcome compile(Buffer& body, const Job& job, const StageTable& stages) {
  try {
    return Run(job, body).through(checked_steps(job, stages));
  } catch (Error& error) {
    if (error.code == kNeedsBridge) error.advice = bridge_commands(job);
    throw;
  }
}

}  // namespace hopstage
