// The members of classes, objects and prototypes, and which uses of a property certainly mean one.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "schema/base/symbol_table.hpp"
#include "schema/links/names.hpp"

namespace hopstage::links {

// An object whose members are known.
struct Owner {
  static constexpr DefinitionId kExports = kNone - 1;  // CommonJS's, which nothing declares

  explicit operator bool() const { return definition != kNone; }

  DefinitionId definition = kNone;
  bool instance = false;  // its prototype and instances, not the thing itself
  bool open = true;       // assigning to it may define a member
};

class Members {
 public:
  explicit Members(Names& names);

  // Defines the name at `token`, or links it if the owner has it already, and then gives kNone.
  DefinitionId add(Owner owner, TokenId token, Aspect kind, Shape shape);
  // The object that the expression ending at `token` certainly is, such as `C.prototype`.
  Owner owner_at(TokenId token, int steps_left = 6) const;
  // The same for the object before the dot of a property.
  Owner owner_before(TokenId property, int steps_left = 6) const;

  void note_this(TokenId token, Owner owner) { this_at_[token] = owner; }
  void note_write(TokenId property) { writes_.push_back(property); }
  // Its members may replace those of some other owner.
  void note_heir(DefinitionId definition) { heirs_.push_back(definition); }

  // Once every member is known.
  void link_uses();

 private:
  // An owner and a name, in one number.
  std::uint64_t key_of(Owner owner, TokenId name) const;

  DefinitionId find(Owner owner, TokenId name) const;
  Owner owner_of(DefinitionId definition) const;

  Names& names_;
  const Annotated& text_;
  boost::unordered_flat_map<std::uint64_t, DefinitionId> members_;
  mutable SymbolTable spellings_;
  std::vector<bool> has_members_;
  boost::unordered_flat_map<DefinitionId, Owner> stands_for_;
  boost::unordered_flat_map<TokenId, Owner> this_at_;
  std::vector<TokenId> writes_;
  std::vector<DefinitionId> heirs_;
};

}  // namespace hopstage::links
