// The pass over the tree that finds what bindings leave out: members, private names and labels, and
// which definition each stands in.

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "schema/graph/written.hpp"
#include "schema/links/extents.hpp"
#include "schema/links/members.hpp"

namespace hopstage::links {
namespace {

class Structure {
 public:
  explicit Structure(Names& names)
      : names_(names), text_(names.text), members_(names), extents_(names) {}

  void run() {
    std::vector<NodeId> path;  // from the root to the current node
    for (const WalkedNode& walked : names_.bindings.walked()) {
      depth_ = walked.depth;
      while (!saved_.empty() && saved_.back().depth >= depth_) leave();
      if (path.size() == depth_) path.emplace_back();
      path[depth_] = walked.node;
      if (depth_ != 0) enter({names_.program, walked.node}, {names_.program, path[depth_ - 1]});
    }
    members_.link_uses();
    std::ranges::sort(text_.dependents, {}, &Dependent::token);
  }

 private:
  struct Place {
    DefinitionId inside = kNone;
    Node value;         // what `inside` is defined as, if it is still to come
    Owner value_owner;  // who has the members of that value
    Owner value_this;   // what `this` is in that value, if it is a function
    Owner literal;      // who has the members of the class or object at hand
    Owner this_owner;
    bool in_constructor = false;
    Braces braces;  // of the class or object at hand
    // Where each starts; at the top level, past any token.
    TokenId function_at = kNone;
    TokenId method_at = kNone;  // of the nearest function that is no arrow
    TokenId class_at = kNone;
  };
  struct Saved {
    std::size_t depth;
    Place place;
    std::size_t scoped_count;
  };
  // A label or a private name, and the one of that name that it hides.
  struct Scoped {
    std::string_view name;
    DefinitionId hidden;
  };

  // The place, to be changed until the walk leaves the current node.
  Place& change() {
    if (saved_.empty() || saved_.back().depth != depth_) {
      saved_.push_back({depth_, here_, scoped_.size()});
    }
    return here_;
  }

  void leave() {
    for (; scoped_.size() > saved_.back().scoped_count; scoped_.pop_back()) {
      in_sight_[scoped_.back().name] = scoped_.back().hidden;
    }
    here_ = saved_.back().place;
    saved_.pop_back();
  }

  void bring_in_sight(DefinitionId definition) {
    change();
    const std::string_view name = text_.definitions[definition].name;
    DefinitionId& nearest = in_sight_.try_emplace(name, kNone).first->second;
    scoped_.push_back({name, std::exchange(nearest, definition)});
  }

  DefinitionId link_to_nearest(TokenId token) {
    const auto found = in_sight_.find(text_.text(token));
    if (found == in_sight_.end() || found->second == kNone) return kNone;
    if (text_.definition_at(token) == kNone) names_.link(token, found->second);
    return found->second;
  }

  // A function or class that a stage made is not in the text, so it owns no word there.
  void note_start(TokenId& start, Node node) const {
    const TokenId token = names_.tokens.start(node);
    if (token != kNone) start = token;
  }

  void enter(Node node, Node parent) {
    const ClassInfo& info = node.info();
    switch (info.kind) {
      case Class::J2SUnresolvedRef:
        return names_.bindings.binding_of(node) == nullptr ? enter_word(node) : void();
      case Class::J2SUndefined:
      case Class::J2SThis:
      case Class::J2SSuper:
      case Class::J2SYield:
      case Class::J2SNewTarget:
        return enter_word(node);
      case Class::J2SString:
        return is_private_name(node) && !parent.is(Class::J2SPropertyInit) ? enter_private_use(node)
                                                                           : void();
      case Class::J2SObjInit:
        return enter_object(node);
      case Class::J2SPatternItem:
        return enter_pattern_item(node);
      case Class::J2SVarDecls:
        return extents_.of_variables(node, parent);
      case Class::J2SImportName:
        return extents_.of_statement(place(node), parent);
      case Class::J2SStaticBlock:
        change().this_owner = owner_of_member(parent);
        here_.in_constructor = false;
        return note_start(here_.method_at, node);
      case Class::J2SLabel:
      case Class::J2SBreak:
      case Class::J2SContinue:
        return enter_label(node);
      default:
        break;
    }
    if (info.is(Class::J2SDecl)) {
      if (!parent.is(Class::J2SPatternItem)) enter_declaration(node);
    } else if (info.is(Class::J2SAssig) || info.is(Class::J2SUpdate)) {
      enter_assignment(node, parent);
    } else if (info.is(Class::J2SFun)) {
      enter_function(node, parent);
    } else if (info.is(Class::J2SClass)) {
      enter_class(node);
    } else if (info.is(Class::J2SPropertyInit)) {
      enter_member(node, parent);
    }
  }

  void enter_word(Node node) {
    const TokenId token = names_.tokens.start(node);
    if (token == kNone || text_.ranges[token].from_tree) return;
    switch (text_.kind(token)) {
      case TokenKind::word_this:
        if (here_.this_owner) members_.note_this(token, here_.this_owner);
        return;
      case TokenKind::word_yield:
      case TokenKind::word_await:
        return text_.dependents.push_back({token, here_.function_at});
      case TokenKind::word_super:
        return text_.dependents.push_back({token, here_.method_at});
      default:
        if (node.is(Class::J2SNewTarget))
          return text_.dependents.push_back({token, here_.method_at});
        if (text_.text(token) != "undefined" || text_.ranges[token].aspect != Aspect::name) return;
        text_.ranges[token].aspect = Aspect::builtin;  // `symbol` has made it a literal
        text_.ranges[token].from_tree = true;
    }
  }

  void mark_property(TokenId token, Aspect aspect) {
    Range& range = text_.ranges[token];
    if (range.from_tree) return;  // a variable outranks the key that shares its token
    if (range.aspect != Aspect::method) range.aspect = aspect;
    range.from_tree = true;
  }

  void enter_private_use(Node name) {
    const TokenId token = names_.tokens.key(name);
    if (token == kNone) return;
    mark_property(token, Aspect::property);
    link_to_nearest(token);
    text_.dependents.push_back({token, here_.class_at});
  }

  void enter_label(Node node) {
    if (!node.get(Field::id).is(Kind::symbol)) return;
    const TokenId token = names_.tokens.declaring(node, node.text(Field::id));
    if (token == kNone || text_.definition_at(token) != kNone) return;
    if (!node.is(Class::J2SLabel)) {
      const DefinitionId label = link_to_nearest(token);
      if (label != kNone) text_.definitions[label].flags = 0;
      return;
    }
    const DefinitionId label = names_.define(token, Aspect::label, Shape::part);
    text_.definitions[label].flags = kUnused;
    text_.definitions[label].parent = text_.definitions[label].container = here_.inside;
    bring_in_sight(label);
  }

  // Notes what a variable stands in, and gives its definition, if this is where it is defined.
  DefinitionId place(Node declaration) {
    const DefinitionId id = names_.defined_by(declaration);
    if (id != kNone) text_.definitions[id].parent = text_.definitions[id].container = here_.inside;
    return id;
  }

  void go_inside(DefinitionId definition, Node value, Owner this_owner = {}) {
    change().inside = definition;
    here_.value = without_parentheses(value);
    here_.value_owner = {definition};
    here_.value_this = this_owner;
  }

  void enter_declaration(Node declaration) {
    const DefinitionId definition = place(declaration);
    const Node value = declaration.optional(Field::val);
    if (definition == kNone || !value) return;
    if (declaration.is(Class::J2SDeclFun)) extents_.of_statement(definition, declaration);
    // A parameter need not hold its default value.
    go_inside(definition, text_.definitions[definition].kind == Aspect::parameter ? Node() : value);
  }

  void enter_pattern_item(Node item) {
    const TokenId key = names_.tokens.key(item.optional(Field::name));
    if (key != kNone) mark_property(key, Aspect::property);
    const Node target = item.child(Field::target);
    const TokenId property = names_.tokens.key(target.optional(Field::field));
    if (property != kNone) members_.note_write(property);
    const DefinitionId definition = place(target);
    if (definition != kNone && item.flag(Field::default_)) go_inside(definition, {});
  }

  // A function or class that is no definition's value goes by its own name, if it has one.
  void enter_named_value(Node value, Node own_name) {
    const DefinitionId own = names_.defined_by(own_name);
    if (own == kNone || own == here_.inside) return;
    extents_.of_statement(place(own_name), value);
    if (here_.value != value) go_inside(own, value);
  }

  void enter_function(Node function, Node parent) {
    enter_named_value(function, function.optional(Field::decl));
    note_start(change().function_at, function);
    if (function.is(Class::J2SArrow)) {
      here_.in_constructor = false;
      return;
    }
    here_.method_at = here_.function_at;
    const bool is_value = here_.value == function && here_.inside != kNone;
    const bool is_accessor = parent.is(Class::J2SAccessorPropertyInit);
    here_.this_owner = is_value || is_accessor ? here_.value_this : Owner();
    here_.in_constructor = false;
    if (!is_value) return;
    const Definition& definition = text_.definitions[here_.inside];
    here_.in_constructor = definition.kind == Aspect::constructor;
    // By custom, a function with a capital is called with `new`.
    const char initial = definition.name.front();
    if (!here_.this_owner && definition.kind == Aspect::function && initial >= 'A' &&
        initial <= 'Z') {
      here_.this_owner = {here_.inside, true};
      here_.in_constructor = true;
    }
  }

  void enter_object(Node object) {
    if (here_.value != object && !here_.literal) return;
    change().literal = here_.value == object ? here_.value_owner : Owner();
    here_.braces = extents_.braces_of(object);
  }

  void enter_class(Node node) {
    const Node declaration = node.optional(Field::decl);
    enter_named_value(node, names_.defined_by(declaration) != kNone ? declaration : node);
    const bool has_name = here_.value == node && here_.inside != kNone;
    change().literal = has_name ? Owner{here_.inside} : Owner();
    here_.braces = extents_.braces_of(node);
    note_start(here_.class_at, node);
    const Node parent = node.optional(Field::super);
    if (has_name && parent && !parent.is(Class::J2SUndefined)) members_.note_heir(here_.inside);

    // Private names are in sight before their definitions.
    for (const Node element : node.children(Field::elements)) {
      const Node member = element.optional(Field::prop);
      const TokenId token = names_.tokens.key(member.optional(Field::name));
      if (text_.kind(token) != TokenKind::private_name) continue;
      DefinitionId definition = add_member(member, element, token);
      if (definition == kNone) definition = text_.definition_at(token);
      if (definition != kNone) bring_in_sight(definition);
    }
  }

  static Aspect member_kind(Node value) {
    const Aspect kind = kind_holding(value, Aspect::property);
    return kind == Aspect::function ? Aspect::method : kind;
  }

  Owner owner_of_member(Node parent) const {
    if (!parent.is(Class::J2SClassElement)) return here_.literal;
    return {here_.literal.definition, !parent.flag(Field::static_)};
  }

  DefinitionId add_member(Node member, Node parent, TokenId token) {
    if (text_.definition_at(token) != kNone) return kNone;
    const Owner owner = owner_of_member(parent);
    const bool in_class = parent.is(Class::J2SClassElement);
    Aspect kind = member_kind(member.optional(Field::val));
    if (in_class && owner.instance && text_.text(token) == "constructor")
      kind = Aspect::constructor;
    DefinitionId definition = kNone;
    if (owner) {
      definition =
          members_.add(owner, token, kind, in_class ? Shape::class_member : Shape::object_member);
      extents_.of_member(token, in_class ? parent : member, here_.braces);
    } else if (text_.kind(token) == TokenKind::private_name) {
      definition = names_.define(token, kind, Shape::part);
      text_.definitions[definition].parent = here_.inside;
    } else {
      mark_property(token, kind);
    }
    if (definition != kNone) text_.definitions[definition].container = here_.inside;
    return definition;
  }

  void enter_member(Node member, Node parent) {
    const Node value = member.optional(Field::val);
    const bool in_class = parent.is(Class::J2SClassElement);
    const Owner owner = owner_of_member(parent);
    const Owner this_owner = in_class || owner.instance ? owner : Owner();
    const TokenId token = names_.tokens.key(member.optional(Field::name));
    // In `{ x }` the token is the variable's.
    const bool is_key = token != kNone && (text_.kind(token) == TokenKind::private_name ||
                                           !text_.ranges[token].from_tree);
    if (is_key) add_member(member, parent, token);
    const DefinitionId definition = is_key ? text_.definition_at(token) : kNone;
    const bool joins_twin = !in_class && member.is(Class::J2SAccessorPropertyInit);
    if (definition != kNone && (text_.definitions[definition].token == token || joins_twin)) {
      go_inside(definition, value, this_owner);
    } else {
      change().value_this = this_owner;
    }
    if (!in_class) return;
    here_.this_owner = this_owner;  // for a field's initialiser
    here_.in_constructor = false;
    note_start(here_.method_at, member);
  }

  // `C.prototype.m = function () {}`, `exports.x = 1`, and a constructor's `this.x = 1`.
  void enter_assignment(Node assignment, Node parent) {
    const Node target = assignment.optional(Field::lhs);
    const TokenId token = names_.tokens.key(target.optional(Field::field));
    if (token == kNone || text_.definition_at(token) != kNone) return;
    const TokenId object = text_.previous(text_.previous(token));
    const bool on_this = text_.is_keyword(object, TokenKind::word_this);
    const Node value = assignment.optional(Field::rhs);
    const bool may_define = assignment.kind() == Class::J2SAssig && parent.is(Class::J2SStmtExpr) &&
                            (!on_this || here_.in_constructor) &&
                            text_.kind(token) != TokenKind::private_name;
    const Owner whole = may_define ? members_.owner_at(token) : Owner();
    if (whole && (whole.instance || whole.definition == Owner::kExports) &&
        (text_.text(token) == "prototype" || text_.text(token) == "exports")) {
      return extents_.of_statement(define_whole(whole, token, value), parent);
    }

    members_.note_write(token);
    const Owner owner = !may_define ? Owner()
                        : on_this   ? here_.this_owner
                                    : members_.owner_before(token);
    const Aspect kind = member_kind(value);
    if (!owner || !owner.open || (kind == Aspect::property && !on_this && !is_namespace(owner))) {
      return;
    }
    const DefinitionId definition =
        members_.add(owner, token, kind, on_this ? Shape::part : Shape::assignment);
    if (definition == kNone) return;
    if (!on_this) extents_.of_statement(definition, parent);
    if (owner.instance && !on_this) members_.note_heir(owner.definition);
    text_.definitions[definition].container = here_.inside;
    go_inside(definition, value, owner.instance && !on_this ? owner : Owner());
  }

  // Data stored in any other object is an effect, not a definition.
  bool is_namespace(Owner owner) const {
    if (owner.definition == Owner::kExports) return true;
    const Definition& definition = text_.definitions[owner.definition];
    return definition.kind == Aspect::function || definition.kind == Aspect::class_;
  }

  // `C.prototype = {...}` and `module.exports = ...`.
  DefinitionId define_whole(Owner whole, TokenId token, Node value) {
    const Node held = without_parentheses(value);
    const Aspect kind = kind_holding(held, Aspect::property);
    if (kind == Aspect::property && !held.is(Class::J2SObjInit)) return kNone;
    const DefinitionId definition = names_.define(token, kind, Shape::assignment);
    text_.definitions[definition].container = here_.inside;
    text_.definitions[definition].parent = whole.instance ? whole.definition : kNone;
    text_.definitions[definition].flags = whole.instance ? 0 : kExported;
    if (whole.instance) members_.note_heir(whole.definition);
    go_inside(definition, value);
    if (held.is(Class::J2SObjInit)) here_.value_owner = whole;
    return definition;
  }

  Names& names_;
  Annotated& text_;
  Members members_;
  Extents extents_;
  Place here_;
  std::vector<Saved> saved_;
  std::size_t depth_ = 0;
  std::unordered_map<std::string_view, DefinitionId> in_sight_;
  std::vector<Scoped> scoped_;
};

}  // namespace

void claim_structure(Names& names) { Structure(names).run(); }

}  // namespace hopstage::links
