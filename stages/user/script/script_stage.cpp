// A worker speaks once while it loads the script, and then after each job that we send. Each of its
// packets holds a list of commands, each a verb and its arguments. The last may be a question,
// which we answer, or `done` or `fail`.

#include "stages/user/script/script_stage.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "schema/base/text.hpp"
#include "schema/graph/verifier.hpp"
#include "stages/user/process/asked_tree.hpp"
#include "stages/user/process/stated_finding.hpp"
#include "stages/user/process/transcript.hpp"
#include "stages/user/script/field_form.hpp"
#include "stages/user/script/node_pool.hpp"
#include "stages/user/script/script_questions.hpp"

namespace hopstage {
namespace {

// The lines of a stack trace that are in the user's own files, less the repeats of a recursion.
std::string users_frames(const std::string& stack) {
  std::string frames;
  std::istringstream lines(stack);
  for (std::string line, previous; std::getline(lines, line);) {
    const auto has = [&](std::string_view part) { return line.find(part) != std::string::npos; };
    if (line.starts_with("    at ") && has("/") && !has("node:") && !has("hopstage:") &&
        !has("data:") && std::exchange(previous, line) != line) {
      frames += (frames.empty() ? "  " : "\n  ") + printable(line.substr(4));
    }
  }
  return frames;
}

class Conversation {
 public:
  Conversation(const NodePool& pool, NodePool::Lease& lease, Program& program, Context& context,
               Transcript& transcript)
      : lease_(lease),
        worker_(*lease.worker),
        program_(program),
        context_(context),
        transcript_(transcript),
        mirror_(program),
        questions_(program, mirror_),
        watch_{program.deadline(), [this, &pool](std::string_view bytes) {
                 if (!pool.relay_debugger_notice(bytes)) transcript_.print(bytes);
               }} {}

  void run_job() {
    worker_.start_job(mirror_.finish(write_job()), watch_);
    listen();
  }

  void listen() {
    Buffer packet;
    std::size_t allowance = program_.limits().max_reply;
    while (!done_) {
      worker_.receive(packet, allowance, watch_);
      allowance -= packet.size();
      // Not before: the worker may have died, and the next would print them again.
      for (const Message& line : std::exchange(lease_.early, {})) transcript_.note({}, line.text);
      if (ProgramMirror::has_edits(packet.view())) expect_edits();
      for (const Value command : program_.items(mirror_.read(packet.view()))) {
        obey(program_.items(command));
      }
    }
    transcript_.end_line();
    // The pipeline checks too, but by then the worker would be back in the pool.
    if (verifier_) verifier_->check_edits();
  }

 private:
  void expect_edits() {
    if (!verifier_) verifier_.emplace(program_);
  }

  Word write_job() {
    std::vector<Word> defaults;
    for (const ClassInfo& info : program_.classes().classes()) {
      std::vector<Word> row;
      row.reserve(info.fields.size());
      for (const FieldInfo& field : info.fields) row.push_back(mirror_.write(field.default_value));
      defaults.push_back(mirror_.write_list(row));
    }
    std::vector<Word> config;
    for (const auto& [key, value] : program_.config()) {
      config.push_back(mirror_.write_list({mirror_.write_text(key), mirror_.write(value)}));
    }
    std::vector<Word> options;
    for (const auto& [name, value] : context_.options()) {
      options.push_back(mirror_.write_list({mirror_.write_text(name), mirror_.write_text(value)}));
    }
    const Word classes = lease_.classes
                             ? mirror_.write(Value::boolean(false))
                             : mirror_.write_text(classes_for_worker(program_.classes()));
    lease_.classes = program_.shared_classes();
    return mirror_.write_list({mirror_.write_text(program_.file()), mirror_.write_list(defaults),
                               mirror_.write(program_.root()), mirror_.write_list(config),
                               mirror_.write_list(options),
                               mirror_.write_text(name_of(program_.release())), classes,
                               mirror_.write_text(name_of(program_.tree()))});
  }

  void obey(List command) {
    const auto text = [&](std::size_t index) { return program_.text(command[index]); };
    const std::string_view verb = text(0);
    if (verb == "print") {
      transcript_.print(text(1));
    } else if (verb == "note") {
      transcript_.note(program_.node(command[1]), text(2));
    } else if (verb == "finding") {
      if (!lease_.classes) throw garbled_message();  // there is no program yet
      transcript_.finding(program_, program_.node(command[1]),
                          read_finding(nlohmann::json::parse(text(2), nullptr, false)));
    } else if (verb == "report") {
      context_.publish(std::string(text(1)), std::string(text(2)), Buffer(text(3)));
    } else if (verb == "annotate") {
      program_.annotate(program_.node(command[1]), std::string(text(2)), command[3]);
    } else if (verb == "loaded") {
      worker_.depend_on(std::string(text(1)));
    } else if (verb == "tree") {
      lease_.tree = tree_asked_for(text(1), "export const tree = \"hopc\";");
    } else if (verb == "leftover") {
      lease_.leftover = text(1);
    } else if (verb == "done") {
      done_ = true;
    } else if (verb == "fail") {
      throw failure_in(command);
    } else {
      answer(verb, command);
    }
  }

  // The script gets a refusal as an exception, which then names its line.
  void answer(std::string_view verb, List question) {
    if (!lease_.classes) throw garbled_message();  // there is no program yet
    if (ScriptQuestions::may_edit(verb)) expect_edits();
    Word refusal = mirror_.write(Value::boolean(false));
    Word result = refusal;
    try {
      result = questions_.answer(verb, question);
    } catch (const Error& error) {
      if ((error.status != 400 && error.status != 422) || error.code == kNeedsBridge) throw;
      refusal =
          mirror_.write_list({mirror_.write_text(error.code), mirror_.write_text(error.message),
                              mirror_.write_text(error.advice)});
    }
    worker_.send(mirror_.finish(mirror_.write_list({refusal, result})), watch_);
  }

  // See worker/failure.js.
  Error failure_in(List command) const {
    const auto text = [&](std::size_t index) { return std::string(program_.text(command[index])); };
    const auto number = [&](std::size_t index) {
      return static_cast<std::size_t>(program_.integer_of(command[index]));
    };
    Error error(500, "stage-failed", text(1));
    error.advice = users_frames(text(2));
    if (command.size() > 3) {
      error.place = {.file = text(3), .line = number(4), .column = number(5), .excerpt = text(6)};
      // The place already says as much.
      if (error.advice.find('\n') == std::string::npos) error.advice.clear();
    }
    return error;
  }

  NodePool::Lease& lease_;
  NodeWorker& worker_;
  Program& program_;
  Context& context_;
  Transcript& transcript_;
  ProgramMirror mirror_;
  ScriptQuestions questions_;
  NodeWorker::Watch watch_;
  std::optional<Verifier> verifier_;
  bool done_ = false;
};

void explain_failure(Error& error, const NodePool::Lease& lease, Transcript& transcript) {
  if (error.code == "stage-timeout" && lease.worker) {
    error.advice = users_frames(lease.worker->stack_of_hang());
  }
  transcript.explain(error, lease.script);
}

NodePool::Lease start_worker(const std::string& file, const NodePool& pool,
                             const Deadline& deadline) {
  Program nothing({}, deadline);
  Remarks remarks;
  Context context({}, {}, remarks);
  Transcript transcript(context);
  NodePool::Lease lease{.script = file};
  try {
    lease.worker = pool.start(file);
    Conversation(pool, lease, nothing, context, transcript).listen();
  } catch (Error& error) {
    explain_failure(error, lease, transcript);
    throw;
  }
  lease.early = std::move(remarks.messages);
  return lease;
}

// False if a worker that had been idle turned out to have died, with the job untouched.
bool run_in(NodePool::Lease lease, bool was_idle, NodePool& pool, Program& program,
            Context& context) {
  Transcript transcript(context);
  try {
    check_tree_given(program, lease.tree);
    Conversation(pool, lease, program, context, transcript).run_job();
  } catch (Error& error) {
    if (was_idle && error.code == "stage-crashed" && !lease.worker->took_job()) return false;
    explain_failure(error, lease, transcript);
    throw;
  }
  lease.worker->took_job();
  pool.give_back(std::move(lease));
  return true;
}

}  // namespace

TreeKind tree_of_script(const std::string& file, NodePool& pool, const Deadline& deadline) {
  if (const std::optional<TreeKind> known = pool.tree_of(file)) return *known;
  NodePool::Lease lease = start_worker(file, pool, deadline);
  const TreeKind tree = lease.tree;
  pool.give_back(std::move(lease));
  return tree;
}

void run_script_stage(const std::string& file, NodePool& pool, Program& program, Context& context) {
  while (std::optional<NodePool::Lease> idle = pool.take(file, program.classes())) {
    if (run_in(std::move(*idle), true, pool, program, context)) return;
  }
  run_in(start_worker(file, pool, program.deadline()), false, pool, program, context);
}

}  // namespace hopstage
