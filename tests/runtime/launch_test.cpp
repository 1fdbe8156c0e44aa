// The language's launch rules, seen from outside.
#include "support.hpp"

namespace clyth::test {
namespace {

constexpr const char* kMark = R"(
@clyth.kernel
def mark(a):
    a[clrt.get_global_id(0)] += 1
)";

/// Work-items only count themselves, so no size can be inferred.
constexpr const char* kCountBody = R"(
def count(total, n=0):
    if clrt.get_global_id(0) >= 0:
        clrt.atomic_add(total, 0, 1)
)";

template <class... Args>
std::int32_t count(const Kernel& counter, const Args&... arguments) {
  const Array total = zeros({1});
  counter(total, arguments...);
  return total.item<std::int32_t>();
}

Kernel counter(const std::string& decorators = {}) {
  return kernel("\n@clyth.kernel" + decorators + kCountBody);
}

// Sizes

TEST(LaunchSize, ComesFromTheFirstAxisIndexedDirectlyByTheId) {
  const Array shifted = zeros({9});
  const Array first = zeros({3});
  const Array second = zeros({5});
  kernel(R"(
@clyth.kernel
def fill(second, shifted, first):
    i = clrt.get_global_id(0)
    shifted[i + 1] = 1
    first[i] = 1
    second[i] = 1
)")(second, shifted, first);
  EXPECT_EQ(second.get<std::int32_t>(), (Ints{1, 1, 1, 0, 0}));
}

TEST(LaunchSize, IsInferredForEachDimensionApart) {
  const Array a = zeros({2, 3});
  kernel(R"(
@clyth.kernel
def sizes(a):
    j, i = clrt.grid(2)
    a[i, j] = 10 * clrt.get_global_size(0) + clrt.get_global_size(1)
)")(a);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(6, 32));
}

TEST(LaunchSize, IsInferredLessTheOffset) {
  const Array a = zeros({5});
  kernel(kMark).with({.offset = {3}})(a);
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{0, 0, 0, 1, 1}));
}

TEST(LaunchSize, MustBeGivenWhenNoAxisSaysIt) {
  EXPECT_TRUE(has(thrown<ArgumentError>([] { count(counter()); }).what(), "global"));
  EXPECT_EQ(count(counter().with({.global = {37}})), 37);
}

TEST(LaunchSize, AKernelWithoutIdsAndATaskRunOnce) {
  for (const std::string decorator : {"kernel", "task"}) {
    EXPECT_EQ(count(kernel("\n@clyth." + decorator + R"(
def once(total):
    clrt.atomic_add(total, 0, 1)
)")),
              1);
  }
}

TEST(LaunchSize, ZeroDoesNothing) {
  const Array a = zeros({4});
  kernel(kMark)(zeros({0})).wait();
  kernel(kMark).with({.global = {0}})(a).wait();
  kernel(kMark).with({.offset = {4}})(a).wait();
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4));
}

TEST(LaunchSize, NonsenseIsRefused) {
  const Kernel mark = kernel(kMark);
  const Array a = zeros({4});
  EXPECT_THROW(mark.with({.global = {-1}})(a), ArgumentError);
  EXPECT_THROW(mark.with({.global = {1, 1, 1, 1}})(a), ArgumentError);
  EXPECT_THROW(mark.with({.global = {4}, .local = {0}})(a), ArgumentError);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4));
}

// Free kernels

TEST(LaunchFree, RunsExactlyOnceForEachIndex) {
  const Kernel mark = kernel(kMark);
  for (const std::int64_t size : {1, 255, 257, 10007}) {
    const Array a = zeros({size + 300});
    mark.with({.global = {size}, .offset = {3}})(a);
    Ints expected(size + 300);
    std::fill_n(expected.begin() + 3, size, 1);
    EXPECT_EQ(a.get<std::int32_t>(), expected) << size;
  }
}

TEST(LaunchFree, IsNotRoundedUpToItsLocalSize) {
  EXPECT_EQ(count(counter().with({.global = {10}, .local = {8}})), 10);
}

TEST(LaunchFree, SeesTheIdsSizesAndOffsetsOfTheCall) {
  const Array a = zeros({4, 7, 10});
  const Array seen = zeros({3, 2});
  kernel(R"(
@clyth.kernel
def ids(a, seen):
    i, j, k = clrt.grid(3)
    a[i, j, k] += 10000 * i + 100 * j + k
    if i == 1 and j == 2 and k == 3:
        for d in (0, 1, 2):
            seen[d, 0] = clrt.get_global_size(d)
            seen[d, 1] = clrt.get_global_offset(d)
)")
      .with({.global = {2, 5, 6}, .offset = {1, 2, 3}})(a, seen);
  Ints expected(280);
  for (int i = 1; i < 3; ++i) {
    for (int j = 2; j < 7; ++j) {
      for (int k = 3; k < 9; ++k) expected[i * 70 + j * 10 + k] = 10000 * i + 100 * j + k;
    }
  }
  EXPECT_EQ(a.get<std::int32_t>(), expected);
  EXPECT_EQ(seen.get<std::int32_t>(), (Ints{2, 1, 5, 2, 6, 3}));
}

// Cooperative kernels

TEST(LaunchCooperative, EachFeatureRoundsUpToWholeGroups) {
  for (const std::string feature :
       {"clrt.barrier()", "x = clrt.get_local_id(0)", "x = clrt.get_local_size(0)",
        "x = clrt.get_group_id(0)", "x = clrt.get_num_groups(0)",
        "x = clrt.local_array(4, int32)"}) {
    const Kernel cooperative =
        kernel(std::string("\n@clyth.kernel") + kCountBody + "    " + feature);
    EXPECT_EQ(count(cooperative.with({.global = {10}, .local = {8}})), 16) << feature;
  }
}

TEST(LaunchCooperative, GlobalSizeOneIsAFullGroup) {
  const Kernel cooperative =
      kernel(std::string("\n@clyth.kernel") + kCountBody + "    clrt.barrier()\n");
  EXPECT_EQ(count(cooperative.with({.global = {1}, .local = {128}})), 128);
}

TEST(LaunchCooperative, RunsAsLaunched) {
  const Array a = zeros({5, 6});
  kernel(R"(
@clyth.kernel
def places(a):
    i, j = clrt.grid(2)
    group = 10 * clrt.get_group_id(0) + clrt.get_group_id(1)
    a[i, j] = 10000 + 100 * group + 10 * clrt.get_local_id(0) + clrt.get_local_id(1)
)")
      .with({.global = {3, 6}, .local = {2, 3}, .offset = {1, 0}})(a);
  Ints expected(30);
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 6; ++j) {
      expected[(i + 1) * 6 + j] = 10000 + 1000 * (i / 2) + 100 * (j / 3) + 10 * (i % 2) + j % 3;
    }
  }
  EXPECT_EQ(a.get<std::int32_t>(), expected);
}

constexpr const char* kMirror = R"(
@clyth.kernel
def mirror(a, scratch):
    i, lid = clrt.get_global_id(0), clrt.get_local_id(0)
    scratch[lid] = a[i]
    clrt.barrier()
    a[i] = scratch[clrt.get_local_size(0) - 1 - lid] + 100 * len(scratch)
)";

TEST(LaunchCooperative, SharedMemoryDefaultsToTheGroupsSize) {
  const Kernel mirror = kernel(kMirror).with({.local = {3}});
  const Array a = to_device(queue(), iota(6));
  mirror(a, shared<std::int32_t>());
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{302, 301, 300, 305, 304, 303}));
  mirror(a, shared<std::int32_t>(5));
  EXPECT_EQ(a.get<std::int32_t>(), (Ints{800, 801, 802, 803, 804, 805}));
}

TEST(LaunchCooperative, TooLargeAGroupOrLocalMemoryNamesTheLimit) {
  const Target& target = queue().device().info().target;
  const Kernel mirror = kernel(kMirror);
  const Array a = zeros({4});
  const auto group = thrown<ArgumentError>(
      [&] { mirror.with({.local = {2 * target.max_group_size}})(a, shared<std::int32_t>()); });
  EXPECT_TRUE(has(group.what(), std::to_string(target.max_group_size)));
  const auto memory = thrown<ArgumentError>(
      [&] { mirror.with({.local = {4}})(a, shared<std::int32_t>(target.local_memory)); });
  EXPECT_TRUE(has(memory.what(), std::to_string(target.local_memory)));
}

TEST(LaunchCooperative, ABarrierUnderAnIdDrawsAWarning) {
  const Warnings warnings;
  (void)kernel(R"(
@clyth.kernel
def uneven(a):
    if clrt.get_local_id(0) < 2:
        clrt.barrier()
)")
      .with({.global = {4}, .local = {4}})
      .source(zeros({4}));
  ASSERT_EQ(warnings.seen.size(), 1U);
  EXPECT_TRUE(has(warnings.seen[0].message, "barrier"));
}

// bind

TEST(LaunchBind, AsAConstantAStringOrALambda) {
  EXPECT_EQ(count(counter("\n@clyth.bind('global_work_size', 5)")), 5);
  EXPECT_EQ(count(counter("\n@clyth.global_work_size((2, 3))")), 6);
  const Kernel text = counter("\n@clyth.bind('global_work_size', 'n // 2 + total.size')");
  EXPECT_EQ(count(text, weak(9)), 5);
  EXPECT_EQ(count(text, weak(20)), 11);
  EXPECT_EQ(count(counter("\n@clyth.global_work_size(lambda n, total: n * len(total) * 3)"), 4),
            12);
}

TEST(LaunchBind, TheCallWins) {
  const Kernel bound = kernel(R"(
@clyth.global_work_size(4)
@clyth.local_work_size(2)
@clyth.kernel
@clyth.global_work_offset(1)
@clyth.bind("base", "10 * a.size")
def bound(a, base):
    a[clrt.get_global_id(0)] = base + clrt.get_local_size(0)
)");
  const auto after = [](const Kernel& k, const auto&... arguments) {
    const Array a = zeros({6});
    k(a, arguments...);
    return a.get<std::int32_t>();
  };
  EXPECT_EQ(after(bound), (Ints{0, 62, 62, 62, 62, 0}));
  EXPECT_EQ(after(bound, 20), (Ints{0, 22, 22, 22, 22, 0}));
  EXPECT_EQ(after(bound.with({.global = {2}})), (Ints{0, 62, 62, 0, 0, 0}));
  EXPECT_EQ(after(bound.with({.local = {4}})), (Ints{0, 64, 64, 64, 64, 0}));
  EXPECT_EQ(after(bound.with({.offset = {0}})), (Ints{62, 62, 62, 62, 0, 0}));
}

// Faults

/// Runs `body` in two groups of eight, where `where[i]` is 0 except for work-item 3, which gets
/// `odd`. `a` has 16 elements, with guards on both sides.
KernelError fault_in(const std::string& body, std::int32_t odd) {
  const Kernel faulty = kernel(R"(
@clyth.kernel
def faulty(a, where):
    i, lid = clrt.get_global_id(0), clrt.get_local_id(0)
    tile = clrt.local_array(8, int32))" +
                               body)
                            .with({.global = {16}, .local = {8}});
  const Array all = zeros({48});
  const Array a = all.slice({16, 32});
  Ints where(16);
  where[3] = odd;
  auto error = thrown<KernelError>([&] { faulty(a, to_device(queue(), where)).wait(); });
  EXPECT_EQ(error.work_item()[0], 3);
  EXPECT_EQ(all.slice({0, 16}).get<std::int32_t>(), Ints(16));
  EXPECT_EQ(all.slice({32}).get<std::int32_t>(), Ints(16));
  EXPECT_NO_THROW(faulty(a, zeros({16})).wait());
  return error;
}

TEST(LaunchFault, BeforeABarrierLoop) {
  const KernelError error = fault_in(R"(
    a[i + where[i]] = 1
    for step in range(where[0] + 4):
        tile[lid] = step
        clrt.barrier()
        a[i] += tile[7 - lid]
        clrt.barrier()
)",
                                     20);
  EXPECT_EQ(error.exception(), "IndexError");
  EXPECT_EQ(error.diagnostic().location.line, 6);
  EXPECT_TRUE(has(error.diagnostic().message, "23"));
}

TEST(LaunchFault, InsideABarrierLoop) {
  const KernelError error = fault_in(R"(
    for step in range(where[0] + 4):
        tile[lid + step * where[i]] = step
        clrt.barrier()
        a[i] += tile[7 - lid]
        clrt.barrier()
)",
                                     -12);
  EXPECT_EQ(error.exception(), "IndexError");
  EXPECT_EQ(error.diagnostic().location.line, 7);
  EXPECT_TRUE(has(error.diagnostic().message, "-9"));
}

TEST(LaunchFault, InTheWorkItemThatWouldEndTheLoop) {
  const KernelError error = fault_in(R"(
    tile[lid] = 0
    clrt.barrier()
    while tile[3] < 5:
        clrt.barrier()
        assert where[i] == 0
        tile[lid] += 1
        clrt.barrier()
)",
                                     1);
  EXPECT_EQ(error.exception(), "AssertionError");
  EXPECT_EQ(error.diagnostic().location.line, 10);
}

TEST(LaunchFault, InAHelperWithABarrier) {
  const KernelError error = fault_in(R"(
    for step in range(where[0] + 3):
        a[i] = exchange(tile, lid, int(where[i]) - 1)

def exchange(tile, lid, divisor):
    tile[lid] = 12 // divisor
    clrt.barrier()
    other = tile[7 - lid]
    clrt.barrier()
    return other
)",
                                     1);
  EXPECT_EQ(error.exception(), "ZeroDivisionError");
  EXPECT_EQ(error.diagnostic().location.line, 10);
  EXPECT_EQ(error.diagnostic().notes.at(0).location.line, 7);
}

TEST(LaunchFault, EndsASearchThatRunsOffTheArray) {
  const Kernel search = kernel(R"(
@clyth.task
def search(a):
    k = 0
    while a[k] == 0:
        k += 1
    a[0] = k
)");
  EXPECT_EQ(thrown<KernelError>([&] { search(zeros({9})).wait(); }).exception(), "IndexError");
}

TEST(LaunchFault, InAWorkItemAddedByRoundingUp) {
  const Kernel mirror = kernel(kMirror).with({.local = {4}});
  const auto error =
      thrown<KernelError>([&] { mirror(zeros({7}), shared<std::int32_t>()).wait(); });
  EXPECT_EQ(error.work_item()[0], 7);
}

TEST(LaunchFault, UncheckedDropsTheChecksButNotTheSemantics) {
  const Array out = zeros({2});
  const std::array<Argument, 3> arguments{out, to_device(queue(), Ints{5, 6, 7}),
                                          to_device(queue(), Ints{-1, -3})};
  const Plan plan = kernel(R"(
@clyth.kernel(checked=False)
def gather(out, table, where):
    i = clrt.get_global_id(0)
    out[i] = table[where[i]]
)")
                        .launch(arguments)
                        .plan;
  for (const Slot& slot : plan.slots) EXPECT_NE(slot.kind, Slot::Kind::Faults);
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{7, 5}));
}

}  // namespace
}  // namespace clyth::test
