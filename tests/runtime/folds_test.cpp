// Reductions and scans, against the standard library's.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

#include "support.hpp"

namespace clyth::test {
namespace {

using Longs = std::vector<std::int64_t>;
using Words = std::vector<std::uint32_t>;

const Module& functions() {
  static const Module instance = module(R"(
def then(f, g):
    return f[0] * g[0], f[1] * g[0] + g[1]
)");
  return instance;
}

TEST(Folds, HaveNumPysTypesAndShapes) {
  const Array m = to_device(queue(), Ints{3, 9, -4, 9, 0, 5}, {2, 3});
  EXPECT_EQ(sum(m).item<std::int64_t>(), 22);
  EXPECT_EQ(sum(m, {0}).get<std::int64_t>(), (Longs{12, 9, 1}));
  EXPECT_EQ(mean(m, {0}).get<double>(), (std::vector{6.0, 4.5, 0.5}));
  EXPECT_EQ(argmax(m.transpose()).item<std::int64_t>(), 1);
  EXPECT_EQ(argmin(m, {1}).get<std::int64_t>(), (Longs{2, 1}));
  EXPECT_EQ(prod(m, {0}).get<std::int64_t>(), (Longs{27, 0, -20}));
  EXPECT_EQ(cumprod(m).get<std::int64_t>(), (Longs{3, 27, -108, -972, 0, 0}));
  const Array running = cumsum(m, -1);
  EXPECT_EQ(running.shape(), m.shape());
  EXPECT_EQ(running.get<std::int64_t>(), (Longs{3, 12, 8, 9, 9, 14}));
}

TEST(Folds, KeepTheOrderAndApplyTheInitialValueOnce) {
  const Words offsets = iota<std::uint32_t>(10'001);
  const Words factors(offsets.size(), 31);
  Words expected(offsets.size());
  std::uint32_t hash = 7;
  std::ranges::transform(offsets, expected.begin(), [&](auto b) { return hash = hash * 31 + b; });

  const std::vector arrays{to_device(queue(), factors), to_device(queue(), offsets)};
  const Argument then = functions().evaluate("then");
  const Argument first = std::tuple(1U, 7U);
  EXPECT_EQ(reduce(then, arrays, {.initial = first}).at(1).item<std::uint32_t>(), hash);
  EXPECT_EQ(scan(then, arrays, {.initial = first}).at(1).get<std::uint32_t>(), expected);
}

TEST(Folds, ReadAnotherLibrarysMemory) {
  const Foreign foreign;
  const Ints values = iota(1001);
  const Handle<cl_mem> memory = foreign.upload(values, CL_MEM_READ_ONLY);
  const Array x = wrap<std::int32_t>(Queue::wrap(foreign.queue.get()), memory.get(), {1001});
  const std::vector<Array> dot = map_reduce(functions().evaluate("lambda a, b: a * b"),
                                            functions().evaluate("lambda a, b: a + b"), {x, x});
  EXPECT_EQ(dot.at(0).item<std::int32_t>(),
            std::inner_product(values.begin(), values.end(), values.begin(), 0));
}

TEST(Folds, RefuseWhatHasNoAnswer) {
  const Array m = zeros({2, 3});
  const auto refusal = [](auto action) { return thrown<ArgumentError>(action); };
  EXPECT_TRUE(has(refusal([&] { return sum(m, {2}); }).what(), "axis 2 is out of bounds"));
  EXPECT_TRUE(has(refusal([&] { return sum(m, {1, -1}); }).what(), "repeated"));
  EXPECT_TRUE(has(refusal([&] { return min(zeros({0})); }).what(), "no identity"));
  const std::vector unequal{m, m.transpose()};
  EXPECT_TRUE(has(refusal([&] { return reduce(functions().evaluate("then"), unequal); }).what(),
                  "different shapes"));
}

}  // namespace
}  // namespace clyth::test
