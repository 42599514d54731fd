// What a stage is, and what it is given. A stage's file needs no other include.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/buffer.hpp"
#include "schema/graph/builder.hpp"
#include "schema/graph/program.hpp"
#include "schema/graph/walker.hpp"
#include "schema/parse/comments.hpp"
#include "schema/parse/recorded.hpp"
#include "stages/findings/finding.hpp"

namespace hopstage {

struct Message {
  std::string stage;
  std::string text;
  std::optional<Place> place;

  // `file:line:column: text`, as valid UTF-8.
  std::string line() const;
};

struct Report {
  using Writer = std::function<void(Buffer&)>;

  // Appends the report, writing it now if it was published for later.
  void append_to(Buffer& out) const { write_later ? write_later(out) : out.append(body.view()); }

  std::string stage;
  std::string name;
  std::string content_type;
  Buffer body;
  Writer write_later;
  std::size_t held_bytes = 0;  // the memory that keeping the report costs
};

// What the stages of one request have to say.
struct Remarks {
  std::vector<Message> messages;
  std::vector<Report> reports;
  std::vector<PlacedFinding> findings;
};

using Options = std::map<std::string, std::string, std::less<>>;

namespace literate {
class Document;
}

// Where the request's body came from.
struct Input {
  const std::filesystem::path* on_disk = nullptr;      // if the user of a command named a file
  bool is_named = true;                                // false if the program's name is a default
  std::shared_ptr<const literate::Document> document;  // if the program is a document's blocks
};

// One stage's view of the request. The compiler's config and the source text are in the Program.
class Context {
 public:
  // `only_report` is the request's `emit`: absent when every report is kept.
  Context(std::string stage, Options options, Remarks& remarks,
          std::optional<std::string_view> only_report = std::nullopt, Input input = {});

  const std::string& stage() const { return stage_; }
  const Input& input() const { return input_; }

  // With the defaults filled in.
  const Options& options() const { return options_; }
  std::string_view option(std::string_view name) const;
  bool flag(std::string_view name) const { return option(name) == "true"; }

  // False when the result will be shown or run as JavaScript instead of going back to the compiler.
  bool replies_to_hopc(const Program& program) const {
    return !only_report_ &&
           (program.dialect() == Dialect::url || program.dialect() == Dialect::graph);
  }

  void message(std::string text);
  void note(Node at, std::string text);  // a message with a place
  // An error fails the request, once every stage has run. Both raise `bad-finding`.
  void finding(Node at, Finding finding);
  void finding(Program& program, Finding finding);  // at its own span, or about the whole file

  // False when the request asks for some other output, so that making the report would be waste.
  bool wants(std::string_view report) const { return !only_report_ || *only_report_ == report; }
  // Replaces an earlier report of that name. Names are letters, digits, `-`, `_` and inner dots.
  void publish(std::string name, std::string content_type, Buffer body);
  // For a report that is costly to write: it is written each time that someone asks for it, so the
  // compile does not wait. `write` outlives the Program, and may run on several threads at once.
  void publish_later(std::string name, std::string content_type, std::size_t held_bytes,
                     Report::Writer write);

 private:
  std::string stage_;
  Options options_;
  Remarks* remarks_;
  std::optional<std::string_view> only_report_;
  Input input_;
};

struct Option {
  std::string name;
  std::string default_value;
  std::string summary;
  std::vector<std::string> choices;  // empty for any text; {"false", "true"} for a flag
};

// What a stage is given. Past `symbol`, there is only hopc's graph.
enum class Needs : std::uint8_t {
  written_tree,
  hopc_graph,  // such a stage takes only hopc's requests
  nothing,     // it never looks, so nothing is lifted or checked for it
};

namespace cover {
struct Project;
}

// A stage's part in one `hopstage exec`.
struct CommandPart {
  std::vector<std::string> variables;  // NAME=value, for the command
  bool skips_tests = false;
  // Called after the command, with the project's files. Gives the text to end with.
  std::function<std::string(const cover::Project&)> conclude;
};

struct Stage {
  std::string name;
  std::string summary;
  // Raises Error to fail the request. Runs on many threads at once, and keeps nothing.
  std::function<void(Program&, Context&)> run;
  std::vector<Option> options;
  std::vector<std::string> reports;
  bool open_ended = false;  // takes any option and may publish any report, as users' scripts do
  std::string origin;       // the file of a user's stage; empty for a built-in one
  // Asked at each request, since only a script that has been loaded can say. Absent means the
  // written tree.
  std::function<Needs(const Deadline&)> needs;
  // For a stage that takes `runtime=PATH`: the text of that CommonJS file.
  std::function<std::string()> runtime;
  // For a stage whose programs write files: called before `hopstage exec` starts its command.
  std::function<CommandPart()> before_command;
};

}  // namespace hopstage
