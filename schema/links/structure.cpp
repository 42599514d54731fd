// The pass over the tree that finds what bindings leave out: members, private names and labels, and
// which definition each stands in.

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "schema/links/commonjs.hpp"
#include "schema/links/extents.hpp"
#include "schema/links/hop_markup.hpp"
#include "schema/links/members.hpp"

namespace hopstage::links {
namespace {

class Structure {
 public:
  explicit Structure(Names& names)
      : names_(names), text_(names.text), members_(names), extents_(names) {}

  void run() {
    for (const WalkedNode& walked : names_.bindings.walked()) {
      while (!saved_.empty() && saved_.back().depth >= walked.depth) leave();
      const Node node = path_.step(walked);
      if (walked.depth != 0) enter(node, path_.up(1));
    }
    members_.link_uses();
    settle_parents();
    client_code_.flag_names();
    std::ranges::sort(text_.dependents, {}, &Dependent::token);
  }

 private:
  struct Place {
    DefinitionId inside = kNone;
    Node value;  // what `inside` is defined as, if it is still to come
    // Of the class or object at hand: the definition whose text it is, if any, and the last word of
    // what it seems to add to, as in `C.extend({})`.
    DefinitionId frame = kNone;
    Braces braces;
    TokenId holder = kNone;
    // Where each starts; at the top level, past any token.
    TokenId function_at = kNone;
    TokenId method_at = kNone;  // of the nearest function that is no arrow
    TokenId class_at = kNone;
  };
  // A member's object may be defined further down.
  struct Orphan {
    DefinitionId member;
    NodeId object;
    TokenId holder;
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
    if (saved_.empty() || saved_.back().depth != path_.depth()) {
      saved_.push_back({path_.depth(), here_, scoped_.size()});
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
        return enter_object(node, parent);
      case Class::J2SPatternItem:
        return enter_pattern_item(node);
      case Class::J2SVarDecls:
        return extents_.of_variables(node, parent);
      case Class::J2SImportName:
        return extents_.of_statement(place(node), parent);
      case Class::J2SStaticBlock:
        return note_start(change().method_at, node);
      case Class::J2SStmtExpr:
        return enter_property_definition(node.child(Field::expr), node);
      case Class::J2SExportDefault:
        return enter_default_export(node);
      case Class::J2STag:
        return link_tag(names_, node);
      case Class::J2STilde:
      case Class::J2SDollar:
        return client_code_.note(node);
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
      enter_assignment(node);
    } else if (info.is(Class::J2SFun)) {
      enter_function(node);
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

  void go_inside(DefinitionId definition, Node value) {
    change().inside = definition;
    here_.value = names_.held_value(value);
    if (here_.value) named_by_[here_.value.id()] = definition;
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
    if (property != kNone) text_.ranges[property].is_assigned = true;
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

  void enter_function(Node function) {
    enter_named_value(function, function.optional(Field::decl));
    note_start(change().function_at, function);
    if (!function.is(Class::J2SArrow)) here_.method_at = here_.function_at;
  }

  void enter_body(Node node) {
    change().frame = here_.value == node ? here_.inside : kNone;
    here_.braces = here_.frame != kNone ? extents_.braces_of(node) : Braces();
    here_.holder = kNone;
  }

  TokenId holder_token(Node access) const { return names_.tokens.last(holder_of(access)); }

  void enter_object(Node object, Node parent) {
    enter_body(object);
    if (here_.frame != kNone) return;
    if (parent.is(Class::J2SAssig)) return frame_by_statement(object);
    if (!parent.is(Class::J2SCall)) return;
    const NodeList arguments = parent.children(Field::args);
    if (arguments.empty() || arguments.back() != object) return;
    if (names_.object_method(parent) == "defineProperty") descriptor_ = object;
    if (arguments.size() == 1) here_.holder = holder_token(parent.child(Field::fun));
    if (arguments.size() == 2 && arguments.front().is(Class::J2SAccess)) {
      here_.holder = names_.tokens.last(without_prototype(arguments.front()));
    }
    if (descriptor_ != object) frame_by_statement(object);
  }

  // For the members of `Object.assign(C.prototype, {...});` and `table[key] = {...};`.
  void frame_by_statement(Node object) {
    const Braces braces = extents_.braces_of(object);
    if (!path_.up(2).is(Class::J2SStmtExpr) || braces.open == kNone) return;
    here_.braces = braces;
    here_.frame = text_.definitions.size();
    text_.definitions.push_back({{}, braces.open, Aspect::property, Shape::assignment});
    text_.definitions.back().container = here_.inside;
    extents_.of_statement(here_.frame, path_.up(2));
  }

  void enter_class(Node node) {
    const Node declaration = node.optional(Field::decl);
    enter_named_value(node, names_.defined_by(declaration) != kNone ? declaration : node);
    enter_body(node);
    note_start(here_.class_at, node);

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

  Aspect member_kind(Node value) const {
    const Aspect kind = names_.kind_holding(value, Aspect::property);
    return kind == Aspect::function ? Aspect::method : kind;
  }

  // A string is a name only if a word could stand for it.
  bool can_define(TokenId token) const {
    if (token == kNone || text_.definition_at(token) != kNone) return false;
    const std::string_view name = text_.name_at(token);
    return text_.kind(token) != TokenKind::string ||
           (!name.empty() && word_length(name) == name.size());
  }

  DefinitionId define_member(TokenId token, Aspect kind, Shape shape, TokenId holder) {
    const DefinitionId id = names_.define(token, kind, shape);
    text_.definitions[id].parent = text_.definitions[id].container = here_.inside;
    const Solver::Member* member = members_.set_at(token);
    orphans_.push_back({id, member != nullptr ? member->owner_node : kNone, holder});
    return id;
  }

  void settle_parents() {
    for (const auto& [member, object, holder] : orphans_) {
      const auto named = named_by_.find(object);
      const DefinitionId parent =
          named != named_by_.end() ? named->second : text_.definition_at(holder);
      Definition& definition = text_.definitions[member];
      if (parent == kNone || parent == member || definition.parent == kExportsParent) continue;
      definition.parent = parent;
      // The members of a plain `module.exports = {...}` are listed as `exports.name = ...` is.
      if (parent == exported_literal_) mark_exported(member);
    }
  }

  void mark_exported(DefinitionId member) {
    text_.definitions[member].parent = kExportsParent;
    text_.definitions[member].flags |= kExported;
  }

  // Data in a literal that has no name is a definition only if something links to it.
  DefinitionId add_member(Node member, Node parent, TokenId token) {
    if (!can_define(token)) return kNone;
    const bool in_class = parent.is(Class::J2SClassElement);
    Aspect kind = member_kind(member.optional(Field::val));
    if (is_constructor(member, parent)) kind = Aspect::constructor;
    const Solver::Member* known = members_.set_at(token);
    const bool is_accessor = member.is(Class::J2SAccessorPropertyInit);
    const DefinitionId twin =
        known != nullptr && is_accessor ? text_.definition_at(known->site->token) : kNone;
    const bool is_string = text_.kind(token) == TokenKind::string;
    const bool is_named_data = here_.frame != kNone && here_.frame == here_.inside && !is_string;
    const bool is_code = (kind != Aspect::property || is_accessor) && parent != descriptor_;
    DefinitionId definition = kNone;
    if (twin != kNone) {
      names_.link(token, twin);
    } else if (in_class || is_code || is_named_data || members_.is_used(token)) {
      const Shape shape = in_class ? Shape::class_member : Shape::object_member;
      definition = define_member(token, kind, shape, here_.holder);
      if (here_.frame != kNone) text_.definitions[definition].container = here_.frame;
    } else {
      if (!is_string) mark_property(token, kind);
      return kNone;
    }
    extents_.of_member(token, in_class ? parent : member, here_.braces);
    return definition;
  }

  void enter_member(Node member, Node parent) {
    const bool in_class = parent.is(Class::J2SClassElement);
    const TokenId token = names_.tokens.property(member.optional(Field::name));
    // In `{ x }` the token is the variable's.
    const bool is_key = token != kNone && (text_.kind(token) == TokenKind::private_name ||
                                           !text_.ranges[token].from_tree);
    if (is_key) add_member(member, parent, token);
    const DefinitionId definition = is_key ? text_.definition_at(token) : kNone;
    const bool joins_twin = !in_class && member.is(Class::J2SAccessorPropertyInit);
    if (definition != kNone && (text_.definitions[definition].token == token || joins_twin)) {
      go_inside(definition, member.optional(Field::val));
    }
    if (in_class) note_start(change().method_at, member);
  }

  // Each assignment of `a.b = c.d = value` has the whole statement as its text.
  void measure_assignment(DefinitionId definition) {
    constexpr std::size_t kLongestChain = 16;
    std::size_t up = 1;
    while (up < kLongestChain && path_.up(up).kind() == Class::J2SAssig) ++up;
    if (path_.up(up).is(Class::J2SStmtExpr)) extents_.of_statement(definition, path_.up(up));
  }

  // `C.prototype.m = function () {}`, `exports.x = 1`, and `this.x = 1`. A function is a definition
  // even if its object is not known, so that search finds it.
  void enter_assignment(Node assignment) {
    const Node target = assignment.optional(Field::lhs);
    const TokenId token = names_.tokens.property(target.optional(Field::field));
    if (token == kNone) return;
    text_.ranges[token].is_assigned = true;
    if (assignment.kind() != Class::J2SAssig || !can_define(token) ||
        text_.kind(token) == TokenKind::private_name)
      return;
    const Node value = assignment.child(Field::rhs);
    if (names_.means_exports(target) || text_.text(token) == "prototype") {
      return enter_whole(token, target, value);
    }
    const Aspect kind = member_kind(value);
    const Solver::Member* known = members_.set_at(token);
    if (known != nullptr ? known->site->token != token : kind == Aspect::property) return;
    const Node object = target.child(Field::obj);
    const bool on_this = spells(object, "this");
    const DefinitionId definition =
        define_member(token, kind, on_this ? Shape::part : Shape::assignment, holder_token(target));
    if (names_.means_exports(object)) mark_exported(definition);
    if (!on_this) measure_assignment(definition);
    go_inside(definition, value);
  }

  // A function, a class or a literal that has no other name than this word.
  DefinitionId define_whole(TokenId token, Node value) {
    const Aspect kind = names_.kind_holding(value, Aspect::property);
    if (kind == Aspect::property && !names_.held_value(value).is(Class::J2SObjInit)) return kNone;
    const DefinitionId definition = names_.define(token, kind, Shape::assignment);
    text_.definitions[definition].container = here_.inside;
    go_inside(definition, value);
    return definition;
  }

  // `C.prototype = {...}` and `module.exports = ...`.
  void enter_whole(TokenId token, Node target, Node value) {
    const DefinitionId definition = define_whole(token, value);
    if (definition == kNone) return;
    measure_assignment(definition);
    if (!names_.means_exports(target))
      return orphans_.push_back({definition, kNone, holder_token(target)});
    text_.definitions[definition].flags = kExported;
    if (here_.value.is(Class::J2SObjInit)) exported_literal_ = definition;
  }

  void enter_default_export(Node statement) {
    const TokenId word = text_.next(names_.tokens.first(statement));
    const Node value = statement.child(Field::expr);
    if (text_.kind(word) != TokenKind::word_default || !can_define(word)) return;
    const DefinitionId definition = define_whole(word, value);
    if (definition == kNone) return;
    text_.definitions[definition].flags = kExported;
    extents_.of_statement(definition, statement);
  }

  // `Object.defineProperty(owner, "name", {...});`.
  void enter_property_definition(Node call, Node statement) {
    if (names_.object_method(call) != "defineProperty") return;
    const TokenId token = names_.tokens.property(argument_of(call, 1));
    const Solver::Member* known = members_.set_at(token);
    if (known == nullptr || known->site->token != token || !can_define(token) ||
        text_.name_at(token) == "__esModule")
      return;
    const bool on_this = spells(argument_of(call, 0), "this");
    const DefinitionId definition =
        define_member(token, Aspect::property, on_this ? Shape::part : Shape::assignment, kNone);
    if (names_.means_exports(argument_of(call, 0))) mark_exported(definition);
    if (!on_this) extents_.of_statement(definition, statement);
    go_inside(definition, {});
  }

  Names& names_;
  Annotated& text_;
  Members members_;
  Extents extents_;
  ClientCode client_code_{names_};
  Place here_;
  std::vector<Saved> saved_;
  Ancestors path_{names_.program};
  boost::unordered_flat_map<NodeId, DefinitionId> named_by_;  // functions, classes and literals
  std::vector<Orphan> orphans_;
  DefinitionId exported_literal_ = kNone;
  Node descriptor_;
  std::unordered_map<std::string_view, DefinitionId> in_sight_;
  std::vector<Scoped> scoped_;
};

}  // namespace

void claim_structure(Names& names) { Structure(names).run(); }

}  // namespace hopstage::links
