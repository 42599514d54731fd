// Keeps the names that a stage adds from the object of a `with`, which may be a proxy that sees
// each name, or claims it. A second `with` answers for them first:
//
//   with (a) b;   becomes   with ([a, SHARED.NAME = NAMES][0]) with (SHARED.NAME) b;
//
// SHARED is the shared runtime, reached with no name.
#pragma once

#include <optional>

#include "stages/instrument/runtime.hpp"

namespace hopstage {

class WithShield {
 public:
  // `names` is an object with no prototype, which has each added name as a property.
  WithShield(const Runtime& runtime, const Template& names) : runtime_(&runtime), names_(&names) {}

  // False for hopc, on whose runtime the form has not been measured.
  bool is_needed() const { return !runtime_->for_hopc(); }
  // Call it once the body has been edited. The fillings are those of `names`.
  void put_in(J2SWith statement, std::initializer_list<Filling> fillings);

 private:
  struct Snippets {
    Snippet names, shared, passing;
  };

  const Runtime* runtime_;
  const Template* names_;
  std::optional<Snippets> snippets_;  // made at the first `with`, as few programs have one
};

}  // namespace hopstage
