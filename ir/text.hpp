// Text with gaps for numbers. A device never builds a string: it reports the numbers, as 64-bit
// words, and the host puts them in.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/expr.hpp"

namespace clyth::ir {

struct Text {
  struct Part {
    enum class Kind : std::uint8_t {
      Literal,  ///< `text`
      // These show one value of the type `scalar`, or two for a complex number's parts.
      Str,
      Repr,
      Format,  ///< By the specification `text`.
      Printf,  ///< By C's conversion `text`, such as "%08lx".

      Array,   ///< As many values as `shape` has elements. `text` is "s" or "r", as in an f-string.
      Choice,  ///< The one of `inner` that a value numbers. The values of them all follow it.
      Padded,  ///< `inner[0]`, formatted as a string by the specification `text`.
    };
    Kind kind = Kind::Literal;
    std::string text;
    Scalar scalar = Scalar::Int64;
    bool weak = false;
    std::vector<Text> inner;
    std::vector<std::int64_t> shape;

    [[nodiscard]] std::size_t value_count() const;
    /// An Array as its numbers one by one, in brackets.
    [[nodiscard]] Text spread() const;
  };
  std::vector<Part> parts;

  /// Joins literals that meet.
  void append(Part part);
  [[nodiscard]] std::size_t value_count() const;
  /// Takes `value_count()` words.
  [[nodiscard]] std::string render(std::span<const std::int64_t> words) const;
  /// Differs for any two texts that can render differently.
  [[nodiscard]] std::string dump() const;

  /// As the literal pieces around its values, with what an f-string would say after each value.
  struct Outline {
    std::vector<std::string> pieces{""};
    std::vector<std::string> formats;
  };
  [[nodiscard]] Outline outline() const;
};

/// A scalar as the int64 that a device reports: an integer widened, and a float's bits.
ExprPtr as_word(ExprPtr value);

}  // namespace clyth::ir
