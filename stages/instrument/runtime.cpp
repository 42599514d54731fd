#include "stages/instrument/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/embedded.hpp"
#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/written.hpp"
#include "schema/hopc/traits.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kPrefix = "hopstage$";

bool has_runtime_name(Node node) { return name_in(node).starts_with(kPrefix); }

std::string_view fresh_text(Program& program, const std::string& hint) {
  return program.text(fresh_name(program, hint));
}

bool loads_module(Node statement) {
  return statement.is(Class::J2SImport) ||
         (statement.is(Class::J2SExportList) && statement.flag(Field::path));
}

bool exports_own_value(Node statement) {
  if (statement.is(Class::J2SExportList)) return !statement.flag(Field::path);
  return statement.is(Class::J2SExportDefault) ||
         std::ranges::any_of(declarations_in(statement),
                             [](Node declaration) { return declaration.flag(Field::export_); });
}

Node default_import(const Builder& build, Program& program, std::string_view name,
                    std::string_view path) {
  const Node imported = build.node(Class::J2SImportName, {{Field::id, program.symbol("default")},
                                                          {Field::alias, program.symbol(name)}});
  return build.node(Class::J2SImport, {{Field::path, program.string(path)},
                                       {Field::names, program.list({imported})}});
}

}  // namespace

void require_syntax_tree(Program& program, std::string_view stage) {
  if (program.phase() == Phase::syntax) return;
  const std::string next = program.dialect() == Dialect::url
                               ? fmt::format("http://HOST:PORT/hop/{}", stage)
                               : fmt::format("{}.hop", stage);
  const std::string driver =
      !traits_of(program.release()).takes_driver_ellipsis
          ? fmt::format(
                "syntax,{},sourcemap,hopscript-header,loopexit,bestpractice,module,symbol,"
                "letfusion,this,use,ronly,uninit,cspecs,return,cps,tyflow,constant,cast,"
                "newtarget,scheme",
                next)
          : "...,syntax," + next;
  throw Error(
      422, "tree-too-late",
      fmt::format("`{}` must run just after hopc's `syntax`, but this tree is later", stage))
      .hint(fmt::format("Use this driver line:\n  hopc --js-driver {} FILE.js", driver));
}

bool is_runtime(Node node) {
  switch (node.kind()) {
    case Class::J2SDeclFun:
      return has_runtime_name(node);
    case Class::J2SVarDecls:
      return !node.list(Field::decls).empty() && has_runtime_name(node.children(Field::decls)[0]);
    case Class::J2SStmtExpr:
      return node.child(Field::expr).is(Class::J2SPostfix) && is_runtime(node.child(Field::expr));
    case Class::J2SPostfix: {
      const Node counters = node.child(Field::lhs).optional(Field::obj);
      return has_runtime_name(counters) ||
             has_runtime_name(counters.optional(Field::expr).optional(Field::lhs));
    }
    default:
      return false;
  }
}

RuntimeSource::RuntimeSource(std::string_view text)
    : expression_(text.substr(0, text.rfind("\nmodule.exports"))), template_(expression_) {}

Runtime::Runtime(Program& program, const Context& context, std::string_view stage)
    : program_(&program),
      name_(fresh_text(program, fmt::format("{}{}", kPrefix, stage))),
      start_name_(fresh_text(program, fmt::format("{}_start", name_))),
      symbol_(program.symbol(name_)),
      for_hopc_(context.replies_to_hopc(program)),
      is_module_(J2SProgram(program.root()).ismodule()) {
  const NodeList statements = program.root().children(Field::nodes);
  may_be_in_cycle_ = is_module_ && std::ranges::any_of(statements, loads_module) &&
                     std::ranges::any_of(statements, exports_own_value);
}

bool Runtime::may_run_early(Node statement) const {
  return may_be_in_cycle_ &&
         (statement.is(Class::J2SDeclFun) ||
          (statement.is(Class::J2SExportDefault) && statement.flag(Field::declaration)));
}

Node Runtime::reference(Value loc, bool early) const {
  if (!early)
    return program_->make(Class::J2SUnresolvedRef, {{Field::loc, loc}, {Field::id, symbol_}});
  const Builder build(*program_, loc);
  const Node either =
      build.binary("OR", build.name(name_), build.call(build.name(start_name_), {}));
  return build.node(Class::J2SParen, {{Field::expr, either}});
}

void Runtime::install(const RuntimeSource& source, const std::vector<Node>& arguments) const {
  static const RuntimeSource kShared(embedded_file("stages/instrument/shared_runtime.js"));
  static const Template kRequire("require('fs')");
  // Node's compiler does better with a constant.
  static const Template kConstant("const $0 = $1(); function $1() { return ($2)(($3)(), $4); }");
  static const Template kVariable(
      "var $0 = $0 || $1(); function $1() { return $0 = ($2)(($3)(), $4); }");

  Program& program = *program_;
  const Value loc = program.position(0);
  const auto expression = [&](const Template& text) {
    return Snippet(text, program, Placement::top_level).expression(loc);
  };
  std::vector<Node> statements;
  std::vector<Node> passed;
  // Hop has `require` in modules too, but Node does not.
  if (is_module_ && !for_hopc_) {
    const Builder build(program, loc);
    const std::string_view name = fresh_text(program, fmt::format("{}_fs", name_));
    statements.push_back(default_import(build, program, name, "node:fs"));
    passed.push_back(build.name(name));
  } else {
    passed.push_back(expression(kRequire));
  }
  passed.insert(passed.end(), arguments.begin(), arguments.end());

  const std::vector<Node> added =
      Snippet(for_hopc_ || may_be_in_cycle_ ? kVariable : kConstant, program, Placement::top_level)
          .statements(loc, {Name{name_}, Name{start_name_}, expression(source.template_),
                            expression(kShared.template_), passed});
  statements.push_back(added.front());
  const J2SProgram root(program.root());
  for (const Node statement : root.nodes()) statements.push_back(statement);
  // The bulk goes last, so that the program stays at the top of its printed form.
  statements.push_back(added.back());
  root.set_nodes(statements);
}

}  // namespace hopstage
