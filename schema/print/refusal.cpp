#include "schema/print/refusal.hpp"

#include <fmt/core.h>

#include <string>

namespace hopstage::print {

void refuse(Node node, std::string_view what) {
  Program& program = node.program();
  const std::string found = what.empty() ? describe(program, node) + " here" : std::string(what);
  throw Error(422, "not-javascript", fmt::format("JavaScript has no way to write {}", found))
      .at(program.place(node))
      .hint(
          "Source can be printed after hopc's `syntax` or `symbol`, if hopc's own forms are "
          "whole.\n"
          "emit=outline shows any tree.");
}

void refuse_operator(Node node) {
  refuse(node, "the operator " + quoted_excerpt(node.text(Field::op)));
}

}  // namespace hopstage::print
