#include "stages/trace/rewrite/plan.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "schema/base/text.hpp"
#include "schema/graph/walker.hpp"
#include "schema/print/rewritten_forms.hpp"
#include "stages/trace/rewrite/commonjs.hpp"
#include "stages/trace/rewrite/naming.hpp"
#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

// One record must fit the slack at the end of the runtime's buffer.
constexpr std::size_t kMostArguments = 1000;
constexpr std::size_t kMostLeaves = 16;

bool is_trusted(std::string_view patterns, std::string_view name) {
  while (!patterns.empty() && !name.empty()) {
    const std::string pattern(patterns.substr(0, patterns.find('|')));
    if (fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0) return true;
    patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
  }
  return false;
}

bool is_choice(Node node) {
  if (!node.is(Class::J2SBinary) || is_logical_assignment(node)) return false;
  const std::string_view op = node.text(Field::op);
  return op == "OR" || op == "&&" || op == "??";
}

// These are to a string what `a[i]` is to an array, and a lexer would fill its trace with them.
bool reads_character(Node callee) {
  const auto name = callee.is(Class::J2SAccess) ? property_in(callee) : std::nullopt;
  return name == "charCodeAt" || name == "charAt" || name == "codePointAt";
}

class Planner {
 public:
  Planner(Program& program, const Runtime& runtime, std::string_view trust, bool records_objects)
      : program_(program),
        runtime_(runtime),
        trust_(trust),
        records_objects_(records_objects),
        marks_(program.node_count()) {
    plan_.steps.resize(program.node_count());
  }

  Plan run() && {
    const std::string file = valid_utf8(program_.file());
    const std::string base = file.substr(file.rfind('/') + 1);
    plan_.functions.push_back({.node = program_.root(),
                               .name = base,
                               .kind = "module",
                               .trusted = is_trusted(trust_, file) || is_trusted(trust_, base)});
    scopes_.push_back({program_.root(), 0, 0, true});
    for (Cursor cursor(program_.root()); cursor.next();) {
      cursor.entering() ? enter(cursor) : leave(cursor);
    }
    return std::move(plan_);
  }

 private:
  // Parameters' defaults and class fields run without a frame of their own.
  struct Scope {
    Node node;
    std::uint32_t function;
    std::uint32_t this_owner;
    bool has_frame;
  };
  struct Marks {
    bool prologue : 1;     // a statement that hopc made of a parameter
    bool in_chain : 1;     // a `?.` further left may cut it short
    bool has_effects : 1;  // a chain with a call in it, or a pattern that assigns to a property
    bool skipped : 1;
    bool left_alone : 1;  // the printer must find it as hopc made it
  };

  PlannedFunction& function() { return plan_.functions[scopes_.back().function]; }
  bool is_framed() { return scopes_.back().has_frame && !function().trusted; }

  void plan(Node node, Action action, std::size_t number = 0, std::size_t count = 0) {
    plan_.steps[node.id()] = {action, scopes_.back().function, static_cast<std::uint32_t>(number),
                              static_cast<std::uint32_t>(count)};
  }

  void plan_opaque(Node node) {
    if (records_objects_ && !function().trusted) plan(node, Action::opaque);
  }

  void enter_function(const Cursor& cursor) {
    const Node node = cursor.node();
    if (function().body.holder == node) return;  // the generator that an async function spawns
    PlannedFunction made{.node = node, .body = function_body(node)};
    name_function(made, cursor);
    made.trusted =
        function().trusted || is_trusted(trust_, made.name) || is_trusted(trust_, made.key);
    made.runs_early = runtime_.may_run_early(cursor.ancestor(cursor.depth() - 1));
    made.pauses = made.body.is_async || made.is_generator();
    const NodeList statements = made.body.block.children(Field::nodes);
    for (std::size_t index = 0; index < made.body.first; ++index) {
      marks_[statements[index].id()].prologue = true;
    }
    const auto number = static_cast<std::uint32_t>(plan_.functions.size());
    plan_.functions.push_back(std::move(made));
    scopes_.push_back(
        {node, number, node.is(Class::J2SArrow) ? scopes_.back().this_owner : number, false});
  }

  void enter(Cursor& cursor) {
    const Node node = cursor.node();
    if (cursor.depth() == 0) return;
    const Node parent = cursor.parent();
    const bool never_runs = cursor.field() == Field::rhs &&
                            (parent.is(Class::J2SPostfix) || parent.is(Class::J2SPrefix));
    const bool reexports = scopes_.back().function == 0 && is_reexport(node);
    if (never_runs || reexports || node.is(Class::J2STilde) || is_runtime(node)) {
      marks_[node.id()].skipped = true;
      return cursor.skip_children();
    }
    const bool is_field =
        cursor.field() == Field::val && cursor.ancestor(2).is(Class::J2SClassElement);
    if (marks_[node.id()].prologue || is_field || node == function().body.block) {
      Scope scope = scopes_.back();
      scope.node = node;
      scope.has_frame = node == function().body.block;
      scopes_.push_back(scope);
    }
    if (node.is(Class::J2SFun)) enter_function(cursor);
    if (node.is(Class::J2SBinary) && is_logical_assignment(node)) {
      marks_[node.child(Field::rhs).id()].left_alone = true;
    }
  }

  void plan_call(const Cursor& cursor) {
    const Node call = cursor.node();
    const bool is_new = call.is(Class::J2SNew);
    const Node written = call.child(is_new ? Field::clazz : Field::fun);
    const Node callee = without_parens(written);
    const NodeList arguments = call.children(Field::args);
    if (!is_new && marks_[written.id()].in_chain) {
      marks_[call.id()].in_chain = marks_[call.id()].has_effects = true;
      return;
    }
    // A rest element is a call of `slice` that hopc made up.
    if (callee.is(Class::J2SHopRef) || cursor.parent().is(Class::J2SDConsumer)) return;
    if (!is_new && reads_character(callee)) return;
    // `f() = 1` is an error only when it runs, which anything else in its place would not be.
    const bool is_target = cursor.field() == Field::lhs && !cursor.parent().is(Class::J2SBinary);
    if (is_target) return;
    const bool is_tag = !arguments.empty() && is_hop_call(arguments[0], "js-template-raw");
    if (!is_framed() || is_tag || marks_[callee.id()].in_chain ||
        arguments.size() > kMostArguments) {
      return plan_opaque(call);
    }

    Form form = name_in(callee) == "super" ? Form::super : Form::call;
    if (is_new) {
      form = Form::new_;
    } else if (callee.is(Class::J2SAccess)) {
      form = property_in(callee) ? Form::method : Form::computed;
      if (name_in(callee.child(Field::obj)) == "super") form = Form::super_method;
    }
    bool spreads = false;
    for (const Node argument : arguments) spreads = spreads || argument.is(Class::J2SSpread);
    plan(call, Action::call, function().sites.size());
    function().sites.push_back({call, form, callee, spreads});

    Node start = written;
    while (start.is(Class::J2SAccess)) start = start.child(Field::obj);
    if (Step& earlier = plan_.steps[start.id()]; earlier.action == Action::call && !is_new) {
      earlier.action = Action::chained_call;
      earlier.count = call.id();
    }
  }

  void plan_write(const Cursor& cursor, Node target) {
    const Node node = cursor.node();
    if (!target.is(Class::J2SAccess) || !records_objects_ || function().trusted) return;
    const Node field = target.child(Field::field);
    if (field.has(Field::private_) && field.flag(Field::private_)) return;
    // In `[a.b] = c`, the assignment is a statement inside the pattern's expression.
    for (std::size_t up = 1; up <= 4 && cursor.parent().is(Class::J2SStmtExpr); ++up) {
      if (cursor.ancestor(up).is(Class::J2SBindExit)) return plan_opaque(cursor.ancestor(up));
      if (cursor.ancestor(up).is(Class::J2SExpr)) break;
    }
    if (marks_[node.id()].left_alone) return plan_opaque(cursor.parent());
    if (!is_framed() || marks_[target.id()].in_chain ||
        name_in(target.child(Field::obj)) == "super") {
      return plan_opaque(node);
    }
    if (is_export_target(target)) return plan_opaque(node);
    plan(node, Action::write);
  }

  void plan_return(Node statement) {
    std::vector<Leaf>& leaves = function().leaves;
    const std::size_t first = leaves.size();
    std::vector<Leaf> pending = {{statement.child(Field::expr), statement, Field::expr}};
    const auto add = [&](Node holder, Field field) {
      pending.push_back({holder.child(field), holder, field});
    };
    while (!pending.empty()) {
      const Leaf leaf = pending.back();
      pending.pop_back();
      const bool has_room = leaves.size() - first + pending.size() < kMostLeaves;
      if (leaf.value.is(Class::J2SParen)) {
        add(leaf.value, Field::expr);
      } else if (has_room && leaf.value.is(Class::J2SCond)) {
        add(leaf.value, Field::else_);
        add(leaf.value, Field::then);
      } else if (has_room && is_choice(leaf.value)) {
        add(leaf.value, Field::rhs);
        add(leaf.value, Field::lhs);
      } else {
        leaves.push_back(leaf);
      }
    }
    plan(statement, Action::return_, first, leaves.size() - first);
    // The top level has no `finally` of ours, so one of the program's may run after it has left.
    if (scopes_.back().function == 0) function().pauses = true;
  }

  void plan_framed(const Cursor& cursor) {
    const Node node = cursor.node();
    if (node.is(Class::J2SReturn)) {
      plan_return(node);
    } else if (node.is(Class::J2SThrow)) {
      plan(node, Action::throw_);
    } else if (node.is(Class::J2SCatch)) {
      if (!is_temporary(node.child(Field::param))) plan(node, Action::catch_);
    } else if (node.is(Class::J2SYield)) {
      plan(node, Action::yield);
      function().pauses = true;
    } else if (node.is(Class::J2SForIn)) {
      const bool awaits = node.text(Field::op) == "await-of";
      if (awaits) plan(node, Action::for_await);
      if (!awaits && node.child(Field::lhs).is(Class::J2SAccess)) plan_opaque(node);
      function().pauses = function().pauses || awaits;
    } else if (node.is(Class::J2SLoop)) {
      plan(node, Action::loop);
    } else if (node.is(Class::J2SObjInit) || node.is(Class::J2SArray)) {
      if (!cursor.parent().optional(Field::fun).is(Class::J2SHopRef)) plan(node, Action::literal);
    }
  }

  // The whole chain is wrapped, as wrapping a link would lose the short circuit.
  void follow_chain(const Cursor& cursor) {
    const Node node = cursor.node();
    Marks& marks = marks_[node.id()];
    if (is_optional_mark(node) || node.is(Class::J2SAccess)) {
      const Marks left =
          marks_[node.child(node.is(Class::J2SAccess) ? Field::obj : Field::expr).id()];
      marks.in_chain = left.in_chain || is_optional_mark(node);
      marks.has_effects = left.in_chain && left.has_effects;
    }
    if (!marks.in_chain || !marks.has_effects) return;
    std::size_t up = 1;
    while (cursor.ancestor(up).is(Class::J2SParen)) ++up;
    const Node parent = cursor.ancestor(up);
    const Field field = cursor.field(up - 1);
    const bool goes_on = up == 1 && ((parent.is(Class::J2SAccess) && field == Field::obj) ||
                                     is_optional_mark(parent));
    const bool is_reference = (parent.is(Class::J2SCall) && field == Field::fun) ||
                              (parent.is(Class::J2SUnary) && parent.text(Field::op) == "delete");
    if (!goes_on && !is_reference) plan_opaque(node);
  }

  void plan_node(const Cursor& cursor) {
    const Node node = cursor.node();
    const std::string_view name = name_in(node);
    if (marks_[node.id()].skipped || is_export_form(cursor, scopes_.back().function == 0)) return;
    if (name == "this" || name == "super") {
      // hopc's own `this` for an async body stands outside the frame.
      if (!is_hop_call(cursor.parent(), "js-spawn"))
        plan_.functions[scopes_.back().this_owner].uses_this = true;
    } else if (name == "arguments") {
      plan_.functions[scopes_.back().this_owner].uses_arguments = true;
    } else if (node.is(Class::J2SFun)) {
      if (node == function().node) plan(node, Action::function);
    } else if (node.is(Class::J2SCall) || node.is(Class::J2SNew)) {
      plan_call(cursor);
    } else if (node.is(Class::J2SAssig)) {
      plan_write(cursor, without_parens(node.child(Field::lhs)));
    } else if (node.is(Class::J2SUnary) && node.text(Field::op) == "delete") {
      plan_write(cursor, without_parens(node.child(Field::expr)));
    } else if (is_framed()) {
      plan_framed(cursor);
    }
    follow_chain(cursor);
  }

  void leave(const Cursor& cursor) {
    if (cursor.depth() == 0) return;
    plan_node(cursor);
    while (scopes_.back().node == cursor.node()) scopes_.pop_back();
  }

  Program& program_;
  const Runtime& runtime_;
  std::string_view trust_;
  bool records_objects_;
  Plan plan_;
  std::vector<Marks> marks_;
  std::vector<Scope> scopes_;
};

}  // namespace

Plan make_plan(Program& program, const Runtime& runtime, std::string_view trust,
               bool records_objects) {
  return Planner(program, runtime, trust, records_objects).run();
}

}  // namespace hopstage::trace
