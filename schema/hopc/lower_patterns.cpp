// Breaks a pattern into steps, as hopc's parser does.
//
//   [a = 1, ...b] = value
//   becomes   %obj = value, %tmp = %obj, a = %tmp[0] OR* 1, %dots = %tmp.slice(1), b = %dots

#include <algorithm>

#include "schema/graph/written.hpp"
#include "schema/hopc/lowerer.hpp"

namespace hopstage::hopc {

using enum Class;

namespace {

constexpr std::size_t kDeepestPattern = 1000;

}  // namespace

class Lowerer::PatternWriter {
 public:
  // `root` holds the whole value.
  PatternWriter(Lowerer& lowerer, Node root, Steps& steps)
      : lowerer_(lowerer), graph_(lowerer.graph_), root_(root), steps_(steps) {}

  void write_root(Node pattern) {
    write(pattern, lowerer_.use({}, root_.loc(), root_), lowerer_.symbol("*"));
  }

 private:
  // A path tells hopc's optimiser where in the value an item comes from.
  Value path(std::string_view how, std::initializer_list<Value> rest) {
    std::vector<Value> items{lowerer_.symbol(how)};
    items.insert(items.end(), rest);
    return graph_.list(items);
  }

  Node consumer(Value loc, Node source, Value from) {
    return lowerer_.make(J2SDConsumer, loc,
                         {{Field::decl, root_}, {Field::expr, source}, {Field::path, from}});
  }

  Node access(Value loc, Node object, Node key) {
    return lowerer_.make(J2SAccess, loc, {{Field::obj, object}, {Field::field, key}});
  }

  void write(Node target, Node source, Value from) {
    if (target.is(J2SPattern)) return write_pattern(target, source, from);
    if (target.is(J2SDecl)) {
      const std::string_view binder = lowerer_.traits_.pattern_binder;
      const Node leaf = lowerer_.declaration_for(target, binder == "var", true);
      if (!says(leaf, Field::binder, "param") || graph_.is_new(leaf)) {
        lowerer_.store(leaf, Field::binder, lowerer_.symbol(binder));
        lowerer_.store(leaf, Field::writable, kTrue);
      }
      return steps_.push_back(
          {leaf, consumer(target.loc(), source, from), lowerer_.part(target, Part::statement)});
    }
    const Node stored = without_parentheses(lowerer_.result(target));
    const Node value = stored.is(J2SAccess) ? source : consumer(target.loc(), source, from);
    steps_.push_back(
        {{}, lowerer_.make(J2SAssig, target.loc(), {{Field::lhs, stored}, {Field::rhs, value}})});
  }

  void write_pattern(Node pattern, Node source, Value from) {
    if (++depth_ > kDeepestPattern) lowerer_.refuse(pattern, "a pattern nested this deeply");
    // Each path spells out all the levels above it, so very deep ones start afresh.
    constexpr std::size_t kDeepestPath = 16;
    if (depth_ > kDeepestPath) from = lowerer_.symbol("*");
    const Node holder =
        lowerer_.temporary(lowerer_.part(pattern, Part::holder), pattern.loc(), "%tmp");
    steps_.push_back({holder, source});
    const Node whole = lowerer_.use({}, pattern.loc(), holder);
    const bool is_array = pattern.is(J2SArrayPattern);
    std::int64_t index = -1;
    for (const Node item : pattern.children(Field::items)) {
      ++index;
      if (item.is(J2SArrayAbsent)) continue;
      const Node key =
          is_array ? lowerer_.make(J2SNumber, item.loc(), {{Field::val, graph_.integer(index)}})
                   : lowerer_.result(item, Field::name);
      if (item.flag(Field::rest)) {
        write_rest(item, is_array ? slice(item.loc(), whole, key) : others(pattern, item, whole),
                   from);
      } else {
        write_item(item, access(item.loc(), whole, key), from, is_array);
      }
    }
    --depth_;
  }

  void write_item(Node item, Node source, Value from, bool is_array) {
    const Node key = source.child(Field::field);
    const Node fallback = lowerer_.result(item, Field::default_);
    if (!fallback) {
      return write(item.child(Field::target), source,
                   is_array ? path("aref", {from, key.get(Field::val)}) : path("get", {from, key}));
    }
    const Node either =
        lowerer_.make(J2SBinary, item.loc(),
                      {{Field::op, lowerer_.symbol(lowerer_.traits_.pattern_default)},
                       {Field::lhs, source},
                       {Field::rhs, fallback}});
    write(item.child(Field::target), either,
          item.flag(Field::shorthand) ? path("get-default", {from, fallback})
                                      : path("get-alias-default", {fallback}));
  }

  void write_rest(Node item, Node source, Value from) {
    const Node holder = lowerer_.temporary(lowerer_.part(item, Part::holder), item.loc(), "%dots");
    steps_.push_back({holder, consumer(item.loc(), source, from)});
    write(item.child(Field::target), lowerer_.use({}, item.loc(), holder), path("spread", {from}));
  }

  Node slice(Value loc, Node array, Node index) {
    const Node method =
        access(loc, array, lowerer_.make(J2SString, loc, {{Field::val, graph_.string("slice")}}));
    return lowerer_.make(J2SCall, loc,
                         {{Field::fun, method},
                          {Field::thisargs, graph_.list({lowerer_.undefined(loc)})},
                          {Field::args, graph_.list({index})}});
  }

  // hopc lists the other items' keys in a vector, which no reply can spell.
  Node others(Node pattern, Node rest, Node object) {
    Node keys = lowerer_.part(rest, Part::keys);
    bool same_keys = !lowerer_.changes_.edited(pattern) && !lowerer_.is_made(pattern);
    std::vector<Value> taken;
    for (const Node item : pattern.children(Field::items)) {
      const Node key = item.optional(Field::name);
      if (key.is(J2SString)) taken.push_back(key.get(Field::val));
      const bool was_text =
          !lowerer_.is_made(item) &&
          item.program()
              .node(lowerer_.changes_.as_read(item, item.info().slot_of(Field::name)))
              .is(J2SString);
      if (key && (key.is(J2SString) || was_text) &&
          (lowerer_.changes_.edited(item, Field::name) || lowerer_.changes_.edited(key)))
        same_keys = false;
    }
    if (lowerer_.origins_ == nullptr && !lowerer_.is_made(rest)) {
      keys = lowerer_.make(J2SPragma, rest.loc(),
                           {{Field::expr, path("quote", {graph_.list(taken)})}});
    } else if (!keys || !same_keys) {
      lowerer_.refuse(rest, "`...` in an object pattern whose keys are new");
    }
    return lowerer_.runtime_call({}, rest.loc(), "js-jsobject-spread", {object, keys});
  }

  Lowerer& lowerer_;
  Program& graph_;
  Node root_;
  Steps& steps_;
  std::size_t depth_ = 0;
};

Node Lowerer::temporary(Node old, Value loc, std::string_view prefix) {
  return old ? old
             : make(J2SDeclInit, loc,
                    {{Field::id, made_up_name(prefix)}, {Field::binder, symbol("let")}});
}

// Null unless the form's pattern is as hopc sent it.
const Steps* Lowerer::steps_as_sent(Node form) const {
  const bool same = origins_ != nullptr && form.is(J2SDeclPattern) &&
                    !changes_.edited(form, Field::pattern) && is_clean(form.child(Field::pattern));
  return same ? origins_->steps(form) : nullptr;
}

// `%obj = value`, and what the pattern takes from it.
Steps Lowerer::unpack_value(Node form, Node pattern, Node value) {
  if (const Steps* sent = steps_as_sent(form)) {
    store(sent->front().value, Field::expr, value);
    return *sent;
  }
  const Node root = temporary(part(form, Part::holder), form.loc(), "%obj");
  Steps steps{{root}};
  PatternWriter(*this, root, steps).write_root(pattern);
  const bool is_array = pattern.is(J2SArrayPattern);
  steps.front().value =
      make(J2SDProducer, form.loc(),
           {{Field::type, symbol(is_array ? "array" : "object")},
            {Field::decl, root},
            {Field::expr, value},
            {Field::size, graph_.integer(is_array ? std::ssize(steps) - 1 : -1)}});
  return steps;
}

void Lowerer::declare_pattern(Node written, Node value, bool held, Nodes& out) {
  const Steps steps = unpack_value(written, written.child(Field::pattern), value);
  // As in hopc, only `%obj` says that the names are constants.
  store(steps.front().declaration, Field::writable, written.get(Field::writable));
  for (const Step& step : steps) declare(step, step.declaration.loc(), held, out);
}

Steps Lowerer::unpack_parameter(Node written, Node parameter, bool unpacks) {
  const Node pattern = written.child(Field::pattern);
  const Steps* const sent = steps_as_sent(written);
  const bool is_as_sent = parameter == part(written, Part::carrier) &&
                          !changes_.edited(written, Field::pattern) && is_clean(pattern);
  if (is_as_sent && (sent != nullptr) == unpacks) return unpacks ? *sent : Steps();
  Steps steps;
  if (unpacks) PatternWriter(*this, parameter, steps).write_root(pattern);
  if (parameter.has(Field::literal)) {
    std::unordered_map<NodeId, Node> tests;  // by default
    for (const Step& step : steps) {
      const Node either = step.value.optional(Field::expr);
      if (either.is(J2SBinary)) tests[either.child(Field::rhs).id()] = either;
    }
    parameter.set(Field::literal, literal_of(pattern, tests, 0));
  }
  return steps;
}

// The expression that hopc's parser reads a parameter's pattern as.
Node Lowerer::literal_of(Node target, const std::unordered_map<NodeId, Node>& tests,
                         std::size_t depth) {
  if (depth > kDeepestPattern) refuse(target, "a pattern nested this deeply");
  if (!target.is(J2SPattern))
    return make(J2SUnresolvedRef, target.loc(), {{Field::id, target.get(Field::id)}});
  const bool is_array = target.is(J2SArrayPattern);
  Nodes parts;
  for (const Node item : target.children(Field::items)) {
    const Value loc = item.loc();
    if (item.is(J2SArrayAbsent)) {
      parts.push_back(make(J2SArrayAbsent, loc));
      continue;
    }
    Node value = literal_of(item.child(Field::target), tests, depth + 1);
    Node key = result(item, Field::name);
    if (item.flag(Field::rest)) {
      value = make(J2SSpread, loc,
                   {{Field::stype, symbol(is_array ? "array" : "object")}, {Field::expr, value}});
      key = make(J2SUndefined, loc);
    } else if (const Node fallback = result(item, Field::default_)) {
      const auto test = item.flag(Field::shorthand) ? tests.find(fallback.id()) : tests.end();
      value = test != tests.end()
                  ? test->second
                  : make(J2SAssig, loc, {{Field::lhs, value}, {Field::rhs, fallback}});
    }
    parts.push_back(
        is_array ? value
                 : make(J2SDataPropertyInit, loc, {{Field::name, key}, {Field::val, value}}));
  }
  return is_array ? array(target.loc(), parts)
                  : make(J2SObjInit, target.loc(), {{Field::inits, graph_.list(parts)}});
}

//   [a] = value   becomes   BindExit{ let %obj = value, %tmp = %obj; a = %tmp[0]; %obj }
Node Lowerer::lower_assigned_pattern(Node written) {
  const Value loc = written.loc();
  const Steps steps = unpack_value(written, without_parentheses(written.child(Field::lhs)),
                                   result(written, Field::rhs));
  const Node root = steps.front().declaration;
  store(root, Field::usage, graph_.tagged(Kind::u32, kInitialised | kRead | kGot));
  open_block({}, {});
  Nodes declared;
  Nodes statements{{}};
  for (const Step& step : steps) {
    if (step.declaration) {
      declare(step, step.declaration.loc(), step.declaration == root, declared);
    } else {
      statements.push_back(make(J2SStmtExpr, loc, {{Field::expr, step.value}}));
    }
  }
  statements.front() = site({}, loc, declared);
  statements.push_back(make(J2SStmtExpr, loc, {{Field::expr, use({}, loc, root)}}));
  return make(J2SBindExit, loc,
              {{Field::lbl, kFalse}, {Field::stmt, close_block({}, loc, loc, statements)}});
}

//   catch (PATTERN) BODY   becomes   catch (%i) { let PATTERN = %i; BODY },   and so for a loop.
Node Lowerer::carrier_of(Node written, std::string_view binder) {
  const Node old = part(written, Part::carrier);
  return put(old, J2SDecl, written.loc(),
             {{Field::id, is_named(old, "%i") ? old.get(Field::id) : made_up_name("%i")},
              {Field::binder, symbol(binder)}});
}

void Lowerer::open_carried_pattern(Node written, Node carrier, Value loc) {
  open_block({}, part(written, Part::block));
  const Steps* const sent = steps_as_sent(written);
  Nodes declared;
  declare_pattern(written,
                  use(sent != nullptr ? sent->front().value.optional(Field::expr) : Node(),
                      written.loc(), carrier),
                  false, declared);
  scopes_.back().opening.push_back(site(part(written, Part::unpacking), loc, declared));
}

void Lowerer::open_catch(Node written) {
  const Node caught = written.optional(Field::param);
  const std::uint32_t scope = open_scope(written).number;
  Node parameter;
  if (!caught) {
    parameter =
        put(part(written, Part::carrier), J2SDecl, written.loc(), {{Field::id, symbol("%nil")}});
  } else {
    parameter = caught.is(J2SDecl) ? counterpart(caught, J2SDecl) : carrier_of(caught, "param");
  }
  store(parameter, Field::binder, symbol("param"));
  store(counterpart(written), Field::param, parameter);
  name(parameter, scope);
  if (caught.is(J2SDeclPattern)) open_carried_pattern(caught, parameter, written.loc());
}

Node Lowerer::lower_catch(Node written) {
  if (selves_[written.id()] == Value()) open_catch(written);
  Node body = result(written, Field::body);
  if (const Node caught = written.optional(Field::param); caught.is(J2SDeclPattern)) {
    body = close_block(part(caught, Part::block), written.loc(), written.loc(), {body});
  }
  scopes_.pop_back();
  store(counterpart(written), Field::body, body);
  return counterpart(written);
}

}  // namespace hopstage::hopc
