// Python's text for numbers: `str`, `repr`, and `format` with its specifications. Each function
// throws clyth::Error, with Python's words, for a specification that Python rejects.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/type.hpp"

namespace clyth::ir {

inline constexpr int kLastCharacter = 0x10FFFF;

/// A number of any type. A complex one has its real part in `first`.
struct Shown {
  Scalar scalar = Scalar::Int64;
  bool weak = false;
  Int128 integer = 0;
  double first = 0;
  double second = 0;
};

std::string python_str(const Shown& number);
std::string python_repr(const Shown& number);
std::string python_format(const Shown& number, std::string_view specification);
std::string python_format(std::string_view text, std::string_view specification);
/// The fewest digits that give a finite float back, with or without an exponent.
std::string shortest_text(const Shown& number, bool has_exponent);

/// NumPy shows no more elements than this in full.
inline constexpr std::int64_t kMostShownElements = 1000;
/// Of an array with at least one axis and one element, which are not complex.
std::string array_str(std::span<const Shown> numbers, std::span<const std::int64_t> shape);
std::string array_repr(std::span<const Shown> numbers, std::span<const std::int64_t> shape);

/// `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`
struct FormatSpec {
  std::string fill;
  char align = 0;
  char sign = 0;
  bool no_negative_zero = false;
  bool alternate = false;
  bool zeros = false;
  int width = 0;
  char grouping = 0;
  int precision = -1;
  char type = 0;

  explicit FormatSpec(std::string_view text);
};

}  // namespace clyth::ir
