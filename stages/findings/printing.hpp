// Findings for people, as a compiler prints them. Users' text is escaped.
#pragma once

#include <span>
#include <string>

#include "stages/findings/finding.hpp"

namespace hopstage {

// True for a terminal, unless NO_COLOR is set or TERM is `dumb`.
bool shows_colour(int descriptor);

// `error[code]: message`, with no place.
std::string finding_title(const PlacedFinding& finding);
// Absent if the finding is about a whole file.
std::optional<Place> finding_place(const PlacedFinding& finding);

// `file:line:column: message` and a newline, as grep lists its matches.
std::string match_line(const PlacedFinding& finding);

// For each, its place and title, its excerpt and its fix. Every line ends in a newline.
std::string findings_text(std::span<const PlacedFinding> findings, bool colour = false);

// "2 errors, 1 warning (1 fixed)"; empty if there are none.
std::string findings_summary(std::span<const PlacedFinding> findings);

}  // namespace hopstage
