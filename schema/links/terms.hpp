// Turns expressions into terms, each node once.
#pragma once

#include "schema/links/facts.hpp"
#include "schema/links/names.hpp"

namespace hopstage::links {

class Terms {
 public:
  Terms(Names& names, Facts& facts);

  TermId of(Node node, int depth = 0);
  // kUnknown unless `of` has given the node a term, or `preset` has.
  TermId given(Node node) const {
    return by_node_[node.id()] != kNone ? by_node_[node.id()] : kUnknown;
  }
  void preset(Node node, TermId term) { by_node_[node.id()] = term; }

  // False if no solver could ever tell what it is.
  bool may_be_known(TermId term) const;
  // Each gives no new term where the answer is plainly unknown.
  TermId apply(Op op, TermId a, TermId b = kUnknown);
  TermId member(TermId object, std::string_view name, TokenId token);
  TermId either(TermId a, TermId b);

  TermId variable(const Binding& binding);
  TermId new_object(Node node);
  // Op::required or Op::imported, for the path at that token.
  TermId module(Op op, TokenId token, std::string_view specifier);

  TermId exports_variable() const { return exports_; }
  // What `this` is, and the object whose parent `super` is, at the node that the walk has reached.
  TermId self = kUnknown;
  TermId home = kUnknown;

 private:
  TermId of_held(Node node, int depth);
  TermId of_name(Node node);
  TermId of_access(Node access, int depth);
  TermId of_call(Node call, int depth);
  TermId of_path(Op op, Node path);

  Names& names_;
  Facts& facts_;
  std::vector<TermId> by_node_;
  std::vector<TermId> by_binding_;
  std::vector<Node> wrappers_;
  TermId exports_;
};

}  // namespace hopstage::links
