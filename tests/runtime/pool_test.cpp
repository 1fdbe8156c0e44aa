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

TEST_F(Pool, LetsGoOfAQueuesBlocksWithIt) {
  std::ignore = Buffer::pooled(Queue(own.context(), own.device()), 4096);
  EXPECT_EQ(pooled_bytes(), 0U);
}

}  // namespace
}  // namespace clyth::test
