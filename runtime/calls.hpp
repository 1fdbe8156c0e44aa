// What every caller of OpenCL needs: status checks, queries, and the guard against fork.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "clyth/opencl.hpp"

namespace clyth::runtime {

/// "CL_OUT_OF_RESOURCES"
std::string status_name(cl_int status);

/// `action` completes "OpenCL could not ...".
[[noreturn]] void throw_status(cl_int status, std::string_view action);

inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) throw_status(status, action);
}

/// A fixed-size answer from clGetDeviceInfo or one of its kin.
template <class T, class Getter, class Object>
T query(Getter getter, Object object, cl_uint name) {
  T value{};
  check(getter(object, name, sizeof value, &value, nullptr), "answer a query");
  return value;
}

/// Tells objects apart, even one that is gone from a new one at its address. Never zero.
std::uint64_t next_serial();

/// Whether this process was forked from one in which clyth had used OpenCL. A driver's threads
/// do not survive that, so any call into it may hang.
bool forked();

/// Goes before the first OpenCL call, and the first lock, of every entry point.
void require_unforked();

}  // namespace clyth::runtime
