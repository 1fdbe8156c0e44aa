#include "runtime/errors.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <mutex>

#include "clyth/handlers.hpp"
#include "runtime/calls.hpp"

namespace clyth {
namespace {

struct Warnings {
  std::mutex mutex;
  WarningHandler handler;
};

Warnings& warnings() {
  // Never destroyed: a queue with static storage may warn while the process exits.
  static auto* const instance = new Warnings;
  return *instance;
}

std::string show_bytes(std::uint64_t bytes) {
  constexpr double kMiB = 1 << 20;
  constexpr double kGiB = 1 << 30;
  const auto size = static_cast<double>(bytes);
  if (size >= kGiB) return fmt::format("{} bytes ({:.1f} GiB)", bytes, size / kGiB);
  if (size >= kMiB) return fmt::format("{} bytes ({:.1f} MiB)", bytes, size / kMiB);
  return fmt::format("{} bytes", bytes);
}

}  // namespace

WarningHandler set_warning_handler(WarningHandler handler) {
  const std::lock_guard lock(warnings().mutex);
  return std::exchange(warnings().handler, std::move(handler));
}

namespace runtime {

void refuse(std::string exception, std::string message, std::string hint, Location location) {
  throw ArgumentError(std::move(exception), Diagnostic{.message = std::move(message),
                                                       .location = std::move(location),
                                                       .hint = std::move(hint)});
}

void throw_allocation_status(cl_int status, std::string_view action, std::size_t bytes,
                             const Device& device) {
  if (status == CL_INVALID_BUFFER_SIZE) {
    throw MemoryError(
        fmt::format("out of device memory: {} is more than the largest buffer on {}, "
                    "which is {}",
                    show_bytes(bytes), device.name(), show_bytes(device.info().max_allocation)),
        status, bytes);
  }
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    throw MemoryError(
        fmt::format("out of device memory: no room for {} on {}, which has {} in all",
                    show_bytes(bytes), device.name(), show_bytes(device.info().memory)),
        status, bytes);
  }
  throw_status(status, action);
}

void warn(const Diagnostic& warning) {
  WarningHandler handler;
  {
    const std::lock_guard lock(warnings().mutex);
    handler = warnings().handler;
  }
  if (handler) return handler(warning);
  std::fputs(warning.render().c_str(), stderr);
}

}  // namespace runtime
}  // namespace clyth
