// `explain` and `tune`. Which choice wins is up to the machine, so no test depends on it.
#include <cmath>

#include "support.hpp"

namespace clyth::test {
namespace {

TEST(Explain, NamesTheCheckThatRemains) {
  const std::string text = kernel(kGather).explain(zeros({8}), zeros({8}), zeros({8}));
  EXPECT_TRUE(has(text, "test.py:5: out[i] = table[where[i]]\n  checked  IndexError in `table["));
  EXPECT_TRUE(has(text, "proven   IndexError in `out[i]`"));
}

TEST(Tune, LeavesViewsAloneAndSuppliesTheConstant) {
  const Kernel bump = kernel(R"(
@clyth.task
@clyth.const("n")
def bump(a, same, n):
    a[0] += 1
    assert same[1] == 2 and n == 2
)");
  const Array a = to_device(queue(), iota(4));
  std::vector<Trial> trials;
  const TuneResult result =
      bump.tune({.values = {{"n", {Constant::number(weak(1)), Constant::number(weak(2))}}},
                 .progress = [&](const Trial& trial) { trials.push_back(trial); }},
                a.slice({.start = 1}), a);
  EXPECT_EQ(a.get<std::int32_t>(), iota(4));
  EXPECT_TRUE(has(trials.at(0).problem, "AssertionError"));
  EXPECT_TRUE(has(result.best.choices.str(), "n=2"));
  EXPECT_GT(result.best.time.count(), 0);

  bump(a.slice({.start = 1}), a);
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{0, 2, 2, 3}));
  EXPECT_TRUE(has(thrown<ArgumentError>([&] { return bump.tune(a); }).what(), "missing"));
}

TEST(Repeat, ACallThatDiffersInAnythingGetsItsOwnPlan) {
  const Kernel add = kernel(kAdd);
  const Array a = zeros({4});
  const Array two = a.slice({.stop = 2});
  for (int round = 0; round < 2; ++round) {
    add(two, 1);
    add(two, 1);
    add(two, 10);
    add(a.slice({.start = 2}), 10);
    add.with({.global = {1}})(two, 10);
    add(a.slice({.stop = 3}), 10);
    add(a.slice({.step = 2}), 10);
    add(two, 10);
    EXPECT_THROW(add(two.read_only(), 10), ArgumentError);
    EXPECT_THROW(add(two, keyword("a", 10)), ArgumentError);
  }
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{104, 64, 60, 20}));
}

TEST(Repeat, NewBuffersAndMoreSizesThanAreKept) {
  const Kernel add = kernel(kAdd);
  for (std::int64_t turn = 0; turn < 40; ++turn) {
    // Each buffer goes before the next is made, which may then have its address.
    const std::int64_t size = turn < 4 ? 3 : turn % 13;
    const Array a = zeros({size});
    add(a, 7);
    add(a, 7);
    add(a, static_cast<std::int32_t>(turn));
    EXPECT_EQ(a.get<std::int32_t>(), Ints(size, 14 + turn));
  }
}

TEST(Repeat, ANumberThatSteersThePlanOrDoesNotFit) {
  const Kernel mark = kernel(R"(
@clyth.kernel
@clyth.bind("twice", "2 * k")
@clyth.global_work_size("n")
def mark(a, n, at: int32, k, small: clyth.uint8, twice):
    a[clrt.get_global_id(0) + at] += twice + small
)");
  const Array a = zeros({4});
  mark(a, 1, 0, 1, 0);
  mark(a, 2, 0, 1, 0);
  mark(a, 2, 0, 10, 0);
  mark(a, 2, 2, 10, 0);
  mark(a, 2, 2, 10, 100);
  for (int round = 0; round < 2; ++round) EXPECT_THROW(mark(a, 2, 2, 10, 256), ArgumentError);
  mark(a, 2, 2, 0, 1);
  mark(a, 0, 2, 0, 1);
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{24, 22, 141, 141}));
  mark(a, 2, 2, 0, 0);
  EXPECT_THROW(mark(a, 2, 3, 0, 0).wait(), KernelError);
}

TEST(Repeat, ConstantsThatAreEqualOrNearlySo) {
  const Kernel put = kernel(R"(
@clyth.task
def put(a, value):
    a[0] = value
)");
  const Array a = to_device(queue(), Floats{1});
  for (const double value : {0.0, 0.0, -0.0, 2.0}) {
    put(a, Constant::number(weak(value)));
    EXPECT_EQ(a.item<float>(), value);
    EXPECT_EQ(std::signbit(a.item<float>()), std::signbit(value));
  }
}

TEST(Repeat, ArraysThatComeToOverlap) {
  const Kernel twice = kernel(R"(
@clyth.task
def twice(a, b):
    a[0] += b[0]
    a[0] += b[0]
)");
  const Array a = to_device(queue(), Ints{1});
  const Array b = to_device(queue(), Ints{2});
  const auto assumes_apart = [&](const Array& x, const Array& y) {
    const Launch launch = twice.launch(std::array<Argument, 2>{x, y});
    return launch.plan.variant->source.find("restrict") != std::string::npos;
  };
  EXPECT_TRUE(assumes_apart(a, b));
  EXPECT_FALSE(assumes_apart(a, a));
  EXPECT_FALSE(assumes_apart(b, b));
  EXPECT_TRUE(assumes_apart(b, a));
  EXPECT_EQ(a.item<std::int32_t>(), 20);
  EXPECT_EQ(b.item<std::int32_t>(), 48);
}

}  // namespace
}  // namespace clyth::test
