#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "clyth/opencl.hpp"
#include "clyth/plan.hpp"

namespace clyth {

enum class DeviceKind : std::uint8_t { Gpu, Cpu, Other };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::Other;
  std::string vendor;
  std::string platform;
  std::string version;  ///< "OpenCL 3.0 CUDA"
  std::string driver_version;
  int clock_mhz = 0;
  std::uint64_t memory = 0;          ///< In bytes.
  std::uint64_t max_allocation = 0;  ///< The largest buffer, in bytes.
  bool shares_host_memory = false;
  Target target;  ///< The name, and the limits that the compiler works to.
};

/// An OpenCL device. Cheap to copy.
class Device {
 public:
  explicit Device(cl_device_id device);

  [[nodiscard]] const std::string& name() const { return info_->target.name; }
  [[nodiscard]] const DeviceInfo& info() const { return *info_; }
  [[nodiscard]] cl_device_id handle() const { return device_; }
  bool operator==(const Device& other) const { return device_ == other.device_; }

 private:
  cl_device_id device_;
  std::shared_ptr<const DeviceInfo> info_;
};

struct DeviceList {
  /// Of every platform, in the loader's order. A position here is an index for `choose_device`.
  std::vector<Device> devices;
  /// A sentence for each platform or device that does not work. When `devices` is empty, the last
  /// one says what to install.
  std::vector<std::string> problems;
};

/// Throws only in a process that was forked after OpenCL started.
DeviceList list_devices();

/// `choice` is "gpu", "cpu", an index, or part of the name of a device, its vendor or its platform,
/// in any case. When empty it is taken from CLYTH_DEVICE, and without that the result is the best
/// GPU, else a CPU. Throws DeviceError, which lists the devices or says what to install.
Device choose_device(std::string_view choice = {});

}  // namespace clyth
