// What the optimizer makes of a launch. No device is needed: results are tested elsewhere.
#include <gmock/gmock.h>

#include "plans.hpp"

namespace clyth {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr const char* kCopy = R"(
@clyth.kernel
def k(y, x):
    i = clrt.get_global_id(0)
    y[i] = x[i]
)";

TEST(Variants, ALaunchInBoundsHasNoChecksAndNoLongs) {
  const auto variant = plan(define(kCopy), {array({100}), array({100})}).variant;
  EXPECT_TRUE(variant->sites.empty());
  EXPECT_THAT(variant->source, Not(HasSubstr("long")));
  EXPECT_THAT(variant->conditions, Contains("global_size[0] <= x.shape[0]"));
}

TEST(Variants, SizesShareOneAndABadLaunchDoesNotSpoilIt) {
  const KernelDefinition kernel = define(kCopy);
  const auto checked = plan(kernel, {array({100}), array({99})}).variant;
  const auto fast = plan(kernel, {array({100}), array({100})}).variant;
  EXPECT_EQ(checked->sites.size(), 1);
  EXPECT_TRUE(fast->sites.empty());
  for (const std::int64_t n : {1, 7, 4097, 1 << 30}) {
    EXPECT_EQ(plan(kernel, {array({n}), array({n + 5})}).variant, fast);
    EXPECT_EQ(plan(kernel, {array({n + 1}), array({n})}).variant, checked);
  }
}

TEST(Variants, HugeArraysGetLongIndices) {
  const std::int64_t n = std::int64_t{1} << 33;
  const auto variant = plan(define(kCopy), {array({n}), array({n})}).variant;
  EXPECT_TRUE(variant->sites.empty());
  EXPECT_THAT(variant->source, HasSubstr("long i ="));
}

TEST(Variants, OverlapTakesRestrictAway) {
  const KernelDefinition kernel = define(kCopy);
  const CallArgument both = array({8});
  EXPECT_THAT(plan(kernel, {array({8}), both}).variant->source, HasSubstr("restrict"));
  EXPECT_THAT(plan(kernel, {both, both}).variant->source, Not(HasSubstr("restrict")));
}

TEST(Variants, TheGeneralOneAssumesNothing) {
  const auto variant = plan(define(kCopy, {.optimize = false}), {array({8}), array({8})}).variant;
  EXPECT_TRUE(variant->general);
  EXPECT_TRUE(variant->conditions.empty());
  EXPECT_EQ(variant->sites.size(), 2);
}

TEST(Ranges, RemoveTheChecksOfCommonPatterns) {
  for (const char* body : {
           "    if 0 < i < len(x) - 1:\n        y[i] = x[i - 1] + x[i + 1]\n",
           "    y[i] = x[i - 1]\n",
           "    y[i] = x[(i + 3) % len(x)] + x[min(max(i - 2, 0), len(x) - 1)]\n",
           "    for j in range(n):\n        y[i] += x[i * n + j]\n",
           "    for j in range(i, len(x), clrt.get_global_size(0)):\n        y[i] += x[j]\n",
           "    j = i\n    while j > 0:\n        y[i] += x[j]\n        j //= 2\n",
           "    j = i + 5\n    if j >= len(y):\n        j = len(y) - 1\n    y[i] = y[j]\n",
           "    m = 0\n    for v in x:\n        if v > x[m]:\n            m += 1\n",
           "    y[i] = (lambda a, at: a[at // 2])(x, i)\n",
       }) {
    const KernelDefinition kernel = define(
        std::string("@clyth.kernel\ndef k(y, x, n):\n    i = clrt.get_global_id(0)\n") + body);
    const auto variant = plan(kernel, {array({10}), array({40}), integer(4)}, {{10}}).variant;
    EXPECT_TRUE(variant->sites.empty()) << body << variant->source;
  }
}

TEST(Ranges, BoundsFromMemoryAreTestedBeforeTheLoop) {
  const KernelDefinition kernel = define(R"(
@clyth.kernel
def k(y, starts, x):
    i = clrt.get_global_id(0)
    for j in range(starts[i], starts[i + 1]):
        y[i] += x[j]
)");
  const Plan planned = plan(kernel, {array({9}), array({10}, Scalar::Int32), array({50})});
  EXPECT_EQ(planned.geometry.global, Shape{9});
  EXPECT_THAT(planned.variant->source, testing::ContainsRegex("j\\+\\+\\) \\{\\s+y.i. \\+= x.j.;"));
  EXPECT_EQ(planned.variant->sites.size(), 1);
}

TEST(Mapping, TheIdAlongMemoryIsTheFastest) {
  for (const auto& [index, fastest] : {std::pair("i, j", "j"), std::pair("j, i", "i")}) {
    const KernelDefinition kernel =
        define(std::string("@clyth.kernel\ndef k(a):\n    i, j = clrt.grid(2)\n    a[") + index +
               "] = 1\n");
    const Plan planned = plan(kernel, {array({8, 1024})});
    EXPECT_EQ(planned.global[0], 1024);
    EXPECT_THAT(planned.variant->source,
                HasSubstr(std::string("int ") + fastest + " = get_global_id(0);"));
  }
}

TEST(Doubles, WeakArithmeticOnArgumentsIsTheHosts) {
  const KernelDefinition kernel = define(R"(
def blend(u, v, t):
    return u * (1 - t) + v * math.sqrt(t)

@clyth.kernel
def k(y, x, a):
    i = clrt.get_global_id(0)
    if a > 0.5:
        a = a / len(x)
    y[i] = blend(y[i], x[i], a)
)");
  const Plan planned =
      plan(kernel, {array({8}), array({8}), {{}, Number::python_float(0.75)}}, {}, {.fp64 = false});
  EXPECT_THAT(planned.variant->source, Not(HasSubstr("double")));
}

TEST(Doubles, ADeviceWithoutThemIsAnErrorAtTheLine) {
  const KernelDefinition kernel = define(R"(
@clyth.kernel
def k(y):
    i = clrt.get_global_id(0)
    y[i] = i / 3
)");
  EXPECT_THAT([&] { plan(kernel, {array({8})}, {}, {.fp64 = false}); },
              ThrowsMessage<CompileError>(HasSubstr(":8:5: error: this needs double precision")));
}

TEST(Doubles, InAProvidedFunctionTheErrorIsAtItsCall) {
  const KernelDefinition kernel = define(R"(
@clyth.kernel
def k(y):
    i = clrt.get_global_id(0)
    y[i] = clrt.random_normal(1, i)
)");
  EXPECT_THAT([&] { plan(kernel, {array({8})}, {}, {.fp64 = false}); },
              ThrowsMessage<CompileError>(HasSubstr(":8:5: error: this needs double precision")));
}

TEST(Barriers, OneThatSomeWorkItemsSkipDrawsAWarning) {
  const auto warnings = [](const std::string& body) {
    const KernelDefinition kernel =
        define("@clyth.kernel\ndef k(a):\n    i = clrt.get_global_id(0)\n    a[i] = 0\n" + body);
    return plan(kernel, {array({8})}).warnings.size();
  };
  EXPECT_EQ(warnings("    if i < 4:\n        clrt.barrier()\n"), 1);
  EXPECT_EQ(warnings("    if i > 4:\n        return\n    clrt.barrier()\n"), 1);
  EXPECT_EQ(warnings("    for j in range(i):\n        clrt.barrier()\n"), 1);
  EXPECT_EQ(warnings("    j = 0\n    while j < i:\n        clrt.barrier()\n        j += 1\n"), 1);
  EXPECT_EQ(warnings("    if clrt.get_group_id(0) < 4:\n        clrt.barrier()\n"), 0);
  EXPECT_EQ(warnings("    for j in range(i):\n        if a[j]:\n            break\n"
                     "    clrt.barrier()\n"),
            0);
  EXPECT_EQ(warnings("    s = 4\n    while s:\n        if i < s:\n            a[i] += 1\n"
                     "        clrt.barrier()\n        s //= 2\n"),
            0);
}

}  // namespace
}  // namespace clyth
