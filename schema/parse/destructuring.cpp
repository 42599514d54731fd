#include "schema/parse/destructuring.hpp"

namespace hopstage::parse {
namespace {

using enum Class;

Node producer(const Tree& tree, Offset at, Node pattern, Node holder, Node value,
              std::size_t size) {
  const bool is_array = pattern.is(J2SArray);
  return tree.make(
      J2SDProducer, at,
      {{Field::type, tree.symbol(is_array ? "array" : "object")},
       {Field::decl, holder},
       {Field::expr, value},
       {Field::size, tree.program().integer(is_array ? static_cast<std::int64_t>(size) : -1)}});
}

class Flattener {
 public:
  enum class Targets : std::uint8_t { declared, assigned };

  Flattener(const Tree& tree, Node root, Binder binder, Targets targets, std::vector<Value>& out)
      : tree_(tree), root_(root), binder_(binder), targets_(targets), out_(out) {}

  // `produced` says that the root already holds an array, where the pattern wants one.
  void flatten_root(Node pattern, bool produced) {
    flatten_pattern(pattern, tree_.use(Tree::offset_of(root_), root_), tree_.symbol("*"), produced);
  }

 private:
  Node declare(Offset at, Value id, Node value) {
    const Node declaration = tree_.variable(at, id, binder_, value);
    out_.push_back(declaration);
    return declaration;
  }

  Node consumer(Offset at, Node source, Value path) const {
    return tree_.make(J2SDConsumer, at,
                      {{Field::decl, root_}, {Field::expr, source}, {Field::path, path}});
  }

  void flatten(Node target, Node source, Value path) {
    const Offset at = Tree::offset_of(target);
    if (target.is(J2SArray) || target.is(J2SObjInit)) {
      flatten_pattern(target, source, path, false);
    } else if (!target.is(J2SUnresolvedRef)) {
      out_.push_back(tree_.assignment(at, target, source));
    } else if (targets_ == Targets::declared) {
      declare(at, target.get(Field::id), consumer(at, source, path));
    } else {
      out_.push_back(tree_.assignment(at, target, consumer(at, source, path)));
    }
  }

  void flatten_pattern(Node pattern, Node source, Value path, bool produced) {
    const Offset at = Tree::offset_of(pattern);
    const Node holder = declare(at, tree_.made_up_name("%tmp"), source);
    // Each name's path spells out all the levels above it, so very deep ones start afresh.
    constexpr std::size_t kDeepestPath = 16;
    if (++depth_ > kDeepestPath) path = tree_.symbol("*");
    if (pattern.is(J2SObjInit)) {
      flatten_object(pattern, tree_.use(at, holder), path);
    } else {
      // hopc indexes the value itself here, which is wrong for any iterable but an array.
      if (!produced) {
        const std::size_t size = pattern.children(Field::exprs).size();
        holder.set(Field::val, producer(tree_, at, pattern, holder, source, size));
      }
      flatten_array(pattern, tree_.use(at, holder), path);
    }
    --depth_;
  }

  void flatten_default(Offset at, Node item, Node source, Value path) {
    const Node either = tree_.binary(at, tree_.symbol("OR*"), source, item.child(Field::rhs));
    flatten(item.child(Field::lhs), either, path);
  }

  Value alias_default_path(Node item) const {
    return tree_.list({tree_.symbol("get-alias-default"), item.child(Field::rhs)});
  }

  void flatten_rest(Node rest, Node source, Value path) {
    const Offset at = Tree::offset_of(rest);
    const Node holder = declare(at, tree_.made_up_name("%dots"), consumer(at, source, path));
    flatten(rest.child(Field::expr), tree_.use(at, holder),
            tree_.list({tree_.symbol("spread"), path}));
  }

  void flatten_array(Node pattern, Node array, Value path) {
    const NodeList items = pattern.children(Field::exprs);
    for (std::size_t place = 0; place < items.size(); ++place) {
      const Node item = items[place];
      // A hole shows as a gap in the indexes. A last one leaves none, yet it steps the iterator.
      if (item.is(J2SArrayAbsent) && place + 1 < items.size()) continue;
      const Offset at = Tree::offset_of(item);
      const Node index = tree_.integer(at, static_cast<std::int64_t>(place));
      if (item.is(J2SSpread)) {
        const Node slice = tree_.access(at, array, tree_.string(at, "slice"));
        flatten_rest(item, tree_.call(at, slice, tree_.list({index})), path);
        continue;
      }
      const Node source = tree_.access(at, array, index);
      if (item.is(J2SArrayAbsent)) {
        declare(at, tree_.made_up_name("%hole"), source);
      } else if (item.is(J2SAssig)) {
        flatten_default(at, item, source, alias_default_path(item));
      } else {
        flatten(item, source, tree_.list({tree_.symbol("aref"), path, index.get(Field::val)}));
      }
    }
  }

  void flatten_object(Node pattern, Node object, Value path) {
    std::vector<Value> taken_keys;
    for (const Node property : pattern.children(Field::inits)) {
      const Offset at = Tree::offset_of(property);
      const Node key = property.child(Field::name);
      const Node item = property.child(Field::val);
      if (item.is(J2SSpread)) {
        const Node keys =
            tree_.make(J2SPragma, at, {{Field::expr, tree_.program().list(taken_keys)}});
        const Value arguments = tree_.list({object, keys, tree_.hop_name(at, "%this")});
        flatten_rest(item, tree_.hop_call(at, tree_.hop_name(at, "js-jsobject-spread"), arguments),
                     path);
        continue;
      }
      if (key.is(J2SString)) taken_keys.push_back(key.get(Field::val));
      const Node source = tree_.access(at, object, key);
      if (!item.is(J2SAssig)) {
        flatten(item, source, tree_.list({tree_.symbol("get"), path, key}));
      } else if (item.child(Field::lhs).loc() == key.loc()) {
        flatten_default(at, item, source,
                        tree_.list({tree_.symbol("get-default"), path, item.child(Field::rhs)}));
      } else {
        flatten_default(at, item, source, alias_default_path(item));
      }
    }
  }

  const Tree& tree_;
  Node root_;
  Binder binder_;
  Targets targets_;
  std::vector<Value>& out_;
  std::size_t depth_ = 0;
};

// Appends `%obj = value` and what the pattern takes from it, and returns `%obj`.
Node flatten_value(const Tree& tree, Offset at, Node pattern, Binder binder,
                   Flattener::Targets targets, Node value, std::vector<Value>& out) {
  const Node root = tree.variable(at, tree.made_up_name("%obj"), binder, value);
  out.push_back(root);
  const std::size_t before = out.size();
  // As in hopc, only `%obj` says that the names are constants.
  Flattener(tree, root, binder == Binder::var ? binder : Binder::let, targets, out)
      .flatten_root(pattern, true);
  root.set(Field::val, producer(tree, at, pattern, root, value, out.size() - before));
  return root;
}

}  // namespace

void declare_pattern(const Tree& tree, Offset at, Node pattern, Binder binder, Node value,
                     std::vector<Value>& out) {
  flatten_value(tree, at, pattern, binder, Flattener::Targets::declared, value, out);
}

void declare_parameter_pattern(const Tree& tree, Node parameter, Node pattern,
                               std::vector<Value>& out) {
  Flattener(tree, parameter, Binder::let, Flattener::Targets::declared, out)
      .flatten_root(pattern, false);
}

Node assign_pattern(const Tree& tree, Offset at, Node pattern, Node value) {
  Program& program = tree.program();
  std::vector<Value> steps;
  const Node root =
      flatten_value(tree, at, pattern, Binder::let, Flattener::Targets::assigned, value, steps);
  root.set(Field::binder, tree.symbols().let_opt);
  root.set(Field::usage, program.tagged(Kind::u32, kInitialized | kRead | kGot));

  // hopc moves all the declarations first, which changes the order of evaluation.
  std::vector<Value> statements;
  const auto is_declaration = [&](Value step) { return program.node(step).is(J2SDecl); };
  for (auto step = steps.begin(); step != steps.end();) {
    if (is_declaration(*step)) {
      const auto run_end = std::find_if_not(step, steps.end(), is_declaration);
      statements.push_back(tree.declarations(at, program.list(std::span(step, run_end))));
      step = run_end;
    } else {
      statements.push_back(tree.statement(at, program.node(*step++)));
    }
  }
  statements.push_back(tree.statement(at, tree.use(at, root)));
  return tree.block(at, at, program.list(statements));
}

}  // namespace hopstage::parse
