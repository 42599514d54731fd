#include "stages/cover/report/html_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/embedded.hpp"
#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"
#include "stages/highlight/site/modules.hpp"

namespace hopstage::cover {
namespace {

std::string summary_line(const Summary& summary) {
  std::string line;
  const auto columns = summary.columns();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    line += fmt::format("{}{} {}%", index == 0 ? "" : " · ", Summary::kTitles[index],
                        columns[index].percent());
  }
  return line;
}

// At most five characters, for the margin.
std::string short_count(Count count) {
  std::size_t thousands = 0;
  for (; count >= 10000; count /= 1000) ++thousands;
  return fmt::format("{}{}", count, thousands == 0 ? "×" : std::string(1, " kMGTPE"[thousands]));
}

highlight::PageNotes notes_on(const FileCoverage& file) {
  constexpr std::size_t kLongestTitle = 400;
  highlight::PageNotes notes{summary_line(Summary(file))};
  for (const auto& [line, count] : file.lines()) {
    notes.lines[line] = {count == 0 ? "missed" : "ran", short_count(count),
                         count == 0 ? "Never ran" : "Ran " + counted(count, "time")};
  }
  const auto note_gap = [&](Position at, std::string_view what, std::string_view verb) {
    highlight::LineNote& note = notes.lines[at.line];
    if (note.kind == "missed" || note.title.size() > kLongestTitle) return;
    // A line with no statement, such as a function's first, has no count to show.
    if (note.label.empty()) note.label = "!";
    note.kind = "partly";
    note.title += fmt::format("{}The {} at column {} {}", note.title.empty() ? "" : "\n", what,
                              at.column + 1, verb);
  };
  for (const CountedRange& statement : file.statements) {
    if (statement.count == 0) note_gap(statement.range.start, "statement", "never ran");
  }
  for (const CountedFunction& function : file.functions) {
    if (function.count == 0) note_gap(function.declaration.start, "function", "was never called");
  }
  for (const CountedBranching& branching : file.branchings) {
    for (const CountedRange& branch : branching.branches) {
      if (branch.count != 0) continue;
      if (branching.type == "if") {
        note_gap(branching.range.start, "`if`", "has a branch that was never taken");
      } else {
        note_gap(branch.range.start, "branch", "was never taken");
      }
    }
  }
  return notes;
}

void write_figures(const Summary& summary, Buffer& out) {
  for (const Tally& tally : summary.columns()) {
    out.append(fmt::format(
        R"(<td>{0:.2f}% <small>{1}/{2}</small>)"
        R"(<meter aria-label="Covered" max="100" low="50" high="80" optimum="100" value="{0}">)"
        "</meter></td>",
        tally.percent(), tally.covered, tally.total));
  }
  out.append("</tr>\n");
}

using FilesByName = std::map<std::string, const FileCoverage*>;

void write_table(const FilesByName& files, const Summary& total, Buffer& out) {
  out.append(R"(<main><table class="coverage"><thead><tr><th>File</th>)");
  for (const std::string_view title : Summary::kTitles) {
    out.append(fmt::format("<th>{}</th>", title));
  }
  out.append("</tr></thead><tbody>\n<tr><th>All files</th>");
  write_figures(total, out);
  for (const auto& [name, file] : files) {
    out.append(fmt::format(R"(<tr><th><a href="{}">)", highlight::page_url(name)));
    highlight::append_escaped(out, valid_utf8(name));
    out.append("</a></th>");
    write_figures(Summary(*file), out);
  }
  out.append("</tbody></table></main>");
}

// A source map may lead out of the project, and no page may lie outside the site.
std::filesystem::path folder_of_all(const Coverage& coverage) {
  std::filesystem::path folder = coverage.root;
  for (const auto& entry : coverage.files) {
    while (folder.has_relative_path() && !entry.first.starts_with((folder / "").native())) {
      folder = folder.parent_path();
    }
  }
  return folder;
}

}  // namespace

highlight::SiteResult write_html_report(const Coverage& coverage, const std::string& folder,
                                        const highlight::SiteHost& host) {
  highlight::SourceFiles sources{folder_of_all(coverage)};
  FilesByName files;
  for (const auto& [path, file] : coverage.files) {
    sources.names.push_back(std::filesystem::path(path).lexically_relative(sources.root));
    files[sources.names.back()] = &file;
  }
  const Summary total(coverage);
  const std::string title = "Coverage of " + coverage.root.filename().string();
  const highlight::SiteOverlay overlay{
      [&](const std::string& name) { return notes_on(*files.at(name)); },
      {title, counted(files.size(), "file"), [&](Buffer& out) { write_table(files, total, out); }},
      embedded_file("stages/cover/report/report.css")};
  return highlight::write_site(
      {.sources = std::move(sources), .folder = folder, .overlay = &overlay}, host);
}

}  // namespace hopstage::cover
