#include "stages/trace/rewrite/disposal.hpp"

#include "schema/bindings/fresh_name.hpp"
#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

// `using NEW = R.what(arguments..., coroutine);`
Node own_resource(const Reports& build, Value binder, std::string_view what, Builder::Nodes told) {
  Program& program = build.program();
  told.push_back(build.name(build.locals().frame));
  const Node statement =
      build.variable(program.text(fresh_name(program, "$resource")), build.report(what, told));
  const Node declaration = statement.children(Field::decls).front();
  declaration.set(Field::binder, binder);
  declaration.set(Field::writable, Value::boolean(false));
  return statement;
}

// Makes the declaration a `const`, and gives the statement that disposes of its value.
Node stand_in(const Reports& build, Node declaration) {
  const Value binder = declaration.get(Field::binder);
  const Node awaits = build.boolean(awaits_disposal(declaration));
  declaration.set(Field::binder, build.program().symbol("let"));
  return own_resource(build, binder, "disposes", {build.name(name_in(declaration)), awaits});
}

}  // namespace

void rewrite_disposal(const Reports& build, Node holder) {
  Program& program = build.program();
  const Node last = own_resource(build, program.symbol("using"), "beforeDisposal", {});
  const auto resuming = [&](const Builder::Nodes& statements) {
    return Builder::Nodes{build.try_finally(statements, {build.statement(build.frame())})};
  };
  if (holder.is(Class::J2SForIn)) {
    const Node declaration = holder.child(Field::lhs).children(Field::decls).front();
    holder.set(
        Field::body,
        build.block(resuming({stand_in(build, declaration), last, holder.child(Field::body)})));
    return;
  }
  Builder::Nodes statements;
  std::size_t after_last = 0;
  for (const Node statement : holder.children(Field::nodes)) {
    if (!statement.is(Class::J2SVarDecls) ||
        using_keywords(statement.children(Field::decls).front()).empty()) {
      statements.push_back(statement);
      continue;
    }
    for (const Node declaration : statement.children(Field::decls)) {
      statements.push_back(
          build.at(declaration)
              .node(Class::J2SVarDecls, {{Field::decls, program.list({declaration})}}));
      statements.push_back(stand_in(build, declaration));
    }
    after_last = statements.size();
  }
  statements.insert(statements.begin() + static_cast<std::ptrdiff_t>(after_last), last);
  // After a whole body the call ends, which resumes it.
  const Node function = build.function().node;
  const bool is_whole = holder == function || holder == function.optional(Field::body);
  holder.set(Field::nodes, program.list(is_whole ? statements : resuming(statements)));
}

}  // namespace hopstage::trace
