// New nodes, which suit both the written tree and hopc's graph.
#pragma once

#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// Everything that it makes has one position.
class Builder {
 public:
  using Nodes = std::vector<Node>;

  Builder(Program& program, Value loc) : program_(&program), loc_(loc) {}
  // At the position of an existing node.
  explicit Builder(Node at) : Builder(at.program(), at.loc()) {}

  // Any class: `loc`, and `endloc` if it has one, are filled in unless given.
  Node node(Class kind, Program::Fields fields = {}) const;

  Node string(std::string_view text) const;
  Node number(double value) const;
  Node boolean(bool value) const;
  Node undefined() const;
  // A name for `symbol` to resolve. After `symbol` it means a global.
  Node name(std::string_view id) const;
  // A use of a declaration.
  Node use(Node declaration) const;
  // A global such as `console`, through the declaration in hopc's headers if there is one.
  Node global(std::string_view id) const;
  Node access(Node object, std::string_view property) const;
  Node call(Node callee, const Nodes& arguments) const;
  Node binary(std::string_view op, Node left, Node right) const;
  Node sequence(const Nodes& expressions) const;  // in parentheses
  Node statement(Node expression) const;
  Node block(const Nodes& statements) const;
  Node variable(std::string_view id, Node value) const;  // var id = value;
  Node parameter(std::string_view id) const;
  Node function(std::string_view id, const Nodes& parameters, const Nodes& body) const;
  Node try_finally(const Nodes& body, const Nodes& finally) const;

 private:
  Program* program_;
  Value loc_;
};

}  // namespace hopstage
