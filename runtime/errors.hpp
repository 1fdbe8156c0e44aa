// How the runtime tells the user about a wrong call, a full device, or a warning.
#pragma once

#include <cstddef>
#include <string>

#include "clyth/device.hpp"
#include "clyth/diagnostic.hpp"

namespace clyth::runtime {

/// Throws ArgumentError. `exception` is Python's name for it.
[[noreturn]] void refuse(std::string exception, std::string message, std::string hint = {},
                         Location location = {});

/// Throws MemoryError if `status` says that `bytes` did not fit, and DeviceError otherwise.
[[noreturn]] void throw_allocation_status(cl_int status, std::string_view action, std::size_t bytes,
                                          const Device& device);

/// Throws DeviceError if generated code cannot run on it.
void require_usable(const Device& device);

/// Calls the handler of `set_warning_handler`.
void warn(const Diagnostic& warning);

}  // namespace clyth::runtime
