// An error, a warning or a note about a program: as a stage states it, and as it is kept.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schema/source/record.hpp"

namespace hopstage {

enum class Severity : std::uint8_t { error, warning, note };

std::string_view name_of(Severity severity);

struct Replacement {
  std::string text;
  std::optional<Span> span;  // the finding's own if absent
};

// Offered to the reader, and never applied. Spans are of the source as it arrived.
struct Fix {
  std::vector<Replacement> edits;  // empty for no fix
  std::string description;
};

struct Finding {
  Severity severity = Severity::warning;
  std::string code;  // the stage's name if empty
  std::string message;
  std::optional<Span> span;  // the node's if absent
  Fix fix;
  bool fixed = false;     // the stage has edited it away, so it fails nothing
  std::string not_fixed;  // why the stage could not
};

// It outlives its Program. The message and the fix's texts are valid UTF-8.
struct PlacedFinding {
  struct Point {
    std::size_t offset = 0;  // in bytes, from 0
    std::size_t line = 0;    // from 1; 0 without the source
    std::size_t column = 0;  // in UTF-16 units, from 1
  };
  struct Range {
    Point begin;
    Point end;  // just past the last character
  };
  struct Edit {
    Range range;
    std::string text;
  };
  // The range's first line, cut if long, and safe to print.
  struct Excerpt {
    std::string before;
    std::string marked;
    std::string after;
  };

  std::string stage;
  Severity severity = Severity::warning;
  std::string code;
  std::string message;
  std::string file;
  std::optional<Range> range;  // absent if it is about the whole file
  Excerpt excerpt;
  std::vector<Edit> edits;  // of the fix: in order, and none overlaps another
  std::string fix_description;
  bool fixed = false;
  std::string not_fixed;
};

// Raises `bad-finding` (422) unless it is one word, which a comment can name.
void check_finding_code(std::string_view code);

// `at` may be null. The fix is left out if the text that it would replace is not known. Raises
// `bad-finding` (422).
PlacedFinding place_finding(Program& program, Node at, std::string stage, Finding finding);

// So that a document of findings does not show a file that failed as a clean one.
PlacedFinding finding_of_failure(const Error& error, const std::string& file);

// One that was fixed does not count.
bool has_error(std::span<const PlacedFinding> findings);

}  // namespace hopstage
