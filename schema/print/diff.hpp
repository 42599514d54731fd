// The difference between two texts, by lines or by words.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

struct DiffLine {
  char sign;              // `-`, `+` or a space
  std::size_t number;     // from 1, in the later text unless the line was removed
  std::string_view text;  // within the text that `number` counts in, with its line end
};

// Changes that are close together, with three lines of context.
struct Hunk {
  std::size_t lines_before = 0;  // how many of the earlier text precede it
  std::size_t lines_after = 0;   // and of the later
  std::vector<DiffLine> lines;
};

std::vector<Hunk> diff_hunks(std::string_view before, std::string_view after);

// The words and signs of each text that the other lacks, in order.
struct ChangedWords {
  std::vector<std::string_view> removed;
  std::vector<std::string_view> added;
};
ChangedWords diff_words(std::string_view before, std::string_view after);

// A unified diff with three lines of context, as `patch` reads it. It is empty if the texts are
// equal. The labels follow `---` and `+++`.
std::string unified_diff(std::string_view before, std::string_view after,
                         std::string_view before_label, std::string_view after_label);

// The same for one file, as `patch -p1` and `git apply` read it in the folder that the name starts
// from: for an absolute name, the root.
std::string file_patch(std::string_view before, std::string_view after, std::string_view file);

}  // namespace hopstage
