// The workloads: their sizes, their data, and how each side is called.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness.hpp"

namespace clyth::bench {

enum class Sizes : std::uint8_t { Gpu, Cpu, Tiny };

/// The output is every kernel's first argument, and is left out of both lists of inputs.
struct Problem {
  Array output;
  std::vector<Argument> inputs;
  std::vector<Argument> baseline_inputs;
  Shape baseline_global;
  Shape baseline_local;  ///< Empty when the baseline works with any.
  Geometry geometry;
  Tolerance tolerance;
};

struct Workload {
  std::string name;
  std::array<std::int64_t, 3> sizes;  ///< Indexed by Sizes: a length, or the side of a square.
  /// What `clythc -a` needs to translate the kernel.
  std::vector<std::string> types;
  Problem (*make)(Harness& harness, std::int64_t n, Sizes sizes);

  [[nodiscard]] std::int64_t size(Sizes which) const { return sizes[static_cast<int>(which)]; }
};

/// The nine of kernels.py.
std::span<const Workload> workloads();
/// Those that abstraction/ has twice. Both sides are compiled by clyth, and called alike.
std::span<const Workload> pairs();

}  // namespace clyth::bench
