#include "stages/trace/rewrite/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stages/trace/rewrite/syntax.hpp"
#include "stages/trace/rewrite/table.hpp"

namespace hopstage::trace {
namespace {

bool can_read_again(const Reports& build, const BindingTable& bindings, Node node) {
  return is_variable(bindings, node) || build.is_temporary(node);
}

// Gives the report a value that the program's own expression also uses. Whichever of the two
// runs first evaluates it, and the other reads the temporary.
class Shared {
 public:
  Shared(const Reports& build, const BindingTable& bindings, bool report_runs_first)
      : build_(build), bindings_(bindings), report_runs_first_(report_runs_first) {}

  Node value(Node holder, Field field) const {
    const Node written = holder.child(field);
    const Node bare = without_parentheses(written);
    if (can_read_again(build_, bindings_, bare)) return build_.name(name_in(bare));
    const auto [for_report, for_program] = split(written);
    holder.set(field, for_program);
    return for_report;
  }

  // Both halves of `object[key]`, as one value.
  Node member(Node access) const {
    const auto [for_report, for_program] =
        split(build_.report("member", {access.child(Field::obj), access.child(Field::field)}));
    access.set(Field::obj, build_.access(for_program, "object"));
    access.set(Field::field, build_.access(build_.temporary(), "key"));
    return for_report;
  }

 private:
  std::pair<Node, Node> split(Node written) const {
    if (report_runs_first_) return {build_.keep(written), build_.temporary()};
    return {build_.temporary(), build_.parenthesised(build_.keep(written))};
  }

  const Reports& build_;
  const BindingTable& bindings_;
  bool report_runs_first_;
};

// Once `Shared` has made the access's object a variable.
Node object_again(const Reports& build, Node access) {
  return build.name(name_in(without_parentheses(access.child(Field::obj))));
}

// A method's receiver, or else the callee.
Node subject_of(const Reports& build, const BindingTable& bindings, const PlannedSite& site,
                bool report_runs_first) {
  const Shared shared(build, bindings, report_runs_first);
  switch (site.form) {
    case Form::method:
      return shared.value(site.callee, Field::obj);
    case Form::computed:
      return shared.member(site.callee);
    case Form::super_method:
      return build.name("this");
    default:
      // A global may be a getter, and under `with` a name brings its own `this`.
      if (!name_in(site.callee).empty() && !is_variable(bindings, site.callee))
        return build.undefined();
      return shared.value(site.call, site.form == Form::new_ ? Field::clazz : Field::fun);
  }
}

}  // namespace

Node rewrite_call(const Reports& build, const BindingTable& bindings, std::uint32_t number) {
  const PlannedSite& site = build.function().sites[number];
  Program& program = build.program();
  std::vector<Node> arguments = site.call.children(Field::args).to_vector();
  std::vector<Node*> places;
  std::vector<Node> recorded;
  for (Node& argument : arguments) {
    if (is_static(bindings, argument) && !site.spreads) continue;
    places.push_back(&argument);
    recorded.push_back(argument);
  }

  std::vector<Node> told = {build.number(number),
                            subject_of(build, bindings, site, recorded.empty())};
  const bool as_list = site.spreads || recorded.size() > 3;
  if (as_list) {
    told.push_back(build.array(recorded));
  } else {
    told.insert(told.end(), recorded.begin(), recorded.end());
  }
  told.push_back(build.frame());
  const std::string few = fmt::format("call{}", recorded.size());
  const Node report = build.report(site.spreads ? "callSpread" : as_list ? "callList" : few, told);

  if (site.spreads) {
    arguments = {build.node(Class::J2SSpread,
                            {{Field::stype, program.symbol("array")}, {Field::expr, report}})};
  } else if (!recorded.empty()) {
    *places[0] = report;
    for (std::size_t index = 1; index < places.size(); ++index) {
      const Node stash = build.access(build.recorder(), as_list      ? "list"
                                                        : index == 1 ? "second"
                                                                     : "third");
      const Node item = as_list ? build.number(static_cast<double>(index)) : Node();
      *places[index] =
          item ? build.node(Class::J2SAccess, {{Field::obj, stash}, {Field::field, item}}) : stash;
    }
  }
  site.call.set(Field::args, program.list(arguments));
  // On Hop, `super()` gives what the constructor returns, and not the object.
  const Node back = site.form == Form::super
                        ? build.sequence({build.keep(site.call),
                                          build.report("back", {build.name("this"), build.frame()}),
                                          build.temporary()})
                        : build.report("back", {site.whole, build.frame()});
  return recorded.empty() ? build.sequence({report, back}) : back;
}

Node rewrite_write(const Reports& build, const BindingTable& bindings, Node write) {
  const Node target =
      without_parentheses(write.child(write.has(Field::lhs) ? Field::lhs : Field::expr));
  const Shared shared(build, bindings, true);
  const Node key = target.child(Field::field);
  Node told_key;
  if (key.is(Class::J2SString)) {
    told_key = build.string(key.text(Field::val));
  } else if (key.is(Class::J2SNumber) && key.get(Field::val).is(Kind::integer)) {
    told_key = build.node(Class::J2SNumber, {{Field::val, key.get(Field::val)}});
  } else if (is_variable(bindings, key)) {
    told_key = build.name(name_in(key));
  } else {
    return build.report(is_deletion(write) ? "deletedMember" : "wroteMember",
                        {shared.member(target), write});
  }
  const Node object = shared.value(target, Field::obj);
  if (is_deletion(write)) return build.report("deleted", {object, told_key, write});
  // Assignments to one name share a slot of the recorder's cache.
  const std::string_view name = key.is(Class::J2SString) ? key.text(Field::val) : "";
  const auto slot = static_cast<double>(std::hash<std::string_view>()(name) % kWriteSlots);
  const char* const what = write.is(Class::J2SPostfix) ? "stepped" : "wrote";
  if (may_append(write) && key.is(Class::J2SString)) {
    const Node before = build.report(
        "textIn", {object_again(build, target), build.string(name), build.number(slot)});
    write = build.report("appended", {before, write});
  }
  return build.report(what, {object, told_key, build.number(slot), write});
}

Node rewrite_opaque(const Reports& build, const BindingTable& bindings, Node node) {
  Builder::Nodes told = {node};
  if (node.is(Class::J2SCall) || node.is(Class::J2SNew)) {
    // Such as `new Map()` in a class's field, which would else make every object be read again.
    const Node callee = node.child(node.is(Class::J2SNew) ? Field::clazz : Field::fun);
    const Binding* binding =
        callee.is(Class::J2SUnresolvedRef) ? bindings.binding_of(callee) : nullptr;
    if (binding != nullptr && !binding->reassigned && !binding->dynamic &&
        std::ranges::all_of(node.children(Field::args), is_static_literal)) {
      told.push_back(is_global(bindings, callee) ? build.string(binding->name)
                                                 : build.name(binding->name));
    }
  }
  return build.report("opaque", told, true);
}

Node rewrite_field(const Reports& build, Node declaration, std::uint32_t field) {
  const Node key = declaration.child(Field::name);
  const Node given = declaration.optional(Field::val);
  const Node value = given ? build.named(given, key.text(Field::val)) : build.undefined();
  const Node report = build.report("field", {build.name("this"), build.number(field), value}, true);
  if (!given)
    return build.node(Class::J2SDataPropertyInit, {{Field::name, key}, {Field::val, report}});
  declaration.set(Field::val, report);
  return declaration;
}

Node rewrite_field_write(const Reports& build, const BindingTable& bindings, Node write,
                         std::uint32_t field) {
  const Node target = without_parentheses(write.child(Field::lhs));
  const Node object = Shared(build, bindings, true).value(target, Field::obj);
  const auto again = [&] {
    const Node key = build.string(target.child(Field::field).text(Field::val));
    key.set(Field::private_, Value::boolean(true));
    return build.node(Class::J2SAccess,
                      {{Field::obj, object_again(build, target)}, {Field::field, key}});
  };
  // Its result is the old value.
  if (write.is(Class::J2SPostfix)) {
    return build.report("steppedField", {object, build.number(field), write, again()},
                        !build.is_framed());
  }
  if (may_append(write)) write = build.report("appended", {again(), write});
  return build.report("field", {object, build.number(field), write}, !build.is_framed());
}

}  // namespace hopstage::trace
