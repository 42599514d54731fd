// The solver's first job: to give each object its members and its parent.

#include <tuple>

#include "schema/links/solver.hpp"

namespace hopstage::links {
namespace {

constexpr int kLongestLineage = 32;

}  // namespace

// Finding an owner may need members that were assigned further down, or in a later file. So what
// cannot be placed is tried again.
Solver::Solver(std::vector<File> files) : files_(std::move(files)), default_(number_of("default")) {
  constexpr std::size_t kSearchesPerTerm = 2000;
  std::size_t sites = 0;
  for (FileId file = 0; file < files_.size(); ++file) {
    states_.push_back({static_cast<Side>(sides_.size()),
                       std::vector<Memo>(facts(file).terms.size()),
                       std::vector<std::uint32_t>(facts(file).sites.size(), kAbsent)});
    sides_.resize(sides_.size() + 2 * facts(file).objects.size(), {file});
    searches_left_ += kSearchesPerTerm * facts(file).terms.size();
    sites += facts(file).sites.size();
  }
  members_.reserve(sites);
  names_.reserve(sites);
  place_replacements();
  place_sites(Rank::declared, Rank::assigned);
  place_spreads();
  place_sites(Rank::declared, Rank::assigned);
  place_inheritances();
  place_sites(Rank::constructed, Rank::constructed);
  place_sites(Rank::declared, Rank::placeholder);
  place_sites(Rank::declared, Rank::written);
  note_overrides();
}

void Solver::next_round() {
  ++round_;
  found_in_sources_.clear();
}

void Solver::place_replacements() {
  for (FileId file = 0; file < files_.size(); ++file) {
    for (const auto [prototype, token] : facts(file).replacements) {
      const Value replaced = value(file, prototype);
      if (replaced.is_object()) sides_[replaced.side].replaced_at = {file, token};
    }
  }
  next_round();
}

void Solver::place_sites(Rank lowest, Rank highest) {
  for (FileId file = 0; file < files_.size(); ++file) {
    const std::vector<Site>& sites = facts(file).sites;
    for (std::size_t index = 0; index < sites.size(); ++index) {
      const bool is_due = sites[index].rank >= lowest && sites[index].rank <= highest;
      if (is_due && states_[file].placed[index] == kAbsent) place(file, index);
    }
  }
  next_round();
}

bool Solver::may_define(const Site& site, Value owner, std::uint32_t inherited) const {
  const bool meets_accessor = inherited < kUnsure && entries_[inherited].site->is_accessor;
  switch (site.rank) {
    case Rank::declared:
    case Rank::placeholder:
      return owner.role == Role::itself || site.is_alias;
    case Rank::assigned:
      if (owner.role != Role::itself) return site.is_alias;
      return !site.is_effect || object_of(owner.side).is_function;
    case Rank::constructed:
      return !meets_accessor;
    case Rank::added:
      return inherited == kAbsent;
    default:
      return false;
  }
}

void Solver::place(FileId file, std::size_t index) {
  const Site& site = facts(file).sites[index];
  const Value owner = value(file, site.owner);
  if (!owner.is_object() || site.token == kNone) return;
  const FileToken replaced = sides_[owner.side].replaced_at;
  if (owner.role == Role::itself && replaced.file == file && site.token < replaced.token) return;
  const std::uint32_t name = number_of(site.name);
  const auto own = members_.find(key_of(owner.side, name));
  std::uint32_t found = own != members_.end() ? own->second : kAbsent;
  const std::uint32_t inherited =
      found == kAbsent && site.rank > Rank::declared ? search(owner.side, name) : kAbsent;
  const bool defines = may_define(site, owner, inherited);
  if (found == kAbsent && defines) {
    found = members_[key_of(owner.side, name)] = entries_.size();
    entries_.push_back({{file, &site, object_of(owner.side).node}, owner.side});
    sides_[owner.side].has_members = true;
  } else if (found == kAbsent) {
    if (inherited >= kUnsure) return;
    found = inherited;
  }
  states_[file].placed[index] = found;

  Entry& entry = entries_[found];
  const Site& first = *entry.site;
  if (&first != &site && site.rank != Rank::placeholder) {
    if (first.rank != Rank::placeholder) {
      entry.has_one_value &= entry.file == file && first.value == site.value;
      entry.is_reassigned |= site.rank != Rank::declared;
    }
    // Of two in one literal, or in one `Object.assign`, the later stays.
    const bool replaces = site.rank == Rank::declared && !site.is_accessor;
    if (defines &&
        (std::tie(site.rank, site.depth) < std::tie(first.rank, first.depth) || replaces)) {
      entry.file = file;
      entry.site = &site;
    }
  }
  if (first.is_accessor && site.rank > Rank::declared && &first != &site) return;
  held_.push_back({file, site.value, std::exchange(entry.last_held, held_.size())});
}

void Solver::place_spreads() {
  for (FileId file = 0; file < files_.size(); ++file) {
    for (const Spread& spread : facts(file).spreads) {
      const Value owner = value(file, spread.owner);
      if (!owner.is_object() || owner.role != Role::itself) continue;
      sources_.push_back(
          {file, &spread, std::exchange(sides_[owner.side].last_source, sources_.size())});
    }
  }
  next_round();
}

// A global or an import is none of this file's classes.
bool Solver::is_outside(FileId file, TermId term) const {
  for (int steps = 0; steps < kLongestLineage; ++steps) {
    const Op op = facts(file).terms[term].op;
    if (op != Op::member && op != Op::prototype && op != Op::variable && op != Op::made) {
      return term == kOutside || op == Op::required || op == Op::imported;
    }
    term = facts(file).terms[term].a;
  }
  return false;
}

void Solver::place_inheritances() {
  for (FileId file = 0; file < files_.size(); ++file) {
    for (const Inheritance& inheritance : facts(file).inheritances) {
      const Value heir = value(file, inheritance.heir);
      const Value parent = value(file, inheritance.parent);
      if (!heir.is_object() || heir.role != Role::itself || parent.side == heir.side) continue;
      SideInfo& side = sides_[heir.side];
      if (side.parent < kNoValue) continue;
      side.parent = parent.wrap == Wrap::none ? parent.side : kUnknownSide;
      side.may_extend_anything =
          side.parent == kUnknownSide && !is_outside(file, inheritance.parent);
    }
  }
  next_round();
}

// Only heirs in the same file count, so a file has the same links alone as in a project.
void Solver::note_overrides() {
  for (const auto& [key, found] : members_) {
    const Entry& entry = entries_[found];
    const FileId file = sides_[entry.side].file;
    const auto name = static_cast<std::uint32_t>(key);
    if (entry.site->rank > Rank::assigned) continue;
    Side side = entry.side;
    for (int steps = 0; steps < kLongestLineage; ++steps) {
      if (sides_[side].may_extend_anything) {
        const auto [heir, is_new] = overridden_anywhere_.emplace(key_of(file, name), entry.side);
        if (!is_new) heir->second = kNone;
      }
      side = sides_[side].parent;
      if (side >= kNoValue || sides_[side].file != file) break;
      overridden_.insert(key_of(side, name));
    }
  }
}

}  // namespace hopstage::links
