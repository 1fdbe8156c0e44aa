#include "clyth/device.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <tuple>

#include "runtime/calls.hpp"
#include "runtime/errors.hpp"

namespace clyth {
namespace {

using runtime::check;

constexpr std::string_view kWhatToInstall =
    "No OpenCL device was found. For a GPU, install its vendor's OpenCL driver. To run on the "
    "CPU, install PoCL: `sudo apt install pocl-opencl-icd` on Debian and Ubuntu.";

template <class Getter, class Object>
std::string query_text(Getter getter, Object object, cl_uint name) {
  std::size_t size = 0;
  check(getter(object, name, 0, nullptr, &size), "answer a query");
  std::string text(size, '\0');
  check(getter(object, name, size, text.data(), nullptr), "answer a query");
  constexpr std::string_view kPadding(" \0", 2);
  text.erase(text.find_last_not_of(kPadding) + 1);
  text.erase(0, text.find_first_not_of(kPadding));
  return text;
}

template <class T>
T property(cl_device_id device, cl_device_info name) {
  return runtime::query<T>(clGetDeviceInfo, device, name);
}

DeviceKind kind_of(cl_device_id device) {
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::Gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::Cpu : DeviceKind::Other;
}

std::array<std::int64_t, 3> max_group_shape(cl_device_id device) {
  std::vector<std::size_t> sizes(property<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes.size() * sizeof(std::size_t),
                        sizes.data(), nullptr),
        "answer a query");
  std::array<std::int64_t, 3> shape{1, 1, 1};
  std::copy_n(sizes.begin(), std::min(sizes.size(), shape.size()), shape.begin());
  return shape;
}

std::string platform_of(cl_device_id device) {
  return query_text(clGetPlatformInfo, property<cl_platform_id>(device, CL_DEVICE_PLATFORM),
                    CL_PLATFORM_NAME);
}

/// PoCL keeps a whole work-group's private arrays on one thread's stack, and lets that overflow.
std::int64_t private_memory(cl_device_id device) {
  constexpr std::int64_t kForTheRest = 1 << 18;
  pthread_attr_t defaults;
  if (kind_of(device) != DeviceKind::Cpu || platform_of(device) != "Portable Computing Language" ||
      pthread_attr_init(&defaults) != 0) {
    return INT64_MAX;
  }
  std::size_t size = 0;
  pthread_attr_getstacksize(&defaults, &size);
  pthread_attr_destroy(&defaults);
  const auto stack = static_cast<std::int64_t>(size);
  return std::max(stack - kForTheRest, stack / 2);
}

bool is_hidden(std::string_view name) {
  const char* hidden = std::getenv("CLYTH_HIDE_EXTENSIONS");
  return hidden != nullptr && std::string_view(hidden).find(name) != std::string::npos;
}

bool divides_exactly(cl_device_id device) {
  if (is_hidden("CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT")) return false;
  const auto config = property<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  // Oclgrind does not claim it, but computes with the host's arithmetic.
  return (config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 || platform_of(device) == "Oclgrind";
}

bool has_extension(cl_device_id device, const std::string& name) {
  if (is_hidden(name)) return false;
  const std::string extensions = query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + ' ';
  return extensions.find(name + ' ') != std::string::npos;
}

Target target_of(cl_device_id device) {
  const auto has = [&](const std::string& name) { return has_extension(device, name); };
  const auto bytes = [&](cl_device_info name) {
    return static_cast<std::int64_t>(property<cl_ulong>(device, name));
  };
  return {
      .name = query_text(clGetDeviceInfo, device, CL_DEVICE_NAME),
      .is_cpu = kind_of(device) == DeviceKind::Cpu,
      .compute_units = static_cast<int>(property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .max_group_size =
          static_cast<std::int64_t>(property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .max_group_shape = max_group_shape(device),
      .local_memory = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
      .constant_memory = bytes(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
      .fp64 = has("cl_khr_fp64"),
      .int64_atomics = has("cl_khr_int64_base_atomics"),
      .exact_divide_sqrt = divides_exactly(device),
      .images = property<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE,
      .image3d_writes = has("cl_khr_3d_image_writes"),
      .private_memory = private_memory(device),
      .int64_extended_atomics = has("cl_khr_int64_extended_atomics"),
      // Past it, that driver says only that it is out of resources.
      .private_memory_each = platform_of(device) == "NVIDIA CUDA" ? 512 * 1024 : INT64_MAX,
  };
}

DeviceInfo describe(cl_device_id device) {
  runtime::require_unforked();
  if (device == nullptr) throw DeviceError("the cl_device_id is null", CL_INVALID_DEVICE);
  return {
      .kind = kind_of(device),
      .vendor = query_text(clGetDeviceInfo, device, CL_DEVICE_VENDOR),
      .platform = platform_of(device),
      .version = query_text(clGetDeviceInfo, device, CL_DEVICE_VERSION),
      .driver_version = query_text(clGetDeviceInfo, device, CL_DRIVER_VERSION),
      .clock_mhz = static_cast<int>(property<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY)),
      .memory = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .shares_host_memory = property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
      .target = target_of(device),
  };
}

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) return {};
  check(status, "list its platforms");
  std::vector<cl_platform_id> found(count);
  check(clGetPlatformIDs(count, found.data(), nullptr), "list its platforms");
  return found;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) {
    throw DeviceError("it has no devices");
  }
  check(status, "list its devices");
  std::vector<cl_device_id> found(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr),
        "list its devices");
  return found;
}

void add_platform(cl_platform_id platform, DeviceList& list) {
  std::string name = "without a name";
  const auto report = [&](const DeviceError& error) {
    list.problems.push_back(fmt::format("Platform {}: {}.", name, error.what()));
  };
  try {
    name = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    for (cl_device_id device : devices_of(platform)) {
      try {
        const Device found(device);
        runtime::require_usable(found);
        list.devices.push_back(found);
      } catch (const DeviceError& error) {
        report(error);
      }
    }
  } catch (const DeviceError& error) {
    report(error);
  }
}

/// Larger is better. Compute units mean different things to different vendors, so memory of its
/// own, the mark of a discrete card, counts first.
auto rank(const Device& device) {
  const DeviceInfo& info = device.info();
  return std::tuple(info.kind == DeviceKind::Gpu, info.kind == DeviceKind::Cpu,
                    !info.shares_host_memory,
                    std::int64_t{info.target.compute_units} * std::max(info.clock_mhz, 1));
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

template <class Predicate>
const Device* best(const std::vector<Device>& devices, Predicate accepts) {
  const Device* found = nullptr;
  for (const Device& device : devices) {
    if (accepts(device.info()) && (found == nullptr || rank(device) > rank(*found))) {
      found = &device;
    }
  }
  return found;
}

const Device* match(const std::vector<Device>& devices, const std::string& choice) {
  if (choice == "gpu" || choice == "cpu") {
    const DeviceKind kind = choice == "gpu" ? DeviceKind::Gpu : DeviceKind::Cpu;
    return best(devices, [&](const DeviceInfo& info) { return info.kind == kind; });
  }
  // A longer number, such as 4090, is part of a name.
  if (!choice.empty() && choice.size() <= 2 &&
      choice.find_first_not_of("0123456789") == std::string::npos) {
    const std::size_t index = std::stoul(choice);
    return index < devices.size() ? &devices[index] : nullptr;
  }
  const auto in = [&](const std::string& name) {
    return lower(name).find(choice) != std::string::npos;
  };
  const Device* named = best(devices, [&](const DeviceInfo& info) { return in(info.target.name); });
  if (named != nullptr) return named;
  return best(devices,
              [&](const DeviceInfo& info) { return in(info.vendor) || in(info.platform); });
}

}  // namespace

void runtime::require_usable(const Device& device) {
  cl_device_id handle = device.handle();
  const auto require = [&](bool holds, const std::string& otherwise) {
    if (!holds) throw DeviceError(device.name() + ' ' + otherwise);
  };
  const auto is = [&](cl_device_info name) { return property<cl_bool>(handle, name) != CL_FALSE; };
  const std::string& version = device.info().version;
  require(is(CL_DEVICE_AVAILABLE), "is not available");
  require(is(CL_DEVICE_COMPILER_AVAILABLE), "has no compiler");
  require(!version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1"),
          "is older than OpenCL 1.2");
  require(is(CL_DEVICE_ENDIAN_LITTLE) == (std::endian::native == std::endian::little),
          "has another byte order than the host");
  require(query_text(clGetDeviceInfo, handle, CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE" ||
              has_extension(handle, "cles_khr_int64"),
          "has no 64-bit integers");
}

Device::Device(cl_device_id device)
    : device_(device), info_(std::make_shared<const DeviceInfo>(describe(device))) {}

DeviceList list_devices() {
  runtime::require_unforked();
  // Some drivers report no devices to a second thread while the first is still starting them.
  static std::mutex starting;
  const std::lock_guard lock(starting);

  DeviceList list;
  try {
    for (cl_platform_id platform : platforms()) add_platform(platform, list);
  } catch (const DeviceError& error) {
    list.problems.push_back(fmt::format("{}.", error.what()));
  }
  if (list.devices.empty()) list.problems.emplace_back(kWhatToInstall);
  return list;
}

Device choose_device(std::string_view choice) {
  const char* variable = choice.empty() ? std::getenv("CLYTH_DEVICE") : nullptr;
  if (variable != nullptr) choice = variable;

  const DeviceList list = list_devices();
  if (const Device* device = match(list.devices, lower(choice))) return *device;

  std::string message;
  if (!list.devices.empty()) {
    message = fmt::format("no OpenCL device matches '{}'{}. The devices are:\n", choice,
                          variable != nullptr ? ", the value of CLYTH_DEVICE" : "");
  }
  for (std::size_t i = 0; i < list.devices.size(); ++i) {
    const Device& device = list.devices[i];
    message += fmt::format("  {}: {} ({})\n", i, device.name(), device.info().platform);
  }
  for (const std::string& problem : list.problems) message += problem + '\n';
  message.pop_back();
  throw DeviceError(message, CL_DEVICE_NOT_FOUND);
}

}  // namespace clyth
