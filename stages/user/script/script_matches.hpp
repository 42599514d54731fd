// The patterns of one request's JavaScript stage. worker/matching.js asks.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "schema/pattern/pattern.hpp"
#include "stages/user/script/packet.hpp"

namespace hopstage {

class ScriptMatches {
 public:
  ScriptMatches(Program& program, ProgramMirror& mirror)
      : program_(program), mirror_(mirror), subject_(program) {}

  // For each class, whether it can match. Raises `bad-pattern`.
  Word classes(std::string_view text);
  // False, or a list of each hole's name and what it took.
  Word at(std::string_view text, Node node);
  // Each node of those classes, followed by its answer.
  Word everywhere(std::string_view text);
  // Null has them worked out when next needed.
  void use_bindings(std::shared_ptr<const BindingTable> table);

 private:
  const Pattern& pattern(std::string_view text);
  Word written(const std::optional<Match>& match);

  Program& program_;
  ProgramMirror& mirror_;
  Subject subject_;
  std::map<std::string, Pattern, std::less<>> patterns_;
};

}  // namespace hopstage
