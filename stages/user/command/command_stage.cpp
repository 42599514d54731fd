#include "stages/user/command/command_stage.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/wire/json/json_form.hpp"
#include "schema/wire/text/scanner.hpp"
#include "stages/user/process/asked_tree.hpp"
#include "stages/user/process/child_process.hpp"
#include "stages/user/process/stage_file.hpp"
#include "stages/user/process/stated_finding.hpp"
#include "stages/user/process/transcript.hpp"

namespace hopstage {
namespace {

// The kernel misreads a `#!` line that was saved with a byte-order mark or a carriage return.
std::vector<std::string> words_to_run(const std::string& file) {
  const std::string opening = opening_of(file);
  const std::size_t end = opening.find_first_of("\r\n");
  const bool returned = end != std::string::npos && opening[end] == '\r';
  std::string line = opening.substr(0, end);
  const bool marked = line.starts_with(kByteOrderMark);
  if (marked) line.erase(0, kByteOrderMark.size());
  if (!line.starts_with("#!") || !(marked || returned)) return {file};
  line = boost::trim_copy(line.substr(2));
  const std::size_t gap = line.find_first_of(" \t");
  if (gap == std::string::npos) return {line, file};
  return {line.substr(0, gap), boost::trim_copy(line.substr(gap)), file};
}

std::string options_variable(const Options& options) {
  auto members = nlohmann::json::object();
  for (const auto& [name, value] : options) members[valid_utf8(name)] = valid_utf8(value);
  return "HOPSTAGE_OPTIONS=" + members.dump();
}

Buffer output_of(const std::string& file, Program& program, const Options& options,
                 Transcript& transcript) {
  Buffer form;
  form.set_limit(program.limits().max_reply);
  write_analysed_json_form(program, form);
  // Room to indent the form and to add a good deal to it.
  constexpr std::size_t kAlways = 64 << 20;
  const std::size_t limit = std::min(program.limits().max_reply, kAlways + 32 * form.size());
  Descriptor input = Descriptor::holding(form.view());
  form.truncate(0);
  const auto keep = [&](std::string_view bytes) {
    if (form.size() + bytes.size() > limit) throw too_much_output("bytes of output", limit);
    form.append(bytes);
  };
  const ExitStatus status = run_to_end(
      {words_to_run(file), {options_variable(options)}}, std::move(input), keep,
      [&](std::string_view bytes) { transcript.print(bytes); }, program.deadline());
  transcript.end_line();
  if (status != ExitStatus()) {
    throw Error(500, status.signalled ? "stage-crashed" : "stage-failed",
                "the stage " + status.text());
  }
  return form;
}

struct OutputMembers {
  std::string_view findings;  // empty if there is no such member
  bool has_others = false;
};

OutputMembers members_of(Buffer& output) {
  if (output.view().find("\"findings\"") == std::string_view::npos) return {};
  OutputMembers members;
  wire::Scanner scanner(output.padded_view());
  scanner.members([&](std::string_view key) {
    const bool is_findings = key == "findings";
    const std::size_t begin = scanner.offset();
    scanner.skip_value();
    if (is_findings) members.findings = output.view().substr(begin, scanner.offset() - begin);
    members.has_others |= !is_findings;
  });
  scanner.expect_end();
  return members;
}

void take_findings(Program& program, std::string_view text, Transcript& transcript) {
  const auto findings = nlohmann::json::parse(text, nullptr, false);
  if (!findings.is_array())
    throw Error(422, "bad-finding", "`findings` must be an array, in UTF-8");
  for (const nlohmann::json& stated : findings) {
    Finding finding = read_finding(stated);
    Node at;
    if (const auto id = stated.find("node"); id != stated.end() && !id->is_null()) {
      if (!id->is_number_unsigned() || id->get<std::uint64_t>() >= program.node_count()) {
        throw Error(422, "bad-finding", "a finding's `node` must be the id of a node of the input");
      }
      at = Node(program, id->get<NodeId>());
    }
    transcript.finding(program, at, std::move(finding));
  }
}

void apply_output(Program& program, Buffer& form, Transcript& transcript) {
  if (form.view().find_first_not_of(" \t\r\n") == std::string_view::npos) return;
  const Verifier verifier(program);
  try {
    const OutputMembers members = members_of(form);
    if (!members.findings.empty()) take_findings(program, members.findings, transcript);
    if (members.findings.empty() || members.has_others) apply_json_form(program, form);
  } catch (const Error& error) {
    if (error.status != 400) throw;
    // The client's request was sound, so neither the status nor the byte may point at it.
    const std::string byte =
        error.request_offset ? " at byte " + std::to_string(*error.request_offset) : "";
    throw Error(422, "bad-stage-output",
                "the stage's output is not the JSON form" + byte + ": " + error.message)
        .hint("Write the form to standard output, and messages to standard error.");
  }
  verifier.check_edits();
}

}  // namespace

TreeKind tree_of_command(const std::string& file) try {
  const std::optional<std::string> name = tree_comment_of(file);
  return name ? tree_asked_for(*name, "# hopstage-tree: hopc") : TreeKind::written;
} catch (Error& error) {
  name_stage_file(error, file);
  throw;
}

void run_command_stage(const std::string& file, Program& program, Context& context) {
  check_tree_given(program, tree_of_command(file));
  Transcript transcript(context);
  try {
    Buffer form = output_of(file, program, context.options(), transcript);
    apply_output(program, form, transcript);
  } catch (Error& error) {
    transcript.explain(error, file);
    throw;
  }
}

}  // namespace hopstage
