// Statement, branch and function coverage, which the program writes as Istanbul's JSON at exit.
//
//   if (a) b();   becomes   c[0]++; if (a) { c[1]++; b(); } else { c[2]++; }
//
// What an earlier stage added gets no counter.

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
  static const RuntimeSource source("cover", "stages/cover/runtime.js", {});
  return source;
}

void cover_program(Program& program, Context& context) {
  require_syntax_tree(program, "cover");
  require_one_file(program);
  const Runtime runtime(program, context, "cover");
  runtime.install(counter_source(),
                  cover::table_literal(program, cover::insert_counters(program, runtime)));
}

}  // namespace

Stage cover_stage() {
  return {.name = "cover",
          .summary = "Counts statements, branches and functions, for `nyc report`",
          .run = cover_program,
          .options = with_runtime_options({}),
          .runtime = [] { return counter_source().file(); }};
}

}  // namespace hopstage
