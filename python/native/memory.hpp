#pragma once

#include <optional>

#include "clyth/array.hpp"

namespace clyth::python {

/// The base of `clyth.DeviceArray`: what a launch needs from one, without running Python code.
struct View {
  std::optional<Array> array;  ///< Empty for one that emulation keeps on the host.
};

/// Computes the arrays that are still expressions, before a kernel can change what they read.
void evaluate_pending();

}  // namespace clyth::python
