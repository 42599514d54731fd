#include "stages/trace/rewrite/rewrite.hpp"

#include <unordered_map>

#include "schema/graph/walker.hpp"
#include "stages/instrument/with_shield.hpp"
#include "stages/trace/rewrite/bodies.hpp"
#include "stages/trace/rewrite/disposal.hpp"
#include "stages/trace/rewrite/expressions.hpp"
#include "stages/trace/rewrite/syntax.hpp"
#include "stages/trace/rewrite/variables.hpp"

namespace hopstage::trace {
namespace {

const Template kShieldedRecorder("{ __proto__: null, $0: $0 }");
const Template kShieldedLocals(
    "{ __proto__: null, $0: $0, $1: $1,"
    "  get $2() { return $2; }, set $2(value) { $2 = value; },"
    "  get $3() { return $3; }, set $3(value) { $3 = value; } }");

class Rewriter {
 public:
  Rewriter(const BindingTable& bindings, const Runtime& runtime, std::string_view module_id)
      : bindings_(bindings),
        recorder_(runtime.name()),
        module_id_(module_id),
        recorder_shield_(runtime, kShieldedRecorder),
        locals_shield_(runtime, kShieldedLocals) {}

  // Gives the node that takes its place.
  Node apply(const Reports& build, Node node, Step step) {
    if (is_call(step.action)) return call(build, node, step);
    if (step.iterates) {
      const auto& [field, text] = build.iteration();
      node.set(field, build.report(node.is(Class::J2SForIn) ? "iterates" : "drains",
                                   {node.child(field), build.string(text)}, !build.is_framed()));
    }
    if (step.disposes) rewrite_disposal(build, node);
    if (step.loop != 0) {
      put_first(build, node, build.statement(build.report("turn", {build.number(step.loop - 1)})));
    }
    return rewrite_touches(build, node, act(build, node, step));
  }

 private:
  Node act(const Reports& build, Node node, Step step) {
    switch (step.action) {
      case Action::function:
        rewrite_function(build, step.function, module_id_);
        return node;
      case Action::field:
        return rewrite_field(build, node, step.number);
      case Action::write_field:
        return rewrite_field_write(build, bindings_, node, step.number);
      case Action::write:
        return rewrite_write(build, bindings_, node);
      case Action::opaque:
        if (!node.is(Class::J2SForIn)) return rewrite_opaque(build, bindings_, node);
        put_first(build, node, build.statement(build.report("opaque", {})));
        return node;
      case Action::literal:
        return build.report("made", {node, build.number(extent_of(node).begin), build.frame()});
      case Action::return_:
        return rewrite_return(build, bindings_, node, step);
      case Action::throw_:
        node.set(Field::expr,
                 build.report("raise", {node.child(Field::expr), build.number(position_of(node)),
                                        build.frame()}));
        return node;
      case Action::catch_: {
        const Node error = build.name(node.child(Field::param).text(Field::id));
        put_first(build, node, build.statement(build.report("caught", {error, build.frame()})));
        return node;
      }
      case Action::yield:
        return yield(build, node);
      case Action::finally:
        rewrite_finally(build, node);
        return node;
      case Action::for_await:
        for_await(build, node);
        return node;
      case Action::with:
        shield(build, J2SWith(node));
        return node;
      default:
        return node;
    }
  }

  void shield(const Reports& build, J2SWith statement) {
    if (!locals_shield_.is_needed()) return;
    if (build.function().trusted) return recorder_shield_.put_in(statement, {Name{recorder_}});
    const Locals& locals = build.locals();
    // A temporary may be called, and as a property it would bring a `this`.
    Builder::Nodes statements = build.declare_temporaries(true);
    statements.push_back(statement.block());
    statement.set_block(build.block(statements));
    locals_shield_.put_in(statement, {Name{recorder_}, Name{locals.frame}, Name{locals.outcome},
                                      Name{locals.result}});
  }

  static Node coroutine(const Reports& build) { return build.name(build.locals().frame); }

  // A chain such as `a.f().g().h()` becomes one flat sequence, so its length costs no depth.
  Node call(const Reports& build, Node node, Step step) {
    std::vector<Node> sequence;
    if (auto earlier = chains_.extract(node.id())) sequence = std::move(earlier.mapped());
    const Node rewritten =
        rewrite_touches(build, node, rewrite_call(build, bindings_, step.number));
    if (step.action == Action::chained_call) {
      sequence.push_back(build.keep(rewritten));
      chains_[step.count] = std::move(sequence);
      return build.temporary();
    }
    sequence.push_back(rewritten);
    return sequence.size() == 1 ? rewritten : build.sequence(sequence);
  }

  static Node yield(const Reports& build, Node node) {
    const bool awaits = node.flag(Field::await);
    const char* what = awaits ? "awaits" : node.flag(Field::generator) ? "delegates" : "yields";
    node.set(Field::expr, build.report(what, {node.child(Field::expr), coroutine(build)}));
    return build.report("resumes", {node, coroutine(build)});
  }

  // The loop awaits before each turn, and after the last.
  static void for_await(const Reports& build, Node loop) {
    const auto pause = [&](Node value) {
      return build.report("pauses", {value, coroutine(build)});
    };
    loop.set(Field::obj, pause(loop.child(Field::obj)));
    const Node turn = build.try_finally({build.statement(build.frame()), loop.child(Field::body)},
                                        {build.statement(pause(build.undefined()))});
    loop.set(Field::body, build.block({turn}));
  }

  const BindingTable& bindings_;
  std::string_view recorder_;
  std::string_view module_id_;
  WithShield recorder_shield_;
  WithShield locals_shield_;
  std::unordered_map<NodeId, std::vector<Node>> chains_;  // by the call that continues each
};

}  // namespace

void rewrite(Program& program, const Plan& plan, const VariablePlan& variables,
             const BindingTable& bindings, const Runtime& runtime, std::string_view module_id) {
  Locals locals(program, plan.functions.size());
  Rewriter rewriter(bindings, runtime, module_id);
  for (Cursor cursor(program.root()); cursor.next();) {
    const Node node = cursor.node();
    if (cursor.entering() || node.id() >= plan.steps.size()) continue;
    const Step step = plan.steps[node.id()];
    if (step.action == Action::none && step.loop == 0 && !step.disposes && !step.iterates &&
        !variables.touches.contains(node.id()))
      continue;
    const Reports build(node, runtime, locals, plan, variables, step);
    if (const Node made = rewriter.apply(build, node, step); made != node) cursor.replace(made);
  }
  if (!plan.functions[0].trusted) {
    rewrite_top_level(Reports(program.root(), runtime, locals, plan, variables, Step()));
  }
}

}  // namespace hopstage::trace
