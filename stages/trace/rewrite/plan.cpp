#include "stages/trace/rewrite/plan.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <unordered_map>

#include "schema/base/text.hpp"
#include "schema/graph/walker.hpp"
#include "stages/trace/rewrite/naming.hpp"
#include "stages/trace/rewrite/syntax.hpp"

namespace hopstage::trace {
namespace {

constexpr std::size_t kMostLeaves = 16;

bool is_trusted(std::string_view patterns, std::string_view name) {
  while (!patterns.empty() && !name.empty()) {
    const std::string pattern(patterns.substr(0, patterns.find('|')));
    if (fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0) return true;
    patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
  }
  return false;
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
    locate(program_.root());
    for (Cursor cursor(program_.root()); cursor.next();) {
      cursor.entering() ? enter(cursor) : leave(cursor);
    }
    return std::move(plan_);
  }

 private:
  struct Scope {
    Node node;
    std::uint32_t function;
    std::uint32_t this_owner;
    bool has_frame;
  };
  struct Marks {
    bool in_chain : 1;     // a `?.` at it or further left may cut it short
    bool has_effects : 1;  // a chain with a call in it, or a pattern that assigns to a property
    bool skipped : 1;
  };

  PlannedFunction& function() { return plan_.functions[scopes_.back().function]; }
  bool is_framed() { return scopes_.back().has_frame && !function().trusted; }

  void locate(Node node) {
    Step& step = plan_.steps[node.id()];
    step.function = scopes_.back().function;
    step.place = function().trusted ? Place::unrecorded
                 : is_framed()      ? Place::framed
                                    : Place::unframed;
  }

  void plan(Node node, Action action, std::size_t number = 0, std::size_t count = 0) {
    Step& step = plan_.steps[node.id()];
    step.action = action;
    step.number = static_cast<std::uint32_t>(number);
    step.count = static_cast<std::uint32_t>(count);
  }

  void plan_opaque(Node node) {
    if (records_objects_ && !function().trusted) plan(node, Action::opaque);
  }

  void enter_function(const Cursor& cursor) {
    const Node node = cursor.node();
    PlannedFunction made{.node = node, .outer = containers_.back()};
    const std::uint32_t around = function().named_around;
    name_function(made, cursor, around == 0 ? "" : plan_.functions[around].name);
    made.trusted =
        function().trusted || is_trusted(trust_, made.name) || is_trusted(trust_, made.key);
    made.runs_early = runtime_.may_run_early(cursor.ancestor(cursor.depth() - 1));
    made.pauses = made.is_async() || made.is_generator();
    const auto number = static_cast<std::uint32_t>(plan_.functions.size());
    made.named_around = made.anonymous ? around : number;
    plan_.functions.push_back(std::move(made));
    containers_.push_back({number, false});
    scopes_.push_back(
        {node, number, node.is(Class::J2SArrow) ? scopes_.back().this_owner : number, false});
    locate(node);
  }

  // A class's private names hide those of the classes around it, whatever they name.
  void enter_private_names(Node owner) {
    for (const Node element : owner.children(Field::elements)) {
      const Node member = element.child(Field::prop);
      const Node key = member.optional(Field::name);
      if (!key || !is_private_name(key)) continue;
      const bool is_field =
          !member.is(Class::J2SMethodPropertyInit) && !member.is(Class::J2SAccessorPropertyInit);
      std::optional<std::size_t> number;
      if (is_field && !element.flag(Field::static_) && records_objects_ && !function().trusted) {
        number = plan_.fields.size();
        plan_.fields.push_back({key.text(Field::val)});
        plan(member, Action::field, *number);
      }
      private_names_[key.text(Field::val)].push_back(number);
    }
  }

  void leave_private_names(Node owner) {
    for (const Node element : owner.children(Field::elements)) {
      const Node key = element.child(Field::prop).optional(Field::name);
      if (key && is_private_name(key)) private_names_[key.text(Field::val)].pop_back();
    }
  }

  // The recorded private field that a target of assignment names.
  std::optional<std::size_t> field_in(Node target) {
    target = without_parentheses(target);
    if (!target.is(Class::J2SAccess) || !is_private_name(target.child(Field::field))) return {};
    const auto& meanings = private_names_[target.child(Field::field).text(Field::val)];
    return meanings.empty() ? std::nullopt : meanings.back();
  }

  void lose_sight_of(Node target) {
    if (const auto field = field_in(target)) plan_.fields[*field].followed = false;
  }

  void enter(Cursor& cursor) {
    const Node node = cursor.node();
    if (cursor.depth() == 0) return;
    const bool reexports = scopes_.back().function == 0 && is_reexport(node);
    if (reexports || node.is(Class::J2STilde) || runtime_.is_earlier_work(node)) {
      marks_[node.id()].skipped = true;
      return cursor.skip_children();
    }
    const bool is_field =
        cursor.field() == Field::val && cursor.ancestor(2).is(Class::J2SClassElement);
    const bool is_body = cursor.field() == Field::body && cursor.parent().is(Class::J2SFun);
    if (is_field || is_body) {
      Scope scope = scopes_.back();
      scope.node = node;
      scope.has_frame = is_body;
      scopes_.push_back(scope);
    }
    if (node.is(Class::J2SFun)) return enter_function(cursor);
    locate(node);
    const Field field = cursor.field();
    const bool is_operand = field == Field::args || field == Field::field ||
                            (field == Field::rhs && cursor.parent().is(Class::J2SAssig));
    plan_.steps[node.id()].nesting =
        plan_.steps[cursor.parent().id()].nesting + (is_operand ? 1 : 0);
    if (node.is(Class::J2SClass)) {
      plan_.classes.push_back({node, containers_.back()});
      containers_.push_back({static_cast<std::uint32_t>(plan_.classes.size() - 1), true});
      enter_private_names(node);
    }
  }

  void plan_call(Node call, Node whole) {
    const bool is_new = call.is(Class::J2SNew);
    const Node written = call.child(is_new ? Field::clazz : Field::fun);
    const Node callee = without_parentheses(written);
    const NodeList arguments = call.children(Field::args);
    // Hop's `#:name` is a procedure of Scheme, which is no value.
    if (callee.is(Class::J2SEscape) || (!is_new && reads_character(callee))) return;
    // `f() = 1` is an error only when it runs, which anything else in its place would not be.
    if (!is_new && call.flag(Field::assigned)) return;
    const bool spreads =
        std::ranges::any_of(arguments, [](Node argument) { return argument.is(Class::J2SSpread); });
    // In V8, whether such an `eval` is direct depends on where the spread stands.
    const bool must_keep_arguments = spreads && spells(callee, "eval");
    if (!is_framed() || callee.is(Class::J2SOptionalChain) || must_keep_arguments ||
        arguments.size() > kMostArguments) {
      return plan_opaque(whole);
    }

    Form form = name_in(callee) == "super" ? Form::super : Form::call;
    if (is_new) {
      form = Form::new_;
    } else if (callee.is(Class::J2SAccess)) {
      form = property_in(callee) ? Form::method : Form::computed;
      if (name_in(callee.child(Field::obj)) == "super") form = Form::super_method;
    }
    plan(whole, Action::call, function().sites.size());
    function().sites.push_back({call, whole, form, callee, spreads});

    Node start = written;
    while (start.is(Class::J2SAccess)) start = start.child(Field::obj);
    if (Step& earlier = plan_.steps[start.id()]; earlier.action == Action::call && !is_new) {
      earlier.action = Action::chained_call;
      earlier.count = whole.id();
    }
  }

  void plan_write(Node write, Field field) {
    const Node target = without_parentheses(write.child(field));
    if (target.is(Class::J2SPattern) && assigns_property(target)) return plan_opaque(write);
    if (target.is(Class::J2SOptionalChain)) return plan_opaque(write);
    if (const auto number = field_in(target)) {
      const bool needs_no_temporary =
          !function().trusted && spells(target.child(Field::obj), "this");
      if (!is_framed() && !needs_no_temporary) return lose_sight_of(target);
      return plan(write, Action::write_field, *number);
    }
    if (!target.is(Class::J2SAccess) || !records_objects_ || function().trusted ||
        is_private_name(target.child(Field::field))) {
      return;
    }
    // hopc evaluates the target of `a.b ||= c` twice.
    const bool repeats_target =
        runtime_.for_hopc() && write.is(Class::J2SAssigOp) && is_choice(write);
    if (!is_framed() || repeats_target || spells(target.child(Field::obj), "super") ||
        is_export_target(target)) {
      return plan_opaque(write);
    }
    plan(write, Action::write);
  }

  bool assigns_property(Node target) const {
    target = without_parentheses(target);
    return target.is(Class::J2SAccess) ||
           (target.is(Class::J2SPattern) && marks_[target.id()].has_effects);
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
      } else if (has_room && leaf.value.is(Class::J2SBinary) && is_choice(leaf.value)) {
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

  void plan_framed(Node node) {
    if (node.is(Class::J2SLoop)) {
      plan_.loops.push_back({node, scopes_.back().function});
      plan_.steps[node.id()].loop = static_cast<std::uint32_t>(plan_.loops.size());
    }
    if (node.is(Class::J2SReturn)) {
      plan_return(node);
    } else if (node.is(Class::J2SThrow)) {
      plan(node, Action::throw_);
    } else if (node.is(Class::J2SCatch)) {
      if (node.optional(Field::param).is(Class::J2SDecl)) plan(node, Action::catch_);
    } else if (node.is(Class::J2STry)) {
      if (!node.child(Field::finally).is(Class::J2SBlock)) return;
      plan(node, Action::finally);
      function().has_finally = true;
    } else if (node.is(Class::J2SYield)) {
      plan(node, Action::yield);
      function().pauses = true;
    } else if (node.is(Class::J2SForIn)) {
      const bool awaits = node.text(Field::op) == "await-of";
      if (awaits) plan(node, Action::for_await);
      if (!awaits && assigns_property(node.child(Field::lhs))) plan_opaque(node);
      function().pauses = function().pauses || awaits;
    } else if (node.is(Class::J2SObjInit) || node.is(Class::J2SArray)) {
      plan(node, Action::literal);
    }
  }

  // True for a link that a `?.` may cut short. Wrapping it would lose the short circuit.
  bool follow_chain(Node node) {
    const Node before = link_before(node);
    if (!before) return false;
    const Marks left = marks_[before.id()];
    if (!left.in_chain && !is_optional_link(node)) return false;
    marks_[node.id()].in_chain = true;
    marks_[node.id()].has_effects = left.has_effects || node.is(Class::J2SCall);
    return true;
  }

  // As in `a?.b(c)` and `a?.(c)`: the report goes in an argument, which is skipped with the call.
  bool can_have_site(Node call) const {
    if (!call.is(Class::J2SCall)) return false;
    const Node callee = call.child(Field::fun);
    const bool is_method = callee.is(Class::J2SAccess);
    const Node subject = is_method ? callee.child(Field::obj) : callee;
    if (marks_[subject.id()].in_chain || callee.is(Class::J2SParen) ||
        (is_method && !property_in(callee)))
      return false;
    return std::ranges::any_of(call.children(Field::args), [](Node argument) {
      return !is_static_literal(argument) && name_in(argument) != "undefined";
    });
  }

  void plan_chain(const Cursor& cursor) {
    const Node chain = cursor.node();
    const std::size_t up = above(cursor);
    const Field field = cursor.field(up - 1);
    const bool is_reference =
        field == Field::fun || field == Field::tag || is_deletion(cursor.ancestor(up));
    const Node last = chain.child(Field::expr);
    if (!marks_[last.id()].has_effects || is_reference) return;
    can_have_site(last) ? plan_call(last, chain) : plan_opaque(chain);
  }

  void plan_iteration(Node node) {
    constexpr std::uint32_t kLongestText = 60;
    // On Hop the recorder cannot tell whose an iterator is.
    if (!records_objects_ || runtime_.for_hopc() || function().trusted) return;
    const std::optional<Field> field = iterated_field(node);
    if (!field) return;
    const auto [begin, end] = extent_of(node.child(*field));
    const bool is_quoted = begin < end && end - begin <= kLongestText;
    plan_.steps[node.id()].iterates = true;
    plan_.iterations[node.id()] = {
        *field, is_quoted ? valid_utf8(program_.source().value_or("").substr(begin, end - begin))
                          : "(intermediate value)"};
  }

  void plan_disposal(Node holder) {
    function().pauses = true;
    plan_.steps[holder.id()].disposes = holder.is(Class::J2SForIn) || holder.has(Field::nodes);
  }

  void plan_node(const Cursor& cursor) {
    const Node node = cursor.node();
    if (marks_[node.id()].skipped || follow_chain(node) ||
        is_export_form(cursor, scopes_.back().function == 0)) {
      return;
    }
    plan_iteration(node);
    if (node.is(Class::J2SForIn)) lose_sight_of(node.child(Field::lhs));
    if (node.is(Class::J2SUnresolvedRef) || node.is(Class::J2SDecl)) {
      const std::string_view name = node.text(Field::id);
      PlannedFunction& owner = plan_.functions[scopes_.back().this_owner];
      if (name == "this" || name == "super") owner.uses_this = true;
      if (name == "arguments") owner.uses_arguments = true;
      if (name == "arguments" && node.is(Class::J2SDecl)) owner.declares_arguments = true;
      if (awaits_disposal(node) && is_framed()) plan_disposal(cursor.ancestor(2));
      if (name == "WeakRef" || name == "FinalizationRegistry") plan_.sees_collection = true;
    } else if (node.is(Class::J2SFun)) {
      plan(node, Action::function);
    } else if (node.is(Class::J2SCall) || node.is(Class::J2SNew)) {
      plan_call(node, node);
    } else if (node.is(Class::J2SAssig) || node.is(Class::J2SUpdate)) {
      plan_write(node, Field::lhs);
    } else if (is_deletion(node)) {
      plan_write(node, Field::expr);
    } else if (node.is(Class::J2SPatternItem)) {
      lose_sight_of(node.child(Field::target));
      if (assigns_property(node.child(Field::target)))
        marks_[cursor.parent().id()].has_effects = true;
    } else if (node.is(Class::J2SOptionalChain)) {
      plan_chain(cursor);
    } else if (node.is(Class::J2STaggedTemplate)) {
      plan_opaque(node);
    } else if (node.is(Class::J2SWith)) {
      plan(node, Action::with);
    } else if (is_framed()) {
      plan_framed(node);
    }
  }

  void leave(const Cursor& cursor) {
    if (cursor.depth() == 0) return;
    plan_node(cursor);
    if (cursor.node().is(Class::J2SClass)) leave_private_names(cursor.node());
    if (cursor.node().is(Class::J2SFun) || cursor.node().is(Class::J2SClass))
      containers_.pop_back();
    while (scopes_.back().node == cursor.node()) scopes_.pop_back();
  }

  Program& program_;
  const Runtime& runtime_;
  std::string_view trust_;
  bool records_objects_;
  Plan plan_;
  std::vector<Marks> marks_;
  std::vector<Scope> scopes_;
  std::vector<Container> containers_{1};
  // Innermost last: the number of a recorded field, or none.
  std::unordered_map<std::string_view, std::vector<std::optional<std::size_t>>> private_names_;
};

}  // namespace

Plan make_plan(Program& program, const Runtime& runtime, std::string_view trust,
               bool records_objects) {
  return Planner(program, runtime, trust, records_objects).run();
}

}  // namespace hopstage::trace
