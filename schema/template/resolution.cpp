// Gives a template the shape that hopc's `loopexit` and `symbol` stages would have given it.
//
//   function f() { var a = 1; return a; }   becomes, with each use pointing at its declaration,
//   function f() { var a; { Init(a, 1); return a; } }

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "schema/bindings/binding_table.hpp"
#include "schema/graph/builder.hpp"
#include "schema/graph/walker.hpp"
#include "schema/template/form.hpp"

namespace hopstage::templates {
namespace {

using enum Class;

[[noreturn]] void refuse(Node node, std::string_view syntax) {
  throw bad_template(fmt::format("after hopc's `symbol`, a template cannot hold {}", syntax))
      .at(node.program().place(node))
      .hint("Run the stage after `syntax`, or pass a declaration of the program in a hole.");
}

class SymbolForm {
 public:
  explicit SymbolForm(Program& program) : program_(program), table_(program) {}

  void resolve() {
    for (Cursor cursor(program_.root()); cursor.next();) {
      if (cursor.entering()) {
        enter(cursor);
      } else if (const Node replacement = leave(cursor.node(), cursor.parent())) {
        cursor.replace(replacement);
      }
    }
  }

 private:
  void enter(const Cursor& cursor) {
    const Node node = cursor.node();
    if (node.is(J2SClass)) refuse(node, "a class");
    if (node.is(J2SWith)) refuse(node, "`with`");
    if (node.is(J2SVarDecls)) {
      for (const Node declaration : node.children(Field::decls)) {
        const bool holds_item = declaration.text(Field::id).starts_with("%i");
        if (holds_item || is_pattern_step(declaration)) refuse(node, "a pattern");
      }
    }
    if (node.is(J2SFun) || node.is(J2SProgram)) functions_.push_back({node});
    if (node.is(J2SLoop) || node.is(J2SSwitch)) {
      const Node label = cursor.parent();
      node.set(Field::id, label.is(J2SLabel) ? label.get(Field::id) : Value::boolean(false));
    }
    if (node.is(J2SIdStmt)) functions_.back().targets.push_back(node);
    if (node.is(J2SDeclFun) || (node.is(J2SDecl) && cursor.parent().is(J2SVarDecls))) {
      place_declaration(node, node.is(J2SDeclFun) ? cursor.parent() : cursor.ancestor(2), cursor);
    }
  }

  void place_declaration(Node declaration, Node holder, const Cursor& cursor) {
    const Scope& scope = *table_.scope_of(declaration);
    const bool at_top = functions_.size() == 1;
    if (declaration.text(Field::binder) == "let") {
      if (holder.is(J2SLoop)) refuse(declaration, "`let` or `const` in the head of a loop");
      if (cursor.ancestor(3).is(J2SCase))
        refuse(declaration, "`let` or `const` directly in a `case`");
      if (scope.kind != ScopeKind::block) {
        declaration.set(Field::scope, program_.symbol(at_top ? "global" : "fun"));
      }
      lexicals_[holder.id()].push_back(declaration);
      return;
    }
    if (declaration.is(J2SDeclFun) && scope.kind != ScopeKind::body && !holder.is(J2SProgram)) {
      refuse(declaration, "a function declaration in a block");
    }
    const Binding& binding = *table_.binding_of(declaration);
    if (declaration.is(J2SDeclFun) && binding.declarations.size() > 1) {
      refuse(declaration, "a function whose name is declared twice");
    }
    if (binding.declaration() != declaration) return;
    const Node hoisted = declared_as(binding);
    hoisted.set(Field::scope, program_.symbol(at_top ? "%scope" : "inner"));
    functions_.back().hoisted.push_back(hoisted);
  }

  // A `var` loses its value, and so becomes a plain declaration.
  Node declared_as(const Binding& binding) {
    const Node written = binding.declaration();
    if (written.kind() != J2SDeclInit || written.text(Field::binder) != "var") return written;
    Node& plain = variables_[written.id()];
    if (!plain) plain = Builder(written).node(J2SDecl, {{Field::id, written.get(Field::id)}});
    return plain;
  }

  // Returns what takes the node's place, if anything does.
  Node leave(Node node, Node parent) {
    if (node.is(J2SUnresolvedRef)) return resolve_name(node);
    if (node.is(J2SVarDecls)) return initialisations(node);
    if (node.is(J2SDeclFun)) return Builder(node).node(J2SNop);
    if (node.is(J2SBreak)) link_jump(node);
    if (node.is(J2SPrefix) && node.child(Field::lhs).is(J2SRef)) {
      // hopc resolves the shared name of `++n` twice.
      node.set(Field::lhs, Builder(node).use(node.child(Field::lhs).child(Field::decl)));
    }
    if (node.is(J2SIdStmt)) functions_.back().targets.pop_back();
    if (node.is(J2SFor) || node.is(J2SForIn) || node.is(J2SLabel)) return lift_head(node, parent);
    if (node.is(J2SFun) || node.is(J2SProgram)) finish_function(node);
    const auto lexical = lexicals_.find(node.id());
    if (!node.is(J2SBlock) || node.is(J2SProgram) || lexical == lexicals_.end()) return {};
    return Builder(node).node(J2SLetBlock,
                              {{Field::decls, program_.list(lexical->second)},
                               {Field::nodes, node.get(Field::nodes)},
                               {Field::mode, functions_.back().node.get(Field::mode)}});
  }

  Node resolve_name(Node use) {
    const std::string_view name = use.text(Field::id);
    if (name == "arguments" || name == "super") refuse(use, fmt::format("`{}`", name));
    if (name == "this") {
      for (auto function = functions_.rbegin(); function != functions_.rend(); ++function) {
        if (const Node receiver = function->node.optional(Field::thisp)) {
          return Builder(use).node(J2SThis, {{Field::decl, receiver}});
        }
      }
      refuse(use, "`this` outside a function of its own");
    }
    const Binding* const binding = table_.binding_of(use);
    if (binding == nullptr || !binding->declaration()) return {};
    return Builder(use).use(declared_as(*binding));
  }

  Node initialisations(Node statement) {
    std::vector<Node> steps;
    Node variable;
    for (const Node declaration : statement.children(Field::decls)) {
      const Builder build(declaration);
      variable = declared_as(*table_.binding_of(declaration));
      const Node value = declaration.optional(Field::val);
      if (!value) continue;
      if (value.is(J2SArrow)) value.set(Field::name, declaration.get(Field::id));
      steps.push_back(build.statement(
          build.node(J2SInit, {{Field::lhs, build.use(variable)}, {Field::rhs, value}})));
      declaration.set(Field::val, build.undefined());
    }
    const Builder build(statement);
    const Node replacement = steps.empty()
                                 ? build.node(J2SNop)
                                 : build.node(J2SSeq, {{Field::nodes, program_.list(steps)}});
    loop_variables_[replacement.id()] = variable;
    return replacement;
  }

  // `a: for (var i = 0;;)` becomes `{ i = 0; a: for (;;) }`.
  Node lift_head(Node statement, Node parent) {
    const Builder build(statement);
    if (!statement.is(J2SLabel)) {
      const Field field = statement.is(J2SFor) ? Field::init : Field::lhs;
      const auto variable = loop_variables_.find(statement.child(field).id());
      if (variable == loop_variables_.end()) return {};
      lifted_head_ = statement.child(field);
      statement.set(field, statement.is(J2SFor) ? build.node(J2SNop) : build.use(variable->second));
    }
    if (!lifted_head_ || parent.is(J2SLabel)) return {};
    return build.block({std::exchange(lifted_head_, {}), statement});
  }

  void link_jump(Node jump) {
    const Value label = jump.get(Field::id);
    const std::vector<Node>& targets = functions_.back().targets;
    for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
      const bool named = label.is_false() ? !target->is(J2SLabel) : target->get(Field::id) == label;
      if (!named || (jump.is(J2SContinue) && !target->is(J2SLoop))) continue;
      jump.set(Field::target, *target);
      return;
    }
    refuse(jump, "a jump out of itself");
  }

  void finish_function(Node function) {
    std::vector<Node> hoisted = std::move(functions_.back().hoisted);
    functions_.pop_back();
    if (function.is(J2SProgram)) {
      const std::vector<Node>& lexical = lexicals_[function.id()];
      hoisted.insert(hoisted.end(), lexical.begin(), lexical.end());
      function.set(Field::decls, program_.list(hoisted));
    } else if (!hoisted.empty()) {
      hoisted.push_back(function.child(Field::body));
      function.set(Field::body, Builder(function).block(hoisted));
    }
  }

  struct Function {
    Node node;
    std::vector<Node> hoisted;
    std::vector<Node> targets;  // the open loops, switches and labels
  };

  Program& program_;
  const BindingTable table_;
  std::vector<Function> functions_;
  std::unordered_map<NodeId, std::vector<Node>> lexicals_;  // by block
  std::unordered_map<NodeId, Node> variables_;              // by first declaration
  std::unordered_map<NodeId, Node> loop_variables_;         // by what replaced `var a`
  Node lifted_head_;  // on its way out through the labels of a loop
};

}  // namespace

void resolve_as_symbol_does(Program& program) { SymbolForm(program).resolve(); }

}  // namespace hopstage::templates
