// A request's whole path: intern, lift, stages, lower, extern. The server and `hopstage run` both
// call compile().
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/base/pieces.hpp"
#include "schema/wire/intern.hpp"
#include "stages/pipeline/output_forms.hpp"
#include "stages/pipeline/stage_table.hpp"
#include "stages/pipeline/timings.hpp"

namespace hopstage {

inline constexpr std::string_view kMapEnding = ".map";

struct Job {
  std::string_view pipeline;  // still percent-encoded
  std::string_view emit;      // empty for the dialect that asked
  std::string_view tree;      // "written" or "hopc", for the forms that show one; may be empty
  std::string_view file;      // names a body that is source; empty for "input.js"
  std::string_view type;      // "module", "commonjs" or "script"; empty to let the file decide
  // Where the body was read from. Without it, a compile reads no file.
  const DiskFile* on_disk = nullptr;
  std::string_view source_map;  // "inline" or "file"; empty for none
  std::string_view output;      // the path that the caller will write the body to, if any
  BodyType body_type = BodyType::unknown;
  bool keeps_prose = false;  // the JavaScript of a Markdown file is put back in its blocks
  Limits limits;
  Deadline deadline;
  // Where this pipeline's bridge can be downloaded, for errors; empty on the command line.
  std::string_view bridge_url;
  // A line for the bridge's messages that says where the reports are; used if there are any.
  std::string_view reports_note;
  // If set, the findings are in the Outcome, and an error among them is the caller's to act on.
  // Otherwise an error raises `error-found` in place of any program, and findings become messages.
  bool caller_shows_findings = false;
  bool takes_pieces = false;  // a long reply may then come as Outcome::pieces
};

struct Outcome : Remarks {
  Buffer body;
  Pieces pieces;           // in place of the body
  std::string source_map;  // for "file": to be written at the output's path plus kMapEnding
  std::string content_type;
  std::string file;  // of the program
  Dialect dialect = Dialect::source;
  std::size_t node_count = 0;
  std::vector<Timing> timings;
};

// Raises Error, and nothing else but std::bad_alloc. Only the body's padding is written to.
Outcome compile(Buffer& body, const Job& job, const StageTable& stages);
// The same, but after a failure `outcome` has the messages and times of the steps before it.
void compile(Buffer& body, const Job& job, const StageTable& stages, Outcome& outcome);

// Raises what compile would for the pipeline, `emit` and `tree` alone, before a body is read.
void check_job(const Job& job, const StageTable& stages);

}  // namespace hopstage
