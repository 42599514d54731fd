// What the asking hopc cannot compile, or would give another meaning. docs/tree.md lists it.

#include <fmt/core.h>

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

std::string_view beyond_es2019(Node written, Node parent) {
  if (written.is(J2SOptionalChain)) return "`?.`";
  if (written.is(J2SBinary) && says(written, Field::op, "??")) return "`??`";
  if (written.is(J2SAssigOp) && is_logical(written)) return "a logical assignment";
  if (written.is(J2SNumber) && written.get(Field::val).is(Kind::big)) return "a BigInt";
  if (written.is(J2SImportMeta)) return "`import.meta`";
  if (written.is(J2SRecord)) return "a sealed class";
  if (is_private_name(written)) return "a private name";
  const bool is_field = parent.is(J2SClassElement) && !written.is(J2SMethodPropertyInit) &&
                        !written.is(J2SAccessorPropertyInit);
  return is_field ? "a class field" : "";
}

// What the parser of no release reads.
std::string_view beyond_hopc(Node written) {
  switch (written.kind()) {
    case J2SStaticBlock:
      return "a static block";
    case J2SImportAttribute:
      return "import attributes";
    case J2SImportDynamic:
      return written.optional(Field::options) ? "import attributes" : "";
    case J2SImportName:
    case J2SExport: {
      const bool quoted = written.flag(Field::quotedid) ||
                          (written.is(J2SExport) && written.flag(Field::quotedalias));
      return quoted ? "a string as the name of an import or an export" : "";
    }
    case J2SCall:
      return written.flag(Field::assigned) ? "an assignment to a call" : "";
    default:
      return using_keywords(written).empty() ? "" : "`using`";
  }
}

bool is_module_statement(Node written) {
  return written.is(J2SImport) || written.is(J2SExportList) || written.is(J2SExportDefault) ||
         (written.is(J2SDecl) && written.optional(Field::export_));
}

}  // namespace

void Lowerer::refuse(Node written, std::string_view what) {
  throw Error(422, "not-for-hopc",
              fmt::format("hopc {} cannot be given {}", name_of(graph_.release()), what))
      .at(tree_.place(written))
      .hint("Have the stage write this in another way. docs/tree.md lists what hopc cannot take.");
}

void Lowerer::check(const Cursor& cursor) {
  const Node written = cursor.node();
  std::string_view what;
  if (origins_ == nullptr || tree_.is_new(written) || changes_.edited(written))
    what = cannot_compile(written, cursor.parent());
  if (what.empty() && is_made(written)) what = changes_meaning(cursor);
  if (!what.empty()) refuse(written, what);
}

std::string_view Lowerer::cannot_compile(Node written, Node parent) {
  if (const std::string_view what = beyond_hopc(written); !what.empty()) return what;
  if (written.is(J2SFun)) {
    if (written.flag(Field::async) && written.flag(Field::generator)) return "an async generator";
    const Node last = last_of(written, Field::params);
    if (last.is(J2SDeclPattern) && last.flag(Field::rest)) return "a pattern as a rest parameter";
  }
  if (written.is(J2SForIn)) {
    if (says(written, Field::op, "await-of")) return "`for await`";
    const Node head = without_parentheses(written.child(Field::lhs));
    if (differs(written, Field::lhs) && !head.is(J2SVarDecls) && name_spelled(head) == Value()) {
      return "a property or a pattern to assign to in the head of a loop";
    }
  }
  return traits_.has_es2020 ? "" : beyond_es2019(written, parent);
}

std::string_view Lowerer::changes_meaning(const Cursor& cursor) {
  const Node written = cursor.node();
  const Node parent = cursor.parent();
  if (written.is(J2SDebugger)) return "`debugger`, which it drops";
  if (is_module_statement(written) && (resolved() || !traits_.places_exports)) {
    return resolved() ? "an import or an export, after `symbol`" : "a new import or export";
  }
  if (written.is(J2SWith) && resolved()) return "`with`, after `symbol`";
  if (written.is(J2SDecl) && parent.is(J2SVarDecls) && says(written, Field::binder, "var") &&
      function().mode == Mode::hopscript && functions_.size() > 1) {
    return "`var` in a \"use hopscript\" function";
  }
  if (written.is(J2SAssigOp) && is_logical(written)) {
    const Node target = without_parentheses(written.child(Field::lhs));
    const auto is_simple = [](Node part) {
      return name_spelled(without_parentheses(part)) != Value() || is_literal_key(part);
    };
    if (target.is(J2SAccess) &&
        !(is_simple(target.child(Field::obj)) && is_simple(target.child(Field::field)))) {
      return "a logical assignment to a property of anything but a name, which it computes twice";
    }
  }
  if (written.is(J2SFun)) {
    const NodeList parameters = written.children(Field::params);
    const auto pattern =
        std::ranges::find_if(parameters, [](Node each) { return each.is(J2SDeclPattern); });
    if (pattern != parameters.end() &&
        std::any_of(std::next(pattern), parameters.end(),
                    [](Node each) { return bool{each.optional(Field::val)}; })) {
      return "a default after a parameter that is a pattern, which it computes first";
    }
  }
  if (!written.is(J2SPattern)) return {};
  if (!traits_.has_es2020) return "a new pattern, whose variables it makes `var`";
  if (written.is(J2SArrayPattern) && (parent.is(J2SPatternItem) || cursor.ancestor(2).is(J2SFun))) {
    return "an array pattern within another or as a parameter, which it indexes and does not "
           "iterate";
  }
  if (!parent.is(J2SDeclPattern)) return {};
  if (says(parent, Field::binder, "var"))
    return "a pattern declared with `var`, which it makes `let`";
  return cursor.ancestor(3).is(J2SFor) && cursor.field(2) == Field::init
             ? "a pattern in the first part of `for (;;)`"
             : "";
}

}  // namespace hopstage::hopc
