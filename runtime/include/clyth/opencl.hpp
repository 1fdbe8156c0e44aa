// OpenCL's C interface, its errors as exceptions, and counted references to its objects.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <utility>

#include "clyth/diagnostic.hpp"

namespace clyth {

/// There is no usable device, or its driver refused something.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& message, cl_int status = CL_SUCCESS)
      : Error(message), status_(status) {}
  /// OpenCL's error code, or CL_SUCCESS when the error is not from an OpenCL call.
  [[nodiscard]] cl_int status() const { return status_; }

 private:
  cl_int status_;
};

/// The device has no room. Existing arrays stay usable.
class MemoryError : public DeviceError {
 public:
  MemoryError(const std::string& message, cl_int status, std::size_t bytes)
      : DeviceError(message, status), bytes_(bytes) {}
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_;
};

/// One reference to a cl_context, cl_command_queue, cl_mem, cl_program, cl_kernel or cl_event.
template <class T>
class Handle {
 public:
  Handle() = default;
  /// Takes over the caller's reference.
  static Handle adopt(T raw) { return Handle(raw); }
  /// Adds a reference. The caller keeps its own.
  static Handle share(T raw) {
    if (raw != nullptr) retain(raw);
    return Handle(raw);
  }

  Handle(const Handle& other) : Handle(share(other.raw_)) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() {
    if (raw_ != nullptr) release(raw_);
  }

  [[nodiscard]] T get() const { return raw_; }
  explicit operator bool() const { return raw_ != nullptr; }

 private:
  explicit Handle(T raw) : raw_(raw) {}
  static void retain(T raw) noexcept;
  static void release(T raw) noexcept;

  T raw_ = nullptr;
};

}  // namespace clyth
