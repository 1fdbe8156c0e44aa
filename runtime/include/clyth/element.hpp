// Which C++ types stand for which of the kernel language's.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "clyth/dtype.hpp"

namespace clyth {

/// NumPy's float16. It has no arithmetic on the host.
struct Half {
  Half() = default;
  /// Rounds to the nearest.
  explicit Half(double value) { Number{Scalar::Float16, false, 0, value}.store(&bits); }
  explicit operator double() const { return Number::load(Scalar::Float16, &bits).real; }

  std::uint16_t bits = 0;
};

/// `std::complex<float>` or `std::complex<double>`, told without their heavy header.
template <class T>
concept ComplexElement = std::floating_point<typename T::value_type> && sizeof(T) <= 16 &&
                         sizeof(T) == 2 * sizeof(typename T::value_type) &&
                         requires(const T z) { z.real() + z.imag(); };

/// `bool`, `float`, `double`, an integer of up to 64 bits, a complex number or a Half.
template <class T>
concept ScalarElement = (std::is_arithmetic_v<T> && sizeof(T) <= 8) ||
                        ComplexElement<T> || std::same_as<std::remove_cv_t<T>, Half>;

namespace detail {

template <class T>
struct Lanes {
  using Type = T;
  static constexpr std::size_t kCount = 1;
};

template <class T, std::size_t N>
  requires(std::is_arithmetic_v<T> && (N == 2 || N == 3 || N == 4 || N == 8 || N == 16))
struct Lanes<std::array<T, N>> {
  using Type = T;
  static constexpr std::size_t kCount = N;
};

template <ScalarElement T>
constexpr Scalar scalar_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Scalar::Bool;
  } else if constexpr (ComplexElement<T>) {
    return complex_of(scalar_of<typename T::value_type>());
  } else if constexpr (std::is_class_v<T>) {
    return Scalar::Float16;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Scalar::Float32 : Scalar::Float64;
  } else {
    constexpr std::array kSigned{Scalar::Int8, Scalar::Int16, Scalar::Int32, Scalar::Int64};
    constexpr std::array kUnsigned{Scalar::UInt8, Scalar::UInt16, Scalar::UInt32, Scalar::UInt64};
    return (std::is_signed_v<T> ? kSigned : kUnsigned)[std::countr_zero(sizeof(T))];
  }
}

}  // namespace detail

/// A struct that CLYTH_RECORD has described.
template <class T>
concept RecordElement = requires { clyth_record_of(std::type_identity<T>()); };

/// A scalar, a record, or a vector as a `std::array`: `std::array<float, 4>` is `float4`.
template <class T>
concept Element = ScalarElement<typename detail::Lanes<T>::Type> || RecordElement<T>;

/// A `std::vector`, `std::span` or the like, of elements.
template <class R>
concept Elements = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
                   Element<std::ranges::range_value_t<R>>;

template <Element T>
inline constexpr DType dtype_of{detail::scalar_of<typename detail::Lanes<T>::Type>(),
                                static_cast<int>(detail::Lanes<T>::kCount)};

template <Element T>
  requires RecordElement<T>
inline const DType dtype_of<T> = clyth_record_of(std::type_identity<T>());

namespace detail {

/// A member that is an array, C's or the library's, is a sub-array.
template <class T>
Field field_of(std::string name, std::size_t offset, std::vector<std::int64_t> shape = {}) {
  if constexpr (std::is_array_v<T>) {
    shape.push_back(std::extent_v<T>);
    return field_of<std::remove_extent_t<T>>(std::move(name), offset, std::move(shape));
  } else if constexpr (requires {
                         std::tuple_size<T>::value;
                         typename T::value_type;
                       }) {
    shape.push_back(std::tuple_size_v<T>);
    return field_of<typename T::value_type>(std::move(name), offset, std::move(shape));
  } else if constexpr (std::is_enum_v<T>) {
    return field_of<std::underlying_type_t<T>>(std::move(name), offset, std::move(shape));
  } else {
    static_assert(Element<T>, "a member must be a number, a record or an array of those");
    Field field{std::move(name), {}, std::move(shape), static_cast<int>(offset)};
    if constexpr (RecordElement<T>) {
      // Its `dtype_of` may not have been initialized yet.
      field.dtype = clyth_record_of(std::type_identity<T>());
    } else {
      field.dtype = dtype_of<T>;
    }
    return field;
  }
}

}  // namespace detail
}  // namespace clyth

/// Makes a struct an Element whose fields are these members, where the C++ compiler has put them.
/// Write it after the struct, in the same namespace: `CLYTH_RECORD(Particle, mass, position)`.
#define CLYTH_RECORD(Struct, ...)                                                            \
  [[maybe_unused]] inline ::clyth::DType clyth_record_of(std::type_identity<Struct>) {       \
    static_assert(std::is_trivially_copyable_v<Struct> && std::is_standard_layout_v<Struct>, \
                  "a record must be a plain struct");                                        \
    return ::clyth::record_dtype({#Struct,                                                   \
                                  {CLYTH_SCAN(CLYTH_FIELDS(Struct, __VA_ARGS__))},           \
                                  static_cast<int>(sizeof(Struct))});                        \
  }

// The preprocessor has no loops. Each scan of CLYTH_FIELDS takes one more member, up to 86.
#define CLYTH_FIELDS(Struct, member, ...)                                                          \
  ::clyth::detail::field_of<std::remove_cv_t<decltype(Struct::member)>>(#member,                   \
                                                                        offsetof(Struct, member)), \
      __VA_OPT__(CLYTH_MORE_FIELDS CLYTH_PARENTHESES(Struct, __VA_ARGS__))
#define CLYTH_MORE_FIELDS() CLYTH_FIELDS
#define CLYTH_PARENTHESES ()
#define CLYTH_SCAN(...) CLYTH_SCAN_16(CLYTH_SCAN_16(CLYTH_SCAN_16(CLYTH_SCAN_16(__VA_ARGS__))))
#define CLYTH_SCAN_16(...) CLYTH_SCAN_4(CLYTH_SCAN_4(CLYTH_SCAN_4(CLYTH_SCAN_4(__VA_ARGS__))))
#define CLYTH_SCAN_4(...) CLYTH_SCAN_1(CLYTH_SCAN_1(CLYTH_SCAN_1(CLYTH_SCAN_1(__VA_ARGS__))))
#define CLYTH_SCAN_1(...) __VA_ARGS__
