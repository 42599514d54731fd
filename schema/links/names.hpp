// The steps of `annotate`, which share the tokens, the bindings and the definitions so far.
#pragma once

#include "schema/bindings/binding_table.hpp"
#include "schema/links/tokens.hpp"

namespace hopstage::links {

struct Names {
  explicit Names(Program& program, Annotated& text)
      : program(program), text(text), tokens(program, text), bindings(program) {}

  DefinitionId define(TokenId token, Aspect kind, Shape shape);
  void link(TokenId token, DefinitionId definition);
  // Of the binding that a node declares or uses; kNone if it has none in the source.
  DefinitionId definition_of(Node node) const {
    const Binding* binding = bindings.binding_of(node);
    return binding != nullptr ? by_binding[binding->index] : kNone;
  }
  // The same, if this declaration is the one that the definition stands at.
  DefinitionId defined_by(Node declaration) const {
    const DefinitionId id = definition_of(declaration);
    return id != kNone && declared_by[id] == declaration.id() ? id : kNone;
  }

  Program& program;
  Annotated& text;
  TokenFinder tokens;
  BindingTable bindings;
  std::vector<DefinitionId> by_binding;
  std::vector<NodeId> declared_by;  // by definition, for variables
};

// Gives each variable a definition, and claims the tokens that declare and use it.
void claim_variables(Names& names);
// Members, labels, extents, and which definition holds which.
void claim_structure(Names& names);
// Fills `in_order`, and gives each definition its anchor.
void assign_anchors(Annotated& text);

// The kind of a name that holds this value: function, class or service, or else `otherwise`.
Aspect kind_holding(Node value, Aspect otherwise);

}  // namespace hopstage::links
