#include "schema/links/members.hpp"

#include <algorithm>

namespace hopstage::links {

Members::Members(Names& names)
    : names_(names), solver_({{names.text.facts.get()}}), is_used_(names.text.ranges.size()) {
  const Facts& facts = *names.text.facts;
  by_site_.reserve(facts.sites.size());
  for (std::size_t index = 0; index < facts.sites.size(); ++index) {
    const Solver::Member* member = solver_.member_of(0, index);
    if (member != nullptr) by_site_.emplace(facts.sites[index].token, member);
  }
  for (TermId term = 0; term < facts.terms.size(); ++term) {
    const TokenId token = facts.terms[term].token;
    if (facts.terms[term].op != Op::member || token == kNone) continue;
    const auto [member, is_certain] = solver_.find(0, term);
    if (member == nullptr || member->site->token == token) continue;
    uses_.push_back({token, member->site->token, is_certain});
    is_used_[member->site->token] = true;
  }
}

const Solver::Member* Members::set_at(TokenId token) const {
  const auto found = by_site_.find(token);
  return found != by_site_.end() ? found->second : nullptr;
}

void Members::link_uses() {
  Annotated& text = names_.text;
  for (const auto [token, site, is_certain] : uses_) {
    const DefinitionId definition = text.definition_at(site);
    if (definition == kNone || text.definition_at(token) != kNone) continue;
    if (is_certain && is_word(text.kind(token))) {
      names_.link(token, definition);
    } else {
      text.likely.push_back({token, definition});
    }
  }
  std::ranges::sort(text.likely, {}, &Likely::token);
  for (const auto& [token, member] : by_site_) {
    const DefinitionId id = text.definition_at(member->site->token);
    if (id == kNone || text.definitions[id].token != member->site->token) continue;
    if (member->is_reassigned) text.definitions[id].flags |= kReassigned;
  }
}

}  // namespace hopstage::links
