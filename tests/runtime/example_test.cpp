#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace clyth::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

Module example(const std::string& file) { return Module::from_file(EXAMPLES "/" + file); }

Floats doubled(Floats values) {
  for (float& value : values) value *= 2;
  return values;
}

/// Translates a kernel of one array without extents, and runs it with OpenCL alone.
template <class T>
std::vector<T> run_in_plain_host(const std::string& file, const char* name,
                                 const std::vector<T>& data, std::size_t global,
                                 std::size_t offset) {
  const TranslationUnit unit{example(file).kernel(name)};
  const std::string source = translate({&unit, 1}, {.extents = false}).source;

  const Foreign host;
  const char* text = source.c_str();
  const auto program = Handle<cl_program>::adopt(
      clCreateProgramWithSource(host.context.get(), 1, &text, nullptr, nullptr));
  EXPECT_EQ(clBuildProgram(program.get(), 1, &host.device, "", nullptr, nullptr), CL_SUCCESS);
  const auto kernel = Handle<cl_kernel>::adopt(clCreateKernel(program.get(), name, nullptr));
  const auto memory = host.upload(data);
  cl_mem raw = memory.get();
  EXPECT_EQ(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &raw), CL_SUCCESS);
  EXPECT_EQ(clEnqueueNDRangeKernel(host.queue.get(), kernel.get(), 1, &offset, &global, nullptr, 0,
                                   nullptr, nullptr),
            CL_SUCCESS);
  return host.download<T>(memory, data.size());
}

TEST(Example, DoubleVectors) {
  const Array a = to_device(queue(), iota<float>(404), {101, 4});
  Kernel(queue(), example("double_vectors.py").kernel("double_vectors"))(a);
  EXPECT_EQ(a.get<float>(), doubled(iota<float>(404)));
}

TEST(Example, DoubleVectorsInAPlainHost) {
  EXPECT_EQ(run_in_plain_host("double_vectors.py", "double_vectors", iota<float>(404), 101, 0),
            doubled(iota<float>(404)));
}

TEST(Example, Offset) {
  const Array a = to_device(queue(), Bytes(4));
  Kernel(queue(), example("offset.py").kernel("set_ones")).with({.offset = {2}})(a);
  EXPECT_EQ(a.get<std::uint8_t>(), (Bytes{0, 0, 1, 1}));
}

TEST(Example, OffsetPastTheEnd) {
  const Array all = to_device(queue(), Bytes(16));
  const Kernel set_ones(queue(), example("offset.py").kernel("set_ones"));
  const auto error = thrown<KernelError>([&] {
    set_ones.with({.global = {4}, .offset = {2}})(all.slice({0, 4})).wait();
  });
  EXPECT_EQ(error.exception(), "IndexError");
  EXPECT_TRUE(has(error.diagnostic().location.text, "a[clrt.get_global_id(0)] = 1"));
  const std::int64_t index = error.work_item()[0];
  EXPECT_TRUE(index == 4 || index == 5) << index;
  EXPECT_TRUE(has(error.diagnostic().message, "index " + std::to_string(index)));
  EXPECT_EQ(all.slice({4}).get<std::uint8_t>(), Bytes(12));
}

TEST(Example, OffsetInAPlainHost) {
  EXPECT_EQ(run_in_plain_host("offset.py", "set_ones", Bytes(4), 2, 2), (Bytes{0, 0, 1, 1}));
}

TEST(Example, Reduce) {
  const Module file = example("reduce.py");
  const Kernel reduce(queue(), file.kernel("reduce"));
  const Array output = Array::zeros(queue(), dtype_of<float>, {1});
  const Warnings warnings;
  for (const int size : {1, 77, 1000}) {
    const Array input = to_device(queue(), iota<float>(size));
    reduce(output, input, shared<float>(), file.evaluate("add"), keyword("group_size", weak(128)));
    EXPECT_EQ(output.item<float>(), size * (size - 1) / 2) << size;
  }
  ASSERT_FALSE(warnings.seen.empty());
  EXPECT_TRUE(has(warnings.seen[0].render(), "//"));

  // All below zero, so that an element of local memory that nothing wrote would show.
  Floats values(300);
  for (int i = 0; i < 300; ++i) values[i] = static_cast<float>(-5 - (i * 37 + 11) % 300);
  reduce(output, to_device(queue(), values), shared<float>(),
         file.evaluate("lambda a, b: a if a > b else b"));
  EXPECT_EQ(output.item<float>(), *std::ranges::max_element(values));
}

TEST(Example, ReduceIsUnrolledWithoutItsDeadLevels) {
  const Module file = example("reduce.py");
  const Constant array = file.evaluate("float32[:]");
  const TranslationUnit unit{file.kernel("reduce"),
                             {{"output", array},
                              {"input", array},
                              {"shared", file.evaluate("shared(float32)")},
                              {"oper", file.evaluate("add")},
                              {"group_size", file.evaluate("128")}}};
  const std::string source = translate({&unit, 1}).source;
  int barriers = 0;
  for (auto at = source.find("barrier("); at != std::string::npos;
       at = source.find("barrier(", at + 1)) {
    ++barriers;
  }
  // One after the loads, and one for each of the widths 128, 64, ..., 2.
  EXPECT_EQ(barriers, 8) << source;
}

/// One channel of one pixel, as mandelbrot.py defines it.
int mandelbrot_on_host(int i, int j, int channel, int height, int width, int iterations) {
  const double cx = -0.7 + 2.5 * (j + 0.5 - width / 2.0) / height;
  const double cy = 2.5 * (i + 0.5 - height / 2.0) / height;
  double x = 0;
  double y = 0;
  int n = 0;
  for (; n < iterations && x * x + y * y <= 256; ++n) {
    y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
  }
  if (n == iterations) return 0;
  const double depth = std::sqrt(std::max(n + 4 - std::log2(std::log2(x * x + y * y)), 0.0));
  const double phase = std::array{1.6, 2.2, 3.0}[channel];
  return static_cast<int>(255 * std::pow(std::min(depth / 5, 1.0), 2) *
                          (0.5 + 0.5 * std::cos(0.75 * depth + phase)));
}

TEST(Example, Mandelbrot) {
  constexpr int kHeight = 61;
  constexpr int kWidth = 93;
  const Array image = Array::zeros(queue(), dtype_of<std::uint8_t>, {kHeight, kWidth, 3});
  // Exact arithmetic, because the iteration amplifies the rounding of a fused multiply and add.
  Kernel(queue(), example("mandelbrot.py").kernel("mandelbrot", {.fp = FloatMode::Exact}))(image,
                                                                                           200);
  const Bytes pixels = image.get<std::uint8_t>();
  for (int at = 0; at < std::ssize(pixels); ++at) {
    const int pixel = at / 3;
    ASSERT_NEAR(pixels[at],
                mandelbrot_on_host(pixel / kWidth, pixel % kWidth, at % 3, kHeight, kWidth, 200), 1)
        << at;
  }
}

TEST(Example, MapSumOverTheCallersBuffers) {
  constexpr int kSize = 10007;
  Floats xs(kSize);
  Floats ys(kSize);
  double expected = 0;
  for (int i = 0; i < kSize; ++i) {
    xs[i] = static_cast<float>(i % 13);
    ys[i] = static_cast<float>(i % 7);
    expected += (xs[i] - ys[i]) * (xs[i] - ys[i]);
  }
  const Foreign caller;
  const auto x = caller.upload(xs, CL_MEM_READ_ONLY);
  const auto y = caller.upload(ys, CL_MEM_READ_ONLY);

  const Queue wrapped = Queue::wrap(caller.queue.get());
  const Module file = example("map_sum/map_sum.py");
  const Array sums = Array::empty(wrapped, dtype_of<float>, {5});
  Kernel(wrapped, file.kernel("map_sum"))(sums, wrap<float>(wrapped, x.get(), {kSize}),
                                          wrap<float>(wrapped, y.get(), {kSize}),
                                          file.evaluate("squared_difference"));
  const Floats partial = sums.get<float>();
  EXPECT_EQ(std::accumulate(partial.begin(), partial.end(), 0.0), expected);
}

}  // namespace
}  // namespace clyth::test
