// Which kernels run in lanes, and how a launch follows its Tuning. Results are tested elsewhere.
#include <gmock/gmock.h>

#include "plans.hpp"

namespace clyth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Target kCpu{.is_cpu = true, .local_memory = 1 << 20};

KernelDefinition with_body(const std::string& body, const std::string& tuning = {}) {
  return define("@clyth.kernel\ndef k(y, x, n):\n    i = clrt.get_global_id(0)\n" + body,
                {.tuning = Tuning::parse(tuning)});
}

Plan launch(const KernelDefinition& kernel, const Target& target = {}, std::int64_t size = 4000) {
  return plan(kernel, {array({size}), array({size}), integer(7)}, {{size}}, target);
}

std::string source(const std::string& body, const Target& target = {}) {
  return launch(with_body(body), target).variant->source;
}

TEST(Lanes, ACpuGetsVectorsWhereItsDriverMakesNone) {
  for (const char* body : {
           "    y[i] = math.log(x[i])\n",
           "    y[i] = x[i - 1] + x[(i + 1) % len(x)]\n",
           "    v = x[i]\n    while v > 1:\n        v = v * 0.75 - 1\n    y[i] = v\n",
           "    t = x[i]\n    for v in x:\n        t = t * v + 1\n    y[i] = t\n",
       }) {
    EXPECT_THAT(source(body, kCpu), HasSubstr("float16")) << body;
  }
  for (const char* body : {
           "    y[i] += 2 * x[i]\n",
           "    t = y[i]\n    for j in range(n):\n        t += x[(i * j) & 1023]\n    y[i] = t\n",
           "    y[i] = math.log(x[i])\n    print(i)\n",
       }) {
    EXPECT_THAT(source(body, kCpu), Not(HasSubstr("float16"))) << body;
  }
}

TEST(Lanes, AGpuSkipsTheCopyAfterAnEarlyReturn) {
  const std::string search = R"(
    def score(v):
        if v < 0:
            return None
        return math.sqrt(v)
    a = b = c = top = 0.0
    for j in range(2, len(x)):
        s = score(x[j] - i)
        if s is not None and s > top:
            a, b, c, top = b, x[j - 1], x[j - 2], s
    y[i] = a + c)";
  const std::string code = launch(with_body(search + "\n", "unroll=1")).variant->source;
  EXPECT_THAT(code, Not(HasSubstr("score")));
  EXPECT_THAT(code, HasSubstr("sqrt"));
}

TEST(Lanes, AGpuGetsVectorsWhereTheyAreAligned) {
  const KernelDefinition copy = with_body("    y[i] = x[i]\n");
  const Plan aligned = launch(copy);
  EXPECT_THAT(aligned.variant->source, HasSubstr("(global float4*)"));
  EXPECT_EQ(aligned.global[0], 1024);

  CallArgument shifted = array({4000});
  std::get<ArrayLayout>(shifted.value).origin = 4;
  const Plan unaligned = plan(copy, {array({4000}), shifted, integer(7)});
  EXPECT_THAT(unaligned.variant->source, Not(HasSubstr("float4")));
  EXPECT_EQ(unaligned.global[0], 1024);

  EXPECT_THAT(source("    y[i] = x[i] + x[i - 1]\n"), Not(HasSubstr("float4")));
  EXPECT_EQ(launch(with_body("    for v in x:\n        y[i] += v\n")).global[0], 4096);
}

TEST(Lanes, ANewSizeCompilesNothing) {
  for (const char* body :
       {"    y[i] = math.log(x[i])\n", "    y[i] = x[i]\n    clrt.barrier()\n"}) {
    for (const Target& target : {Target(), kCpu}) {
      const KernelDefinition kernel = with_body(body);
      const auto first = launch(kernel, target).variant;
      for (const std::int64_t size : {1, 6, 17, 4001, 1 << 24})
        EXPECT_EQ(launch(kernel, target, size).variant, first) << body << size;
    }
  }
}

TEST(Groups, ACpuRunsEachAsOneWorkItemIfItHasRoom) {
  const KernelDefinition kernel = with_body("    v = x[i]\n    clrt.barrier()\n    y[i] = v\n");
  const Plan serialized = launch(kernel, kCpu);
  EXPECT_THAT(serialized.variant->source, Not(HasSubstr("barrier")));
  EXPECT_EQ(serialized.local[0], 1);
  EXPECT_EQ(serialized.global[0] * serialized.geometry.local[0], 4000);
  EXPECT_THAT(launch(kernel, {.is_cpu = true, .local_memory = 512}).variant->source,
              HasSubstr("barrier"));
  EXPECT_THAT(source("    if i < 4:\n        clrt.barrier()\n", kCpu), HasSubstr("barrier"));
  EXPECT_THAT(source("    y[i] = clrt.work_group_scan(x[i], max)\n", kCpu),
              Not(HasSubstr("barrier")));
}

TEST(Groups, ACallThatGivesAllTheSameMayBoundALoopWithABarrier) {
  const auto source_with = [](const std::string& id) {
    const KernelDefinition kernel = define(
        "@clyth.kernel(checked=False)\n"
        "def k(y, x, n):\n"
        "    start, stop = bounds(clrt." +
        id +
        "(0), n)\n"
        "    for j in range(start, stop):\n"
        "        y[clrt.get_global_id(0)] += x[j]\n"
        "        clrt.barrier()\n"
        "def bounds(part, n):\n"
        "    return part * n, min(part * n + n, 4000)\n");
    return launch(kernel, kCpu).variant->source;
  };
  EXPECT_THAT(source_with("get_group_id"), Not(HasSubstr("barrier")));
  EXPECT_THAT(source_with("get_local_id"), HasSubstr("barrier"));
}

TEST(Divisors, TheHostFindsAMultiplierForThoseThatItKnows) {
  EXPECT_THAT(source("    y[i] = x[i // (n + 1)]\n"), HasSubstr("multiplier"));
  EXPECT_THAT(source("    y[i] = x[n // (i + 1)]\n"), Not(HasSubstr("multiplier")));
}

TEST(Tuning, ShapesTheLaunch) {
  const auto fill = [](const char* tuning) {
    return plan(define("@clyth.kernel\ndef k(a):\n    i, j = clrt.grid(2)\n    a[i, j] = 1\n",
                       {.tuning = Tuning::parse(tuning)}),
                {array({100, 1000})});
  };
  EXPECT_THAT(fill("lanes=1,group=10x5").global, ElementsAre(1000, 100, 1));
  EXPECT_THAT(fill("lanes=8,spread=rows,group=10x5").global, ElementsAre(1000, 15, 1));
  EXPECT_THAT(fill("lanes=2,spread=adjacent,group=10x5").global, ElementsAre(500, 100, 1));
  EXPECT_THAT(fill("lanes=2,spread=spaced,group=32").global, ElementsAre(512, 100, 1));
  EXPECT_THAT(fill("group=128x128").local, ElementsAre(128, 2, 1));
  EXPECT_THAT(fill("style=cpu").local, ElementsAre(1, 1, 1));
}

TEST(Tuning, IsReadAsItIsWritten) {
  const std::string text = "style=gpu,lanes=4,spread=rows,group=64x4,unroll=8";
  EXPECT_EQ(Tuning::parse(text).str(), text);
  EXPECT_EQ(Tuning::parse("spread=auto"), Tuning());
  for (const char* bad : {"lanes=3", "lanes", "lanes=-4", "unroll=65", "group=1x1x1x1", "group=0",
                          "style=fast", "width=4"}) {
    EXPECT_THROW((void)Tuning::parse(bad), Error) << bad;
  }
  EXPECT_THROW(define("@clyth.kernel\ndef k(): pass\n", {.tuning = {.lanes = 5}}), Error);
}

}  // namespace
}  // namespace clyth
