// Which C++ types stand for which of the kernel language's.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <ranges>
#include <type_traits>

#include "clyth/dtype.hpp"

namespace clyth {

/// `bool`, `float`, `double`, or an integer of up to 64 bits.
template <class T>
concept ScalarElement = std::is_arithmetic_v<T> && sizeof(T) <= 8;

namespace detail {

template <class T>
struct Lanes {
  using Type = T;
  static constexpr std::size_t kCount = 1;
};

template <class T, std::size_t N>
  requires(N == 2 || N == 3 || N == 4 || N == 8 || N == 16)
struct Lanes<std::array<T, N>> {
  using Type = T;
  static constexpr std::size_t kCount = N;
};

template <ScalarElement T>
constexpr Scalar scalar_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Scalar::Bool;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Scalar::Float32 : Scalar::Float64;
  } else {
    constexpr std::array kSigned{Scalar::Int8, Scalar::Int16, Scalar::Int32, Scalar::Int64};
    constexpr std::array kUnsigned{Scalar::UInt8, Scalar::UInt16, Scalar::UInt32, Scalar::UInt64};
    return (std::is_signed_v<T> ? kSigned : kUnsigned)[std::countr_zero(sizeof(T))];
  }
}

}  // namespace detail

/// A scalar, or a vector as a `std::array`: `std::array<float, 4>` is `float4`.
template <class T>
concept Element = ScalarElement<typename detail::Lanes<T>::Type>;

/// A `std::vector`, `std::span` or the like, of elements.
template <class R>
concept Elements = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
                   Element<std::ranges::range_value_t<R>>;

template <Element T>
inline constexpr DType dtype_of{detail::scalar_of<typename detail::Lanes<T>::Type>(),
                                static_cast<int>(detail::Lanes<T>::kCount)};

}  // namespace clyth
