// What a GPU's driver does and a CPU's never will: turn down a group that the device could run,
// or run out of memory at the launch. The OpenCL functions here stand in front of the real
// ones for this whole executable, and change nothing unless a test asks.
#include <dlfcn.h>

#include "support.hpp"

namespace {

struct Limits {
  std::size_t real = 0;      ///< The largest group that launches, or zero for no limit.
  std::size_t promised = 0;  ///< CL_KERNEL_WORK_GROUP_SIZE
  cl_int failure = CL_SUCCESS;
  cl_int build_failure = CL_SUCCESS;
  cl_int allocation_failure = CL_SUCCESS;
  int refusals = 0;
  bool full_while_pooled = false;
} limits;

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* event) {
  static auto* const real = next<decltype(clEnqueueNDRangeKernel)>("clEnqueueNDRangeKernel");
  if (limits.failure != CL_SUCCESS) return limits.failure;
  if (limits.full_while_pooled && clyth::pooled_bytes() > 0)
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (limits.real != 0 &&
      std::accumulate(local, local + dimensions, size_t{1}, std::multiplies()) > limits.real) {
    ++limits.refusals;
    return CL_OUT_OF_RESOURCES;
  }
  return real(queue, kernel, dimensions, offset, global, local, count, after, event);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  static auto* const real = next<decltype(clBuildProgram)>("clBuildProgram");
  if (limits.build_failure != CL_SUCCESS) return limits.build_failure;
  return real(program, count, devices, options, notify, data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  static auto* const real = next<decltype(clCreateBuffer)>("clCreateBuffer");
  if (limits.allocation_failure == CL_SUCCESS) return real(context, flags, size, host, status);
  *status = limits.allocation_failure;
  return nullptr;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void* value,
                                size_t* written) {
  static auto* const real = next<decltype(clGetKernelWorkGroupInfo)>("clGetKernelWorkGroupInfo");
  const cl_int status = real(kernel, device, name, size, value, written);
  if (limits.promised != 0 && name == CL_KERNEL_WORK_GROUP_SIZE) {
    *static_cast<size_t*>(value) = limits.promised;
  }
  return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace clyth::test {
namespace {

class DriverLimits : public testing::Test {
 protected:
  void TearDown() override { limits = {}; }

  /// In the style of a CPU, the driver would see groups of one.
  Kernel grouped(const std::string& source, const std::string& name) {
    return {own, module(source).kernel(name, {.tuning = {.style = Tuning::Style::Gpu}})};
  }

  /// The runtime remembers a refusal for as long as the context lives.
  Queue own{queue().device()};
};

TEST_F(DriverLimits, TheCompilersGroupShrinksUntilItLaunches) {
  const Kernel add = grouped(R"(
@clyth.kernel
def add(a, amount):
    a[clrt.get_global_id(0)] += amount
    clrt.barrier()
)",
                             "add");
  const Array a = zeros({1 << 16}, own);
  limits = {.real = 2, .promised = 2};
  add(a, 1);
  const int refusals = limits.refusals;
  EXPECT_GT(refusals, 0);
  add(a, 1);
  EXPECT_EQ(limits.refusals, refusals);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(1 << 16, 2));
}

TEST_F(DriverLimits, TheUsersGroupIsTriedAndThenRefusedWithTheLimit) {
  const Kernel sizes = grouped(R"(
@clyth.kernel
def sizes(a):
    a[clrt.get_global_id(0)] = clrt.get_local_size(0)
)",
                               "sizes");
  const Array a = zeros({128}, own);
  limits = {.real = 64, .promised = 48};
  sizes.with({.local = {64}})(a);
  const auto error = thrown<ArgumentError>([&] { sizes.with({.local = {128}})(a); });
  EXPECT_TRUE(has(error.diagnostic().message, "128"));
  EXPECT_TRUE(has(error.diagnostic().message, "48"));
  EXPECT_EQ(a.get<std::int32_t>(), Ints(128, 64));
}

TEST_F(DriverLimits, ALateAllocationFailureGivesTheSize) {
  const Array a = zeros({1000}, own);
  limits.failure = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  EXPECT_EQ(thrown<MemoryError>([&] { kernel(kAdd, own)(a, 1); }).bytes(), 4000U);
}

TEST_F(DriverLimits, AfterAFailedBuildLaunchOrAllocationTheNextCallWorks) {
  const Kernel gather = kernel(kGather, own);
  const Array table = to_device(own, std::span<const std::int32_t>(Ints{5, 6, 7}));
  const Array where = to_device(own, std::span<const std::int32_t>(Ints{2, 0}));
  // The first call to get so far also has to allocate the record for its checks.
  for (const Limits& failing : {Limits{.build_failure = CL_OUT_OF_HOST_MEMORY},
                                Limits{.allocation_failure = CL_MEM_OBJECT_ALLOCATION_FAILURE},
                                Limits{.failure = CL_OUT_OF_RESOURCES}}) {
    const Array out = zeros({2}, own);
    limits = failing;
    EXPECT_THROW(gather(out, table, where), DeviceError);
    limits = {};
    EXPECT_EQ(out.get<std::int32_t>(), Ints(2, 0));
  }
  const Array out = zeros({2}, own);
  gather(out, table, where);
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{7, 5}));
}

TEST_F(DriverLimits, TooManyArgumentsAreNamedAsTheCause) {
  std::size_t most = 0;
  clGetDeviceInfo(own.device().handle(), CL_DEVICE_MAX_PARAMETER_SIZE, sizeof most, &most, nullptr);
  std::string names;
  std::string body;
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i <= most / sizeof(cl_mem); ++i) {
    names += "a" + std::to_string(i) + ", ";
    body += "    a" + std::to_string(i) + "[0] = 1\n";
    arguments.emplace_back(zeros({1}, own));
  }
  const Kernel wide = kernel("\n@clyth.task\ndef wide(" + names + "):\n" + body, own);
  limits.build_failure = CL_OUT_OF_HOST_MEMORY;
  const auto error = thrown<ArgumentError>([&] { wide.start(arguments); });
  EXPECT_TRUE(has(error.diagnostic().message, "the arguments of wide() take"));
}

TEST_F(DriverLimits, AFullDeviceEmptiesThePool) {
  const Array a = zeros({4}, own);
  std::ignore = Buffer::pooled(own, 1000);
  ASSERT_GT(pooled_bytes(), 0U);
  limits.full_while_pooled = true;
  kernel(kAdd, own)(a, 1);
  EXPECT_EQ(pooled_bytes(), 0U);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4, 1));
}

}  // namespace
}  // namespace clyth::test
