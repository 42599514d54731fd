// The steps of `annotate`, which share the tokens, the bindings and the definitions so far.
#pragma once

#include "schema/bindings/binding_table.hpp"
#include "schema/links/tokens.hpp"

namespace hopstage::links {

struct Names {
  Names(Program& program, const SourceRecord& record, Annotated& text)
      : program(program), record(record), text(text), tokens(record, text), bindings(program) {}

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
  bool is_global(Node node) const;
  // `exports` or `module.exports`, unless the file declares that name.
  bool means_exports(Node node) const;
  // The `f` of `Object.f(...)`, likewise; empty for any other node.
  std::string_view object_method(Node call) const;
  // The `x` of `(x)`, `y = x` or `Object.freeze(x)`; null for any other node.
  Node wrapped_value(Node node) const;
  // The node without those wrappers.
  Node held_value(Node node) const;
  // The kind of a name that holds this value: function, class or service, or else `otherwise`.
  Aspect kind_holding(Node value, Aspect otherwise) const;

  Program& program;
  const SourceRecord& record;
  Annotated& text;
  TokenFinder tokens;
  BindingTable bindings;
  std::vector<DefinitionId> by_binding;
  std::vector<NodeId> declared_by;  // by definition, for variables
};

// The way from the root to the node that a pass over `BindingTable::walked` has reached.
class Ancestors {
 public:
  explicit Ancestors(Program& program) : program_(program) {}

  Node step(WalkedNode walked) {
    depth_ = walked.depth;
    if (nodes_.size() == depth_) nodes_.emplace_back();
    return {program_, nodes_[depth_] = walked.node};
  }
  std::size_t depth() const { return depth_; }
  // Null past the root.
  Node up(std::size_t levels) const {
    return levels <= depth_ ? Node(program_, nodes_[depth_ - levels]) : Node();
  }

 private:
  Program& program_;
  std::vector<NodeId> nodes_;
  std::size_t depth_ = 0;
};

// Gives each variable a definition, and claims the tokens that declare and use it.
void claim_variables(Names& names);
// Also lists the imports.
std::shared_ptr<const Facts> find_facts(Names& names);
// Members, labels, extents, and which definition holds which.
void claim_structure(Names& names);
// Fills `in_order`, and gives each definition its anchor.
void assign_anchors(Annotated& text);

// The parent of CommonJS's exports, until anchors are assigned. Nothing declares it.
inline constexpr DefinitionId kExportsParent = kNone - 1;

inline bool has_capital(std::string_view name) {
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z';
}
// Of the letters, digits, `_` and `$` that start the text.
std::size_t word_length(std::string_view text);

}  // namespace hopstage::links
