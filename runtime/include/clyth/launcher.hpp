// What the headers of `clythc --emit cpp` and CMake's `clyth_add_kernels` build on. A program that
// includes them links `clyth::launcher`, which has devices, arrays and launches but no compiler.
//
//   clyth::Queue queue;
//   clyth::ArrayOf<float> x(queue, xs), y(queue, ys);
//   kernels::saxpy(queue, y, x, 2.0F);
//   std::vector<float> result = y.get();
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "clyth/argument.hpp"
#include "clyth/array.hpp"
#include "clyth/event.hpp"
#include "clyth/handlers.hpp"
#include "clyth/queue.hpp"

namespace clyth {

namespace driver {
class LoadedKernel;
}

/// An Array whose element type C++ knows, so that passing the wrong one does not compile.
template <Element T>
class ArrayOf : public Array {
 public:
  /// A copy of `values`, in C order.
  ArrayOf(const Queue& queue, std::span<const T> values) : Array(to_device(queue, values)) {}
  ArrayOf(const Queue& queue, std::span<const T> values, Shape shape)
      : Array(to_device(queue, values, std::move(shape))) {}
  static ArrayOf zeros(const Queue& queue, Shape shape) {
    return ArrayOf(Array::zeros(queue, dtype_of<T>, std::move(shape)));
  }

  using Array::get;
  [[nodiscard]] std::vector<T> get() const { return Array::get<T>(); }

 private:
  explicit ArrayOf(Array array) : Array(std::move(array)) {}
};

/// A parameter that is an array of `T`, or of vectors of `T`. The type of a plain Array, and every
/// shape, is checked at the launch.
template <ScalarElement T>
struct ArrayArgument {
  ArrayArgument(const Array& given) : array(given) {}
  template <class Other>
    requires(!std::same_as<typename detail::Lanes<Other>::Type, T>)
  ArrayArgument(const ArrayOf<Other>& of_another_type) = delete;

  const Array& array;
};

/// A launcher's first argument: `queue`, or with sizes `{queue, {.global = {n}, .local = {64}}}`.
struct LaunchOn {
  /// The launch starts after `events`. What was run is copied to `report`, unless that is null.
  LaunchOn(const Queue& where, Geometry sizes = {}, std::span<const Event> events = {},
           Plan* report = nullptr)
      : queue(where), geometry(std::move(sizes)), after(events), plan(report) {}

  const Queue& queue;
  Geometry geometry;
  std::span<const Event> after;
  Plan* plan;
};

namespace detail {

/// One kernel of a generated header. It is never destroyed, so static objects may call it.
class Launcher {
 public:
  /// Throws Error if another release of clyth wrote the header.
  Launcher(std::span<const std::int64_t> words, std::span<const std::string_view> texts);

  template <class... Args>
  Event operator()(const LaunchOn& on, const Args&... arguments) const {
    return launch(on, std::array<Argument, sizeof...(Args)>{pass(arguments)...});
  }

 private:
  template <class T>
  static Argument pass(const T& value) {
    return value;
  }
  template <class T>
  static Argument pass(const ArrayArgument<T>& value) {
    return value.array;
  }
  template <class T>
  static Argument pass(const std::optional<T>& value) {
    return value ? Argument(*value) : Argument(Group{});
  }

  [[nodiscard]] Event launch(const LaunchOn& on, std::span<const Argument> arguments) const;

  const driver::LoadedKernel* kernel_;
};

}  // namespace detail
}  // namespace clyth
