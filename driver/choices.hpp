// What a search may vary about a kernel, and the kernel that results.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clyth/compiler.hpp"

namespace clyth::driver {

/// The kernels that stand in for one on each device. Only the runtime reads or writes this.
struct Winners {
  struct OnDevice {
    const void* device = nullptr;
    std::uint64_t generation = 0;
    std::vector<std::pair<std::uint64_t, KernelDefinition>> by_signature;
  };
  std::mutex mutex;
  std::vector<OnDevice> devices;
};

/// Null if the kernel's options already say how it is to be compiled.
Winners* winners_of(const KernelDefinition& kernel);

/// Whether `name` is a `const` parameter or "local_work_size".
bool can_be_chosen(const KernelDefinition& kernel, std::string_view name);

/// A kernel of its own, in which the values replace defaults and binds.
/// Throws ArgumentError for a name that cannot be chosen.
KernelDefinition with_choices(const KernelDefinition& kernel, const Choices& choices);

/// The kernel's own text, options and closure, which are the same in another process.
std::string identity_of(const KernelDefinition& kernel);

}  // namespace clyth::driver
