#include "schema/wire/url/url_linker.hpp"

#include <fmt/core.h>

#include "schema/graph/builder.hpp"

namespace hopstage::wire {

Node UrlLinker::finish(Node node) {
  if (node.is(Class::J2SDecl)) {
    const Value key = node.get(Field::key);
    if (!key.is(Kind::integer)) return node;
    return {*program_, declarations_.emplace(program_->integer_of(key), node.id()).first->second};
  }
  if (node.is(Class::J2SBindExit)) {
    const Node statement = node.optional(Field::stmt);
    if (node.loc() == Value() && statement.has(Field::loc)) node.set(Field::loc, statement.loc());
    const Value label = node.get(Field::lbl);
    if (label == Value()) node.set(Field::lbl, Value::boolean(false));
    if (label.is(Kind::string)) node.set(Field::lbl, program_->symbol(program_->text(label)));
  } else if (node.has(Field::loc) && node.loc() == Value()) {
    exports_.push_back(node);
  }
  return node;
}

// hopc never writes the declaration of a function's or a class's own name, so it is made again
// as the graph dialect shows it. Any other is missing from the request; it gets an empty one.
Node UrlLinker::stand_in_for(Node user, std::int64_t key) {
  const bool is_function = user.is(Class::J2SFun);
  const bool names_itself = is_function || user.is(Class::J2SClass);
  const Field naming = names_itself ? Field::name : Field::id;
  Value id = user.has(naming) ? user.get(naming) : Value();
  if (!id.is(Kind::symbol)) {
    id = program_->symbol(user.is(Class::J2SThis) ? "this" : fmt::format("%missing{}", key));
  }
  const Builder build(user.has(Field::loc) ? user : program_->root());
  const Class kind = is_function ? Class::J2SDeclFun : Class::J2SDeclClass;
  const Node made = build.node(names_itself ? kind : Class::J2SDecl,
                               {{Field::id, id}, {Field::key, program_->integer(key)}});
  if (!names_itself) return made;
  made.set(Field::val, user);
  made.set(Field::writable, Value::boolean(false));
  if (is_function) made.set(Field::expression, Value::boolean(true));
  if (!is_function) made.set(Field::binder, program_->symbol("let"));
  return made;
}

void UrlLinker::link() {
  for (const Node node : exports_) node.set(Field::loc, program_->root().loc());
  // Functions and classes go first, as they know most about a declaration that is not there.
  for (const bool owners_only : {true, false}) {
    for (const Use& use : uses_) {
      const Node user(*program_, use.user);
      if (owners_only != (user.is(Class::J2SFun) || user.is(Class::J2SClass))) continue;
      const auto [found, missing] = declarations_.try_emplace(use.key);
      if (missing) found->second = stand_in_for(user, use.key).id();
      program_->slots(use.user)[use.slot] = Value(Kind::node, found->second);
    }
  }
}

}  // namespace hopstage::wire
