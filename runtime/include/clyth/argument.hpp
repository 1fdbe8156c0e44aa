#pragma once

#include <concepts>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "clyth/array.hpp"
#include "clyth/constant.hpp"
#include "clyth/element.hpp"
#include "clyth/image.hpp"
#include "clyth/plan.hpp"

namespace clyth {

struct Argument;

namespace detail {
Argument record_argument(DType dtype, const void* bytes);
}

/// One argument of a call. Every constructor is implicit.
struct Argument {
  using Value = std::variant<Number, VectorValue, Array, Shared, Constant, Group, Image>;

  Argument(Array array) : value(std::move(array)) {}
  Argument(Image image) : value(std::move(image)) {}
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

  /// A struct is passed by value. Its members keep their types, and an array of them is a tuple.
  template <RecordElement T>
  Argument(const T& record) : Argument(detail::record_argument(dtype_of<T>, &record)) {}

  /// Python's tuple. Its numbers are run-time values, and the kernel may write to its arrays.
  template <class... Items>
  Argument(const std::tuple<Items...>& tuple)
      : Argument(
            Group::Kind::Tuple,
            std::apply([](const Items&... all) { return std::vector<Argument>{Argument(all)...}; },
                       tuple)) {}

  /// In a list that is flat already.
  Argument(Group group) : value(group) {}
  Argument(Group::Kind kind, std::vector<Argument> members)
      : value(Group{kind, members.size()}), items(std::move(members)) {}

  Value value;
  std::string keyword;          ///< Empty when positional.
  std::vector<Argument> items;  ///< Of a Group, until `flatten` moves them out.
};

namespace detail {

/// An argument that a launch borrows, which spares an array from being copied.
struct Operand {
  Operand() = default;
  explicit Operand(const Array& given) : array(&given) {}
  explicit Operand(const Number& given) : number(&given) {}
  explicit Operand(const Argument& given)
      : array(std::get_if<Array>(&given.value)),
        number(std::get_if<Number>(&given.value)),
        whole(&given) {}

  const Array* array = nullptr;
  const Number* number = nullptr;
  const Argument* whole = nullptr;  ///< May be null for a positional array or number.
};

template <class T>
concept PlainArgument = std::same_as<T, Array> || std::same_as<T, Number> || ScalarElement<T>;

/// What an Operand is to refer to.
template <PlainArgument T>
decltype(auto) operand_value(const T& argument) {
  if constexpr (ScalarElement<T>) {
    return Number::load(dtype_of<T>.scalar, &argument);
  } else {
    return argument;
  }
}

}  // namespace detail

/// The arguments, and after them the items of their groups, in the order of Plan::access.
std::vector<Argument> flatten(std::span<const Argument> arguments);

/// The arguments as KernelDefinition::plan takes them.
std::vector<CallArgument> describe(std::span<const Argument> arguments);

/// Python's `name=value`.
inline Argument keyword(std::string name, Argument argument) {
  argument.keyword = std::move(name);
  return argument;
}

/// An instance of a class of the module, such as `module.evaluate("Params")`, whose `__init__` is
/// not run. Each of `fields` is a `keyword`.
inline Argument instance(Constant of_class, std::vector<Argument> fields) {
  fields.insert(fields.begin(), keyword("__class__", std::move(of_class)));
  return {Group::Kind::Instance, std::move(fields)};
}

/// Python's own `bool`, `int`, `float` or `complex`, which takes the type of what it meets: `x[i] *
/// a` is float32 for `weak(0.1)` and float64 for `0.1`.
template <ScalarElement T>
Number weak(T value) {
  if constexpr (std::same_as<T, bool>) {
    return Number::python_bool(value);
  } else if constexpr (std::integral<T>) {
    return Number::python_int(static_cast<std::int64_t>(value));
  } else if constexpr (ComplexElement<T>) {
    return Number::python_complex(value.real(), value.imag());
  } else {
    return Number::python_float(static_cast<double>(value));
  }
}

/// Local memory for `size` elements, or by default one for each work-item of a group.
template <Element T>
Shared shared(std::optional<std::int64_t> size = {}) {
  return {dtype_of<T>, size};
}

}  // namespace clyth
