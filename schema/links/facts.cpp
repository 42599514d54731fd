// The pass over the tree that notes what each variable, member and function may hold.

#include <algorithm>

#include "schema/links/commonjs.hpp"
#include "schema/links/doc_types.hpp"
#include "schema/links/module_facts.hpp"

namespace hopstage::links {
namespace {

class FactFinder {
 public:
  FactFinder(Names& names, Facts& facts)
      : names_(names),
        facts_(facts),
        terms_(names, facts),
        docs_(names, terms_),
        modules_(names, facts, terms_),
        seen_writes_(names.by_binding.size()) {}

  void run() {
    facts_.terms.reserve(names_.bindings.walked().size() / 2);
    for (const WalkedNode& walked : names_.bindings.walked()) {
      while (frames_.size() > 1 && frames_.back().depth >= walked.depth) leave();
      enter(path_.step(walked));
    }
    // A write of any other form, such as `x++`, leaves anything there.
    for (const Binding& binding : names_.bindings.bindings()) {
      if (binding.writes != seen_writes_[binding.index]) hold(terms_.variable(binding), kUnknown);
    }
    modules_.finish();
  }

 private:
  // A function, or the member of a class, that the walk is in.
  struct Frame {
    std::size_t depth = 0;
    TermId home = kUnknown;  // the object whose method it is
    TermId self = kUnknown;
    bool is_constructor = false;
    ObjectId returns_for = kNone;
    bool is_async = false;
  };

  void use_frame() {
    terms_.self = frames_.back().self;
    terms_.home = frames_.back().home;
  }

  void push(Frame frame) {
    frame.depth = path_.depth();
    frames_.push_back(frame);
    use_frame();
  }

  void leave() {
    const Frame left = frames_.back();
    frames_.pop_back();
    use_frame();
    if (left.returns_for == kNone || !left.is_async) return;
    const TermId promise = terms_.apply(Op::promise, facts_.objects[left.returns_for].result);
    facts_.objects[left.returns_for].result = promise;
  }

  Frame method_of(TermId home, bool is_constructor = false) {
    return {0, home, terms_.apply(Op::or_heir, home), is_constructor};
  }

  void enter(Node node) {
    const ClassInfo& info = node.info();
    switch (info.kind) {
      case Class::J2SUnresolvedRef:
      case Class::J2SRef:
      case Class::J2SString:
        return;
      case Class::J2SAccess:
      case Class::J2SImportDynamic:
        return void(terms_.of(node));
      case Class::J2SCall:
        return enter_call(node);
      case Class::J2SReturn:
        return enter_return(node);
      case Class::J2SClassElement:
        return enter_element(node);
      case Class::J2SDeclPattern:
        return terms_.preset(node.child(Field::pattern), declared_value(node));
      case Class::J2SPatternItem:
        return enter_pattern_item(node);
      case Class::J2SForIn:
        return note_write(node.child(Field::lhs));
      case Class::J2SImport:
        return facts_.is_module ? modules_.read_import(node) : void();
      case Class::J2SExportList:
        return modules_.read_export_list(node);
      case Class::J2SExportDefault:
        return modules_.read_default_export(node);
      case Class::J2SAssig:
        return enter_assignment(node);
      default:
        break;
    }
    if (info.is(Class::J2SDecl)) {
      enter_declaration(node);
    } else if (info.is(Class::J2SAssig) || info.is(Class::J2SUpdate)) {
      note_write(node.child(Field::lhs));
    } else if (info.is(Class::J2SFun)) {
      enter_function(node);
    } else if (info.is(Class::J2SClass)) {
      enter_class(node);
    } else if (info.is(Class::J2SPropertyInit)) {
      enter_member(node);
    }
  }

  void hold(TermId variable, TermId value) {
    if (variable == kUnknown) return;
    const TermId held = terms_.either(facts_.terms[variable].a, value);
    facts_.terms[variable].a = held;
  }

  void initialise(Node declaration, TermId value) {
    const Binding* binding = names_.bindings.binding_of(declaration);
    if (binding == nullptr || binding->kind == BindingKind::parameter) return;
    const TermId variable = terms_.variable(*binding);
    hold(variable, value);
    if (!binding->reassigned && modules_.is_foreign(value) && variable != kUnknown) {
      facts_.terms[variable].is_alias = true;
    }
  }

  // What a `@type` before the node says, or else the value.
  TermId typed(Node node, TermId value) {
    for (const DocTypes::Tag& tag : docs_.before(node)) {
      if (tag.tag != "type") continue;
      return terms_.may_be_known(value) ? facts_.add({Op::or_else, tag.type, value}) : tag.type;
    }
    return value;
  }

  TermId declared_value(Node declaration) {
    if (!path_.up(1).is(Class::J2SVarDecls)) {
      return declaration.is(Class::J2SDeclFun) ? terms_.of(declaration.optional(Field::val))
                                               : kUnknown;
    }
    const Node loop = path_.up(2);
    if (loop.is(Class::J2SForIn) && loop.child(Field::lhs) == path_.up(1)) {
      return loop.text(Field::op) == "of"
                 ? terms_.apply(Op::element, terms_.of(loop.child(Field::obj)))
                 : kUnknown;
    }
    const Node value = declaration.optional(Field::val);
    const TermId term = value ? terms_.of(value) : kNothing;
    const bool is_first = path_.up(1).children(Field::decls).front() == declaration;
    return is_first && !modules_.is_foreign(term) ? typed(path_.up(1), term) : term;
  }

  void enter_declaration(Node declaration) {
    if (facts_.is_module) modules_.read_exported(declaration);
    if (path_.up(1).is(Class::J2SPatternItem) || path_.up(1).is(Class::J2SFun)) return;
    initialise(declaration, declared_value(declaration));
    note_function(declaration.optional(Field::val), name_in(declaration), kUnknown);
  }

  void enter_pattern_item(Node item) {
    const Node target = item.child(Field::target);
    const TokenId key =
        item.flag(Field::rest) ? kNone : names_.tokens.property(item.optional(Field::name));
    TermId value = kUnknown;
    if (key != kNone)
      value = terms_.member(terms_.given(path_.up(1)), names_.text.name_at(key), key);
    if (item.flag(Field::default_)) value = kUnknown;
    if (target.is(Class::J2SDecl)) {
      initialise(target, value);
    } else if (target.is(Class::J2SPattern)) {
      terms_.preset(target, value);
    } else {
      note_write(target);
    }
  }

  // Says what `this` is in a value that may be a function. By custom, one with a capital is called
  // with `new`.
  void note_function(Node value, std::string_view name, TermId owner) {
    const Node function = names_.held_value(value);
    if (!function.is(Class::J2SFun) || function.is(Class::J2SArrow)) return;
    if (has_capital(name)) {
      methods_[function.id()] = method_of(terms_.apply(Op::prototype, terms_.of(function)), true);
    } else if (terms_.may_be_known(owner)) {
      methods_[function.id()] = method_of(owner);
    }
  }

  // The statement or member that a function's comment stands before.
  Node documented_as() const {
    constexpr std::size_t kFarthest = 4;
    std::size_t up = 0;
    for (; up < kFarthest; ++up) {
      const Node outer = path_.up(up + 1);
      const bool is_first =
          outer.is(Class::J2SVarDecls) && outer.children(Field::decls).front() == path_.up(up);
      if (!is_first && !outer.is(Class::J2SDecl) && !outer.is(Class::J2SAssig) &&
          !outer.is(Class::J2SPropertyInit) && !outer.is(Class::J2SClassElement) &&
          !outer.is(Class::J2SExportDefault)) {
        break;
      }
    }
    return path_.up(up);
  }

  void type_parameter(Node function, const DocTypes::Tag& tag) {
    constexpr std::size_t kMostParameters = 32;
    const NodeList parameters = function.children(Field::params);
    for (std::size_t index = 0; index < std::min(parameters.size(), kMostParameters); ++index) {
      const Binding* binding = names_.bindings.binding_of(parameters[index]);
      if (binding == nullptr || binding->name != tag.name ||
          parameters[index].is(Class::J2SDeclRest))
        continue;
      const TermId variable = terms_.variable(*binding);
      if (variable != kUnknown) facts_.terms[variable].a = tag.type;
    }
  }

  void enter_function(Node function) {
    Frame frame;
    if (function.is(Class::J2SArrow)) {
      frame = {0, frames_.back().home, frames_.back().self};
    } else if (const auto method = methods_.find(function.id()); method != methods_.end()) {
      frame = method->second;
    }
    const Node own_name = function.optional(Field::decl);
    if (own_name && own_name != path_.up(1)) initialise(own_name, terms_.of(function));
    const Term term = facts_.terms[terms_.given(function)];
    const ObjectId object = term.op == Op::object ? term.a : frame.returns_for;
    frame.returns_for = object;
    frame.is_async = function.has(Field::async) && function.flag(Field::async);
    const auto settle_result = [&](TermId result) {
      if (frame.returns_for != kNone) facts_.objects[frame.returns_for].result = result;
      frame.returns_for = kNone;
    };
    if (function.flag(Field::generator) || function.is(Class::J2SSvc)) settle_result(kUnknown);
    for (const DocTypes::Tag& tag : docs_.before(documented_as())) {
      if (tag.tag == "param") type_parameter(function, tag);
      const bool is_result = tag.tag == "return" || tag.tag == "returns" ||
                             (tag.tag == "type" && path_.up(1).is(Class::J2SAccessorPropertyInit));
      if (is_result && !frame.is_async && object != kNone) documented_results_[object] = tag.type;
    }
    push(frame);
  }

  void enter_return(Node statement) {
    const Frame& frame = frames_.back();
    if (frame.returns_for == kNone) return;
    const ObjectId object = frame.returns_for;
    const TermId value = terms_.of(statement.optional(Field::expr));
    if (value == frame.self && value != kUnknown && !frame.is_async && !in_arrow()) {
      facts_.objects[object].returns_this = true;
      return;
    }
    const auto documented = documented_results_.find(object);
    const TermId result = documented != documented_results_.end()
                              ? documented->second
                              : terms_.either(facts_.objects[object].result, value);
    facts_.objects[object].result = result;
  }

  bool in_arrow() const {
    return path_.up(path_.depth() - frames_.back().depth).is(Class::J2SArrow);
  }

  void enter_class(Node node) {
    const TermId made = terms_.of(node);
    initialise(node, made);  // its own name, if it is an expression
    const Node parent = node.optional(Field::super);
    if (!parent || parent.is(Class::J2SUndefined)) return;
    const TermId base = terms_.of(parent);
    facts_.inheritances.push_back({made, base});
    facts_.inheritances.push_back(
        {terms_.apply(Op::prototype, made), terms_.apply(Op::prototype, base)});
  }

  void enter_element(Node element) {
    const TermId owner = terms_.given(path_.up(1));
    push(method_of(element.flag(Field::static_) ? owner : terms_.apply(Op::prototype, owner)));
  }

  void enter_member(Node member) {
    const Node parent = path_.up(1);
    const bool in_class = parent.is(Class::J2SClassElement);
    const TermId owner = in_class ? frames_.back().home : terms_.given(parent);
    if (!terms_.may_be_known(owner)) return;
    const Node value = member.optional(Field::val);
    if (value.is(Class::J2SSpread)) {
      const TermId source = terms_.of(value.optional(Field::expr));
      return facts_.spreads.push_back({owner, source, names_.tokens.first(member)});
    }
    const TokenId token = names_.tokens.property(member.optional(Field::name));
    const std::string_view name = names_.text.name_at(token);
    Site site{owner, name, token, kNothing, Rank::declared};
    if (member.is(Class::J2SAccessorPropertyInit)) {
      const Node getter = member.optional(Field::get);
      note_function(getter, "", owner);
      note_function(member.optional(Field::set), "", owner);
      if (getter.is(Class::J2SFun))
        site.value = terms_.apply(Op::call, terms_.of(getter), method_of(owner).self);
      site.is_accessor = true;
    } else if (in_class && name == "constructor" && !parent.flag(Field::static_) && value) {
      // A class gives what its constructor returns. `x.constructor` may be any heir's.
      const Term made = facts_.terms[terms_.given(path_.up(2))];
      (methods_[value.id()] = method_of(owner, true)).returns_for =
          made.op == Op::object ? made.a : kNone;
      return;
    } else if (value) {
      site.value = typed(in_class ? parent : member, terms_.of(value));
      site.is_alias = parent == exported_literal_ ||
                      (member.has(Field::shorthand) && member.flag(Field::shorthand));
      note_function(value, member.is(Class::J2SMethodPropertyInit) ? "" : name, owner);
    }
    if (token != kNone) facts_.sites.push_back(site);
  }

  // Null unless the target is a member whose object may be known.
  Site* add_site(Node target, TermId value, Rank rank) {
    const Term term = facts_.terms[target.is(Class::J2SAccess) ? terms_.of(target) : kUnknown];
    if (term.op != Op::member) return nullptr;
    return &facts_.sites.emplace_back(Site{term.a, term.name, term.token, value, rank});
  }

  void note_write(Node target) { add_site(without_parentheses(target), kUnknown, Rank::written); }

  // `this.m = this.m.bind(this)`.
  static bool rebinds(Node value, Node target) {
    const Node callee = value.is(Class::J2SCall) ? value.child(Field::fun) : Node();
    if (!callee.is(Class::J2SAccess) || property_in(callee) != "bind") return false;
    const Node bound = callee.child(Field::obj);
    return bound.is(Class::J2SAccess) && property_in(bound) == property_in(target);
  }

  void enter_assignment(Node assignment) {
    const Node target = without_parentheses(assignment.child(Field::lhs));
    const Node value = assignment.child(Field::rhs);
    if (names_.means_exports(target)) {
      if (names_.held_value(value).is(Class::J2SObjInit))
        exported_literal_ = names_.held_value(value);
      return modules_.read_whole_export(target, terms_.of(value));
    }
    if (const Binding* binding = names_.bindings.binding_of(target)) {
      if (binding->kind == BindingKind::global) return;
      ++seen_writes_[binding->index];
      const TermId variable = terms_.variable(*binding);
      if (terms_.may_be_known(variable)) hold(variable, terms_.of(value));
      return note_function(value, binding->name, kUnknown);
    }
    if (target.is(Class::J2SPattern)) return terms_.preset(target, terms_.of(value));
    if (!target.is(Class::J2SAccess)) return;
    const TermId place = terms_.of(target);
    if (facts_.terms[place].op == Op::prototype) return become(place, value);
    if (facts_.terms[place].op == Op::member) assign_member(target, value);
  }

  void assign_member(Node target, Node value) {
    const Node object = target.child(Field::obj);
    const bool is_export = names_.means_exports(object);
    const TermId held = typed(path_.up(0), terms_.of(value));
    Rank rank = Rank::assigned;
    if (spells(object, "this"))
      rank = frames_.back().is_constructor ? Rank::constructed : Rank::added;
    if (is_export && held == kNothing) rank = Rank::placeholder;
    if (rebinds(value, target)) rank = Rank::written;
    Site& site = *add_site(target, held, rank);
    site.is_alias = is_export;
    site.depth = frames_.size();
    site.is_effect = !is_export && facts_.terms[terms_.of(value)].op != Op::object;
    note_function(value, site.name, site.owner);
  }

  // `C.prototype = value`.
  void become(TermId prototype, Node value) {
    const TokenId token = names_.tokens.first(value);
    if (token != kNone) facts_.replacements.push_back({prototype, token});
    value = names_.held_value(value);
    if (names_.object_method(value) == "assign") {
      terms_.preset(value, prototype);
      value = names_.held_value(argument_of(value, 0));
      if (!value) return;
    }
    if (value.is(Class::J2SObjInit) && terms_.given(value) == kUnknown)
      return terms_.preset(value, prototype);
    const Node parent = names_.object_method(value) == "create" ? argument_of(value, 0) : value;
    facts_.inheritances.push_back({prototype, terms_.of(parent)});
  }

  // `Object.assign(target, {...}, other)`.
  void mix_in(Node call) {
    const Node first = argument_of(call, 0);
    const bool is_prototype = facts_.terms[terms_.given(call)].op == Op::prototype;
    const TermId target = is_prototype ? terms_.given(call) : terms_.of(first);
    if (!terms_.may_be_known(target)) return;
    for (const Node source : call.children(Field::args)) {
      if (source == first) continue;
      if (source.is(Class::J2SObjInit) && facts_.terms[target].op != Op::or_heir) {
        terms_.preset(source, target);
        if (names_.means_exports(first)) exported_literal_ = source;
      } else {
        const TokenId token = first.is(Class::J2SObjInit) ? names_.tokens.first(source) : 1;
        facts_.spreads.push_back({target, terms_.of(source), token});
      }
    }
  }

  // Null unless the function only returns something.
  static Node only_result(Node function) {
    const Node body = function.optional(Field::body);
    if (!function.is(Class::J2SFun) || !body.is(Class::J2SBlock) ||
        body.list(Field::nodes).size() != 1)
      return {};
    const Node statement = body.children(Field::nodes).front();
    return statement.is(Class::J2SReturn) ? statement.optional(Field::expr) : Node();
  }

  // `Object.defineProperty(owner, "name", {...})`.
  void define_property(Node call) {
    const TokenId token = names_.tokens.property(argument_of(call, 1));
    const TermId owner = terms_.of(argument_of(call, 0));
    const Node descriptor = argument_of(call, 2);
    if (token == kNone || !terms_.may_be_known(owner) || !descriptor.is(Class::J2SObjInit)) return;
    const bool on_this = spells(argument_of(call, 0), "this");
    Site site{owner,
              names_.text.name_at(token),
              token,
              kUnknown,
              on_this ? Rank::constructed : Rank::assigned,
              names_.means_exports(argument_of(call, 0))};
    for (const Node member : descriptor.children(Field::inits)) {
      const std::string_view key =
          names_.text.name_at(names_.tokens.property(member.optional(Field::name)));
      const Node value = member.optional(Field::val);
      if (key == "value") site.value = terms_.of(value);
      if (key != "get" && key != "set") continue;
      note_function(value, "", owner);
      site.is_accessor = true;
      if (key == "get" && site.is_alias) site.value = terms_.of(only_result(value));
    }
    facts_.sites.push_back(site);
  }

  void enter_call(Node call) {
    const Node callee = call.child(Field::fun);
    if (names_.is_global(callee)) terms_.of(call);  // it may be a `require`
    const std::string_view method = names_.object_method(call);
    if (method == "assign") return mix_in(call);
    if (method == "defineProperty") return define_property(call);
    if (method == "setPrototypeOf") {
      return facts_.inheritances.push_back(
          {terms_.of(argument_of(call, 0)), terms_.of(argument_of(call, 1))});
    }
    if (!path_.up(1).is(Class::J2SStmtExpr)) return;
    if (frames_.size() == 1 && is_reexport(call)) return modules_.read_reexport(call);
    // `Parent.call(this)` in a constructor, which goes with some call of `inherits`.
    if (frames_.back().is_constructor && callee.is(Class::J2SAccess) &&
        spells(argument_of(call, 0), "this") &&
        (property_in(callee) == "call" || property_in(callee) == "apply") &&
        has_capital(name_in(callee.child(Field::obj)))) {
      facts_.inheritances.push_back(
          {frames_.back().home, terms_.apply(Op::prototype, terms_.of(callee.child(Field::obj)))});
    }
  }

  Names& names_;
  Facts& facts_;
  Terms terms_;
  DocTypes docs_;
  ModuleFacts modules_;
  Ancestors path_{names_.program};
  std::vector<Frame> frames_{{}};
  boost::unordered_flat_map<NodeId, Frame> methods_;  // functions that the walk has yet to enter
  boost::unordered_flat_map<ObjectId, TermId> documented_results_;
  std::vector<std::uint32_t> seen_writes_;  // by binding
  Node exported_literal_;
};

}  // namespace

std::shared_ptr<const Facts> find_facts(Names& names) {
  const auto facts = std::make_shared<Facts>();
  FactFinder(names, *facts).run();
  return facts;
}

}  // namespace hopstage::links
