// Adds a Python kernel to a program that already has its own OpenCL queue and buffers.
//
//   map_sum examples/map_sum/map_sum.py
#include <clyth/clyth.hpp>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

/// sum(f(x[i], y[i])), where `f` is Python. Neither buffer is copied.
double map_sum(const char* file, const char* f, cl_command_queue raw_queue, cl_mem x, cl_mem y,
               std::int64_t size) {
  const auto queue = clyth::Queue::wrap(raw_queue);
  const auto module = clyth::Module::from_file(file);
  const clyth::Kernel kernel(queue, module.kernel("map_sum"));

  const auto sums = clyth::Array::empty(queue, clyth::dtype_of<float>, {64});
  kernel(sums, clyth::wrap<float>(queue, x, {size}), clyth::wrap<float>(queue, y, {size}),
         module.evaluate(f));
  const std::vector<float> partial = sums.get<float>();
  return std::accumulate(partial.begin(), partial.end(), 0.0);
}

/// Stands for the rest of the program: plain OpenCL.
void run(const char* file) {
  constexpr std::int64_t kSize = 100000;
  std::vector<float> xs(kSize, 5);
  std::vector<float> ys(kSize, 2);

  cl_device_id device = clyth::choose_device().handle();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_mem x =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kSize * sizeof(float), xs.data(), nullptr);
  cl_mem y =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kSize * sizeof(float), ys.data(), nullptr);

  for (const char* f : {"squared_difference", "lambda a, b: a * b"}) {
    std::printf("%s: %.0f\n", f, map_sum(file, f, queue, x, y, kSize));
  }

  clReleaseMemObject(y);
  clReleaseMemObject(x);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? argv[1] : "map_sum.py");
  } catch (const clyth::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
