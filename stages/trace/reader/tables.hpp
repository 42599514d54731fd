// What the stage wrote once for each module: its source, its definitions (the memo's NmDef), and
// the static occurrences in them (NmOcc), each with its position inline.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "schema/base/line_index.hpp"
#include "stages/trace/reader/format.hpp"

namespace hopstage::trace {

// An argument, a receiver or a returned expression, and where its value comes from.
struct Occurrence {
  enum class From : std::uint8_t { computed, literal, parameter, receiver, call, read, variable };

  std::uint32_t at = 0;
  From from = From::computed;
  // A literal's Code, a parameter's index, a site's in the function, or one into `variables`.
  std::uint32_t detail = 0;
};

// One that inner functions use, or whose assignments are recorded. An arrow's `this` is one too.
struct Variable {
  std::string name;
  std::uint32_t definition = 0;  // the function that declares it
  std::uint32_t at = 0;
  std::optional<std::uint32_t> parameter;
  bool once = false;   // its function runs once, as a top level does
  bool fixed = false;  // its module gives it only one value
};

struct Assignment {
  std::uint32_t variable = 0;
  std::uint32_t at = 0;
  Occurrence value;
};

struct Loop {
  std::uint32_t definition = 0;
  std::uint32_t start = 0;
  std::uint32_t end = 0;
};

struct Site {
  std::uint32_t at = 0;
  std::string name;
  std::string on;  // the receiver's name, if it is written as one
  bool global = false;
  bool has_receiver = false;
  bool constructs = false;
  bool spreads = false;
  Occurrence receiver;
  std::vector<Occurrence> arguments;
  std::uint32_t recorded_arguments = 0;  // those that are not literals
};

struct Definition {
  std::string name;  // Account.deposit
  std::string key;   // deposit
  std::string kind;
  std::vector<std::string> parameters;
  std::vector<std::string> members;  // the properties that it names
  std::vector<std::string> hidden;   // what it depends on, and the trace does not hold
  std::uint32_t module = 0;
  bool anonymous = false;  // its name says where it stands
  bool trusted = true;
  bool uses_this = false;
  bool pauses = false;  // a generator or an async function
  std::uint32_t at = 0;
  std::uint32_t start = 0;
  std::uint32_t end = 0;
  std::uint32_t first_site = 0;
  std::uint32_t site_count = 0;
  std::vector<Occurrence> results;

  bool is_module() const { return kind == "module"; }
};

struct Module {
  std::string file;
  std::string_view source;
  std::unique_ptr<LineIndex> lines;  // null without a source
};

struct Tables {
  // Raises `damaged-trace`. The source must outlive the tables.
  void add_module(std::string_view json, std::string_view source, Offset offset);

  std::vector<Module> modules;
  std::vector<Definition> definitions{1};  // the first stands for all code that was not traced
  std::vector<Site> sites;
  std::vector<Variable> variables;
  std::vector<Assignment> assignments;
  std::vector<Loop> loops;
  std::vector<std::variant<double, std::string>> literals;
  bool shows_objects = false;
};

}  // namespace hopstage::trace
