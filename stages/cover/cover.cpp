// Statement, branch and function coverage, which the program writes as Istanbul's JSON at exit.
//
//   if (a) b();   becomes   c[0]++; if (a) { c[1]++; b(); } else { c[2]++; }
//
// What an earlier stage added gets no counter.

#include <fmt/core.h>

#include "schema/base/text.hpp"
#include "schema/maps/input_map.hpp"
#include "stages/cover/around_command.hpp"
#include "stages/cover/counting.hpp"
#include "stages/stage.hpp"

namespace hopstage {
namespace {

// hopc 3.7 joins the files of one command, and then no position says which file it is in.
void require_one_file(Program& program) {
  for (const Node statement : program.root().children(Field::nodes)) {
    if (program.is_new(statement) || !statement.loc().is(Kind::position)) continue;
    if (program.position_of(statement.loc()).in_main_file) continue;
    throw Error(422, "several-files",
                "this program has statements outside " + quoted_excerpt(program.file()))
        .at(program.place(statement))
        .hint("Give hopc one file at a time, so that coverage can name the lines of each.");
  }
}

const RuntimeSource& counter_source() {
  // The number in SAVING_KEY changes when CoveredModule does.
  static const RuntimeSource source(
      "cover", "stages/cover/runtime.js",
      {{"START_BODY",
        bundled_body("stages/cover/start.js", {{"PREFIX", "hopstage$cover"},
                                               {"SHARED_KEY", kSharedKey},
                                               {"SAVING_KEY", "hopstage$saving1"}})}});
  return source;
}

// A request that was read from disk has the name that hopc gave it.
const std::filesystem::path* source_file(const Program& program, const Context& context) {
  return program.dialect() == Dialect::source ? context.input().on_disk : nullptr;
}

// What the report calls the program.
std::string reported_path(Program& program, const Context& context) {
  if (const std::filesystem::path* file = source_file(program, context)) {
    // As Node names a module. A pipe has no such path.
    std::error_code failure;
    std::string real = std::filesystem::canonical(*file, failure);
    if (!failure) return real;
  } else if (program.dialect() != Dialect::source || context.input().is_named) {
    const Value path = program.root().get(Field::path);
    return std::string(path.is(Kind::string) ? program.text(path) : program.file());
  }
  // Under one name, the counts of different programs would be added up.
  return fmt::format("input-{:016x}.js",
                     std::hash<std::string_view>()(program.source().value_or("")));
}

// With it, nyc reports on what the program was compiled from.
void append_input_map(Program& program, Context& context, Buffer& maps) {
  const std::optional<MapComment> comment =
      program.source() ? find_map_comment(program) : std::nullopt;
  if (!comment) return;
  try {
    const std::string map =
        source_map_json(load_source_map(comment->url, source_file(program, context)));
    maps.append(R"(,"inputSourceMap":)");
    maps.append(map);
  } catch (const Error& error) {
    context.message(
        fmt::format("{}: the source map {} is left out, so coverage is of this file: {}",
                    printable(program.file()), quoted_excerpt(comment->url), error.message));
  }
}

void cover_program(Program& program, Context& context) {
  static const Template kModule(
      "{ path: $0, size: $1, lines: $2, read: $3, maps: $4, counts: $5 }");
  require_syntax_tree(program, "cover");
  require_one_file(program);
  const Runtime runtime(program, context, "cover");
  cover::Counters counters(program, runtime);
  const cover::CoverageTable table = cover::insert_counters(program, runtime, counters);
  const cover::Counter count = table.counter_count;
  cover::CoverageText text = cover::coverage_text(program, table);
  append_input_map(program, context, text.maps);
  const auto literal = [&](Buffer& bytes) {
    return Builder(program, program.position(0))
        .node(Class::J2SString, {{Field::val, program.string(std::move(bytes))}});
  };
  runtime.install(
      counter_source(),
      Snippet(kModule, program, Placement::top_level)
          .expression(program.position(0),
                      {reported_path(program, context), count, program.source().has_value(),
                       counters.reader(count), literal(text.maps), literal(text.counts)}));
  counters.declare();
}

}  // namespace

Stage cover_stage() {
  return {.name = "cover",
          .summary = "Counts statements, branches and functions, for `hopstage cover report`",
          .run = cover_program,
          .options = with_runtime_options({}),
          .runtime = [] { return counter_source().file(); },
          .before_command = cover::before_command};
}

}  // namespace hopstage
