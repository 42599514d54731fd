#include "schema/links/terms.hpp"

#include "schema/links/commonjs.hpp"

namespace hopstage::links {
namespace {

constexpr int kDeepestTerm = 32;

// What TypeScript, Babel and esbuild put around a `require` that was an `import`.
bool is_interop(std::string_view name) {
  return name.starts_with('_') &&
         (name == "__importDefault" || name == "__importStar" || name == "__toESM" ||
          name == "_interopRequireDefault" || name == "_interopRequireWildcard");
}

bool is_prototype_assignment(Node node) {
  const Node target = node.kind() == Class::J2SAssig ? node.child(Field::lhs) : Node();
  return target.is(Class::J2SAccess) && property_in(target) == "prototype";
}

}  // namespace

Terms::Terms(Names& names, Facts& facts)
    : names_(names),
      facts_(facts),
      by_node_(names.program.node_count(), kNone),
      by_binding_(names.by_binding.size(), kNone),
      exports_(facts.add({Op::variable, kNothing})) {
  facts.exports = facts.add({Op::variable, kNothing});
}

bool Terms::may_be_known(TermId term) const {
  return term > kOutside &&
         (facts_.terms[term].op != Op::variable || facts_.terms[term].a != kUnknown);
}

TermId Terms::apply(Op op, TermId a, TermId b) {
  if (may_be_known(a)) return facts_.add({op, a, b});
  return a == kOutside && op == Op::prototype ? kOutside : kUnknown;
}

TermId Terms::member(TermId object, std::string_view name, TokenId token) {
  if (!may_be_known(object)) return object == kOutside ? kOutside : kUnknown;
  if (name == "prototype") return apply(Op::prototype, object);
  return facts_.add({Op::member, object, kUnknown, token, name});
}

TermId Terms::either(TermId a, TermId b) {
  if (a == kNothing || a == b) return b;
  if (b == kNothing) return a;
  return may_be_known(b) ? apply(Op::either, a, b) : kUnknown;
}

TermId Terms::variable(const Binding& binding) {
  TermId& term = by_binding_[binding.index];
  if (term != kNone) return term;
  const DefinitionId definition = names_.by_binding[binding.index];
  if (definition == kNone) return kUnknown;
  const bool is_given =
      binding.kind == BindingKind::parameter || binding.kind == BindingKind::caught;
  return term = facts_.add({Op::variable, is_given ? kUnknown : kNothing, kUnknown,
                            names_.text.definitions[definition].token});
}

TermId Terms::new_object(Node node) {
  facts_.objects.push_back(
      {node ? node.id() : kNone, node.is(Class::J2SFun) || node.is(Class::J2SClass)});
  return facts_.add({Op::object, static_cast<ObjectId>(facts_.objects.size() - 1)});
}

TermId Terms::module(Op op, TokenId token, std::string_view specifier) {
  const auto number = static_cast<TermId>(names_.text.imports.size());
  names_.text.imports.push_back({token, std::string(specifier)});
  return facts_.add({op, number});
}

// A chain of assignments may be long, so wrappers are passed in a loop.
TermId Terms::of(Node node, int depth) {
  if (!node || depth > kDeepestTerm) return kUnknown;
  const std::size_t outer = wrappers_.size();
  while (by_node_[node.id()] == kNone) {
    by_node_[node.id()] = kUnknown;
    const Node inner = is_prototype_assignment(node) ? Node() : names_.wrapped_value(node);
    if (!inner) {
      by_node_[node.id()] = of_held(node, depth + 1);
      break;
    }
    wrappers_.push_back(std::exchange(node, inner));
  }
  const TermId term = by_node_[node.id()];
  for (; wrappers_.size() > outer; wrappers_.pop_back()) preset(wrappers_.back(), term);
  return term;
}

TermId Terms::of_held(Node node, int depth) {
  const auto part = [&](Field field) { return of(node.optional(field), depth); };
  switch (node.kind()) {
    case Class::J2SAccess:
      return of_access(node, depth);
    case Class::J2SCall:
      return of_call(node, depth);
    case Class::J2SNew:
      return apply(Op::made, part(Field::clazz));
    case Class::J2SAssig:
      return part(Field::lhs);
    case Class::J2SNull:
    case Class::J2SUndefined:
      return kNothing;
    case Class::J2SUnary:
      return node.text(Field::op) == "void" ? kNothing : kUnknown;
    case Class::J2SCond:
      return either(part(Field::then), part(Field::else_));
    case Class::J2SBinary: {
      const std::string_view op = node.text(Field::op);
      return op == "OR" || op == "??" ? either(part(Field::lhs), part(Field::rhs)) : kUnknown;
    }
    case Class::J2SSequence:
      return of(node.children(Field::exprs).back(), depth);
    case Class::J2SYield:
      return node.flag(Field::await) ? apply(Op::awaited, part(Field::expr)) : kUnknown;
    case Class::J2SImportDynamic:
      return apply(Op::promise, of_path(Op::imported, node.optional(Field::path)));
    default:
      const bool is_object =
          node.is(Class::J2SFun) || node.is(Class::J2SClass) || node.is(Class::J2SObjInit);
      return is_object ? new_object(node) : of_name(node);
  }
}

TermId Terms::of_name(Node node) {
  const Binding* binding = names_.bindings.binding_of(node);
  if (binding == nullptr) {
    const std::string_view name = name_in(node);
    return name == "this" ? self : name == "super" ? apply(Op::parent, home) : kUnknown;
  }
  if (binding->dynamic) {
    const TokenId token = names_.tokens.start(node);
    if (token == kNone || (names_.text.ranges[token].flags & kDynamic) != 0) return kUnknown;
  }
  if (binding->kind != BindingKind::global) return variable(*binding);
  return binding->name == "exports" ? exports_ : binding->name == "undefined" ? kNothing : kOutside;
}

TermId Terms::of_access(Node access, int depth) {
  const TermId object = of(access.child(Field::obj), depth);
  if (object == kOutside) return names_.means_exports(access) ? facts_.exports : kOutside;
  if (!may_be_known(object)) return kUnknown;
  const Node field = access.child(Field::field);
  if (!field.is(Class::J2SString)) return apply(Op::element, object);
  const TokenId token = names_.tokens.property(field);
  return token != kNone ? member(object, names_.text.name_at(token), token) : kUnknown;
}

TermId Terms::of_path(Op op, Node path) {
  const TokenId token = path.is(Class::J2SString) ? names_.tokens.first(path) : kNone;
  return token != kNone ? module(op, token, path.text(Field::val)) : kUnknown;
}

TermId Terms::of_call(Node call, int depth) {
  const Node callee = call.child(Field::fun);
  const Node first = argument_of(call, 0);
  if (names_.is_global(callee) && is_require(call)) return of_path(Op::required, first);
  const bool is_method = callee.is(Class::J2SAccess);
  if (is_interop(is_method ? property_in(callee).value_or("") : name_in(callee))) {
    const Term required = facts_.terms[of(first, depth)];
    if (required.op == Op::required) return facts_.add({Op::imported, required.a});
  }
  const TermId function = of(callee, depth);
  if (function == kOutside) {
    const std::string_view method = names_.object_method(call);
    if (method == "assign" || method == "defineProperty") return of(first, depth);
    if (method != "create") return kUnknown;
    const TermId object = new_object(call);
    facts_.inheritances.push_back({object, of(first, depth)});
    return object;
  }
  if (!may_be_known(function)) return kUnknown;
  const Node receiver = is_method ? callee.child(Field::obj) : Node();
  const TermId given_this = of(receiver, depth);
  return apply(Op::call, function, facts_.terms[given_this].op == Op::parent ? self : given_this);
}

}  // namespace hopstage::links
