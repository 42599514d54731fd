#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace walker_test {

struct Sample {
  std::unique_ptr<Program> program = intern_capture("3.7/graph-syntax/empty");
  Builder build{program->root()};
  Node shared = build.name("a");
  Node sum = build.binary("+", shared, build.number(1));
  Node call = build.call(build.name("f"), {sum, shared, build.string("s")});
};

TEST_CASE_FIXTURE(Sample, "a node goes to the handler of its nearest class, a shared one once") {
  std::string seen;
  walk(
      call, [&](Node) { seen += "node "; }, [&](J2SLiteral) { seen += "literal "; },
      [&](J2SNumber) { seen += "number "; },
      [&](J2SUnresolvedRef name) { (seen += name.text(Field::id)) += " "; },
      after([&](J2SBinary) { seen += "after "; }));
  CHECK(seen == "node f literal node a number after literal ");
}

TEST_CASE_FIXTURE(Sample, "a handler sees its parent, and can skip the children") {
  int numbers = 0;
  walk(
      call, [&](J2SNumber) { ++numbers; },
      [&](J2SBinary, Cursor& cursor) { cursor.skip_children(); },
      [&](J2SString, Cursor& cursor) {
        CHECK(cursor.parent() == call);
        CHECK(cursor.field() == Field::args);
        CHECK(cursor.index() == 2);
        CHECK(!cursor.ancestor(2));
        numbers += 10;
      });
  CHECK(numbers == 10);
}

TEST_CASE_FIXTURE(Sample, "a replacement is not walked, and is shared as the old node was") {
  const NodeList arguments_before = call.children(Field::args);
  int replaced = 0;
  walk(call, [&](J2SUnresolvedRef name, Cursor& cursor) {
    cursor.replace(build.sequence({name}));
    ++replaced;
  });
  CHECK(replaced == 2);
  CHECK(sum.child(Field::lhs).is(Class::J2SParen));
  CHECK(call.children(Field::args)[1] == sum.child(Field::lhs));
  CHECK(arguments_before[1] == shared);
}

TEST_CASE("headers and declarations come before statements, and a loop's body last") {
  const auto program = intern_capture("3.7/graph-symbol/break-continue");
  std::vector<Field> of_program;
  std::vector<Field> of_loop;
  walk(*program, [&](Node, Cursor& cursor) {
    if (cursor.parent() == program->root() && cursor.index() == 0) {
      of_program.push_back(cursor.field());
    }
    if (cursor.parent().is(Class::J2SFor)) of_loop.push_back(cursor.field());
  });
  CHECK(of_program == std::vector{Field::headers, Field::decls, Field::nodes});
  CHECK(of_loop == std::vector{Field::init, Field::test, Field::incr, Field::body});
}

}  // namespace walker_test
}  // namespace hopstage::testing
