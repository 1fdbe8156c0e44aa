// `explain` and `tune`. Which choice wins is up to the machine, so no test depends on it.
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

}  // namespace
}  // namespace clyth::test
