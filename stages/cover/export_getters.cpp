#include "stages/cover/export_getters.hpp"

#include "schema/template/template.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage::cover {
namespace {

// `{ enumerable: true, get: function () { return a.b; } }`, where `enumerable` may be left out.
bool is_plain_getter(Node descriptor) {
  const NodeList members = descriptor.children(Field::inits);
  const Node getter = members.back().optional(Field::val);
  if (members.size() > 2 || getter.kind() != Class::J2SFun) return false;
  if (members.size() == 2) {
    const Node key = members[0].optional(Field::name);
    const Node value = members[0].optional(Field::val);
    if (!key.is(Class::J2SString) || key.text(Field::val) != "enumerable") return false;
    if (!value.is(Class::J2SBool) || !value.flag(Field::val)) return false;
  }
  const NodeList body = getter.child(Field::body).children(Field::nodes);
  if (body.size() != 1 || !body[0].is(Class::J2SReturn)) return false;
  const Node result = body[0].child(Field::expr);
  const bool is_property =
      result.is(Class::J2SAccess) && result.child(Field::field).is(Class::J2SString);
  return !name_in(is_property ? result.child(Field::obj) : result).empty();
}

}  // namespace

bool keep_export_visible(Node call) {
  std::vector<Node> arguments = call.children(Field::args).to_vector();
  if (arguments.size() < 3 || !arguments[1].is(Class::J2SString) ||
      !arguments[2].is(Class::J2SObjInit) || arguments[2].list(Field::inits).empty()) {
    return false;
  }
  if (!is_plain_getter(arguments[2])) return true;
  static const Template kShown("(0 && ($0[$1] = 0), $1)");
  Program& program = call.program();
  arguments[1] =
      Snippet(kShown, program)
          .expression(arguments[1].loc(), {Name{"exports"}, arguments[1].text(Field::val)});
  call.set(Field::args, program.list(arguments));
  return true;
}

}  // namespace hopstage::cover
