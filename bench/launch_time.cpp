// The host's time for a cached launch from C++, beside the OpenCL calls that it comes down to.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <clyth/clyth.hpp>
#include <functional>
#include <vector>

#include "timing.hpp"

namespace clyth::bench {
namespace {

constexpr int kRounds = 101;
constexpr int kLaunches = 200;
constexpr std::size_t kSize = 256;
/// More than a kernel keeps plans for.
constexpr std::size_t kSizes = 20;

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

Handle<cl_kernel> build(const Queue& queue, const char* text) {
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

/// The arrays of one launch, the hand-written kernel's work-group, and the generated one's plan.
struct Operands {
  Array y;
  Array x;
  std::size_t local = 0;
  Plan plan;
};

/// Launches take turns with these. Their sizes are `step` apart.
std::vector<Operands> make_operands(const Kernel& saxpy, std::size_t count, std::size_t step) {
  std::vector<Operands> all;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t size = kSize + i * step;
    const Shape shape{static_cast<std::int64_t>(size)};
    const Array y = Array::zeros(saxpy.queue(), dtype_of<float>, shape);
    const Array x = Array::zeros(saxpy.queue(), dtype_of<float>, shape);
    const Plan plan = saxpy.plan(std::array<Argument, 3>{y, x, 2.0F});
    // Both sides have as many work-groups, since on a CPU that decides how many threads wake.
    // PoCL would compile again for another size of group.
    const std::size_t local =
        i == 0 ? std::bit_floor(size * plan.local[0] / plan.global[0]) : all.front().local;
    all.push_back({y, x, local, plan});
  }
  return all;
}

struct Row {
  const char* name;
  Pace pace;
  const std::vector<Operands>& operands;
  float step = 0;  ///< Of the scalar.
};

void run() {
  const Queue queue;
  const Kernel saxpy(queue, Module::from_string(kPython).kernel("saxpy"));
  const std::vector<Operands> same = make_operands(saxpy, 1, 0);
  const std::vector<Operands> buffers = make_operands(saxpy, kLaunches, 0);
  const std::vector<Operands> sizes = make_operands(saxpy, kSizes, kSize);
  const Handle<cl_kernel> by_hand = build(queue, kOpenCl);
  const Handle<cl_kernel> generated = build(queue, same.front().plan.variant->source.c_str());

  const auto ours = [&](const Operands& given, float a) { saxpy(given.y, given.x, a); };
  // As a clyth launch does, it gives an event and is sent to the device.
  const auto enqueue = [&](cl_kernel kernel, std::size_t global, std::size_t local) {
    cl_event event = nullptr;
    require(clEnqueueNDRangeKernel(queue.handle(), kernel, 1, nullptr, &global, &local, 0, nullptr,
                                   &event));
    require(clFlush(queue.handle()));
    require(clReleaseEvent(event));
  };
  const auto theirs = [&](const Operands& given, float a) {
    const std::array memory{given.y.buffer().handle(), given.x.buffer().handle()};
    require(clSetKernelArg(by_hand.get(), 0, sizeof(cl_mem), memory.data()));
    require(clSetKernelArg(by_hand.get(), 1, sizeof(cl_mem), &memory[1]));
    require(clSetKernelArg(by_hand.get(), 2, sizeof a, &a));
    enqueue(by_hand.get(), given.y.size(), given.local);
  };
  // The generated kernel has more arguments, which the driver copies at each launch.
  const auto planned = [&](const Operands& given, float /*a*/) {
    const std::array memory{given.y.buffer().handle(), given.x.buffer().handle()};
    const Plan& plan = given.plan;
    cl_uint index = 0;
    for (const Slot& slot : plan.slots) {
      require(
          slot.kind == Slot::Kind::Buffer
              ? clSetKernelArg(generated.get(), index, sizeof(cl_mem), &memory.at(slot.argument))
              : clSetKernelArg(generated.get(), index, slot.size, &plan.bytes.at(slot.start)));
      ++index;
    }
    enqueue(generated.get(), plan.global[0], plan.local[0]);
  };

  fmt::print("{}\n{:24}{:>10}{:>10}{:>7}{:>11}{:>7}\n", queue.device().name(), "µs for a launch",
             "clyth", "by hand", "ratio", "generated", "ratio");
  for (const Row& row : {Row{"to enqueue", Pace::Held, same},
                         {"with a new scalar", Pace::Held, same, 1},
                         {"with new buffers", Pace::Held, buffers},
                         {"with a new size", Pace::Held, sizes},
                         {"in a running queue", Pace::Running, same},
                         {"with a wait for each", Pace::Awaited, same}}) {
    const auto time = [&](const auto& launch) {
      std::size_t turn = 0;
      float a = 2;
      return microseconds_each(queue, row.pace, [&] {
        launch(row.operands[turn], a += row.step);
        if (++turn == row.operands.size()) turn = 0;
      });
    };
    std::vector<double> with(kRounds);
    std::vector<double> hand(kRounds);
    std::vector<double> bare(kRounds);
    for (int round = 0; round < kRounds; ++round) {
      with[round] = time(ours);
      hand[round] = time(theirs);
      bare[round] = time(planned);
    }
    fmt::print("{:24}{:10.2f}{:10.2f}{:7.2f}{:11.2f}{:7.2f}\n", row.name, median(with),
               median(hand), median(with) / median(hand), median(bare),
               median(with) / median(bare));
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
