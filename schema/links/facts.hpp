// What a file's code says about its values, in a form that needs no tree. One solver reads the
// facts of a single file or of a whole project.
#pragma once

#include <deque>

#include "schema/links/annotated.hpp"

namespace hopstage::links {

using TermId = std::uint32_t;
using ObjectId = std::uint32_t;

// Every file starts with these.
inline constexpr TermId kUnknown = 0;
inline constexpr TermId kNothing = 1;      // null, undefined, or not assigned yet
inline constexpr TermId kOutside = 2;      // a global, or something that it holds
inline constexpr ObjectId kNamespace = 0;  // what `import * as` gives

enum class Op : std::uint8_t {
  unknown,
  nothing,
  object,     // number `a`
  variable,   // holds `a`, and is declared at `token`
  member,     // `a.name`, written at `token`
  prototype,  // `a.prototype`
  made,       // `new a`
  or_heir,    // `a`, or anything that inherits from it, as `this` is
  parent,     // what `a` inherits from
  call,       // `a()`, with `b` as `this`
  promise,    // of `a`
  awaited,
  list,  // of `a`
  element,
  either,    // `a` or `b`
  or_else,   // `a` if it is known, and otherwise `b`
  required,  // import number `a`
  imported,
};

// An expression, as far as it matters to links.
struct Term {
  Op op;
  TermId a = kUnknown;
  TermId b = kUnknown;
  TokenId token = kNone;
  std::string_view name;
  bool is_alias = false;  // of a variable: it only names what another file defines
};

// A function, a class or an object literal. It stands for all that its text ever makes.
struct Object {
  std::uint32_t node = kNone;
  bool is_function = false;
  bool returns_this = false;
  TermId result = kNothing;  // what else it returns
};

// Of the sites that give an object one member, the first in this order is its definition.
enum class Rank : std::uint8_t {
  declared,     // in a class, a literal or an `export`
  assigned,     // C.m = value
  constructed,  // this.x = value, in a constructor
  added,        // the same in a method
  placeholder,  // exports.x = void 0
  written,      // defines nothing: x.n++
};

// A place that gives a member a value.
struct Site {
  TermId owner;
  std::string_view name;
  TokenId token;
  TermId value;
  Rank rank;
  bool is_alias = false;   // it only passes on its value's definition, as an export does
  bool is_effect = false;  // data: it defines nothing unless the owner is a function
  bool is_accessor = false;
  std::uint32_t depth = 0;  // in functions; of two assignments, the outer is the definition
};

// The owner has the members of `source` too.
struct Spread {
  TermId owner;
  TermId source;
  TokenId token;  // it replaces members that stand before; 0 for `export *`, which replaces none
};

struct Inheritance {
  TermId heir;
  TermId parent;
};

// `C.prototype = value`, which discards the members that stand before it.
struct Replacement {
  TermId prototype;
  TokenId token;
};

// Names view the annotated source, or `names`.
struct Facts {
  std::vector<Term> terms{{Op::unknown}, {Op::nothing}, {Op::unknown}};
  std::vector<Object> objects{{}};
  std::vector<Site> sites;
  std::vector<Spread> spreads;
  std::vector<Inheritance> inheritances;
  std::vector<Replacement> replacements;
  bool is_module = false;
  TermId exports = kUnknown;       // what `require` gives
  TermId whole_export = kUnknown;  // the value of its one `module.exports = value`
  TokenId whole_export_at = kNone;
  std::deque<std::string> names;

  TermId add(Term term) {
    terms.push_back(term);
    return terms.size() - 1;
  }
};

}  // namespace hopstage::links
