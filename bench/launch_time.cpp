// The host's time for a cached launch from C++, beside the OpenCL calls that it comes down to.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <clyth/clyth.hpp>
#include <functional>
#include <tuple>

#include "timing.hpp"

namespace clyth::bench {
namespace {

constexpr int kRounds = 101;
constexpr int kLaunches = 200;
constexpr std::size_t kSize = 256;

constexpr const char* kPython = R"(
import clyth
import clyth.runtime as clrt

@clyth.kernel
def saxpy(y, x, a):
    i = clrt.get_global_id(0)
    y[i] += a * x[i]
)";

constexpr const char* kOpenCl = R"(
kernel void saxpy(global float* y, global const float* x, float a) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}
)";

void require(cl_int status) {
  if (status != CL_SUCCESS) throw DeviceError(fmt::format("OpenCL error {}", status), status);
}

Handle<cl_kernel> build(const Queue& queue) {
  const char* text = kOpenCl;
  const auto program = Handle<cl_program>::adopt(
      clCreateProgramWithSource(queue.context(), 1, &text, nullptr, nullptr));
  require(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr));
  return Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "saxpy", nullptr));
}

/// How a round of launches meets the device.
enum class Pace : std::uint8_t {
  Held,     ///< An event holds the round back, so only the host works.
  Running,  ///< The device runs them as they come, and the round ends when it has.
  Awaited,  ///< The host waits for each.
};

double microseconds_each(const Queue& queue, Pace pace, const std::function<void()>& launch) {
  const auto gate = Handle<cl_event>::adopt(clCreateUserEvent(queue.context(), nullptr));
  const Event held = Event::wrap(gate.get());
  if (pace == Pace::Held) queue.wait_for({&held, 1});
  const double time = wall_milliseconds([&] {
    for (int i = 0; i < kLaunches; ++i) {
      launch();
      if (pace == Pace::Awaited) require(clFinish(queue.handle()));
    }
    if (pace == Pace::Running) require(clFinish(queue.handle()));
  });
  require(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  queue.finish();
  return 1e3 * time / kLaunches;
}

void run() {
  const Queue queue;
  const Array y = Array::zeros(queue, dtype_of<float>, {kSize});
  const Array x = Array::zeros(queue, dtype_of<float>, {kSize});
  float a = 2;
  const Kernel saxpy(queue, Module::from_string(kPython).kernel("saxpy"));
  const Handle<cl_kernel> bare = build(queue);

  // Both sides have as many work-groups, since on a CPU that decides how many threads wake.
  const Plan plan = saxpy.plan(std::array<Argument, 3>{y, x, a});
  const std::size_t local = std::bit_floor(kSize * plan.local[0] / plan.global[0]);

  const std::function<void()> ours = [&] { saxpy(y, x, a); };
  const std::function<void()> changing = [&] { saxpy(y, x, a += 1); };
  // As a clyth launch does, it gives an event and is sent to the device.
  const std::function<void()> theirs = [&] {
    const std::array buffers{y.buffer().handle(), x.buffer().handle()};
    require(clSetKernelArg(bare.get(), 0, sizeof(cl_mem), buffers.data()));
    require(clSetKernelArg(bare.get(), 1, sizeof(cl_mem), &buffers[1]));
    require(clSetKernelArg(bare.get(), 2, sizeof a, &a));
    cl_event event = nullptr;
    require(clEnqueueNDRangeKernel(queue.handle(), bare.get(), 1, nullptr, &kSize, &local, 0,
                                   nullptr, &event));
    require(clFlush(queue.handle()));
    require(clReleaseEvent(event));
  };

  fmt::print("{}\n{:24}{:>10}{:>10}{:>7}\n", queue.device().name(), "µs for a launch", "clyth",
             "OpenCL", "ratio");
  for (const auto& [pace, name, launch] : {std::tuple{Pace::Held, "to enqueue", ours},
                                           {Pace::Held, "with a new scalar", changing},
                                           {Pace::Running, "in a running queue", ours},
                                           {Pace::Awaited, "with a wait for each", ours}}) {
    std::vector<double> with(kRounds);
    std::vector<double> without(kRounds);
    for (int round = 0; round < kRounds; ++round) {
      with[round] = microseconds_each(queue, pace, launch);
      without[round] = microseconds_each(queue, pace, theirs);
    }
    fmt::print("{:24}{:10.2f}{:10.2f}{:7.2f}\n", name, median(with), median(without),
               median(with) / median(without));
  }
}

}  // namespace
}  // namespace clyth::bench

int main() {
  try {
    clyth::bench::run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clyth-launch-time: %s\n", error.what());
    return 1;
  }
}
