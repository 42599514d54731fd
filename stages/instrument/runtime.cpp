#include "stages/instrument/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "schema/bindings/fresh_name.hpp"
#include "schema/graph/written.hpp"
#include "schema/hopc/traits.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kPrefix = "hopstage$";

bool has_runtime_name(Node node) { return name_in(node).starts_with(kPrefix); }

bool has_runtime_names(const Program& program) {
  for (std::uint32_t symbol = 0; symbol < program.symbol_count(); ++symbol) {
    if (program.text({Kind::symbol, symbol}).starts_with(kPrefix)) return true;
  }
  return false;
}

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

std::string bundled_runtime(const std::string& entry, std::vector<Constant> constants) {
  const Constant key("SHARED_KEY", kSharedKey);
  constants.push_back(key);
  constants.emplace_back("EXIT_BODY", bundled_body("stages/instrument/exit.js", {key}));
  Bundle bundle(std::move(constants));
  bundle.add("stages/instrument/shared_runtime.js");
  const std::string start = bundle.add(entry);
  return fmt::format(
      "function (load) {{\n\"use strict\";\n{}"
      "return function (description) {{\nvar shared = sharedRuntime(load);\n"
      "return {}(shared, shared.builtin(\"fs\"), description);\n}};\n}}",
      bundle.code(), start);
}

}  // namespace

std::vector<Option> with_runtime_options(std::vector<Option> own) {
  own.push_back(
      {"runtime", "", "Require this file, from `hopstage runtime`, instead of holding it"});
  own.push_back(
      {"host", "node", "With any, a printed ES module imports nothing from Node", {"node", "any"}});
  return own;
}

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

bool Runtime::has_runtime_form(Node node) {
  switch (node.kind()) {
    case Class::J2SDeclFun:
      return has_runtime_name(node);
    case Class::J2SVarDecls:
      return !node.list(Field::decls).empty() && has_runtime_name(node.children(Field::decls)[0]);
    case Class::J2SStmtExpr: {
      const Node expression = node.child(Field::expr);
      return (expression.is(Class::J2SPostfix) || expression.is(Class::J2SCall)) &&
             has_runtime_form(expression);
    }
    case Class::J2SCall:
      return has_runtime_name(node.child(Field::fun));
    case Class::J2SPostfix: {
      const Node counter = node.child(Field::lhs);
      const Node counters = counter.optional(Field::obj);
      return has_runtime_name(counter) || has_runtime_name(counters) ||
             has_runtime_name(counters.optional(Field::fun));
    }
    default:
      return false;
  }
}

RuntimeSource::RuntimeSource(std::string_view stage, const std::string& entry,
                             std::vector<Constant> constants)
    : stage_(stage),
      expression_(bundled_runtime(entry, std::move(constants))),
      version_(fmt::format("{}-{:016x}", stage, std::hash<std::string>()(expression_))),
      template_(expression_) {}

std::string RuntimeSource::file() const {
  return fmt::format(
      "// The runtime of hopstage's `{0}`, for modules made with `{0};runtime=PATH`.\n"
      "exports[\"{1}\"] = {{ start: ({2})(function (name) {{ return require(name); }}) }};\n",
      stage_, version_, expression_);
}

Runtime::Runtime(Program& program, const Context& context, std::string_view stage)
    : program_(&program),
      follows_another_(has_runtime_names(program)),
      name_(fresh_text(program, fmt::format("{}{}", kPrefix, stage))),
      start_name_(fresh_text(program, fmt::format("{}_start", name_))),
      symbol_(program.symbol(name_)),
      path_(context.option("runtime")),
      for_hopc_(context.replies_to_hopc(program)) {
  const bool is_module = J2SProgram(program.root()).ismodule();
  // Hop has `require` in modules too, but Node does not.
  imports_require_ = is_module && !for_hopc_ && context.option("host") == "node";
  const NodeList statements = program.root().children(Field::nodes);
  may_be_in_cycle_ = is_module && std::ranges::any_of(statements, loads_module) &&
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
  return build.node(Class::J2SParen,
                    {{Field::expr, build.binary("OR", build.name(name_), started(loc))}});
}

Node Runtime::started(Value loc) const {
  const Builder build(*program_, loc);
  return build.call(build.name(start_name_), {});
}

void Runtime::install(const RuntimeSource& source, Node description) const {
  // Node's compiler does better with a constant.
  static const Template kConstant("const $0 = $1(); function $1() { $2; return $3; }");
  static const Template kVariable("var $0 = $1(); function $1() { $2; return $3; }");
  static const Template kEarly(
      "var $0 = $1(); function $1() { if ($0) return $0; $2; return $0 = $3; }");
  static const Template kRequire("require");
  static const Template kImported("$0.createRequire($1.url)");
  static const Template kHeld("($0)(function (name) { return $1(name); })($2)");
  static const Template kLoad(
      "try { var $0 = $1($2)[$3].start; } catch (error) { throw Error($4 + error); }");
  static const Template kLoaded("$0($1)");

  Program& program = *program_;
  const Value loc = program.position(0);
  const auto snippet = [&](const Template& text) {
    return Snippet(text, program, Placement::top_level);
  };
  std::vector<Node> statements;
  Node require;
  if (imports_require_) {
    const std::string_view name = fresh_text(program, fmt::format("{}_module", name_));
    statements.push_back(default_import(Builder(program, loc), program, name, "node:module"));
    require = snippet(kImported).expression(
        loc, {Name{name}, Builder(program, loc).node(Class::J2SImportMeta)});
  } else {
    require = snippet(kRequire).expression(loc);
  }

  std::vector<Node> loading;
  Node value;
  if (path_.empty()) {
    value = snippet(kHeld).expression(
        loc, {snippet(source.template_).expression(loc), require, description});
  } else {
    const Name start{fresh_text(program, fmt::format("{}_loaded", name_))};
    const std::string failure = fmt::format(
        "hopstage: {} is missing, or is not the runtime {} that `hopstage runtime {}` printed: ",
        path_, source.version_, source.stage_);
    loading = snippet(kLoad).statements(loc, {start, require, path_, source.version_, failure});
    value = snippet(kLoaded).expression(loc, {start, description});
  }

  const std::vector<Node> added =
      snippet(may_be_in_cycle_ ? kEarly
              : for_hopc_      ? kVariable
                               : kConstant)
          .statements(loc, {Name{name_}, Name{start_name_}, loading, value});
  statements.push_back(added.front());
  const J2SProgram root(program.root());
  for (const Node statement : root.nodes()) statements.push_back(statement);
  // The bulk goes last, so that the program stays at the top of its printed form.
  statements.push_back(added.back());
  root.set_nodes(statements);
}

}  // namespace hopstage
