#include "schema/links/module_links.hpp"

#include <unordered_map>
#include <utility>

#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"
#include "schema/links/tokens.hpp"

namespace hopstage::links {
namespace {

class LinkFinder {
 public:
  LinkFinder(Program& program, const Annotated& text)
      : program_(program), text_(text), tokens_(program, text) {}

  Facts run() && {
    walk(
        program_, [&](J2SImport statement) { read_import(statement); },
        [&](J2SImportDynamic call) { link_path(call.path()); },
        [&](J2SExportList statement) { read_export_list(statement); },
        [&](J2SExportDefault statement) {
          const TokenId word = text_.next(tokens_.first(statement));
          found_.exports[std::string("default")] = lone_name(statement.expr(), word);
        },
        [&](J2SDecl declaration) { read_exported(declaration); },
        [&](J2SCall call, Cursor& cursor) { read_require(call, cursor); },
        [&](J2SAssig assignment) { read_commonjs_export(assignment); });
    for (TokenId token = 0; token < text_.ranges.size(); ++token) {
      const auto imported = imported_.find(text_.ranges[token].definition);
      if (imported != imported_.end()) link(token, imported->second);
    }
    export_members();
    return std::move(found_);
  }

 private:
  using enum TokenKind;

  bool is_builtin(Node node, std::string_view word) const {
    const TokenId token = spells(node, word) ? tokens_.first(node) : kNone;
    return token != kNone && text_.ranges[token].aspect == Aspect::builtin;
  }

  // The `b` of `a.b`.
  TokenId property_of(Node access) const { return tokens_.key(access.optional(Field::field)); }

  bool is_exports(Node node) const {
    return is_builtin(node, "exports") || (text_.text(property_of(node)) == "exports" &&
                                           is_builtin(node.child(Field::obj), "module"));
  }

  // The token of a value that is only a defined name, or else `otherwise`.
  TokenId lone_name(Node value, TokenId otherwise) const {
    const TokenId token = tokens_.first(value);
    return text_.definition_at(token) != kNone && tokens_.last(value) == token ? token : otherwise;
  }

  // A whole module passes the link on to the property that is taken from it.
  void link(TokenId token, Foreign target) {
    if (token == kNone) return;
    found_.tokens.emplace(token, target);
    const TokenId after = text_.next(token);
    const TokenId property = text_.next(after);
    const bool has_dot = text_.kind(after) == dot || text_.kind(after) == question_dot;
    if (has_dot && is_word(text_.kind(property)) && (target.name.empty() || target.name == "*")) {
      found_.tokens.emplace(property, Foreign{target.specifier, text_.text(property)});
    }
  }

  void import_as(TokenId token, Foreign target) {
    const DefinitionId definition = text_.definition_at(token);
    if (definition != kNone && (text_.definitions[definition].flags & kReassigned) == 0) {
      imported_.emplace(definition, target);
    }
  }

  // False unless it is a string in quotes.
  bool link_path(Node path) {
    if (!path.is(Class::J2SString) || text_.kind(tokens_.first(path)) != string) return false;
    link(tokens_.first(path), {path.text(Field::val), ""});
    return true;
  }

  // Links the path of a statement, and gives it.
  std::string_view link_source(Node statement) {
    const std::string_view path = statement.text(Field::path);
    TokenId last = tokens_.last(statement);
    if (text_.kind(last) == semicolon) last = text_.previous(last);
    if (text_.kind(last) == close_brace && !path.empty()) {  // of its attributes
      while (last != kNone && text_.kind(last) != open_brace) last = text_.previous(last);
      last = text_.previous(text_.previous(last));
    }
    link(last, {path, ""});
    return path;
  }

  static Foreign foreign(std::string_view path, Node entry) {
    return {path, is_star(entry) ? "" : entry.text(Field::id)};
  }

  void read_import(Node statement) {
    const std::string_view path = link_source(statement);
    for (const Node entry : statement.children(Field::names)) {
      const auto [name, alias] = tokens_.listed(entry);
      import_as(alias, foreign(path, entry));
      link(name, foreign(path, entry));
    }
  }

  void read_export_list(Node statement) {
    const bool is_foreign = statement.flag(Field::path);
    const std::string_view path = is_foreign ? link_source(statement) : "";
    for (const Node entry : statement.children(Field::names)) {
      if (entry.text(Field::alias) == "*") {
        found_.exports_all_of.emplace_back(path);
        continue;
      }
      const auto [name, alias] = tokens_.listed(entry);
      const TokenId word = name != kNone ? name : alias;
      if (is_foreign) link(word, foreign(path, entry));
      found_.exports[std::string(entry.text(Field::alias))] = word;
    }
  }

  void read_exported(Node declaration) {
    const Node entry = declaration.optional(Field::export_);
    if (!entry) return;
    found_.exports.emplace(entry.text(Field::alias),
                           tokens_.declaring(declaration, declaration.text(Field::id)));
  }

  // `require("./file")` or `require("./file").name`, and what is given that value.
  void read_require(J2SCall call, const Cursor& cursor) {
    if (!is_builtin(call.fun(), "require") || call.args().size() != 1) return;
    if (!link_path(call.args().front())) return;
    Foreign target{call.args().front().text(Field::val), "*"};
    const TokenId property = property_of(cursor.parent());
    const std::size_t levels_up = property != kNone ? 1 : 0;
    if (property != kNone) {
      target.name = text_.text(property);
      link(property, target);
    }
    const Node holder = cursor.ancestor(levels_up + 1);
    const Field field = cursor.field(levels_up);
    if (holder.is(Class::J2SDecl)) {
      import_as(tokens_.first(holder), target);
    } else if (holder.is(Class::J2SDeclPattern) && field == Field::val) {
      read_required_names(holder.child(Field::pattern), target);
    } else if (holder.kind() == Class::J2SAssig && field == Field::rhs) {
      const Node place = holder.child(Field::lhs);
      if (is_exports(place)) found_.exports_all_of.emplace_back(target.specifier);
      link(property_of(place), target);
    }
  }

  void read_required_names(Node pattern, Foreign whole) {
    if (!pattern.is(Class::J2SObjectPattern) || whole.name != "*") return;
    for (const Node item : pattern.children(Field::items)) {
      const Node key = item.optional(Field::name);
      if (!key.is(Class::J2SString)) continue;
      const Foreign target{whole.specifier, key.text(Field::val)};
      link(tokens_.first(key), target);
      import_as(tokens_.first(item.child(Field::target)), target);
    }
  }

  // `exports.name = value`, and `module.exports = value`.
  void read_commonjs_export(J2SAssig assignment) {
    if (assignment.kind() != Class::J2SAssig) return;
    const Node place = assignment.lhs();
    const Node value = assignment.rhs();
    const TokenId property = property_of(place);
    if (property != kNone && is_exports(place.child(Field::obj))) {
      found_.exports[std::string(text_.text(property))] = lone_name(value, property);
    }
    if (!is_exports(place)) return;
    found_.exports[std::string("*")] = lone_name(value, tokens_.last(place));
    if (!value.is(Class::J2SObjInit)) return;
    for (const Node member : value.children(Field::inits)) {
      const Node key = member.optional(Field::name);
      if (!key.is(Class::J2SString)) continue;
      found_.exports[std::string(key.text(Field::val))] =
          lone_name(member.optional(Field::val), tokens_.first(key));
    }
  }

  // Those of whatever `module.exports` is.
  void export_members() {
    const auto whole = found_.exports.find("*");
    const DefinitionId object =
        whole != found_.exports.end() ? text_.definition_at(whole->second) : kNone;
    if (object == kNone) return;
    for (const DefinitionId id : text_.in_order) {
      const Definition& definition = text_.definitions[id];
      const bool is_member =
          definition.shape == Shape::object_member || definition.shape == Shape::assignment;
      if (is_member && definition.parent == object) {
        found_.exports.emplace(definition.name, definition.token);
      }
    }
  }

  Program& program_;
  const Annotated& text_;
  TokenFinder tokens_;
  Facts found_;
  std::unordered_map<DefinitionId, Foreign> imported_;
};

}  // namespace

Facts find_module_links(Program& program, const Annotated& text) {
  return LinkFinder(program, text).run();
}

}  // namespace hopstage::links
