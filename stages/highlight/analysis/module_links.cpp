#include "stages/highlight/analysis/module_links.hpp"

#include <functional>
#include <unordered_map>
#include <utility>

#include "stages/highlight/analysis/extents.hpp"

namespace hopstage::highlight {
namespace {

class LinkFinder {
 public:
  explicit LinkFinder(const Highlighting& text) : text_(text), extents_(text) {}

  ModuleLinks run() && {
    for (TokenId token = 0; token < text_.ranges.size(); ++token) {
      if (text_.is_keyword(token, word_import)) read_import(token);
      if (text_.is_keyword(token, word_export)) read_export(token);
      if (is_builtin(token, "require")) read_require(token);
      if (is_builtin(token, "exports")) read_commonjs_export(token);
      if (is_builtin(token, "module") && text_.text(property_after(token)) == "exports") {
        read_commonjs_export(property_after(token));
      }
    }
    for (TokenId token = 0; token < text_.ranges.size(); ++token) {
      const auto imported = imported_.find(text_.ranges[token].definition);
      if (imported != imported_.end()) link(token, imported->second);
    }
    export_definitions();
    return std::move(found_);
  }

 private:
  using enum TokenKind;

  bool is_builtin(TokenId token, std::string_view word) const {
    return text_.ranges[token].aspect == Aspect::builtin && text_.text(token) == word;
  }

  TokenId property_after(TokenId token) const {
    const TokenId after = text_.next(token);
    const bool has_dot = text_.kind(after) == dot || text_.kind(after) == question_dot;
    return has_dot && is_word(text_.kind(text_.next(after))) ? text_.next(after) : kNone;
  }

  // A word, or a string without its quotes.
  std::string_view value_of(TokenId token) const {
    const std::string_view written = text_.text(token);
    return text_.kind(token) == string ? written.substr(1, written.size() - 2) : written;
  }

  // A whole module passes the link on to the property that is taken from it.
  void link(TokenId token, Foreign target) {
    if (token == kNone) return;
    found_.tokens.emplace(token, target);
    const TokenId property = property_after(token);
    if (property != kNone && (target.name.empty() || target.name == "*")) {
      found_.tokens.emplace(property, Foreign{target.specifier, text_.text(property)});
    }
  }

  void import_as(TokenId token, Foreign target) {
    const DefinitionId definition = text_.definition_at(token);
    if (definition != kNone && (text_.definitions[definition].flags & kReassigned) == 0) {
      imported_.emplace(definition, target);
    }
  }

  // The string in `("./file")`, if that is what follows.
  TokenId sole_argument(TokenId callee) const {
    const TokenId argument = text_.next(text_.next(callee));
    const bool fits = text_.kind(text_.next(callee)) == open_paren &&
                      text_.kind(argument) == string &&
                      text_.kind(text_.next(argument)) == close_paren;
    return fits ? argument : kNone;
  }

  Foreign foreign(const ModuleClause& clause, TokenId word) const {
    const std::string_view specifier = value_of(clause.specifier);
    if (word == kNone) return {specifier, "default"};
    return {specifier, text_.kind(word) == star ? "" : value_of(word)};
  }

  void read_import(TokenId keyword) {
    link(sole_argument(keyword), {value_of(sole_argument(keyword)), ""});
    const ModuleClause clause = read_module_clause(text_, keyword);
    if (clause.specifier == kNone) return;
    link(clause.specifier, {value_of(clause.specifier), ""});
    for (const ModuleClause::Item& item : clause.items) {
      import_as(item.alias, foreign(clause, item.name));
      if (text_.kind(item.name) != star) link(item.name, foreign(clause, item.name));
    }
  }

  void read_export(TokenId keyword) {
    if (text_.kind(text_.next(keyword)) == word_default) return read_default(text_.next(keyword));
    const ModuleClause clause = read_module_clause(text_, keyword);
    link(clause.specifier, {value_of(clause.specifier), ""});
    for (const ModuleClause::Item& item : clause.items) {
      if (item.alias == kNone) {
        found_.exports_all_of.push_back(value_of(clause.specifier));
        continue;
      }
      const TokenId word = text_.kind(item.name) == star ? item.alias : item.name;
      if (clause.specifier != kNone) link(word, foreign(clause, item.name));
      found_.exports[value_of(item.alias)] = word;
    }
  }

  void read_default(TokenId word) {
    TokenId named = text_.next(word);
    for (const TokenKind kind : {word_async, word_function, star, word_class}) {
      if (text_.kind(named) == kind && !text_.ranges[named].from_tree) named = text_.next(named);
    }
    const bool is_declared = named != text_.next(word) && text_.definition_at(named) != kNone;
    found_.exports["default"] = is_declared ? named : lone_name(text_.next(word), word);
  }

  // The value at `first` if it is only a name, or else `otherwise`.
  TokenId lone_name(TokenId first, TokenId otherwise) const {
    if (text_.definition_at(first) == kNone) return otherwise;
    return extents_.expression_end(first) == first ? first : otherwise;
  }

  // Calls `visit(key, value)` for each `key: value`, `key` or `key() {}` within braces.
  void for_each_entry(TokenId open, const std::function<void(TokenId, TokenId)>& visit) const {
    const TokenId close = extents_.closer(open);
    for (TokenId first = text_.next(open); first < close;) {
      TokenId key = first;
      while (key < close && !text_.ranges[key].from_tree && text_.kind(key) != string &&
             (is_word(text_.kind(key)) || text_.kind(key) == star)) {
        key = text_.next(key);  // `async`, `get`, `set` or `*`
      }
      const bool has_value = text_.kind(text_.next(key)) == colon;
      if (is_word(text_.kind(key)) || text_.kind(key) == string) {
        visit(key, has_value ? text_.next(text_.next(key)) : key);
      }
      while (first < close && text_.kind(first) != comma) {
        first = text_.next(extents_.closer(first));
      }
      first = text_.next(first);
    }
  }

  void read_require(TokenId callee) {
    const TokenId argument = sole_argument(callee);
    if (argument == kNone) return;
    Foreign target{value_of(argument), "*"};
    link(argument, {target.specifier, ""});
    TokenId last = text_.next(argument);
    if (property_after(last) != kNone) {
      last = property_after(last);
      target.name = text_.text(last);
      link(last, target);
    }
    if (text_.kind(text_.previous(callee)) != assign || extents_.expression_end(callee) != last) {
      return;
    }
    const TokenId holder = text_.previous(text_.previous(callee));
    if (text_.text(holder) == "exports") found_.exports_all_of.push_back(target.specifier);
    if (text_.kind(text_.previous(holder)) == dot) return link(holder, target);
    if (text_.kind(holder) != close_brace) return import_as(holder, target);
    if (target.name != "*") return;
    for_each_entry(extents_.opener(holder), [&](TokenId key, TokenId value) {
      link(key, {target.specifier, value_of(key)});
      import_as(value, {target.specifier, value_of(key)});
    });
  }

  // `exports.name = value`, and `module.exports = value`.
  void read_commonjs_export(TokenId exports) {
    const TokenId property = property_after(exports);
    const TokenId target = property != kNone ? property : exports;
    if (text_.kind(text_.next(target)) != assign) return;
    const TokenId value = text_.next(text_.next(target));
    found_.exports[property != kNone ? text_.text(property) : "*"] = lone_name(value, target);
    if (property != kNone || text_.kind(value) != open_brace) return;
    for_each_entry(value, [&](TokenId key, TokenId held) {
      found_.exports[value_of(key)] = lone_name(held, key);
    });
  }

  // `export const x`, and the members of whatever `module.exports` is.
  void export_definitions() {
    const auto whole = found_.exports.find("*");
    const DefinitionId object =
        whole != found_.exports.end() ? text_.definition_at(whole->second) : kNone;
    for (const DefinitionId id : text_.in_order) {
      const Definition& definition = text_.definitions[id];
      const bool is_member =
          definition.shape == Shape::object_member || definition.shape == Shape::assignment;
      if (is_member ? object != kNone && definition.parent == object
                    : (definition.flags & kExported) != 0 && is_in_export(id)) {
        found_.exports.emplace(definition.name, definition.token);
      }
    }
  }

  bool is_in_export(DefinitionId id) const {
    const Extent extent = extents_.of(id);
    const TokenId first = extent.keyword != kNone ? text_.previous(extent.keyword) : extent.first;
    return text_.kind(first) == word_export && text_.kind(text_.next(first)) != word_default;
  }

  const Highlighting& text_;
  Extents extents_;
  ModuleLinks found_;
  std::unordered_map<DefinitionId, Foreign> imported_;
};

}  // namespace

ModuleClause read_module_clause(const Highlighting& text, TokenId keyword) {
  using enum TokenKind;
  ModuleClause clause;
  const bool is_import = text.is_keyword(keyword, word_import);
  if (!is_import && !text.is_keyword(keyword, word_export)) return clause;
  TokenId token = text.next(keyword);
  const auto take = [&] { return std::exchange(token, text.next(token)); };
  const auto pass = [&](TokenKind kind) { return text.kind(token) == kind && take() != kNone; };

  if (is_import && text.kind(token) == string) return {{}, token};
  if (is_import && is_name(text.kind(token))) {
    clause.items.push_back({kNone, take()});
    pass(comma);
  }
  if (text.kind(token) == star) {
    const TokenId all = take();
    clause.items.push_back({all, pass(word_as) ? take() : kNone});
  } else if (pass(open_brace)) {
    while (is_word(text.kind(token)) || text.kind(token) == string) {
      const TokenId word = take();
      clause.items.push_back({word, pass(word_as) ? take() : word});
      pass(comma);
    }
    pass(close_brace);
  }
  if (pass(word_from) && text.kind(token) == string) clause.specifier = token;
  return clause;
}

ModuleLinks find_module_links(const Highlighting& text) { return LinkFinder(text).run(); }

}  // namespace hopstage::highlight
