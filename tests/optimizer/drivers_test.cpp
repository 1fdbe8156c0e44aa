// The code keeps clear of faults in NVIDIA's driver, which docs/architecture.md lists.
#include <gmock/gmock.h>

#include "plans.hpp"

namespace clyth {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string code_of_sum(const std::string& loop, const std::string& term, int unroll = 0) {
  const std::string text =
      "@clyth.kernel\ndef k(y, m, n):\n    i = clrt.get_global_id(0)\n"
      "    t = 0\n    for j in " +
      loop + ":\n        t += " + term + "\n    y[i] = t\n";
  const KernelDefinition kernel = define(text, {.checked = false, .tuning = {.unroll = unroll}});
  const std::vector arguments{array({8}, Scalar::Int64), array({64, 64}, Scalar::Int64),
                              integer(7)};
  return plan(kernel, arguments, {{8}}).variant->source;
}

TEST(Drivers, AreNotAskedToUnrollAnOddNumberOfTimes) {
  EXPECT_THAT(code_of_sum("range(n)", "m[i, j]", 5), HasSubstr("#pragma unroll 4\n"));
}

TEST(Drivers, DoNotUnrollAShiftedStrideBesideAnotherAccess) {
  const auto is_rolled = HasSubstr("#pragma unroll 1\n");
  EXPECT_THAT(code_of_sum("range(n)", "m[j, i + 1] * m[t & 7, i]"), is_rolled);
  EXPECT_THAT(code_of_sum("range(1, n)", "m[j, i] * m[i, j]"), is_rolled);
  EXPECT_THAT(code_of_sum("range(n)", "m[j, i] * m[i, j]"), Not(is_rolled));
  EXPECT_THAT(code_of_sum("range(n)", "m[j, i + 1] * m[j, i]"), Not(is_rolled));
}

TEST(Drivers, DoNotUnrollThatPairInAnyOtherForm) {
  const auto code = [](const std::string& loop) {
    const std::string text =
        "def after(j):\n    return (j * 5 + 1) & 63, j % 3\n"
        "def at(m, j, c):\n    return m[j, c]\n"
        "@clyth.kernel\ndef k(y, m, n):\n    t = j = 0\n" +
        loop + "    y[clrt.get_global_id(0)] = t\n";
    const std::vector arguments{array({8}, Scalar::Int64), array({64, 64}, Scalar::Int64),
                                integer(7)};
    return plan(define(text, {.checked = false}), arguments, {{8}}).variant->source;
  };
  const auto is_rolled = HasSubstr("#pragma unroll 1\n");
  EXPECT_THAT(code("    while j < n:\n        t += m[j, 1] * m[t & 7, 0]\n        j += 1\n"),
              is_rolled);
  EXPECT_THAT(code("    for j in range(n):\n        t += at(m, j, 1) * at(m, t & 7, 0)\n"),
              is_rolled);
  EXPECT_THAT(code("    for j in range(n):\n        for c in range(3):\n"
                   "            t += m[j, c] * m[y[j] & 7, c]\n"),
              is_rolled);
  EXPECT_THAT(code("    for i in range(n):\n        t += m[i, 1] * m[j, 0]\n"
                   "        j, c = after(j)\n        t += c\n"),
              is_rolled);
  EXPECT_THAT(code("    for j in range(n):\n        t += at(m, j, 1) * at(m, j, 2)\n"),
              Not(is_rolled));
}

TEST(Drivers, GetAnEqualityToEndALoopThatCountsThroughZero) {
  const auto code = [](const std::string& loop) {
    const std::string text = "@clyth.kernel\ndef k(y, n):\n    j = -2\n" + loop;
    const std::vector arguments{array({8}, Scalar::Int64), integer(7)};
    return plan(define(text, {.checked = false}), arguments, {{1}}).variant->source;
  };
  EXPECT_THAT(code("    for i in range(-1, 2):\n        y[i] += n\n"), HasSubstr("i != 2"));
  EXPECT_THAT(code("    for i in range(-1, 4, 2):\n        y[i] += n\n"), HasSubstr("i < 4"));
  EXPECT_THAT(code("    while j <= 2:\n        y[j] += n\n        j += 1\n"), HasSubstr("j != 3"));
  EXPECT_THAT(
      code("    while True:\n        y[j] += n\n        if j >= 2: break\n        j += 1\n"),
      HasSubstr("j == 2"));
  EXPECT_THAT(code("    while True:\n        y[j] += n\n        if j >= 2: break\n"
                   "        j = 1 + j\n        if y[5] > j: continue\n        y[4] += 1\n"),
              HasSubstr("j == 2"));
  EXPECT_THAT(code("    for i in range(-3, 99):\n        y[i] += n\n        if i > 1: break\n"),
              HasSubstr("i == 2"));
}

TEST(Drivers, AreNotTrustedWithALargeOffset) {
  const KernelDefinition kernel =
      define("@clyth.kernel\ndef k(y):\n    clrt.barrier()\n    y[0] = clrt.get_global_id(0)\n");
  const auto code = [&](std::int64_t offset) {
    return plan(kernel, {array({8}, Scalar::Int64)}, {{8}, {8}, {offset}}).variant->source;
  };
  EXPECT_THAT(code(std::int64_t{1} << 31), HasSubstr("long offset0"));
  EXPECT_THAT(code(16), Not(HasSubstr("offset0")));
}

TEST(Drivers, AreNotGivenMorePrivateMemoryThanAWorkItemHas) {
  const KernelDefinition kernel = define(
      "import numpy as np\n@clyth.kernel\ndef k(y):\n    p = np.zeros(100, np.int64)\n"
      "    p[y[0]] = 1\n    y[1] = p[y[1]]\n");
  const std::vector arguments{array({8}, Scalar::Int64)};
  EXPECT_NO_THROW(plan(kernel, arguments, {{1}}, {.private_memory_each = 800}));
  EXPECT_THROW(plan(kernel, arguments, {{1}}, {.private_memory_each = 799}), ArgumentError);
}

}  // namespace
}  // namespace clyth
