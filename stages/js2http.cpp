// The worked example of Hop's manual: it names each function and service, turns `*` into `+`,
// and makes each property access print the name of its object.
//
//   n * a.b   becomes   n + (console.log("a"), a).b
//
// The print goes around the object, not the access, so `a.b()` keeps its `this` and `a.b = 1`
// its target. `super.b` and the later links of `a?.b.c` cannot take one, and `*=` is left alone.

#include <fmt/core.h>

#include "schema/print/rewritten_forms.hpp"
#include "schema/template/template.hpp"
#include "stages/stage.hpp"

namespace hopstage {
namespace {

std::string_view name_of_object(Node object) {
  if (object.is(Class::J2SSuper)) return "super";
  if (object.is(Class::J2SThis)) return "this";
  const Node named = object.is(Class::J2SRef) ? object.child(Field::decl) : object;
  const bool has_name =
      named != object || named.is(Class::J2SWithRef) || named.is(Class::J2SUnresolvedRef);
  // hopc starts the names of its own temporaries with `%`.
  return has_name && !named.text(Field::id).starts_with('%') ? named.text(Field::id) : "???";
}

void js2http(Program& program, Context& context) {
  static const Template kPrint("(console.log($0), $1)");
  Snippet print(kPrint, program);
  const auto print_before = [&](Node holder, Field field) {
    const Node object = holder.child(field);
    holder.set(field, print.expression(holder.loc(), {name_of_object(object), object}));
  };
  // The nodes whose value a `?.` further left may cut short.
  std::vector<bool> in_chain(program.node_count());
  const auto continues_chain = [&](Node node) {
    return is_optional_mark(node) || (node.id() < in_chain.size() && in_chain[node.id()]);
  };
  walk(
      program,
      [&](J2SDeclFun function) {
        const char* kind = function.is(Class::J2SDeclSvc) ? "service" : "function";
        context.note(function, fmt::format("scanning {} {}", kind, function.text(Field::id)));
      },
      [&](J2SBinary binary) {
        if (binary.text(Field::op) == "*") binary.set(Field::op, program.symbol("+"));
      },
      after([&](J2SCall call) { in_chain[call.id()] = continues_chain(call.child(Field::fun)); }),
      after([&](J2SAccess access) {
        const Node object = access.child(Field::obj);
        in_chain[access.id()] = continues_chain(object);
        if (is_optional_mark(object)) {
          if (!continues_chain(object.child(Field::expr))) print_before(object, Field::expr);
        } else if (!continues_chain(object) && name_of_object(object) != "super") {
          print_before(access, Field::obj);
        }
      }));
}

}  // namespace

Stage js2http_stage() {
  return {.name = "js2http",
          .summary = "Hop's worked example: turns * into + and prints each property access",
          .run = js2http};
}

}  // namespace hopstage
