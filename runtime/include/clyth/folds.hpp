// Reductions and scans. Each returns new arrays without waiting for the device, and what a function
// raises comes later, as for any kernel. A wrong axis, shape or type is an ArgumentError.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "clyth/argument.hpp"

namespace clyth {

/// Negative ones count from the end. None at all means every axis.
using Axes = std::vector<int>;

struct ReduceOptions {
  Axes axes;
  /// Comes once, before the first element. Without it, reducing nothing is an error.
  std::optional<Argument> initial;
};

struct ScanOptions {
  int axis = 0;
  std::optional<Argument> initial;
  /// Starts with `initial`, and leaves each element out of its own result.
  bool exclusive = false;
};

// `function` is associative, such as `module.evaluate("add")`. It need not be commutative. The
// elements of several arrays, which have one shape, make a tuple. A result has an array for each
// number or record in the function's values, in order.

Array reduce(const Argument& function, const Array& array, const ReduceOptions& options = {});
std::vector<Array> reduce(const Argument& function, const std::vector<Array>& arrays,
                          const ReduceOptions& options = {});
/// Reduces what `map` gives for the arrays' elements.
std::vector<Array> map_reduce(const Argument& map, const Argument& function,
                              const std::vector<Array>& arrays, const ReduceOptions& options = {});
Array scan(const Argument& function, const Array& array, const ScanOptions& options = {});
std::vector<Array> scan(const Argument& function, const std::vector<Array>& arrays,
                        const ScanOptions& options = {});

// These have NumPy's results and types.

Array sum(const Array& array, const Axes& axes = {});
Array prod(const Array& array, const Axes& axes = {});
Array min(const Array& array, const Axes& axes = {});
Array max(const Array& array, const Axes& axes = {});
Array mean(const Array& array, const Axes& axes = {});
Array any(const Array& array, const Axes& axes = {});
Array all(const Array& array, const Axes& axes = {});
/// A position in C order among the reduced axes.
Array argmin(const Array& array, const Axes& axes = {});
Array argmax(const Array& array, const Axes& axes = {});
/// With no axis, of the flattened array.
Array cumsum(const Array& array, std::optional<int> axis = {});
Array cumprod(const Array& array, std::optional<int> axis = {});

}  // namespace clyth
