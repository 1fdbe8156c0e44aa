// The pool of dropped device memory.
#include "support.hpp"

namespace clyth::test {
namespace {

class Pool : public testing::Test {
 protected:
  void SetUp() override { release_pool(); }

  Queue own{queue().context(), queue().device()};
};

TEST_F(Pool, ReusesABlockOnItsOwnQueueOnly) {
  cl_mem first = Buffer::pooled(own, 4000).handle();
  const Buffer elsewhere = Buffer::pooled(queue(), 4000);
  EXPECT_NE(elsewhere.handle(), first);
  const Buffer again = Buffer::pooled(own, 3990);
  EXPECT_EQ(again.handle(), first);
  EXPECT_EQ(again.size(), 3990U);
}

TEST_F(Pool, MakesRoomBeforeALargeAllocation) {
  std::ignore = Buffer::pooled(own, 4096);
  EXPECT_EQ(pooled_bytes(), 4096U);
  EXPECT_THROW(Buffer::pooled(own, 2 * own.device().info().memory), MemoryError);
  EXPECT_EQ(pooled_bytes(), 0U);
}

TEST_F(Pool, KeepsABoundedNumberOfBlocks) {
  std::vector<Buffer> buffers;
  buffers.reserve(1000);
  for (int i = 0; i < 1000; ++i) buffers.push_back(Buffer::pooled(own, 256));
  buffers.clear();
  EXPECT_EQ(pooled_bytes(), 256U * 256);
}

TEST_F(Pool, ThousandsOfLaunchesLeaveNoObjectInTheDriver) {
  const Queue fresh(queue().device());
  const Kernel gather = kernel(kGather, fresh);
  const Array table = to_device(fresh, Ints{10, 20, 30});
  const Array good = to_device(fresh, Ints{0, 2});
  const Array bad = to_device(fresh, Ints{0, 3});
  // In PoCL each buffer holds a reference to its context, and each event one to its queue.
  const auto objects = [&] {
    cl_uint held = 0;
    cl_uint queued = 0;
    clGetContextInfo(fresh.context(), CL_CONTEXT_REFERENCE_COUNT, sizeof held, &held, nullptr);
    clGetCommandQueueInfo(fresh.handle(), CL_QUEUE_REFERENCE_COUNT, sizeof queued, &queued,
                          nullptr);
    return static_cast<int>(held + queued);
  };
  const auto run = [&] {
    for (int round = 0; round < 100; ++round) {
      for (int n = 0; n < 20; ++n)
        gather(Array(Buffer::pooled(fresh, 8), {Scalar::Int32}, {2}), table, good);
      EXPECT_THROW(gather(zeros({2}, fresh), table, bad).wait(), KernelError);
    }
    fresh.finish();
    return objects();
  };
  const int before = run();
  // The driver's threads may not have let go of the last few.
  EXPECT_LT(run(), before + 50);
  if (has(fresh.device().info().platform, "Portable")) {
    const int without = objects();
    std::vector<Event> kept(100);
    for (Event& event : kept) event = fresh.marker();
    EXPECT_GT(objects(), without + 50);
  }
}

TEST_F(Pool, LetsGoOfAQueuesBlocksWithIt) {
  std::ignore = Buffer::pooled(Queue(own.context(), own.device()), 4096);
  EXPECT_EQ(pooled_bytes(), 0U);
}

}  // namespace
}  // namespace clyth::test
