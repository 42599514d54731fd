// What the solver finds within one file, by token.
#pragma once

#include "schema/links/names.hpp"
#include "schema/links/solver.hpp"

namespace hopstage::links {

class Members {
 public:
  explicit Members(Names& names);

  // The member that a key or an assignment at this token gives a value; null if it is not known.
  const Solver::Member* set_at(TokenId token) const;
  // True if some other token means the member that is defined here.
  bool is_used(TokenId site) const { return is_used_[site]; }

  // Once the members have their definitions.
  void link_uses();

 private:
  struct Use {
    TokenId token;
    TokenId site;
    bool is_certain;
  };

  Names& names_;
  Solver solver_;
  boost::unordered_flat_map<TokenId, const Solver::Member*> by_site_;
  std::vector<Use> uses_;
  std::vector<bool> is_used_;
};

}  // namespace hopstage::links
