// Most fields of most nodes hold what is usual, so code that reads all of them skips those.
#pragma once

#include "schema/base/bytes.hpp"
#include "schema/base/value.hpp"

namespace hopstage {

// One bit for each slot that differs. It reads both rows up to a multiple of eight slots.
inline std::uint64_t differing_slots(const Value* slots, const Value* usual, std::size_t count) {
  std::uint64_t same = 0;
  for (std::size_t slot = 0; slot < count; slot += 8) {
    const auto four = [&](std::size_t from) {
      return simde_mm_cmpeq_epi32(wire::load16(slots + from), wire::load16(usual + from));
    };
    const simde__m128i eight = simde_mm_packs_epi32(four(slot), four(slot + 4));
    same |= std::uint64_t{simde_mm_movemask_epi8(simde_mm_packs_epi16(eight, eight)) & 0xFFU}
            << slot;
  }
  return count == 0 ? 0 : ~same & (~std::uint64_t{0} >> (64 - count));
}

}  // namespace hopstage
