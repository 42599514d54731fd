#include "stages/instrument/with_shield.hpp"

namespace hopstage {

void WithShield::put_in(J2SWith statement, std::initializer_list<Filling> fillings) {
  // Only sloppy code has `with`, so this `this` is the global object.
  static const Template kShared("(function () { return this; })()." + std::string(kSharedKey));
  static const Template kPassing("[$0, $1.$2 = $3][0]");
  if (!is_needed()) return;
  Program& program = statement.program();
  if (!snippets_) snippets_ = Snippets{{*names_, program}, {kShared, program}, {kPassing, program}};

  const Value loc = statement.loc();
  const Builder build(statement);
  statement.set_obj(snippets_->passing.expression(
      loc, {statement.obj(), snippets_->shared.expression(loc), Name{runtime_->name()},
            snippets_->names.expression(loc, fillings)}));
  const Node names = build.access(snippets_->shared.expression(loc), runtime_->name());
  statement.set_block(
      build.node(Class::J2SWith, {{Field::obj, names}, {Field::block, statement.block()}}));
}

}  // namespace hopstage
