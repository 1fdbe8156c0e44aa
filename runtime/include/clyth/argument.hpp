#pragma once

#include <concepts>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "clyth/array.hpp"
#include "clyth/constant.hpp"
#include "clyth/element.hpp"
#include "clyth/plan.hpp"

namespace clyth {

/// One argument of a call. Every constructor is implicit.
struct Argument {
  using Value = std::variant<Number, VectorValue, Array, Shared, Constant>;

  Argument(Array array) : value(std::move(array)) {}
  Argument(Number number) : value(number) {}
  Argument(VectorValue vector) : value(std::move(vector)) {}
  Argument(Shared shared) : value(shared) {}
  /// A function, type or other compile-time value, such as `module.evaluate("add")`.
  Argument(Constant constant) : value(std::move(constant)) {}

  /// A C++ number is sized: `2.0F` is NumPy's `float32(2)`, and `2` is `int32(2)`. See `weak`.
  template <ScalarElement T>
  Argument(T number) : value(Number::load(dtype_of<T>.scalar, &number)) {}

  /// `std::array<float, 4>` is a `float4`.
  template <ScalarElement T, std::size_t N>
    requires Element<std::array<T, N>>
  Argument(const std::array<T, N>& vector) : value(VectorValue{}) {
    for (const T& lane : vector) {
      std::get<VectorValue>(value).lanes.push_back(Number::load(dtype_of<T>.scalar, &lane));
    }
  }

  Value value;
  std::string keyword;  ///< Empty when positional.
};

/// The arguments as KernelDefinition::plan takes them.
std::vector<CallArgument> describe(std::span<const Argument> arguments);

/// Python's `name=value`.
inline Argument keyword(std::string name, Argument argument) {
  argument.keyword = std::move(name);
  return argument;
}

/// Python's own `bool`, `int` or `float`, which takes the type of what it meets: `x[i] * a` is
/// float32 for `weak(0.1)` and float64 for `0.1`.
template <ScalarElement T>
Number weak(T value) {
  if constexpr (std::same_as<T, bool>) {
    return Number::python_bool(value);
  } else if constexpr (std::integral<T>) {
    return Number::python_int(static_cast<std::int64_t>(value));
  } else {
    return Number::python_float(value);
  }
}

/// Local memory for `size` elements, or by default one for each work-item of a group.
template <Element T>
Shared shared(std::optional<std::int64_t> size = {}) {
  return {dtype_of<T>, size};
}

}  // namespace clyth
