// Makes a program record its calls in a file as it runs, and otherwise behave the same.
//
//   f(x)   becomes   R.back(f(R.call1(SITE, f, x, FRAME)), FRAME)
//
// rewrite/ plans and makes the edits, runtime/ is the recorder that goes into the tree, and
// reader/ and viewers/ read what it writes. Trusted functions, client-side code (`~{...}`) and
// other stages' runtimes are left as they are.

#include <fmt/core.h>

#include <charconv>
#include <functional>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/instrument/runtime.hpp"
#include "stages/stage.hpp"
#include "stages/trace/around_command.hpp"
#include "stages/trace/constants.hpp"
#include "stages/trace/reader/format.hpp"
#include "stages/trace/rewrite/rewrite.hpp"
#include "stages/trace/rewrite/table.hpp"

namespace hopstage {
namespace {

const RuntimeSource& recorder_source() {
  static const RuntimeSource source("trace", "stages/trace/runtime/runtime.js",
                                    trace::runtime_constants());
  return source;
}

double cap_in_bytes(std::string_view cap) {
  constexpr auto kLargest = static_cast<double>(trace::kLargestFile);
  if (cap == "none") return kLargest;
  double megabytes = 0;
  const char* end = cap.data() + cap.size();
  const bool is_number = std::from_chars(cap.data(), end, megabytes).ptr == end;
  if (is_number && megabytes > 0 && megabytes * 1e6 <= kLargest) return megabytes * 1e6;
  throw Error(400, "bad-option", fmt::format("{} is not a size for `cap`", quoted_excerpt(cap)))
      .hint("Give a number of megabytes up to 4294, or `none`.");
}

void refuse_if_traced(Program& program) {
  for (const Node statement : program.root().children(Field::nodes)) {
    if (statement.is(Class::J2SDeclFun) &&
        statement.text(Field::id).starts_with("hopstage$trace")) {
      throw Error(422, "already-traced", "this program has been through `trace` already")
          .hint("Trace the original source, once.");
    }
  }
}

// Before the work, most of which would be done by the time that the limit is reached.
void refuse_if_too_large(Program& program) {
  constexpr std::size_t kLeastNodesPerFunction = 30;
  // Each function is a node, so most programs need no count.
  if ((kLeastNodesPerFunction + 1) * program.node_count() <= program.limits().max_nodes) return;
  std::size_t functions = 0;
  walk(
      program, [&](J2SFun /*function*/) { ++functions; },
      [](J2STilde /*client_code*/, Cursor& cursor) { cursor.skip_children(); });
  program.expect_nodes(kLeastNodesPerFunction * functions);
}

std::string default_output(std::string_view file) {
  file.remove_prefix(file.rfind('/') + 1);
  const std::string_view stem = file.substr(0, file.rfind('.'));
  return valid_utf8(stem.empty() ? "program" : stem) + ".hat";
}

void trace_program(Program& program, Context& context) {
  require_syntax_tree(program, "trace");
  refuse_if_traced(program);
  if (context.option("trust").empty()) refuse_if_too_large(program);
  const double cap = cap_in_bytes(context.option("cap"));
  const bool objects = context.option("detail") == "objects";

  const Runtime runtime(program, context, "trace");
  const trace::Plan plan = trace::make_plan(program, runtime, context.option("trust"), objects);
  const BindingTable bindings(program);
  const trace::VariablePlan variables = trace::plan_variables(program, plan, bindings, objects);
  const trace::Table table = trace::write_table(program, plan, variables, bindings, objects);
  // Positions count bytes, so the trace must get the source byte for byte.
  const std::string source = trace::one_character_per_byte(program.source().value_or(""));
  const std::string id = fmt::format("{:x}", std::hash<std::string>()(table.json + source));

  trace::rewrite(program, plan, variables, bindings, runtime, id);
  // Three strings, as each node costs hopc time. runtime/runtime.js describes them.
  const nlohmann::json facts = {{"id", id},
                                {"output", default_output(program.file())},
                                {"cap", cap},
                                {"objects", objects},
                                {"paused", context.option("start") == "paused"},
                                {"weak", plan.sees_collection},
                                {"spans", table.spans}};
  static const Template kModule("[$0, $1, $2]");
  const std::string facts_text = facts.dump(-1, ' ', true);
  const Node module = Snippet(kModule, program, Placement::top_level)
                          .expression(program.position(0), {facts_text, table.json, source});
  runtime.install(recorder_source(), module);
}

}  // namespace

Stage trace_stage() {
  return {.name = "trace",
          .summary = "Makes the program record its calls, for `hopstage trace` to debug",
          .run = trace_program,
          .options = with_runtime_options(
              {{"detail",
                "objects",
                "Record objects as they were at each call, or only their identity",
                {"objects", "calls"}},
               {"trust", "", "Functions or files whose insides are not recorded: a*|b.js"},
               {"cap", "1000", "The largest trace, in megabytes, or none"},
               {"start",
                "recording",
                "With paused, record nothing until the program calls hopstageTrace.resume()",
                {"recording", "paused"}}}),
          .runtime = [] { return recorder_source().file(); },
          .before_command = trace::before_command};
}

}  // namespace hopstage
