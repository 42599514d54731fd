#include "stages/user/process/transcript.hpp"

#include <fmt/core.h>

#include "schema/base/text.hpp"

namespace hopstage {

Error too_much_output(std::string_view what, std::size_t limit) {
  return {500, "stage-output-too-large",
          fmt::format("the stage wrote more than {} {}", limit, what)};
}

void name_stage_file(Error& error, std::string_view file) {
  if (!error.advice.empty()) error.advice += '\n';
  error.advice += fmt::format("The stage is {}", printable(file));
}

void Transcript::charge(std::size_t messages, std::size_t bytes) {
  messages_ += messages;
  bytes_ += bytes;
  if (messages_ > kMostMessages) throw too_much_output("messages", kMostMessages);
  if (bytes_ > kMostBytes) throw too_much_output("bytes of messages", kMostBytes);
}

void Transcript::remember(std::string_view text) {
  // Room for a few logged nodes.
  constexpr std::size_t kLines = 400;
  constexpr std::size_t kColumns = 300;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    if (last_lines_.size() == kLines) {
      last_lines_.pop_front();
      ++forgotten_lines_;
    }
    last_lines_.emplace_back(text.substr(start, std::min(end - start, kColumns)));
    if (end - start > kColumns) last_lines_.back() += "...";
  }
}

void Transcript::print(std::string_view bytes) {
  charge(0, bytes.size());
  for (std::size_t end; (end = bytes.find('\n')) != std::string_view::npos;) {
    line_.append(bytes.substr(0, end));
    end_line();
    bytes.remove_prefix(end + 1);
  }
  line_.append(bytes);
}

void Transcript::end_line() {
  if (line_.ends_with('\r')) line_.pop_back();
  if (line_.empty()) return;
  charge(1, 0);
  remember(line_);
  context_->message(std::exchange(line_, {}));
}

void Transcript::note(Node at, std::string_view text) {
  end_line();
  charge(1, text.size());
  remember(text);
  if (at) return context_->note(at, std::string(text));
  context_->message(std::string(text));
}

void Transcript::finding(Program& program, Node at, Finding finding) {
  charge(1, finding.message.size() + finding.fix.description.size());
  for (const Replacement& edit : finding.fix.edits) charge(0, sizeof edit + edit.text.size());
  if (at) return context_->finding(at, std::move(finding));
  context_->finding(program, std::move(finding));
}

void Transcript::explain(Error& error, std::string_view file) {
  if (!line_.empty()) remember(line_);
  name_stage_file(error, file);
  if (!last_lines_.empty()) error.advice += ", and it printed:";
  if (forgotten_lines_ > 0) error.advice += fmt::format("\n  ({} earlier lines)", forgotten_lines_);
  for (const std::string& line : last_lines_) error.advice += "\n  " + printable(line);
}

}  // namespace hopstage
