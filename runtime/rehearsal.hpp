#pragma once

#include <chrono>
#include <map>
#include <span>
#include <vector>

#include "clyth/kernel.hpp"

namespace clyth::runtime {

/// Times a call without changing its arguments. Whatever a kernel writes is a copy, which is reset
/// before each run, so every run sees the same data.
class Rehearsal {
 public:
  /// Waits for the work that produces the arguments, which must be flat and outlive this.
  Rehearsal(const Queue& home, std::span<const Argument> arguments, Geometry geometry);

  /// The kernel's time on the device. `access` is from its plan. Throws as a launch and a wait do.
  std::chrono::nanoseconds run(const KernelDefinition& kernel, std::span<const Access> access);

 private:
  void reset_copy(const Buffer& original);
  [[nodiscard]] Image copy_of(const Image& original) const;

  Queue queue_;
  std::span<const Argument> originals_;
  Geometry geometry_;
  std::map<cl_mem, Buffer> copies_;
};

}  // namespace clyth::runtime
