#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace clyth::ast {

/// A set of a function's local variables, by their indices in Scope::locals. Every branch and loop
/// copies and unites these, so both go a word at a time.
class LocalSet {
 public:
  [[nodiscard]] bool operator[](std::size_t local) const {
    return local / kBits < words_.size() && (words_[local / kBits] & bit(local)) != 0;
  }

  void insert(std::size_t local) {
    grow(local / kBits + 1);
    words_[local / kBits] |= bit(local);
  }

  void erase(std::size_t local) {
    if (local / kBits < words_.size()) words_[local / kBits] &= ~bit(local);
  }

  LocalSet& operator|=(const LocalSet& other) {
    grow(other.words_.size());
    for (std::size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }

  /// In rising order.
  [[nodiscard]] std::vector<int> members() const {
    std::vector<int> locals;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::size_t local = i * kBits; words_[i] != 0 && local < (i + 1) * kBits; ++local) {
        if ((*this)[local]) locals.push_back(static_cast<int>(local));
      }
    }
    return locals;
  }

 private:
  static constexpr std::size_t kBits = 64;

  static std::uint64_t bit(std::size_t local) { return std::uint64_t{1} << local % kBits; }

  void grow(std::size_t words) {
    if (words_.size() < words) words_.resize(words);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace clyth::ast
