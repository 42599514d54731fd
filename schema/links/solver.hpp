// Works out which member each `a.b` means, from the facts of one file or of many. Where two answers
// are possible it gives none.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "schema/base/symbol_table.hpp"
#include "schema/links/facts.hpp"

namespace hopstage::links {

class Solver {
 public:
  struct File {
    const Facts* facts;
    std::vector<FileId> imports;  // the file that each means, or kNone; missing ones mean none
  };

  struct Member {
    FileId file;  // of the site that defines it
    const Site* site;
    std::uint32_t owner_node;   // in the file of its object
    bool has_one_value = true;  // every site gives it the same, or is a placeholder
    bool is_reassigned = false;
  };

  struct Found {
    const Member* member = nullptr;
    bool is_certain = false;  // false if an heir of its object may have its own
  };

  explicit Solver(std::vector<File> files);

  // The member that a site defines or assigns; null if that is not known.
  const Member* member_of(FileId file, std::size_t site) const;
  // For a term of Op::member.
  Found find(FileId file, TermId term);
  // Where a variable, a member or a module is defined, past any imports and exports.
  FileToken origin(FileId file, TermId term);

 private:
  // An object of some file, or its prototype together with its instances.
  using Side = std::uint32_t;
  static constexpr Side kUnknownSide = kNone;
  static constexpr Side kNoValue = kNone - 1;

  enum class Role : std::uint8_t { itself, instance, or_heir };
  enum class Wrap : std::uint8_t { none, promise, list };
  struct Value {
    bool is_object() const { return side < kNoValue && wrap == Wrap::none; }
    Side side = kUnknownSide;
    Role role = Role::itself;
    Wrap wrap = Wrap::none;
  };
  struct Memo {
    Value value;
    std::uint32_t round = 0;
  };
  struct Held {
    FileId file;
    TermId value;
    std::uint32_t earlier;  // in `held_`
  };
  struct Entry : Member {
    Side side;
    std::uint32_t last_held = kNone;
    Memo memo;
  };
  struct Source {
    FileId file;
    const Spread* spread;
    std::uint32_t earlier;  // in `sources_`
  };
  struct SideInfo {
    FileId file;
    Side parent = kNoValue;
    bool may_extend_anything = false;
    bool has_members = false;
    std::uint32_t last_source = kNone;
    FileToken replaced_at;
  };
  struct FileState {
    Side first_side;
    std::vector<Memo> memos;            // by term
    std::vector<std::uint32_t> placed;  // by site: its entry
  };
  // What a search for a member gives, besides an entry.
  static constexpr std::uint32_t kAbsent = kNone;
  static constexpr std::uint32_t kUnsure = kNone - 1;

  class Step;

  const Facts& facts(FileId file) const { return *files_[file].facts; }
  const Object& object_of(Side side) const;
  Side namespace_of(FileId file) const { return states_[file].first_side + 2 * kNamespace; }
  bool is_namespace(Side side) const { return side == namespace_of(sides_[side].file); }
  FileId file_imported(FileId file, const Term& term) const;
  std::uint32_t number_of(std::string_view name);
  static std::uint64_t key_of(std::uint32_t holder, std::uint32_t name) {
    return std::uint64_t{holder} << 32U | name;
  }

  // In placing.cpp.
  void next_round();
  void place_replacements();
  void place_sites(Rank lowest, Rank highest);
  void place(FileId file, std::size_t index);
  bool may_define(const Site& site, Value owner, std::uint32_t inherited) const;
  void place_spreads();
  void place_inheritances();
  bool is_outside(FileId file, TermId term) const;
  void note_overrides();

  Value value(FileId file, TermId term);
  Value evaluate(FileId file, const Term& term);
  Value result_of(Value function, Value receiver);
  Value value_of(Entry& entry);
  static Value join(Value a, Value b);
  std::uint32_t search(Side side, std::uint32_t name);
  std::uint32_t search_own(Side side, std::uint32_t name);
  std::uint32_t search_sources(Side side, std::uint32_t name, std::uint32_t own);
  bool is_overridden(Value owner, std::uint32_t name) const;
  // An entry, or kAbsent, and whether it is certain.
  std::pair<std::uint32_t, bool> search(FileId file, const Term& term);
  bool means_whole_export(FileId file, const Term& term);
  FileToken origin_of(const Member& member);
  FileToken passed_on(bool is_alias, FileId file, TermId value, TokenId token);
  FileToken origin_of_whole(FileId file);

  std::vector<File> files_;
  std::vector<FileState> states_;
  std::vector<SideInfo> sides_;
  std::deque<Entry> entries_;
  std::vector<Held> held_;
  std::vector<Source> sources_;
  SymbolTable names_;
  std::uint32_t default_;
  // The keys of these are a side and a name.
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> members_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> found_in_sources_;
  boost::unordered_flat_set<std::uint64_t> overridden_;
  // By a file and a name: the class that has it and may extend anything; kNone for several.
  boost::unordered_flat_map<std::uint64_t, Side> overridden_anywhere_;
  std::uint32_t round_ = 1;  // memos of earlier rounds lack what has been placed since
  int depth_ = 0;
  std::size_t searches_left_ = 0;  // among spreads, which could otherwise take quadratic time
};

}  // namespace hopstage::links
