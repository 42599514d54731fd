// The way from a byte offset to a token's number, in constant time.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace hopstage {

class TokenStarts {
 public:
  TokenStarts() = default;
  // `begin_of` gives each token's offset, which is at most `source_size`.
  template <class Tokens, class BeginOf>
  TokenStarts(std::size_t source_size, const Tokens& tokens, BeginOf begin_of)
      : blocks_(source_size / 64 + 1) {
    for (const auto& token : tokens) blocks_[begin_of(token) / 64].starts |= bit(begin_of(token));
    for (std::size_t index = 1; index < blocks_.size(); ++index) {
      blocks_[index].earlier =
          blocks_[index - 1].earlier + std::popcount(blocks_[index - 1].starts);
    }
  }

  bool contains(std::size_t offset) const {
    return offset / 64 < blocks_.size() && (blocks_[offset / 64].starts & bit(offset)) != 0;
  }
  // How many tokens start before the offset.
  std::uint32_t before(std::size_t offset) const {
    const bool inside = offset / 64 < blocks_.size();
    const Block& block = inside ? blocks_[offset / 64] : blocks_.back();
    return block.earlier + std::popcount(inside ? block.starts & (bit(offset) - 1) : block.starts);
  }

 private:
  // Which of 64 bytes start a token, and how many tokens start before them.
  struct Block {
    std::uint64_t starts = 0;
    std::uint32_t earlier = 0;
  };
  static std::uint64_t bit(std::size_t offset) { return std::uint64_t{1} << offset % 64; }

  std::vector<Block> blocks_{Block()};
};

}  // namespace hopstage
