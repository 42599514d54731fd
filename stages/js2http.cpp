// The worked example of Hop's manual: it names each function and service, turns `*` into `+`,
// and makes each property access print the name of its object.
//
//   n * a.b   becomes   n + (console.log("a"), a).b
//
// The print goes around the object, not the access, so `a.b()` keeps its `this` and `a.b = 1`
// its target. `super.b` and the later links of `a?.b.c` cannot take one; nor can anything in
// a `with`, whose object would be asked for `console`. `*=` is left alone.

#include <fmt/core.h>

#include "schema/graph/written.hpp"
#include "schema/template/template.hpp"
#include "stages/stage.hpp"

namespace hopstage {
namespace {

void js2http(Program& program, Context& context) {
  static const Template kPrint("(console.log($0), $1)");
  Snippet print(kPrint, program);
  int open_withs = 0;
  // The links of a chain that a `?.` may cut short.
  std::vector<bool> is_cut(program.node_count());
  const auto follows_cut = [&](Node link) {
    const Node before = without_parentheses(link_before(link));
    // Past `symbol` there is only hopc's graph, where `?.` is an operator.
    const bool follows =
        is_cut[before.id()] || (before.is(Class::J2SUnary) && J2SUnary(before).op() == "?.");
    is_cut[link.id()] = follows || is_optional_link(link);
    return follows;
  };
  walk(
      program,
      [&](J2SDeclFun function) {
        const char* kind = function.is(Class::J2SDeclSvc) ? "service" : "function";
        context.note(function, fmt::format("scanning {} {}", kind, function.id_()));
      },
      [&](J2SBinary binary) {
        if (binary.op() == "*") binary.set_op("+");
      },
      [&](J2SWith) { ++open_withs; }, after([&](J2SWith) { --open_withs; }),
      after([&](J2SCall call) { follows_cut(call); }), after([&](J2SAccess access) {
        const Value id = name_spelled(without_parentheses(access.obj()));
        const std::string_view name = id.is(Kind::symbol) ? program.text(id) : "???";
        if (follows_cut(access) || name == "super" || open_withs != 0) return;
        access.set_obj(print.expression(access.loc(), {name, access.obj()}));
      }));
}

}  // namespace

Stage js2http_stage() {
  return {.name = "js2http",
          .summary = "Hop's worked example: turns * into + and prints each property access",
          .run = js2http};
}

}  // namespace hopstage
