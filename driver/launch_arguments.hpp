// A launch's arguments, as the launch rules see them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "clyth/plan.hpp"
#include "ir/evaluate.hpp"

namespace clyth::driver {

/// An array as the kernel sees it: an `(n, 4)` array is `n` vectors where the annotation says so.
struct ArrayView {
  const ArrayLayout* layout = nullptr;
  DType element;
  int rank = 0;

  [[nodiscard]] std::span<const std::int64_t> shape() const {
    return std::span(layout->shape).first(rank);
  }
  /// In DType::unit. Axis `rank` steps between a vector's lanes.
  [[nodiscard]] std::int64_t stride(int axis) const;
};

/// Empty if an array fits the type `element[shape]`, and otherwise a hint, which may be "".
std::optional<std::string> misfit(const ArrayLayout& layout, DType element, const Shape& shape);

/// A bit for each parameter. Those from the 64th on share the last.
using ParameterSet = std::uint64_t;
constexpr ParameterSet set_of(std::size_t parameter) {
  return ParameterSet{1} << std::min<std::size_t>(parameter, 63);
}

/// A `parameter` here is an index into Plan::values, so it may also stand for a group's item.
class LaunchArguments : public ir::LaunchValues {
 public:
  /// "x", "scene.spheres[2]"
  [[nodiscard]] virtual std::string name(std::size_t parameter) const = 0;
  /// Where it is declared.
  [[nodiscard]] virtual Location place(std::size_t parameter) const = 0;
  /// Appends what the kernel binds to kSizeNames[which], if anything. Throws ArgumentError.
  virtual void bind_sizes(std::size_t which, Shape& sizes) = 0;

  /// Throws ArgumentError at the parameter.
  [[noreturn]] void refuse(std::size_t parameter, std::string exception, std::string message,
                           std::string hint = {}) const;
  /// Null unless the call gives a T for it.
  template <class T>
  [[nodiscard]] const T* given(std::size_t parameter) const {
    const auto& argument = plan_.values[parameter].argument;
    return argument ? std::get_if<T>(&arguments_[*argument].value) : nullptr;
  }
  /// The first parameter that is known to be the same array.
  [[nodiscard]] std::size_t first_twin(std::size_t parameter) const {
    return twins_.empty() ? parameter : twins_[parameter];
  }
  /// Its layout is null unless the parameter is a global array.
  [[nodiscard]] ArrayView array(std::size_t parameter) const;
  [[nodiscard]] Number value_of(const ir::Expr& leaf) const final;

  /// The answer to Query::ChunkSize, set when the launch is mapped.
  std::array<std::int64_t, 3> chunk{1, 1, 1};
  /// The parameters whose values have been asked for since this was last cleared.
  mutable ParameterSet consulted = 0;

 protected:
  LaunchArguments(std::span<const CallArgument> arguments, Plan& plan)
      : arguments_(arguments), plan_(plan) {}

  std::span<const CallArgument> arguments_;
  Plan& plan_;
  std::vector<std::size_t> twins_;  ///< What `first_twin` gives, once any are known.
};

}  // namespace clyth::driver
