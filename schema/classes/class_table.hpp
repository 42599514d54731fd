// The node classes of one release of hopc, or of the written tree for it, as data.
#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/value.hpp"
#include "schema/classes/class_names.hpp"

namespace hopstage {

// The names that any release we know uses. `-` becomes `_`, and a C++ keyword gets a final `_`.
// Field::thisargs and Field::usage also reach 3.3's `thisarg` and `_usage`.
#define HOPSTAGE_ENUMERATOR(identifier, name) identifier,
enum class Class : std::uint8_t { HOPSTAGE_CLASSES(HOPSTAGE_ENUMERATOR) Unknown };
enum class Field : std::uint8_t { HOPSTAGE_FIELDS(HOPSTAGE_ENUMERATOR) Unknown };
#undef HOPSTAGE_ENUMERATOR

std::string_view name_of(Class known);
std::string_view name_of(Field known);
Field field_named(std::string_view name);  // Unknown if no release has it

enum class Release : std::uint8_t { hopc_3_3, hopc_3_7 };
std::string_view name_of(Release release);  // "3.3" or "3.7"

// The program as its author wrote it, or as hopc's parser rewrote it. See docs/tree.md.
enum class TreeKind : std::uint8_t { written, hopc };
std::string_view name_of(TreeKind tree);  // "written" or "hopc"

// Every Program starts with these symbols: the tables' defaults, and what the parser and the
// verifier need for any program.
inline constexpr std::array<std::string_view, 21> kKnownSymbols = {
    "unknown", "any",    "local",       "var",    "normal",    "this",  "direct",
    "heap",    "scheme", "in",          "plain",  "undefined", "param", "let",
    "array",   "using",  "await-using", "strict", "hopscript", "super", "?."};

consteval Value known_symbol(std::string_view name) {
  std::uint32_t number = 0;
  while (kKnownSymbols.at(number) != name) ++number;
  return {Kind::symbol, number};
}

enum class Role : std::uint8_t {
  plain,  // values, and references to nodes that live elsewhere
  child,
  owned,  // a child that hopc's own walker skips
};

// A field as hopc describes it.
struct FieldDeclaration {
  std::string name;
  std::string type;
  bool has_default = false;
  std::vector<std::string> info;
};

struct ClassDeclaration {
  std::string name;
  std::string super;
  std::vector<FieldDeclaration> fields;  // its own only
};

struct FieldInfo {
  std::string_view name;
  std::string_view type;
  std::string_view owner;  // the class that declares it
  Field known = Field::Unknown;
  Role role = Role::plain;
  bool has_default = false;
  bool sent_in_tree = true;  // the URL dialect writes it
  bool sent_as_key = false;  // the URL dialect writes a declaration here as its key
  Value default_value;       // unset if there is none, or if hopc computes it
};

struct ClassInfo {
  static constexpr std::uint8_t kNoSlot = 0xFF;
  static constexpr std::size_t kMostFields = 64;

  bool is(Class ancestor) const { return ancestry[static_cast<std::size_t>(ancestor)]; }
  std::uint8_t slot_of(Field field) const { return slots[static_cast<std::size_t>(field)]; }
  std::uint8_t slot_named(std::string_view field_name) const;

  std::string_view name;
  std::uint32_t index = 0;      // in its table
  Class kind = Class::Unknown;  // itself, or else its nearest ancestor that we know
  const ClassInfo* parent = nullptr;
  std::vector<FieldInfo> fields;           // one per slot, the root class's first
  std::vector<std::uint8_t> walked_slots;  // children, in the order of the walk
  std::bitset<static_cast<std::size_t>(Class::Unknown) + 1> ancestry;
  std::array<std::uint8_t, static_cast<std::size_t>(Field::Unknown) + 1> slots{};
};

class ClassTable {
 public:
  static constexpr std::size_t kMostClasses = 1024;

  static const std::shared_ptr<const ClassTable>& of(Release release);
  // The `classes` member that hopc sends for a release, byte for byte.
  static std::string_view text_of(Release release);
  // From the `classes` member of a graph request. Raises `bad-class-table`.
  static std::shared_ptr<const ClassTable> parse(std::string_view json);

  // The classes of the written tree for a release. hopc's classes keep their numbers in it.
  static std::shared_ptr<const ClassTable> written(const std::shared_ptr<const ClassTable>& hopc);
  static std::vector<ClassDeclaration> read_declarations(std::string_view json);

  explicit ClassTable(std::vector<ClassDeclaration> declarations,
                      std::shared_ptr<const ClassTable> hopc = nullptr);
  ClassTable(const ClassTable&) = delete;
  ClassTable& operator=(const ClassTable&) = delete;

  // The release whose spellings this table follows; a future one counts as 3.7.
  Release release() const { return release_; }
  TreeKind tree() const { return hopc_ ? TreeKind::written : TreeKind::hopc; }
  // The table that a written one was made from; null for one of hopc's own.
  const std::shared_ptr<const ClassTable>& hopc() const { return hopc_; }
  const std::vector<ClassInfo>& classes() const { return classes_; }
  const std::vector<ClassDeclaration>& declarations() const { return declarations_; }
  const ClassInfo* find(Class known) const { return known_[static_cast<std::size_t>(known)]; }
  const ClassInfo* find(std::string_view name) const;
  // In the form that parse reads.
  std::string to_json() const;

  // What some code has worked out from the classes alone: `Facts(*this)`, made on first use.
  template <class Facts>
  const Facts& derived() const {
    static const std::size_t index = derived_count_++;
    Derived& kept = derived_.at(index);
    std::call_once(kept.once, [&] { kept.facts = std::make_shared<Facts>(*this); });
    return *static_cast<const Facts*>(kept.facts.get());
  }

 private:
  struct Derived {
    std::once_flag once;
    std::shared_ptr<const void> facts;
  };

  void resolve(ClassInfo& info);

  static inline std::atomic<std::size_t> derived_count_;
  mutable std::array<Derived, 8> derived_;
  std::shared_ptr<const ClassTable> hopc_;
  std::vector<ClassDeclaration> declarations_;
  std::vector<ClassInfo> classes_;
  std::vector<const ClassInfo*> by_name_;  // sorted
  std::array<const ClassInfo*, static_cast<std::size_t>(Class::Unknown) + 1> known_{};
  Release release_ = Release::hopc_3_7;
};

}  // namespace hopstage
