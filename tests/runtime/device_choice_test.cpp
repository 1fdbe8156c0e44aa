// Device choice, on machines that this file makes up: its OpenCL functions replace the loader's.
#include <gtest/gtest.h>

#include <clyth/device.hpp>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
struct _cl_device_id {
  std::string name;
  cl_device_type type = CL_DEVICE_TYPE_GPU;
  cl_uint units = 1;
  bool integrated = false;
  bool available = true;
  std::string version = "OpenCL 3.0";
  std::string profile = "FULL_PROFILE";
  std::string extensions;
  bool little_endian = true;
  cl_platform_id platform = nullptr;
};

struct _cl_platform_id {
  std::string name;
  std::vector<_cl_device_id> devices;
  cl_int status = CL_SUCCESS;
};

namespace {

std::vector<_cl_platform_id> machine;

cl_int answer(const std::string& text, void* value, size_t* size) {
  if (value != nullptr) std::memcpy(value, text.c_str(), text.size() + 1);
  if (size != nullptr) *size = text.size() + 1;
  return CL_SUCCESS;
}

template <class T>
cl_int answer(T number, void* value) {
  *static_cast<T*>(value) = number;
  return CL_SUCCESS;
}

template <class T>
cl_int enumerate(std::vector<T>& items, T** out, cl_uint* count) {
  if (count != nullptr) *count = static_cast<cl_uint>(items.size());
  for (size_t i = 0; out != nullptr && i < items.size(); ++i) out[i] = &items[i];
  return CL_SUCCESS;
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  constexpr cl_int kPlatformNotFound = -1001;
  return machine.empty() ? kPlatformNotFound : enumerate(machine, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info, size_t, void* value,
                         size_t* size) {
  return answer(platform->name, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type, cl_uint, cl_device_id* devices,
                      cl_uint* count) {
  if (platform->status != CL_SUCCESS) return platform->status;
  for (_cl_device_id& device : platform->devices) device.platform = platform;
  return enumerate(platform->devices, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  switch (name) {
    case CL_DEVICE_NAME: return answer(device->name, value, size);
    case CL_DEVICE_VENDOR:
    case CL_DRIVER_VERSION: return answer("", value, size);
    case CL_DEVICE_VERSION: return answer(device->version, value, size);
    case CL_DEVICE_PROFILE: return answer(device->profile, value, size);
    case CL_DEVICE_EXTENSIONS: return answer(device->extensions, value, size);
    case CL_DEVICE_ENDIAN_LITTLE: return answer<cl_bool>(device->little_endian ? 1 : 0, value);
    case CL_DEVICE_TYPE: return answer(device->type, value);
    case CL_DEVICE_PLATFORM: return answer(device->platform, value);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(device->units, value);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer<cl_bool>(device->integrated ? 1 : 0, value);
    case CL_DEVICE_AVAILABLE: return answer<cl_bool>(device->available ? 1 : 0, value);
    case CL_DEVICE_COMPILER_AVAILABLE: return answer<cl_bool>(CL_TRUE, value);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return answer<cl_uint>(3, value);
    default: std::memset(value, 0, room); return CL_SUCCESS;
  }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace clyth {
namespace {

class DeviceChoice : public testing::Test {
 protected:
  void SetUp() override {
    unsetenv("CLYTH_DEVICE");
    machine = {
        {"Broken", {}, CL_OUT_OF_HOST_MEMORY},
        {"Host", {{"Processor i7", CL_DEVICE_TYPE_CPU, 256, true}}},
        {"Chipset", {{"Integrated", CL_DEVICE_TYPE_GPU, 96, true}}},
        {"Cards",
         {{"Card 1030", CL_DEVICE_TYPE_GPU, 4},
          {"Card 9000", CL_DEVICE_TYPE_GPU, 500, false, false},
          {"Card 4090", CL_DEVICE_TYPE_GPU, 80}}},
    };
  }

  static std::string failure(std::string_view choice = {}) {
    try {
      return "chose " + choose_device(choice).name();
    } catch (const DeviceError& error) {
      return error.what();
    }
  }
};

TEST_F(DeviceChoice, DefaultsToTheBestGpuOfAnyPlatformAndThenACpu) {
  EXPECT_EQ(choose_device().name(), "Card 4090");
  machine.pop_back();
  EXPECT_EQ(choose_device().name(), "Integrated");
  machine.pop_back();
  EXPECT_EQ(choose_device().name(), "Processor i7");
  EXPECT_TRUE(failure("gpu").starts_with("no OpenCL device matches 'gpu'"));
}

TEST_F(DeviceChoice, ByKindIndexOrName) {
  EXPECT_EQ(choose_device("CPU").name(), "Processor i7");
  EXPECT_EQ(choose_device("gpu").name(), "Card 4090");
  EXPECT_EQ(choose_device("2").name(), "Card 1030");
  EXPECT_EQ(choose_device("1030").name(), "Card 1030");
  EXPECT_EQ(choose_device("card").name(), "Card 4090");
  EXPECT_EQ(choose_device("chipset").name(), "Integrated");
  EXPECT_TRUE(failure("7").starts_with("no OpenCL device matches '7'"));
}

TEST_F(DeviceChoice, TheVariableReplacesOnlyTheDefault) {
  setenv("CLYTH_DEVICE", "cpu", 1);
  EXPECT_EQ(choose_device().name(), "Processor i7");
  EXPECT_EQ(choose_device("gpu").name(), "Card 4090");

  setenv("CLYTH_DEVICE", "abacus", 1);
  EXPECT_NE(failure().find("'abacus', the value of CLYTH_DEVICE"), std::string::npos);
  EXPECT_NE(failure().find("1: Integrated (Chipset)"), std::string::npos);
}

TEST_F(DeviceChoice, WhatIsBrokenIsReportedAndHidesNothing) {
  const DeviceList list = list_devices();
  EXPECT_EQ(list.devices.size(), 4U);
  ASSERT_EQ(list.problems.size(), 2U);
  EXPECT_NE(list.problems[0].find("Broken"), std::string::npos);
  EXPECT_NE(list.problems[1].find("Card 9000"), std::string::npos);
}

TEST_F(DeviceChoice, ADeviceThatCannotRunKernelsSaysWhy) {
  machine = {{"Odd",
              {{.name = "Old", .version = "OpenCL 1.1 Mesa"},
               {.name = "Mainframe", .little_endian = false},
               {.name = "Watch", .profile = "EMBEDDED_PROFILE"},
               {.name = "Phone", .profile = "EMBEDDED_PROFILE", .extensions = "cles_khr_int64"}}}};
  const DeviceList list = list_devices();
  ASSERT_EQ(list.devices.size(), 1U);
  EXPECT_EQ(list.devices[0].name(), "Phone");
  EXPECT_EQ(list.problems, (std::vector<std::string>{
                               "Platform Odd: Old is older than OpenCL 1.2.",
                               "Platform Odd: Mainframe has another byte order than the host.",
                               "Platform Odd: Watch has no 64-bit integers."}));
}

TEST_F(DeviceChoice, WithNoPlatformSaysWhatToInstall) {
  machine.clear();
  EXPECT_NE(failure().find("pocl-opencl-icd"), std::string::npos);
}

}  // namespace
}  // namespace clyth
