// The solver's second job: the values of terms, and the search for members.

#include "schema/links/solver.hpp"

#include <algorithm>

namespace hopstage::links {

// One level of the solver's recursion. What lies too deep is unknown.
class Solver::Step {
 public:
  explicit Step(Solver& solver) : depth_(solver.depth_) { ++depth_; }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() { --depth_; }
  bool is_too_deep() const { return depth_ > kDeepest; }

 private:
  static constexpr int kDeepest = 120;
  int& depth_;
};

const Object& Solver::object_of(Side side) const {
  const FileId file = sides_[side].file;
  return facts(file).objects[(side - states_[file].first_side) / 2];
}

FileId Solver::file_imported(FileId file, const Term& term) const {
  return term.a < files_[file].imports.size() ? files_[file].imports[term.a] : kNone;
}

std::uint32_t Solver::number_of(std::string_view name) {
  return names_.try_emplace(name, names_.size()).first->second;
}

const Solver::Member* Solver::member_of(FileId file, std::size_t site) const {
  const std::uint32_t found = states_[file].placed[site];
  return found != kAbsent ? &entries_[found] : nullptr;
}

Solver::Value Solver::join(Value a, Value b) {
  if (a.side == kNoValue) return b;
  if (b.side == kNoValue) return a;
  if (a.side != b.side || a.wrap != b.wrap) return {};
  return {a.side, std::max(a.role, b.role), a.wrap};
}

// A term that depends on itself is unknown.
Solver::Value Solver::value(FileId file, TermId term) {
  Memo& memo = states_[file].memos[term];
  if (memo.round == round_) return memo.value;
  const Step step(*this);
  if (step.is_too_deep()) return {};
  memo = {{}, round_};
  return memo.value = evaluate(file, facts(file).terms[term]);
}

Solver::Value Solver::value_of(Entry& entry) {
  if (entry.memo.round == round_) return entry.memo.value;
  entry.memo = {{}, round_};
  Value all{kNoValue};
  for (auto at = entry.last_held; at != kNone && all.side != kUnknownSide; at = held_[at].earlier) {
    all = join(all, value(held_[at].file, held_[at].value));
  }
  // Code that we cannot follow must set it.
  return entry.memo.value = all.side == kNoValue ? Value() : all;
}

Solver::Value Solver::result_of(Value function, Value receiver) {
  if (!function.is_object() || function.side % 2 != 0 || !object_of(function.side).is_function)
    return {};
  const Object& object = object_of(function.side);
  const Value result = value(sides_[function.side].file, object.result);
  return object.returns_this ? join(result, receiver) : result;
}

Solver::Value Solver::evaluate(FileId file, const Term& term) {
  switch (term.op) {
    case Op::unknown:
      return {};
    case Op::nothing:
      return {kNoValue};
    case Op::object:
      return {states_[file].first_side + 2 * term.a};
    case Op::required:
    case Op::imported: {
      const FileId other = file_imported(file, term);
      if (other == kNone) return {};
      if (term.op == Op::imported || facts(other).is_module) return {namespace_of(other)};
      return value(other, facts(other).exports);
    }
    case Op::member: {
      const auto [found, is_certain] = search(file, term);
      if (is_certain) return value_of(entries_[found]);
      if (!means_whole_export(file, term)) return {};
      const FileId other = sides_[value(file, term.a).side].file;
      return value(other, facts(other).exports);
    }
    default:
      break;
  }
  Value a = value(file, term.a);
  const auto unwrapped = [&](Wrap wrap) {
    return a.wrap == wrap ? Value{a.side, a.role} : Value();
  };
  const auto wrapped = [&](Wrap wrap) {
    return a.is_object() ? Value{a.side, a.role, wrap} : Value();
  };
  const bool is_function = a.is_object() && a.side % 2 == 0 && object_of(a.side).is_function;
  switch (term.op) {
    case Op::prototype:
      return is_function ? Value{a.side + 1, a.role} : Value();
    case Op::made: {
      if (!is_function) return {};
      const Value made{a.side + 1, std::max(a.role, Role::instance)};
      return join(made, result_of(a, made));
    }
    case Op::or_heir:
      return a.is_object() ? Value{a.side, Role::or_heir} : Value();
    case Op::parent:
      return a.is_object() && sides_[a.side].parent < kNoValue
                 ? Value{sides_[a.side].parent, Role::instance}
                 : Value();
    case Op::call: {
      const Value result = result_of(a, value(file, term.b));
      return result.side == kNoValue ? Value() : result;
    }
    case Op::promise:
      return a.wrap == Wrap::promise ? a : wrapped(Wrap::promise);
    case Op::awaited:
      return a.wrap == Wrap::promise ? unwrapped(Wrap::promise) : a;
    case Op::list:
      return wrapped(Wrap::list);
    case Op::element:
      return unwrapped(Wrap::list);
    case Op::either:
      return join(a, value(file, term.b));
    case Op::or_else:
      return a.side < kNoValue ? a : value(file, term.b);
    default:
      return a;
  }
}

std::uint32_t Solver::search(Side side, std::uint32_t name) {
  const Step step(*this);
  if (side == kNoValue) return kAbsent;
  if (side == kUnknownSide || step.is_too_deep()) return kUnsure;
  const std::uint32_t found = search_own(side, name);
  return found != kAbsent ? found : search(sides_[side].parent, name);
}

std::uint32_t Solver::search_own(Side side, std::uint32_t name) {
  const FileId file = sides_[side].file;
  if (is_namespace(side) && !facts(file).is_module) {
    const Value exports = value(file, facts(file).exports);
    const Step step(*this);
    return exports.is_object() && !step.is_too_deep() ? search_own(exports.side, name) : kUnsure;
  }
  const auto own = sides_[side].has_members ? members_.find(key_of(side, name)) : members_.end();
  const std::uint32_t found = own != members_.end() ? own->second : kAbsent;
  if (sides_[side].last_source == kNone) return found;
  const auto [memo, is_new] = found_in_sources_.emplace(key_of(side, name), found);
  if (!is_new) return memo->second;
  const std::uint32_t result = search_sources(side, name, found);
  return found_in_sources_[key_of(side, name)] = result;
}

// The last spread that has the name gives it, so an unknown one hides all that came before. Two
// `export *` that give different things for a name give nothing.
std::uint32_t Solver::search_sources(Side side, std::uint32_t name, std::uint32_t own) {
  const Step step(*this);
  const Site* own_site = own != kAbsent ? entries_[own].site : nullptr;
  std::uint32_t starred = kAbsent;
  for (auto at = sides_[side].last_source; at != kNone; at = sources_[at].earlier) {
    if (searches_left_ == 0 || step.is_too_deep()) return kUnsure;
    --searches_left_;
    const Spread& spread = *sources_[at].spread;
    const bool is_star = spread.token == 0;
    const bool own_stays = own_site != nullptr && own_site->rank != Rank::placeholder &&
                           (own_site->rank != Rank::declared || own_site->token > spread.token);
    if (own_stays || (is_star && name == default_)) continue;
    const Value source = value(sources_[at].file, spread.source);
    if (source.side == kNoValue) continue;
    // A spread copies no methods of a class.
    const std::uint32_t found =
        source.is_object() && source.role == Role::itself ? search_own(source.side, name) : kUnsure;
    if (found == kAbsent || (is_star && found == kUnsure)) continue;
    if (!is_star) return starred == kAbsent ? found : kUnsure;
    if (starred != kAbsent && origin_of(entries_[found]) != origin_of(entries_[starred]))
      return kUnsure;
    starred = found;
  }
  return starred != kAbsent ? starred : own;
}

bool Solver::is_overridden(Value owner, std::uint32_t name) const {
  if (owner.role != Role::or_heir) return false;
  const auto heir = overridden_anywhere_.find(key_of(sides_[owner.side].file, name));
  return overridden_.contains(key_of(owner.side, name)) ||
         (heir != overridden_anywhere_.end() && heir->second != owner.side);
}

Solver::Found Solver::find(FileId file, TermId term) {
  const auto [found, is_certain] = search(file, facts(file).terms[term]);
  return {found != kAbsent ? &entries_[found] : nullptr, is_certain};
}

std::pair<std::uint32_t, bool> Solver::search(FileId file, const Term& term) {
  const Value owner = value(file, term.a);
  const auto name = owner.is_object() ? names_.find(term.name) : names_.end();
  const std::uint32_t found = name != names_.end() ? search(owner.side, name->second) : kAbsent;
  if (found >= kUnsure) return {kAbsent, false};
  return {found, !is_overridden(owner, name->second)};
}

// The `default` of a CommonJS file that sets none.
bool Solver::means_whole_export(FileId file, const Term& term) {
  const Value owner = value(file, term.a);
  return term.name == "default" && owner.is_object() && is_namespace(owner.side) &&
         !facts(sides_[owner.side].file).is_module;
}

FileToken Solver::passed_on(bool is_alias, FileId file, TermId value, TokenId token) {
  const FileToken further = is_alias ? origin(file, value) : FileToken();
  return further.file != kNone || token == kNone ? further : FileToken{file, token};
}

FileToken Solver::origin_of(const Member& member) {
  const Site& site = *member.site;
  return passed_on(site.is_alias && member.has_one_value, member.file, site.value, site.token);
}

FileToken Solver::origin_of_whole(FileId file) {
  const FileToken further = origin(file, facts(file).whole_export);
  return further.file != kNone ? further : FileToken{file, facts(file).whole_export_at};
}

FileToken Solver::origin(FileId file, TermId id) {
  const Step step(*this);
  if (step.is_too_deep()) return {};
  const Term& term = facts(file).terms[id];
  switch (term.op) {
    case Op::variable:
      return passed_on(term.is_alias, file, term.a, term.token);
    case Op::awaited:
      return facts(file).terms[term.a].op == Op::promise ? origin(file, facts(file).terms[term.a].a)
                                                         : FileToken();
    case Op::required:
    case Op::imported: {
      const FileId other = file_imported(file, term);
      return term.op == Op::imported || other == kNone ? FileToken{other} : origin_of_whole(other);
    }
    case Op::member: {
      const auto [member, is_certain] = find(file, id);
      if (is_certain) return origin_of(*member);
      return means_whole_export(file, term) ? origin_of_whole(sides_[value(file, term.a).side].file)
                                            : FileToken();
    }
    default:
      return {};
  }
}

}  // namespace hopstage::links
