// What a user's stage prints: messages if it succeeds, and part of the error if it fails.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "stages/stage.hpp"

namespace hopstage {

Error too_much_output(std::string_view what, std::size_t limit);
void name_stage_file(Error& error, std::string_view file);

class Transcript {
 public:
  static constexpr std::size_t kMostMessages = 100'000;
  static constexpr std::size_t kMostBytes = 16 << 20;

  explicit Transcript(Context& context) : context_(&context) {}

  // Each line that is not blank becomes a message. All four raise `stage-output-too-large`.
  void print(std::string_view bytes);
  void end_line();
  void note(Node at, std::string_view text);                 // `at` may be null
  void finding(Program& program, Node at, Finding finding);  // likewise

  // Adds the stage's file and its last lines.
  void explain(Error& error, std::string_view file);

 private:
  void charge(std::size_t messages, std::size_t bytes);
  void remember(std::string_view text);

  Context* context_;
  std::string line_;
  std::deque<std::string> last_lines_;
  std::size_t forgotten_lines_ = 0;
  std::size_t messages_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace hopstage
