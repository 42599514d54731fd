// Builds nodes from JavaScript with holes in it.
//
//   static const Template kLogged("(console.log($0), $1)");    // parsed once for the process
//   Snippet logged(kLogged, program);                           // prepared once for a program
//   cursor.replace(logged.expression(node.loc(), {"here", node}));
//
// The nodes suit the program's tree, before or after `symbol`. What the snippet declares gets a
// name that the program does not use, and what it leaves undeclared means the global of that name
// even where the program declares one. See docs/templates.md.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

// A variable, property or label, spelled exactly so: it is never renamed.
struct Name {
  std::string_view text;
};

// What goes into a hole. It only views its text or list, so make it in the call that takes it.
//
//   a Node      an expression; a statement, for `$0;`; or a declaration, which stands for a use
//   Nodes       spliced among arguments, array elements, properties, parameters or statements
//   a Name      wherever a name can stand: `$0`, `var $0`, `a.$0`, `{$0: 1}`, `break $0`
//   text, a number or a bool      that literal
struct Filling {
  // NOLINTBEGIN(google-explicit-constructor)
  Filling(Node node) : held(node) {}
  Filling(std::span<const Node> nodes) : held(nodes) {}
  Filling(const std::vector<Node>& nodes) : held(std::span<const Node>(nodes)) {}
  Filling(Name name) : held(name) {}
  Filling(std::string_view text) : held(text) {}
  Filling(const std::string& text) : held(std::string_view(text)) {}
  Filling(const char* text) : held(std::string_view(text)) {}
  Filling(bool flag) : held(flag) {}
  Filling(double number) : held(number) {}
  Filling(std::integral auto number) : held(static_cast<double>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  std::variant<Node, std::span<const Node>, Name, std::string_view, bool, double> held;
};

// It belongs to no program, and threads may share it. The text is parsed at its first use.
class Template {
 public:
  // The holes are `$0`, `$1` and so on; or, given `hole_names` {"a", "b"}, they are `$a` and `$b`.
  explicit Template(std::string_view javascript, std::vector<std::string> hole_names = {});
  Template(const Template&) = delete;
  Template& operator=(const Template&) = delete;
  ~Template();

 private:
  friend class Snippet;
  struct Forms;
  std::unique_ptr<Forms> forms_;
};

// Where the nodes will go, which decides whose declarations could hide a global.
enum class Placement : std::uint8_t {
  anywhere,
  top_level,  // among the program's own statements
};

// A template at work on one program. Making one can cost a walk of the program, so keep it; each
// use then costs only its nodes. Each use raises `bad-template` (422) if the fillings do not fit.
class Snippet {
 public:
  using Fillings = std::span<const Filling>;

  Snippet(const Template& source, Program& program, Placement placement = Placement::anywhere);
  Snippet(Snippet&&) noexcept;
  Snippet& operator=(Snippet&&) noexcept;
  ~Snippet();

  // Every new node has the position `loc`. Nodes that fill holes are moved in, not copied.
  Node expression(Value loc, Fillings fillings = {});
  std::vector<Node> statements(Value loc, Fillings fillings = {});
  Node statement(Value loc, Fillings fillings = {});  // a block, if there are several

  Node expression(Value loc, std::initializer_list<Filling> fillings) {
    return expression(loc, Fillings(fillings.begin(), fillings.size()));
  }
  std::vector<Node> statements(Value loc, std::initializer_list<Filling> fillings) {
    return statements(loc, Fillings(fillings.begin(), fillings.size()));
  }
  Node statement(Value loc, std::initializer_list<Filling> fillings) {
    return statement(loc, Fillings(fillings.begin(), fillings.size()));
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hopstage
